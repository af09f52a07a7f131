"""The rows of History and of the Inbox, and who is named as having made a change."""

import time

import pytest
from msgspec.structs import replace

from pmm_desktop.changes.items import Show, Wanted
from pmm_desktop.findings.inbox import inbox
from pmm_desktop.graph.scene.of_vault import drawing
from pmm_desktop.graph.scene.views import MemoryView
from pmm_desktop.repair.repairs import Delete, DeleteNote, RenameNote
from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.text.passage import Passage
from tests.support import call, loaded, repair

pytestmark = pytest.mark.usefixtures("installed_long_ago")
RULE = "- Never push to main without asking"
INDEX = f"# Memory\n\n{RULE}\n- Status: testing the glaze on tiles\n- [Kiln](kiln.md) — How it is fired\n"
POINTER = "- [Haste](haste.md) — Skip the slow tests\n"


def day(number):
    return f"2026-03-{number:02}T10:00:00+00:00"


@pytest.fixture
def memory(vault):
    vault.commit({"MEMORY.md": INDEX, "kiln.md": "# Kiln\n\nIt is fired slowly, over two days.\n"}, when=day(1))
    return vault


def listed(folder, **wanted):
    with loaded(folder) as workspace:
        return call(workspace, features.changes.of_vault.history, Wanted(**wanted))


def summaries(folder, **wanted):
    return [item.summary for item in listed(folder, **wanted).items]


def losses(folder):
    with loaded(folder) as workspace:
        return [finding for finding in call(workspace, inbox).findings if finding.rule == "lost"]


def undoing(folder, item):
    with loaded(folder) as workspace:
        return call(workspace, features.reader.evidence.of_item, item).undoing


def test_history_is_newest_first_and_a_new_note_is_one_row_with_its_index_line(memory):
    memory.edit("MEMORY.md", f"{RULE}\n", "").commit(when=day(2))
    index = (memory.path / "MEMORY.md").read_text()
    memory.commit(
        {"MEMORY.md": f"{index}{POINTER}- Sweep up after work\n", "haste.md": "Skip them when late.\n"}, when=day(3)
    )
    assert summaries(memory) == ["MEMORY.md gained 1 fact", "New note: haste.md", "MEMORY.md lost 1 rule"]
    assert summaries(memory, show=Show.REMOVED) == summaries(memory, words="PUSH main") == ["MEMORY.md lost 1 rule"]
    assert summaries(memory, show=Show.ADDED) == summaries(memory, steps=(2, 2))
    assert (listed(memory, most=2).has_more, listed(memory, most=3).has_more) == (True, False)
    for item in listed(memory).items[:2]:
        repair(memory, *undoing(memory, item))
    assert ((memory.path / "MEMORY.md").read_text(), (memory.path / "haste.md").exists()) == (index, False)


def test_a_rejected_addition_says_so_until_the_rejection_is_undone(pmm, memory):
    memory.commit({"MEMORY.md": f"{INDEX}{POINTER}", "haste.md": "Skip them when late.\n"}, when=day(2))
    memory.commit({"kiln.md": memory.text("kiln.md") + "\nMind the lid.\n"}, when=day(3))
    repair(memory, *undoing(memory, listed(memory).items[1]))
    assert [item.is_rejected for item in listed(memory, show=Show.ADDED).items] == [False, True]
    pmm("undo", memory)
    assert [item.is_rejected for item in listed(memory, show=Show.ADDED).items] == [False, False]


def test_each_uncommitted_repair_is_a_row_of_its_own(memory):
    repair(memory, Delete((Passage("MEMORY.md", 3, text=RULE),)))
    repair(memory, DeleteNote("kiln.md"))
    assert summaries(memory) == ["You deleted kiln.md", "You removed 1 line from MEMORY.md"]


def test_a_renamed_note_keeps_its_versions(memory):
    memory.git("mv", "kiln.md", "oven.md")
    memory.commit(when=day(2))
    with loaded(memory) as workspace:
        extract = call(workspace, features.reader.browsing.read, Passage("oven.md"))
    assert [version.place.file for version in extract.versions] == ["oven.md", "kiln.md"]


def test_rejecting_a_new_section_leaves_its_heading_while_later_lines_stand_under_it(memory):
    memory.commit({"MEMORY.md": f"{INDEX}\n## Clay\n\n- Order it on Mondays\n"}, when=day(2))
    memory.commit({"MEMORY.md": f"{INDEX}\n## Clay\n\n- Order it on Mondays\n- Keep it damp\n"}, when=day(3))
    repair(memory, *undoing(memory, listed(memory).items[1]))
    assert (memory.path / "MEMORY.md").read_text() == f"{INDEX}\n## Clay\n\n- Keep it damp\n"


def test_a_loss_is_one_row_of_the_inbox_without_what_was_replaced(memory):
    memory.commit(
        {"MEMORY.md": INDEX.replace(f"{RULE}\n", "").replace("testing the glaze on tiles", "all sold")}, when=day(2)
    )
    [loss] = losses(memory)
    assert loss.headline == "Lost: “Never push to main without asking”"
    repair(memory, loss.repairs["Restore"])
    assert (memory.path / "MEMORY.md").read_text() == INDEX.replace("testing the glaze on tiles", "all sold")
    assert losses(memory) == []


@pytest.mark.parametrize(("name", "rows"), [("feedback_kiln.md", 1), ("project_kiln.md", 0)])
def test_a_deleted_note_is_one_row_with_its_index_line_and_in_the_inbox_if_it_is_personal(memory, name, rows):
    index = f"{INDEX}- [Shelves]({name}) — How they are stacked\n"
    memory.commit({"MEMORY.md": index, name: "Tallest pots at the bottom.\n"}, when=day(1))
    memory.commit({"MEMORY.md": INDEX, name: None}, when=day(2))
    assert summaries(memory)[0] == f"Deleted note: {name}"
    assert [loss.headline for loss in losses(memory)] == [f"Deleted: {name}"] * rows
    repair(memory, *([losses(memory)[0].repairs["Restore"]] if rows else undoing(memory, listed(memory).items[0])))
    assert (memory.text("MEMORY.md"), (memory.path / name).exists()) == (index, True)


def test_a_loss_waits_in_the_inbox_but_one_from_before_the_first_launch_does_not(memory):
    memory.edit("MEMORY.md", f"{RULE}\n", "").commit(when=day(2))
    for month, rows in ((9, 0), (3, 1)):
        launch = int(time.mktime((2026, month, 1, 12, 0, 0, 0, 0, -1)))
        update_preferences(lambda preferences, launch=launch: replace(preferences, first_launch=launch))
        assert len(losses(memory)) == rows
    memory.commit({"kiln.md": "# Kiln\n\nIt cracked.\n"}, when="2026-05-01T10:00:00+00:00")
    assert losses(memory) == []


def captions(folder):
    with loaded(folder) as workspace:
        return [step.message for step in call(workspace, drawing, MemoryView()).steps]


def test_the_users_own_repairs_are_named_as_theirs_and_the_agents_are_not(pmm, vault):
    vault.write({"MEMORY.md": INDEX, "kiln.md": "# Kiln\n\nIt is fired slowly, over two days.\n"})
    repair(vault, Delete((Passage("MEMORY.md", 3, text=RULE),)))
    repair(vault, RenameNote("kiln.md", "oven"))
    repair(vault, DeleteNote("oven.md"))
    pmm("snapshot", vault)
    assert summaries(vault) == summaries(vault, show=Show.YOURS)
    assert summaries(vault) == [
        "You deleted oven.md",
        "You moved kiln.md to oven.md",
        "You removed 1 line from MEMORY.md",
    ]
    assert all(caption.startswith("You changed") for caption in captions(vault)[1:])
    assert losses(vault) == []
    vault.write({"MEMORY.md": f"{(vault.path / 'MEMORY.md').read_text()}{RULE}\n"})
    pmm("snapshot", vault)
    assert not captions(vault)[-1].startswith("You")
    assert len(summaries(vault, show=Show.YOURS)) == 3


@pytest.mark.parametrize("seconds_apart", [0, 60])
def test_a_line_that_comes_and_goes_after_the_user_removed_it_is_the_agents_work(memory, seconds_apart):
    repair(memory, Delete((Passage("MEMORY.md", 3, text=RULE),)))
    without, start = (memory.path / "MEMORY.md").read_text(), int(time.time()) + 1
    for number, text in enumerate([without, INDEX, without, INDEX]):
        memory.commit({"MEMORY.md": text}, when=f"{start + number * seconds_apart} +0000")
    assert [(item.summary, item.steps) for item in listed(memory, show=Show.YOURS).items] == [
        ("You removed 1 line from MEMORY.md", (1, 1))
    ]


def test_an_undone_repair_and_its_undoing_are_both_the_users(pmm, vault):
    vault.write({"MEMORY.md": INDEX})
    repair(vault, Delete((Passage("MEMORY.md", 3, text=RULE),)))
    pmm("undo", vault)
    pmm("snapshot", vault)
    assert summaries(vault) == ["You added 1 line to MEMORY.md", "You removed 1 line from MEMORY.md"]


def test_text_that_the_user_moved_is_lost_when_the_agent_deletes_it(pmm, vault):
    vault.write({"MEMORY.md": INDEX, "kiln.md": "# Kiln\n\nIt is fired slowly, over two days.\n\nMind the lid.\n"})
    repair(vault, RenameNote("kiln.md", "oven"))
    pmm("snapshot", vault)
    vault.edit("oven.md", "It is fired slowly, over two days.\n\n", "")
    assert summaries(vault, show=Show.REMOVED) == ["oven.md lost 1 fact"]


def test_the_users_own_rewrite_of_a_decision_is_no_finding(pmm, pottery):
    pottery.commit()
    with loaded(pottery) as workspace:
        source = call(workspace, features.repair.planning.note_source, "memory/decisions.md")
    before = pmm.json("check", pottery)["findings"]
    repair(pottery, replace(source, text="# Decisions\n\n**2026-03-01 — Start again**\nAll of it.\n"))
    assert [finding for finding in pmm.json("check", pottery)["findings"] if finding not in before] == []


def test_text_that_the_agent_wrote_again_and_then_lost_is_a_loss_though_the_user_once_deleted_it(memory):
    repair(memory, Delete((Passage("MEMORY.md", 3, text=RULE),)))
    without, later = memory.text("MEMORY.md"), int(time.time())
    for hours, text in enumerate((without, INDEX, without), 1):
        memory.commit({"MEMORY.md": text}, when=f"{later + 3600 * hours} +0000")
    assert [loss.time for loss in losses(memory)] == [later + 3 * 3600]


@pytest.mark.parametrize("has_git", [True, False])
def test_undoing_a_restore_brings_the_loss_back_to_the_inbox(pmm, vault, has_git):
    for text in (INDEX, INDEX.replace(f"{RULE}\n", "")):
        vault.commit({"MEMORY.md": text}) if has_git else pmm("snapshot", vault.write({"MEMORY.md": text}))
    [loss] = losses(vault)
    while not has_git and int(time.time()) <= loss.time:  # A snapshot's time is in whole seconds.
        time.sleep(0.05)
    repair(vault, loss.repairs["Restore"])
    assert losses(vault) == []
    pmm("undo", vault)
    assert losses(vault) == [loss]
