"""What each format's first release stored must open whole. The files beside this one are never regenerated."""

import json
import shutil
from pathlib import Path

import msgspec

from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.storage.preferences import load_preferences, preferences_path
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.settings import FILE_NAME, Emerging, Pocket, Project, Settings, read_settings

V1 = Path(__file__).with_name("v1")


def test_settings(vault):
    shutil.copy(V1 / "settings.toml", vault.path / FILE_NAME)
    assert read_settings(vault.path) == Settings(
        (Pocket("Garden", "#22c55e", ("garden/", "notes/plant-*.md")),),
        (Project("Garden", "#22c55e", ("compost",)),),
        Emerging(4, ("health check",)),
    )


def test_preferences():
    preferences_path().parent.mkdir(parents=True)
    shutil.copy(V1 / "preferences.json", preferences_path())
    stored = json.loads((V1 / "preferences.json").read_bytes())
    assert stored.items() <= json.loads(msgspec.json.encode(load_preferences())).items()


def test_snapshots(pmm, vault):
    shutil.unpack_archive(V1 / "snapshots.tar.gz", SnapshotStore(Layout(vault.path)).folder, filter="data")
    assert "Recorded" in pmm("snapshot", vault.write({"MEMORY.md": "- herons\n- seals\n"})).stdout
    changes = [(change["kind"], change["text"]) for change in pmm.json("changes", vault)["changes"]]
    assert changes == [("added", "- otters"), ("removed", "- otters"), ("added", "- herons"), ("added", "- seals")]
