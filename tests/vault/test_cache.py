from contextlib import closing

import pytest

from pmm_desktop.problems import Progress, Stage, finish
from pmm_desktop.service.opening import open_vault
from pmm_desktop.vault import cache
from pmm_desktop.vault.cache import Slices, cached, stored

runs = []


@cached(Stage.FILES)
def note_count(vault):
    runs.append("count")
    return len(vault.documents)


@stored(Stage.HISTORY)
def step_count(vault) -> int:
    runs.append("steps")
    return len(vault.history.log.committed)


@stored(Stage.FILES)
def slow_paths(vault) -> Slices[list[str]]:
    runs.append("paths")
    paths = []
    for path in vault.documents:
        yield Progress("Listing")
        paths.append(path)
    return paths


@pytest.fixture
def opened(vault, monkeypatch):
    monkeypatch.setattr(cache, "_SLICE_SECONDS", -1)
    runs.clear()
    vault.commit({"a.md": "Tea", "b.md": "Milk"})
    with closing(open_vault(vault.age().path)) as loader:
        finish(loader.load(Stage.HISTORY))
        yield loader


def in_a_new_run(vault, feature):
    with closing(open_vault(vault.path)) as loader:
        return loader.run(feature), set(loader.reached)


def test_a_feature_runs_again_only_when_its_own_inputs_change(vault, opened):
    assert (opened.run(note_count), opened.run(step_count)) == (2, 1)
    vault.commit()
    vault.git("mv", "a.md", "c.md")
    vault.commit()
    vault.git("mv", "c.md", "a.md")
    vault.commit()
    finish(opened.load(Stage.HISTORY))
    assert (opened.run(note_count), opened.run(step_count), runs) == (2, 3, ["count", "steps", "steps"])


def test_a_stored_result_is_found_without_reading_the_vault(vault, opened):
    assert (opened.run(step_count), in_a_new_run(vault, step_count), runs) == (1, (1, set()), ["steps"])


def test_a_file_that_was_only_just_saved_is_not_trusted_to_be_unchanged(vault, opened):
    vault.write({"c.md": "Sugar"})
    assert [in_a_new_run(vault, slow_paths)[0] for _ in range(2)] == [["a.md", "b.md", "c.md"]] * 2
    assert runs == ["paths", "paths"]


def test_a_result_from_the_old_files_is_not_stored_for_the_new_ones(vault, opened):
    vault.write({"c.md": "Sugar"}).age()
    opened._look(afresh=False, saved=None)  # As between two slices of a load.
    assert opened.run(slow_paths) == ["a.md", "b.md"]
    assert in_a_new_run(vault, slow_paths)[0] == ["a.md", "b.md", "c.md"]


def test_other_calls_come_between_the_slices_and_share_the_work(opened):
    first, second = opened.in_slices(slow_paths), opened.in_slices(slow_paths)
    assert (next(first).task, opened.run(note_count)) == ("Listing", 2)
    assert (finish(second), finish(first), runs) == (["a.md", "b.md"], ["a.md", "b.md"], ["paths", "count"])


@pytest.mark.parametrize("erases_the_index", [False, True])
def test_paused_work_starts_again_if_the_vault_changes_under_it(vault, opened, erases_the_index):
    work = opened.in_slices(slow_paths)
    next(work)
    vault.write({"a.md": None})
    finish(opened.load(Stage.HISTORY, afresh=erases_the_index))
    assert finish(work) == ["b.md"]
