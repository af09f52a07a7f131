import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu, QRadioButton

from pmm_desktop.repair.repairs import Restore
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.forget import ForgetDialog
from pmm_desktop.ui.dialogs.repair import RepairDialog
from pmm_desktop.ui.state import Place
from tests.driver import texts
from tests.support import KEY, SAVED, appending, loaded, purge_leaving_notes, stored_bytes

pytestmark = pytest.mark.usefixtures("installed_long_ago")
MEMORY = """# Memory

## Backups

- The glaze book is copied every night
- The copy goes to the disk in the shed

## People

- Ana is allergic to <b>wasps</b>
- Bo likes tea
"""
WITHOUT = MEMORY.replace(MEMORY[MEMORY.index("## Backups") : MEMORY.index("## People")], "")


def planned(app):
    dialog = app.dialog(RepairDialog)
    app.until(dialog.confirm.isEnabled)
    return dialog


def carry_out(app, report):
    planned(app).confirm.click()
    app.until(lambda: app.banner().startswith(report))


def undo(app, report):
    app.act("Edit: Undo").until(lambda: app.banner().startswith(f"Undone: {report}"))


def reading(app, line):
    app.state.read(Passage("MEMORY.md", line))
    app.until(lambda: app.reader.isVisible() and not app.reader.is_waiting)
    return app.reader


def editing(app, line):
    """The editor, with its cursor at the end of a line."""
    reading(app, line)
    app.decide("Edit").until(app.reader.editor.isVisible)
    return app.reader.editor


def restore_edit_and_undo(app, check):
    """`check` is given the text that the file should have after each step."""
    app.choose(Place.HISTORY, "lost its section “Backups”")
    assert "copied every night" in planned(app.decide("Restore")).difference.toPlainText()
    check(WITHOUT)
    carry_out(app, "Restored 2 lines to MEMORY.md.")
    check(MEMORY)

    editor = editing(app, 10)
    assert editor.textCursor().block().text() == "- Ana is allergic to <b>wasps</b>"
    QTest.keyClicks(editor, " and bees")
    app.until(lambda: "<b>wasps</b> and bees" in app.reader.preview.toPlainText())
    check(MEMORY)
    app.decide("Save").until(lambda: app.banner().startswith("Saved MEMORY.md."))
    check(edited := MEMORY.replace("</b>", "</b> and bees"))

    undo(app, "Saved")
    check(MEMORY)
    app.act("Edit: Redo").until(lambda: app.banner().startswith("Saved"))
    check(edited)
    undo(app, "Saved")
    undo(app, "Restored")
    check(WITHOUT)


@pytest.mark.parametrize("saved", ["plain", "Windows", "Notepad"])
def test_restore_edit_and_undo_byte_for_byte(app, vault, saved):
    def check(text):
        assert vault.data("MEMORY.md") == SAVED[saved](text)

    vault.commit({"MEMORY.md": SAVED[saved](MEMORY)})
    head = vault.commit({"MEMORY.md": SAVED[saved](WITHOUT)})
    restore_edit_and_undo(app.open(vault), check)
    assert (vault.git("rev-parse", "HEAD"), vault.git("status", "--porcelain")) == (head, "")


@pytest.mark.parametrize(("saved", "line_end"), [("plain", b"\n"), ("Windows", b"\r\n")])
def test_the_same_while_another_process_appends(app, vault, saved, line_end):
    def check(text):
        assert vault.data("MEMORY.md").startswith(SAVED[saved](text) + b"- Appended 0" + line_end)

    vault.commit({"MEMORY.md": SAVED[saved](MEMORY)})
    vault.commit({"MEMORY.md": SAVED[saved](WITHOUT)})
    app.open(vault)
    with appending(vault.path / "MEMORY.md", line_end, pause=0.1) as written:
        restore_edit_and_undo(app, check)
    assert vault.data("MEMORY.md") == SAVED[saved](WITHOUT) + written


def test_the_user_is_told_of_a_change_meanwhile_and_of_a_refusal(app, vault):
    app.open(vault.write({"MEMORY.md": MEMORY}))
    reading(app, 11).about.delete_line.click()
    dialog = planned(app)
    (vault.append("MEMORY.md", "- Cy drives\n").path / "MEMORY.md").chmod(0o444)
    dialog.confirm.click()
    app.until(lambda: "It is read-only, so nothing was changed" in dialog.error.text())
    assert vault.text("MEMORY.md") == f"{MEMORY}- Cy drives\n"
    (vault.path / "MEMORY.md").chmod(0o644)
    carry_out(app, "Deleted 1 line from MEMORY.md. MEMORY.md had changed meanwhile, and the newer text is kept.")
    assert vault.text("MEMORY.md") == MEMORY.replace("Bo likes tea", "Cy drives")


def test_a_save_that_is_refused_says_why_and_keeps_what_was_typed(app, vault):
    app.open(vault.write({"MEMORY.md": MEMORY}))
    QTest.keyClicks(editing(app, 11), "cakes")
    (vault.path / "MEMORY.md").chmod(0o444)
    app.decide("Save").until(lambda: "It is read-only, so nothing was changed" in app.banner())
    assert (app.reader.is_editing, vault.text("MEMORY.md")) == (True, MEMORY)
    (vault.path / "MEMORY.md").chmod(0o644)
    app.decide("Save").until(lambda: not app.reader.is_editing)
    assert vault.text("MEMORY.md") == MEMORY.replace("tea", "teacakes")


def test_saving_a_blank_note_asks_before_it_deletes_the_note(app, vault):
    app.open(vault.write({"MEMORY.md": "- [Kiln](kiln.md)\n- Sweep up\n", "kiln.md": "Fire it slowly.\n"}))
    app.state.editing_wanted.emit(Passage("kiln.md"))
    app.until(lambda: app.reader.is_editing)
    app.reader.editor.setPlainText("")
    planned(app.decide("Save"))
    assert (vault.path / "kiln.md").exists()
    app.confirm()
    app.until(lambda: not (vault.path / "kiln.md").exists())
    assert vault.text("MEMORY.md") == "- Sweep up\n"


def test_a_deletion_in_the_reader_can_be_undone_after_a_restart(launch, vault):
    app = launch().open(vault.write({"MEMORY.md": MEMORY}))
    delete = reading(app, 3).about.delete_line
    assert delete.isVisible()
    delete.click()
    carry_out(app, "Deleted 3 lines from MEMORY.md.")
    assert vault.text("MEMORY.md") == WITHOUT
    app.close()
    undo(launch().open(vault), "Deleted")
    assert vault.text("MEMORY.md") == MEMORY


def test_the_inbox_removes_a_duplicate_and_adds_a_note_to_its_index(app, vault):
    index = "- [Kiln](kiln.md) — how it fires\n"
    note = "- The glaze book is copied every night\n"
    app.open(vault.write({"MEMORY.md": note * 2 + index, "kiln.md": "Slowly.\n", "van.md": "# Van\n\nIt is blue.\n"}))
    app.choose(Place.INBOX, "Written twice")
    carry_out(app.decide("Remove the duplicate"), "Deleted 1 line")
    assert app.look_again().inbox() == ["van.md is not in the index"]
    app.choose(Place.INBOX, "van.md")
    carry_out(app.decide("Add to the index"), "Added van.md")
    assert app.look_again().inbox() == []
    assert vault.text("MEMORY.md") == f"{note}{index}- [Van](van.md) — It is blue.\n"


def forgetting(app):
    dialog = app.dialog(ForgetDialog)
    app.until(lambda: dialog.forgetting)
    return dialog


def test_a_credential_is_shown_masked_and_then_forgotten(app, vault, home):
    app.open(vault.write({"MEMORY.md": f"- The weather key is {KEY}\n"}))
    detail, rows = app.choose(Place.INBOX, "A credential is in memory"), app.window.inbox.list
    assert "The weather key is [credential 1]" in detail.text.toPlainText()
    assert KEY[3:12] not in "".join([*texts(rows), detail.title.text(), detail.note.text(), detail.text.toPlainText()])
    app.decide("Forget this text")
    dialog = forgetting(app)
    shown = dialog.quote.text() + dialog.difference.toPlainText()
    assert [text in shown for text in ("“[credential 1]”", "[removed]", KEY[3:12])] == [True, True, False]
    dialog.confirm.click()
    app.until(lambda: app.banner().startswith("Forgot it") and not rows.rows)
    app.settle().close()
    assert vault.text("MEMORY.md") == "- The weather key is [removed]\n"
    assert KEY.encode() not in stored_bytes(home)


def test_a_credential_that_only_history_has_is_forgotten_without_a_write(app, vault, home):
    vault.commit({"MEMORY.md": f"- The weather key is {KEY}\n- Herons nest early\n"})
    vault.commit({"MEMORY.md": "- Herons nest early\n"})
    app.open(vault).choose(Place.INBOX, "A credential is in history")
    app.decide("Forget this text")
    dialog = forgetting(app)
    assert (dialog.note.text()[:14], dialog.remains.text()[:16]) == ("No note has it", "Git still has it")
    dialog.confirm.click()
    app.until(lambda: app.banner().startswith("Forgot it"))
    app.settle().close()
    assert (vault.text("MEMORY.md"), KEY.encode() in stored_bytes(home)) == ("- Herons nest early\n", False)


@pytest.mark.parametrize(
    ("first", "last", "left"),
    [
        ("agnosis", "Mar", "- Herons nest early\n- Otters hunt at dusk\n"),
        ("Herons", "since", "- Otters hunt at dusk\n"),
    ],
    ids=["parts of words in one line", "two lines, with the margin between them"],
)
def test_a_selection_in_the_reader_is_forgotten_in_every_note(app, vault, home, first, last, left):
    private = "- **Diagnosis:** Ana has `epilepsy` since [March](march.md)\n"
    vault.commit({"MEMORY.md": f"- Herons nest early\n{private}- Otters hunt at dusk\n", "b.md": f"- Stays\n{private}"})
    app.open(vault).state.read(Passage("MEMORY.md", 1))
    text = app.reader.text
    app.until(lambda: "epilepsy" in text.toPlainText())
    cursor = text.document().find(first)
    end = text.document().find(last, cursor).selectionEnd()
    cursor.setPosition(cursor.selectionStart())
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    text.setTextCursor(cursor)
    text.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
    menu = text.findChild(QMenu)
    menu.actions()[-1].trigger()
    menu.close()
    dialog = forgetting(app)
    assert ("2 places" in dialog.note.text(), "b.md:2" in dialog.note.text()) == (True, True)
    dialog.confirm.click()
    app.until(lambda: app.banner().startswith("Forgot it") and "epilepsy" not in text.toPlainText())
    app.settle().close()
    assert (vault.text("MEMORY.md"), vault.text("b.md"), b"epilepsy" in stored_bytes(home)) == (
        left,
        "- Stays\n",
        False,
    )


def test_the_inbox_takes_out_forgotten_text_and_restores_damaged_text(app, vault):
    with loaded(vault.write({"MEMORY.md": "- Bo owes forty coins\n", "b.md": "- Die TÃ¼r ist grÃ¼n\n"})) as workspace:
        purge_leaving_notes(workspace, "forty coins")
    app.open(vault).choose(Place.INBOX, "b.md")
    carry_out(app.decide("Restore the text"), "Restored the text of b.md")
    app.until(lambda: not any("b.md" in row for row in texts(app.window.inbox.list)))
    app.choose(Place.INBOX, "is still here")
    forgetting(app.decide("Take it out")).confirm.click()
    app.until(lambda: app.banner().startswith("Forgot it"))
    assert (vault.text("MEMORY.md"), vault.text("b.md")) == ("- Bo owes [removed]\n", "- Die Tür ist grün\n")


def test_where_a_restored_line_goes_is_the_users_choice(app, vault):
    vault.commit({"MEMORY.md": "## Ana\n- Allergic to nuts and shellfish\n- Timezone: Lisbon\n"})
    vault.commit({"MEMORY.md": "## Mum\n- Timezone: Lisbon\n"})
    app.open(vault).window.repairer.offer(Restore(tuple(forgotten_ids(vault))))
    dialog = planned(app)
    assert "## Ana" in dialog.difference.toPlainText()
    dialog.places.findChildren(QRadioButton)[1].click()
    app.until(lambda: dialog.confirm.isEnabled() and "## Ana" not in dialog.difference.toPlainText())
    carry_out(app, "Restored 1 line")
    assert vault.text("MEMORY.md") == "## Mum\n- Allergic to nuts and shellfish\n- Timezone: Lisbon\n"


def forgotten_ids(vault):
    with loaded(vault) as workspace:
        return [change["id"] for change in json.loads(workspace.changes_json())["changes"] if "nuts" in change["text"]][
            1:
        ]


@pytest.fixture
def bereft(app, vault):
    """The detail of a loss of two lines, among History's removals."""
    vault.commit({"MEMORY.md": MEMORY + "- Cy glazes on Sundays\n"})
    vault.commit({"MEMORY.md": WITHOUT + "- Cy glazes on Sundays\n"})
    history = app.open(vault).go(Place.HISTORY)
    next(button for button in history.which.buttons if button.text() == "Removed").click()
    return app.choose(Place.HISTORY, "Backups")


def test_a_row_stays_chosen_on_what_is_left_after_a_part_is_restored(app, bereft):
    bereft.text.followed.emit(bereft.text.links.values[1])
    carry_out(app, "Restored 1 line")
    app.until(lambda: (shown := bereft.text.toPlainText()) and "every night" not in shown)
    assert "disk in the shed" in bereft.text.toPlainText()
    assert app.window.menus.actions["Edit: Undo"].text() == "&Undo “Restored 1 line to MEMORY.md”"


def test_tab_leads_from_a_row_to_its_repair(app, bereft):
    app.window.history.list.setFocus()
    app.key(Qt.Key.Key_Tab)
    assert app.window.focusWidget() is bereft.choices.buttons["Restore"]


def test_a_low_window_gives_the_difference_all_the_room(app, bereft):
    app.window.resize(1280, 700)
    app.until(lambda: bereft.height() == app.window.panes.height() < 700)
    assert not app.window.graph.isVisible()
    assert app.act("Go: Graph").window.graph.isVisible()


def test_escape_asks_before_it_drops_an_edit(app, vault):
    editor = editing(app.open(vault.write({"MEMORY.md": MEMORY})), 11)
    QTest.keyClicks(editor, " and cake")
    question = app.key(Qt.Key.Key_Escape).dialog()
    assert question.windowTitle() == "Discard the edit"
    question.reject()
    assert (editor.isVisible(), "Bo likes tea and cake" in editor.toPlainText()) == (True, True)
    app.key(Qt.Key.Key_Escape).confirm()
    assert (editor.isVisible(), vault.text("MEMORY.md")) == (False, MEMORY)


def test_a_restored_line_keeps_its_first_day(app, bereft):
    carry_out(app.decide("Restore"), "Restored 2 lines")
    life = reading(app.settle(), 5).about.life
    app.until(lambda: len(texts(life)) == 2)
    assert [" ".join(text.split()[:2]) for text in texts(life)] == ["First written", "Written again"]


def test_the_panes_keep_their_width_after_history_and_the_inbox_of_all(app, bereft):
    def widths():
        side = app.act("Go: Graph").settle().window.overview.width()
        return side, reading(app, 5).width(), app.window.graph.width()

    _, reader, graph = before = widths()
    assert min(reader, graph) > 400
    app.choose(Place.HISTORY, "Backups")
    app.choose(Place.ALL_INBOX, "Lost 2 facts")
    assert widths() == before
