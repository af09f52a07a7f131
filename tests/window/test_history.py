import os
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.repair import RepairDialog
from pmm_desktop.ui.state import Place
from tests.desktop import FACT, MEMORY, claude_memory, last_snapshot
from tests.driver import texts

pytestmark = pytest.mark.usefixtures("installed_long_ago")
FACTS = "".join(f"- Pot {number} was thrown in the spring and weighs {number * 37} grams\n" for number in range(60))
ADDED, REMOVED, MOVED = (f"=== {look}" for look in (3, 4, 5))
INDEX = "- [Kiln](kiln.md) — how it fires\n"
VAN_LINE = "- [Van](van.md) — what we drive\n"
VAN = "# Van\n\nThe van is blue and needs new tyres.\n"


def titles(app):
    """The titles of History's rows, once it has been read."""
    history = app.window.history
    app.until(lambda: history.history is not None and history.wanted.words == history.search.text())
    return [row.text for row in history.list.rows if row.value is not None]


def filtered(app, title):
    next(button for button in app.go(Place.HISTORY).which.buttons if button.text() == title).click()
    return titles(app)


def kept(app):
    return [row.text for row in app.window.history.list.rows if row.trailing == "Kept"]


def test_a_row_opens_its_difference_marks_only_its_own_and_can_be_kept(launch, vault):
    first = {"MEMORY.md": "- Always ask before ordering clay\n", "van.md": "- The van is <i>blue</i>\n"}
    vault.commit(first, when="2026-03-01T10:00:00+00:00")
    vault.commit({"MEMORY.md": "- Never ask before ordering clay\n", "van.md": None, "tea.md": "Bo likes it strong"})
    app = launch().open(vault)
    assert len(filtered(app, "All")) == 3
    assert texts(app.window.history.list)[0] == "1 Apr 2026"

    assert "The van is <i>blue</i>" in app.choose(Place.HISTORY, "Deleted note: van.md").text.toPlainText()
    app.decide("Show in graph").until(lambda: (app.nodes(REMOVED), app.nodes(ADDED)) == ({"van.md"}, set()))
    app.choose(Place.HISTORY, "Deleted note: van.md")
    assert kept(app.decide("Keep")) == ["Deleted note: van.md"]

    cells = app.choose(Place.HISTORY, "now says the opposite").text.toPlainText().split("\n")
    assert [cell for cell in cells if "clay" in cell] == [
        f"• {word} ask before ordering clay" for word in ("Always", "Never")
    ]
    app.close()
    again = launch().open(vault)
    assert (len(filtered(again, "All")), kept(again)) == (3, ["Deleted note: van.md"])


def test_a_renamed_file_is_one_node_that_moved(app, vault):
    vault.commit({"pots.md": FACTS, "b.md": "[[pots]]"}, when="2026-03-01T10:00:00+00:00")
    vault.commit({"pots.md": None, "archive/pots.md": FACTS})
    app.open(vault).choose(Place.HISTORY, "pots.md moved to archive/")
    app.decide("Show in graph").until(lambda: app.nodes(MOVED) == {"archive/pots.md"})
    assert app.nodes() == {"archive/pots.md", "b.md"}
    assert (app.totals()["added"], app.totals()["removed"]) == (0, 0)


def test_a_removal_counts_its_facts_in_history_and_in_the_inbox(app, vault):
    vault.commit({"MEMORY.md": FACTS})
    vault.commit({"MEMORY.md": FACTS[: FACTS.index("- Pot 5 ")], "b.md": "Bo likes tea"})
    vault.append("MEMORY.md", "- Rent is due\n").commit()
    assert filtered(app.open(vault), "Removed") == ["MEMORY.md lost 55 facts"]
    assert app.choose(Place.HISTORY, "lost 55 facts").text.toPlainText().count("was thrown") == 55

    shown = app.choose(Place.INBOX, "Lost 55 facts").text.toPlainText()
    assert ("Pot 5 was" in shown, "Pot 59 was" in shown, "Rent" in shown) == (True, True, False)


@pytest.fixture
def new_note(app):
    """A project whose agent has added a note and its index line, with that row of History chosen."""
    vault = claude_memory("kiln")
    vault.commit({"MEMORY.md": INDEX, "kiln.md": "It fires at night.\n"})
    vault.commit({"MEMORY.md": INDEX + VAN_LINE, "van.md": VAN})
    app.open(vault).choose(Place.HISTORY, "van.md")
    return vault


def test_a_note_with_its_index_line_is_one_row_which_k_keeps(app, new_note):
    assert titles(app) == ["New note: van.md"]
    assert all(words in app.detail.text.toPlainText() for words in ("needs new tyres", "what we drive"))
    assert list(app.detail.choices.buttons) == ["Keep", "Edit", "Reject"]
    assert kept(app.key(Qt.Key.Key_K)) == ["New note: van.md"]
    assert (new_note.text("van.md"), new_note.text("MEMORY.md")) == (VAN, INDEX + VAN_LINE)
    assert kept(app.act("Edit: Undo")) == []


def test_e_edits_a_new_note(app, new_note):
    editor = app.key(Qt.Key.Key_E).reader.editor
    app.until(editor.hasFocus)
    assert editor.toPlainText() == VAN
    QTest.keyClicks(editor, " Keep her.")  # Here those letters are no keys.
    app.key(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    app.until(lambda: app.banner().startswith("Saved van.md"))
    assert (new_note.text("van.md"), kept(app)) == (VAN.replace("tyres.", "tyres. Keep her."), [])
    app.until(lambda: app.detail.isVisible() and app.window.history.list.hasFocus())


def test_r_rejects_a_new_note_with_its_index_line(app, new_note):
    dialog = app.key(Qt.Key.Key_R).dialog(RepairDialog)
    app.until(dialog.confirm.isEnabled)
    assert (dialog.confirm.text(), "in 2 files" in dialog.note.text(), new_note.text("van.md")) == ("Reject", True, VAN)
    app.key(Qt.Key.Key_Return).until(lambda: app.banner().startswith("Deleted van.md"))
    assert ((new_note.path / "van.md").exists(), new_note.text("MEMORY.md")) == (False, INDEX)
    assert app.look_again().inbox() == []
    app.act("Edit: Undo").until(lambda: app.banner().startswith("Undone"))
    assert (new_note.text("van.md"), new_note.text("MEMORY.md")) == (VAN, INDEX + VAN_LINE)


@pytest.fixture
def eventful(vault):
    """On three days, a line was added, one was reversed and one was lost."""
    files = {"MEMORY.md": MEMORY + FACT, "clay.md": "- Always ask before ordering clay\n", "van.md": "- It is blue\n"}
    vault.commit(files, when="2026-03-01T12:00:00+00:00")
    vault.commit({"van.md": "- It is blue\n- Winter tyres go on in November\n"}, when="2026-03-02T12:00:00+00:00")
    vault.commit({"clay.md": "- Never ask before ordering clay\n"}, when="2026-03-03T12:00:00+00:00")
    vault.commit({"MEMORY.md": MEMORY}, when="2026-03-04T12:00:00+00:00")
    return vault


def test_history_is_filtered_by_kind_and_by_words(app, eventful):
    lost, changed, added = filtered(app.open(eventful), "All")
    history = app.window.history
    assert [row.text for row in history.list.rows if row.value is None] == ["4 Mar 2026", "3 Mar 2026", "2 Mar 2026"]
    assert (lost[:21], changed[:29]) == ("MEMORY.md lost 1 fact", "clay.md now says the opposite")
    assert added == "van.md gained 1 fact"
    assert [filtered(app, title) for title in ("Added", "Changed", "Removed")] == [[added], [changed], [lost]]
    assert (filtered(app, "Yours"), "through this app" in history.list.empty.text) == ([], True)

    filtered(app, "All")
    app.act("Edit: Find here")
    QTest.keyClicks(app.window.focusWidget(), "spare key")
    assert (titles(app), filtered(app, "Removed"), filtered(app, "Added")) == ([lost], [lost], [])
    assert history.list.empty.text == "No change fits that."
    assert titles(app.act("Edit: Find here").key(Qt.Key.Key_Escape)) == [added]


def test_history_lists_what_is_picked_on_the_slider_until_all_is_asked_for(app, eventful):
    app.open(eventful).act("Go: One step back").until(lambda: app.state.selection.step == 3)
    history = app.go(Place.HISTORY)
    assert ([title[:21] for title in titles(app)], history.picked.isVisible()) == (["MEMORY.md lost 1 fact"], True)
    history.whole.click()
    assert (len(titles(app)), history.picked.isVisible()) == (3, False)


@pytest.mark.parametrize(
    ("words", "path"), [("gained 1 fact", "van.md"), ("the opposite", "clay.md"), ("lost 1 fact", "MEMORY.md")]
)
def test_a_note_read_from_a_row_can_be_edited_and_deleted(app, eventful, words, path):
    app.open(eventful).choose(Place.HISTORY, words)
    app.decide("Read the note").until(lambda: app.reader.isVisible() and app.reader.extract.place.file == path)
    buttons = app.reader.head.choices.buttons
    assert [buttons[title].isVisible() and buttons[title].isEnabled() for title in ("Edit", "Delete")] == [True, True]
    app.decide("Edit").until(app.reader.editor.isVisible)
    assert app.reader.editor.toPlainText() == eventful.text(path)
    app.decide("Cancel").decide("Delete").confirm()
    app.until(lambda: app.banner().startswith(f"Deleted {path}"))
    assert not (eventful.path / path).exists()


@pytest.mark.parametrize("has_git", [True, False], ids=["with git", "with snapshots"])
def test_the_users_own_repair_is_named_as_theirs_and_is_no_loss(app, vault, has_git):
    vault.write({"MEMORY.md": MEMORY + FACT})
    if has_git:
        vault.commit()
    app.open(vault).until(lambda: has_git or last_snapshot(vault))
    app.state.read(Passage("MEMORY.md", 5))
    app.until(app.reader.about.delete_line.isVisible)
    app.reader.about.delete_line.click()
    app.confirm()
    app.until(lambda: "You changed MEMORY.md" in app.text("caption"))
    assert (vault.text("MEMORY.md"), app.banner()) == (MEMORY, "Deleted 1 line from MEMORY.md.")
    assert filtered(app, "All") == filtered(app, "Yours") == ["You removed 1 line from MEMORY.md"]
    assert app.look_again().inbox() == []

    vault.edit("MEMORY.md", "- Ana is allergic to wasps\n", "")
    app.until(lambda: app.window.inbox.list.rows)
    assert app.inbox() == ["Lost: “Ana is allergic to wasps”"]
    assert filtered(app, "Yours") == ["You removed 1 line from MEMORY.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system asks for a program.")
def test_with_no_editor_registered_open_says_so(app, vault, tmp_path, monkeypatch):
    (opener := tmp_path / "xdg-open").write_text("#!/bin/sh\nexit 3\n")
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    app.open(vault.write({"a.md": "x"})).state.read(Passage("a.md"))
    app.until(app.reader.isVisible)
    app.decide("Open in another editor").until(lambda: app.banner().startswith("No program is set"))


def test_a_finding_is_kept_for_the_command_too_and_can_be_decided_again(app, vault, pmm):
    app.open(vault.write({"MEMORY.md": "- See [the plan](plan.md)\n"})).choose(Place.INBOX, "plan.md")
    assert (app.decide("Keep as it is").inbox(), pmm("check", vault).returncode) == ([], 0)
    to_decide, _, kept_ones = app.window.inbox.which.buttons
    kept_ones.click()
    app.choose(Place.INBOX, "plan.md")
    app.decide("Decide again")
    to_decide.click()
    assert (len(app.inbox()), to_decide.text(), pmm("check", vault).returncode) == (1, "To decide 1", 1)
