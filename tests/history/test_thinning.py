"""What reaching the cap drops, and what it never does."""

import random
import time
from contextlib import closing

import pytest

from pmm_desktop.problems import finish
from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.workspace import Workspace
from tests.snapshots import git, heartbeat, prose, record, removed, set_cap, snapshot_ids, store_of
from tests.support import (
    call,
    forgotten,
    forgotten_rows,
    history_items,
    inbox_losses,
    loaded,
    look,
    problems_of,
    vault_of,
)

RULE, KEPT = "- Quinces ripen late near our wall", "- Alpha stays\n"
pytestmark = pytest.mark.slow
BUSY, CAP = "memory/state.md", 2**20


@pytest.fixture(autouse=True)
def small_cap(home):
    set_cap(1)


def beats(first, last, more=lambda _: ""):
    """Thirty of them pass the cap."""
    return ({BUSY: heartbeat(number) + more(number)} for number in range(first, last))


def removals(pmm, vault):
    changes = pmm.json("changes", vault)["changes"]
    return [(change["id"], change["file"], change["text"]) for change in changes if change["kind"] == "removed"]


def assert_thinned(pmm, vault, saves):
    assert (store_of(vault).size() <= CAP, pmm("changes", vault).stderr) == (True, "")
    assert len(snapshot_ids(vault)) < saves
    assert git(vault, "fsck", "--strict", "--full") == ""


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("MEMORY.md", f"{KEPT}{RULE}\n", KEPT),
        ("memory/gone.md", f"{RULE}\n", None),
        (BUSY, f"{heartbeat(5)}{RULE}\n", heartbeat(6)),
        (BUSY, f"{RULE}\n{heartbeat(5)}", heartbeat(6)),
    ],
    ids=["a quiet file", "a deleted file", "the end of the busy file", "its start"],
)
def test_text_that_stood_for_one_save_keeps_its_id_and_can_be_restored(pmm, vault, path, before, after):
    record(vault, [{"MEMORY.md": KEPT}, *beats(0, 5), {path: before}, {path: after}, *beats(7, 9)])
    [(change, _, text)] = listed = removals(pmm, vault)
    record(vault, beats(9, 70))
    assert_thinned(pmm, vault, 40)
    assert (text, removals(pmm, vault)) == (RULE, listed)
    assert pmm("restore", vault, change).returncode == 0
    assert RULE in vault.text(path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Door code: 4711", "- Door code: 1234"),
        ("- Never deploy on a Friday", "- Always deploy on a Friday"),
        ("- 3月5日不要删除数据库", "- 3月6日买菜"),
    ],
)
def test_the_old_text_of_a_rare_edit_in_a_busy_file_is_kept(pmm, vault, old, new):
    record(vault, beats(0, 60, lambda number: f"\n{'' if number < 3 else old if number < 6 else new}\n"))
    assert_thinned(pmm, vault, 40)
    assert old in git(vault, "log", "-p")


@pytest.mark.parametrize(
    "line",
    [
        lambda n: f"- Checked the inbox at 2026-03-01T10:{n:02}:07Z and found {n * 7} messages\n",
        lambda n: f"- The last run was job a{n * 7919:x}f3 of the nightly queue\n",
        lambda n: f"- The runner is {('idle for now', 'busy for now')[n % 2]}\n",
        lambda n: "".join(f"- {prose(earlier)}\n" for earlier in range(n)),
    ],
    ids=["a time", "an id", "a status", "a growing log"],
)
def test_replaced_values_and_appended_lines_are_thinned_and_make_no_loss(pmm, vault, line):
    record(vault, beats(0, 70, line))
    assert_thinned(pmm, vault, 40)
    assert removed(pmm, vault) == []


def test_values_that_changed_by_degrees_do_not_become_a_removal(pmm, vault):
    def readings(number):
        return "- " + " ".join(str((number + place) // 6 * 10 + place) for place in range(6)) + "\n"

    record(vault, beats(0, 40, readings))
    assert_thinned(pmm, vault, 35)
    assert removed(pmm, vault) == []


def test_text_that_moved_into_a_busy_file_does_not_become_a_removal(pmm, vault):
    moving = {"MEMORY.md": KEPT, BUSY: f"{heartbeat(3)}{RULE}\n"}
    record(vault, [{"MEMORY.md": f"{KEPT}{RULE}\n"}, *beats(0, 3), moving, *beats(4, 60, lambda _: f"{RULE}\n")])
    assert_thinned(pmm, vault, 40)
    assert removed(pmm, vault) == []


def test_a_quiet_file_keeps_its_versions_while_a_busy_one_has_any_to_spare(pmm, vault):
    quiet = [{"MEMORY.md": KEPT + "".join(f"- {prose(line)}\n" for line in range(lines))} for lines in range(6)]
    record(vault, [*quiet, *beats(0, 60)])
    assert_thinned(pmm, vault, 40)
    assert len(git(vault, "rev-list", "HEAD", "--", "MEMORY.md").split()) == len(quiet)


def test_with_git_the_text_that_no_commit_had_outlasts_thinning(pmm, vault):
    vault.commit({"MEMORY.md": KEPT})
    record(vault, [{"MEMORY.md": f"{KEPT}{RULE}\n"}, {"MEMORY.md": KEPT}, *beats(0, 60)])
    assert_thinned(pmm, vault, 40)
    assert forgotten(vault) == [RULE]


def test_a_store_full_of_lost_text_goes_on_and_says_so_until_the_user_drops_some(pmm, vault):
    drafts = [{"draft.md": f"{prose(number, 20_000)}\n"} for number in range(14)]
    record(vault, [{"MEMORY.md": f"{KEPT}{RULE}\n"}, {"MEMORY.md": KEPT}, *drafts])
    assert len(removed(pmm, vault)) == len(drafts)
    for command in ("snapshot", "changes"):
        assert "over their cap of 1 MB" in pmm(command, vault).stderr
    with closing(Workspace(vault.path)) as workspace:
        assert "--drop-lost-text" in str(call(workspace, features.service.watching.errands.keep_up).problems)
    set_cap(5)
    assert pmm("snapshot", vault, "--drop-lost-text").stderr == ""
    assert len(removed(pmm, vault)) == len(drafts)
    set_cap(1)
    assert pmm("snapshot", vault, "--drop-lost-text").stderr == ""
    assert_thinned(pmm, vault, 12)
    left = removed(pmm, vault)
    assert (left[0], left[-1]) == (RULE, drafts[-2]["draft.md"].strip())


def test_a_vault_larger_than_the_cap_is_recorded_and_not_rewritten_at_each_save(pmm, vault):
    notes = {f"notes/{number}.md": prose(number, 2500) for number in range(110)}
    record(vault, [notes | {"MEMORY.md": f"{KEPT}{RULE}\n"}, {"MEMORY.md": KEPT}])
    largest = max(store_of(vault).folder.glob("objects/pack/*.pack"), key=lambda pack: pack.stat().st_size)
    snapshots = record(vault, ({BUSY: f"- Beat: {number}\n"} for number in range(30)))
    assert (snapshot_ids(vault)[2:], largest.exists()) == (snapshots, True)
    assert removed(pmm, vault) == [RULE]
    assert "over their cap" in pmm("snapshot", vault).stderr
    assert "Nothing was dropped" in pmm("snapshot", vault, "--drop-lost-text").stderr
    assert removed(pmm, vault) == [RULE]


def test_a_loss_that_was_told_and_seen_is_no_news_after_thinning(vault, monkeypatch):
    def alert():
        with closing(Workspace(vault.path)) as workspace:
            call(workspace, features.service.watching.errands.keep_up)
            return call(workspace, features.service.watching.errands.judge)

    record(vault, [{"MEMORY.md": f"{KEPT}{RULE}\n"}, *beats(0, 5)])
    assert alert() is None
    [seen] = record(vault, [{"MEMORY.md": KEPT}])
    assert str(alert().harm) == "MEMORY.md lost 1 line."
    now, clock = int(time.time()), time.time
    update_preferences(lambda stored: stored.with_vault(vault.path, seen_revision=seen, seen_time=now))
    monkeypatch.setattr(time, "time", lambda: clock() + 60)
    with loaded(vault) as window:
        [kept] = inbox_losses(window)
        record(vault, beats(5, 60))
        look(window)
        assert seen not in snapshot_ids(vault)
        assert [item.time <= now for item in history_items(window) if item.kind == "lost"] == [True]
        assert [loss.id for loss in inbox_losses(window)] == [kept.id]
        assert [row.place.text for row in forgotten_rows(window)] == [RULE]
        assert not problems_of(window)
    assert alert() is None


def random_saves(seed, saves):
    """Lines come, go, move and are edited by degrees, and files go and come back, beside a counter in every file."""
    generator, files = random.Random(seed), {name: [] for name in ("MEMORY.md", "memory/a.md", "memory/b.md")}
    for number in range(saves):
        path, other = generator.sample(sorted(files), 2)
        lines, touched, roll = files[path], [path], generator.random()
        at = generator.randrange(len(lines) or 1)
        if roll < 0.3 or not lines:
            lines.insert(at, f"- {prose(generator.random(), 5)} 1 2 3 4 5 6")
        elif roll < 0.34:
            del lines[at]
        elif roll < 0.37:
            files[other].append(lines.pop(at))
            touched.append(other)
        elif roll < 0.39:
            files[other].append(lines[at])
            touched = [other]
        elif roll < 0.55:
            words = lines[at].split()
            words[generator.randrange(4, len(words))] = str(number)
            lines[at] = " ".join(words)
        elif roll < 0.56:
            lines.clear()
        yield {name: "\n".join([f"- Saves: {number}", *files[name], ""]) for name in touched}


@pytest.mark.parametrize("seed", [0, 1, 18])
def test_thinning_random_work_changes_nothing_that_was_forgotten(vault, seed):
    def losses():
        with loaded(vault) as workspace:
            return {removal.change.id for removal in call(workspace, features.changes.removals.gone)}

    set_cap(200)
    record(vault, random_saves(seed, 120))
    before = losses()
    with loaded(vault) as workspace:
        seen = vault_of(workspace)
        finish(seen.store.record(seen.tree, seen.layout, seen.protection, cap=1))
    assert len(snapshot_ids(vault)) < 110
    assert losses() == before != set()
