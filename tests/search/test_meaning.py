"""Search by meaning, with a real model."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from pmm_desktop.models.catalog import GRAPH_FILE, installed_model
from pmm_desktop.models.encoder import Encoder
from pmm_desktop.problems import Stage, finish
from pmm_desktop.service.calls import features
from pmm_desktop.service.opening import open_vault
from tests.support import HOUSEHOLD, PARAPHRASE, first_result


@pytest.fixture
def household(vault):
    return vault.write(HOUSEHOLD)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the model."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def stored_vectors(home):
    total = 0
    for index in home.rglob("*.sqlite"):
        with sqlite3.connect(index) as database:
            total += database.execute("select count(*) from vector").fetchone()[0]
        database.close()
    return total


def test_without_a_model_other_words_find_nothing(pmm, household):
    assert pmm.json("query", household, PARAPHRASE)["results"] == []


def test_other_words_find_it(pmm, model, household):
    assert first_result(pmm, household, PARAPHRASE) == "- Ana is allergic to peanuts and shellfish"


def test_what_is_very_near_is_an_answer_though_it_has_none_of_the_words(pmm, model, household):
    reply = pmm.json("query", household, "when do we pay the landlord")
    assert (reply["results"][0]["text"], reply["found"]) == ("- Rent is due on the third", True)


def test_a_passage_that_is_found_by_meaning_alone_is_one_result(pmm, model, household):
    household.write({"trip.md": "## Lisbon\n\n- Flight leaves Friday at nine\n- Seat 14C, gate B\n- Hotel is booked\n"})
    results = pmm.json("query", household, "when do we take the airplane to Portugal")["results"]
    assert [hit["text"] for hit in results if hit["file"] == "trip.md"] == [
        "- Flight leaves Friday at nine\n- Seat 14C, gate B\n- Hotel is booked"
    ]


def test_exact_text_and_filters_are_as_without_a_model(pmm, model, household):
    assert [hit["line"] for hit in pmm.json("query", household, "peanuts")["results"]] == [3]
    assert {hit["file"] for hit in pmm.json("query", household, f"{PARAPHRASE} in garden.md")["results"]} <= {
        "garden.md"
    }


def test_a_miss_is_still_admitted(pmm, model, household):
    assert not pmm.json("query", household, "which compiler flags speed up the linker")["found"]


def test_only_new_text_is_encoded(pmm, model, household, encoded):
    pmm("index", household)
    encoded.clear()
    household.write({"garden.md": None, "yard.md": HOUSEHOLD["garden.md"] + "\n## Pond\n\n- The frogs are back\n"})
    pmm("index", household)
    assert [text for text in encoded if text != "A trial"] == ["Pond. The frogs are back"]


def test_protected_text_is_never_encoded(pmm, model, pottery, encoded):
    pottery.write({"memory/diary.md": "- A private thought\n", "memory/secrets.md": "- A private key\n"})
    pmm("index", pottery)
    assert any("Thermocouple" in text for text in encoded)
    assert not any("private" in text for text in encoded)


def test_vectors_go_with_their_text_and_with_the_model(pmm, model, household, home):
    pmm("index", household)
    before = stored_vectors(home)
    pmm("index", household.write({"garden.md": None}))
    assert stored_vectors(home) == before - 2
    pmm("model", "remove")
    pmm("index", household)
    assert stored_vectors(home) == 0


def test_memory_is_encoded_first_and_search_works_meanwhile(model, household, encoded, monkeypatch):
    household.write({"SOUL.md": "Be kind.\n", "a-skill/SKILL.md": "---\nname: knots\n---\nTie a bowline.\n"})
    monkeypatch.setattr("pmm_desktop.vault.cache._SLICE_SECONDS", -1)
    with closing(open_vault(household.path, is_live=True)) as loader:
        list(loader.load(Stage.CHANGES))
        work = loader.in_slices(features.search.of_vault.encode, in_background=True)
        next(progress for progress in work if progress.done == 2)
        assert not any("bowline" in text for text in encoded)
        assert "peanuts" in loader.run(features.reader.answers.ask, PARAPHRASE, 5, False).hits[0].text
        assert "bowline" in loader.run(features.reader.answers.ask, "bowline", 5, False).hits[0].text
        finish(work)
    assert any("bowline" in text for text in encoded)


def test_deep_uses_it_where_the_vault_records_no_similarities(pmm, model, household):
    def by_vectors():
        return [
            hit["text"] for hit in pmm.json("query", household, "tomatoes deep")["results"] if hit["via"] == "vectors"
        ]

    household.write({"shop.md": "- Buy cucumbers, peppers and other vegetables\n"})
    assert by_vectors()[0] == "- Buy cucumbers, peppers and other vegetables"
    recorded = {"config": "## Active Files\n", "vectors": "[[Kiln]] ↔ [[Oven]] | score: 0.8\n", "graph": "", "last": ""}
    household.write({f"memory/{name}.md": text for name, text in recorded.items()})
    assert by_vectors() == []


def test_an_english_model_is_not_asked_in_another_language(pmm, model, household):
    assert pmm.json("query", household, "Какие продукты ей нельзя?")["results"] == []


def test_a_damaged_model_is_told_of_and_search_goes_on(pmm, model, household):
    (installed_model().folder / GRAPH_FILE).write_bytes(b"not a model")
    done = pmm("query", household, "who is allergic")
    assert (done.returncode, "peanuts" in done.stdout) == (0, True)
    assert "Install it again. This search went by words alone." in done.stderr
    shutil.rmtree(installed_model().folder)
    assert "peanuts" in first_result(pmm, household, "who is allergic")
