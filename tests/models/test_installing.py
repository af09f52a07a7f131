"""`pmm model`. The failures come from a server on this computer that stands in for Hugging Face."""

import shutil

import pytest

from pmm_desktop.models.catalog import GRAPH_FILE, TOKENIZER_FILE, Pooling, draft_folder, installed_model
from pmm_desktop.models.encoder import Encoder
from tests.hub import SMALL_MODEL, run_pmm


def test_the_small_model_is_downloaded_shown_and_removed(pmm, model, home):
    assert pmm("model").stdout == f"Search by meaning uses {SMALL_MODEL} (English, 24 MB).\n"
    assert pmm("model", "remove").stdout.startswith("No model is installed")
    assert not list(home.rglob("*.onnx"))


def test_a_model_from_a_folder_is_copied(pmm, model_files):
    assert pmm("model", "--from", model_files).returncode == 0
    assert (installed_model().folder / GRAPH_FILE).read_bytes() == (model_files / GRAPH_FILE).read_bytes()


@pytest.mark.parametrize(
    ("config", "pooling"),
    [
        ('{"pooling_mode": "cls"}', Pooling.FIRST_TOKEN),
        ('{"pooling_mode": ["cls"]}', Pooling.FIRST_TOKEN),
        ('{"pooling_mode_cls_token": true}', Pooling.FIRST_TOKEN),
        ('{"pooling_mode": "mean"}', Pooling.MEAN),
    ],
)
def test_a_models_pooling_is_honoured(pmm, model_files, vault, config, pooling):
    shutil.copytree(model_files, vault.path, dirs_exist_ok=True)
    assert pmm("model", "--from", vault.write({"1_Pooling/config.json": config}).path).returncode == 0
    assert installed_model().pooling is pooling


def test_safetensors_give_the_vectors_of_the_publishers_own_onnx(pmm, model_files):
    """The default model comes as safetensors, and so does the original of the small one."""
    assert run_pmm("model", "download", "--name", "sentence-transformers/all-MiniLM-L6-v2").returncode == 0
    converted = installed_model()
    ours, theirs = (Encoder(folder, converted.pooling) for folder in (converted.folder, model_files))
    text = "The kiln is fired at night, when power is cheaper."
    assert ours.encode(text) @ theirs.encode(text) > 0.97


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "is not a folder"),
        ({"notes.md": "- otters"}, "it must have tokenizer.json"),
        ({TOKENIZER_FILE: "{}", GRAPH_FILE: "otters"}, "it is damaged, or is no text embedding model"),
        ({TOKENIZER_FILE: "{}", "model.safetensors": "otters", "config.json": "{}"}, "its weights are damaged"),
    ],
)
def test_a_wrong_folder_leaves_the_installed_model(pmm, model, vault, files, cause):
    before = installed_model()
    done = pmm("model", "--from", vault.write(files).path if files else vault.path / "nowhere")
    assert (done.returncode, installed_model(), draft_folder().exists()) == (2, before, False)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "the download was cut short"),
        ("altered", "the download is damaged"),
        ("missing", "has no public model of that name"),
        ("login page", "something other than Hugging Face has answered"),
        ("gone", "Hugging Face can't be reached"),
    ],
)
def test_a_failed_download_names_its_cause_and_search_goes_on(pmm, hub, pottery, fault, cause):
    hub.fail(fault)
    done = run_pmm("model", "download", "--name", SMALL_MODEL)
    assert (done.returncode, installed_model(), draft_folder().exists()) == (2, None, False)
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert pmm.json("query", pottery, "kiln")["found"]


def test_no_token_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    assert run_pmm("model", "download", "--name", SMALL_MODEL).returncode == 0
    assert hub.headers
    assert not any("hf_made_up" in str(headers) for headers in hub.headers)
