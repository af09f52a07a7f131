"""Notes, and the Reader as an editor."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.palette import NoteFinder
from pmm_desktop.ui.places.notes_model import COLUMNS, Column
from pmm_desktop.ui.state import Place
from tests.driver import LEFT, PLAIN, texts

CONTROL = Qt.KeyboardModifier.ControlModifier
INDEX = "# Memory\n\n- [Glazes](glazes.md) — Never buy the lead one\n- [Kiln](studio/kiln.md) — How it is fired\n"
GLAZES = "---\nname: Glazes\ndescription: Which to buy\ntype: feedback\n---\n\nLead is **banned**.\n"
KILN = (
    "# Kiln\n\n- Fire it slowly\n  - Over two days\n    - With the vent open\n\nSee [the glazes](../glazes.md), "
    + "and more " * 9
)


@pytest.fixture
def memory(vault):
    return vault.write({"MEMORY.md": INDEX, "glazes.md": GLAZES, "studio/kiln.md": KILN})


@pytest.fixture
def notes(app, memory):
    place = app.open(memory).go(Place.NOTES)
    app.until(lambda: app.reader.extract.blocks)
    return place


def column(notes, which=Column.NOTE):
    return [notes.model.index(at, COLUMNS.index(which)).data() for at in range(notes.model.rowCount())]


def click(app, notes, title):
    app.until(lambda: title in column(notes))
    area = notes.table.visualRect(notes.model.index(column(notes).index(title), 0))
    QTest.mouseClick(notes.table.viewport(), LEFT, PLAIN, area.center())
    app.wait_for_replies()


def edit(app):
    app.decide("Edit").until(lambda: app.reader.is_editing)
    return app.reader.editor


def test_the_table_is_sorted_filtered_and_folded_and_the_reader_follows(app, notes):
    assert (column(notes)[0], column(notes, Column.ROLE)[0], app.reader.path) == ("MEMORY.md", "Loaded", "MEMORY.md")
    notes.sort_by(Column.SIZE)
    assert column(notes) == ["Kiln", "MEMORY.md", "Glazes"]
    assert column(notes, Column.TYPE) == ["", "", "Feedback"]
    notes.filter.setText("BUY which")
    app.until(lambda: app.reader.extract.title == "Glazes")
    assert (column(notes), "Which to buy" in app.reader.text.toPlainText()) == (["Glazes"], True)
    notes.filter.clear()
    notes.as_tree.click()
    assert column(notes) == ["MEMORY.md", "Glazes", "studio"]
    click(app, notes, "studio")
    click(app, notes, "Kiln")
    assert app.reader.extract.place.file == "studio/kiln.md"


def test_any_note_opens_by_a_part_of_its_name(app, memory):
    app.open(memory).act("Go: Open a note by name…")
    finder = app.dialog(NoteFinder)
    finder.box.setText("KIL")
    app.until(lambda: texts(finder.list) == ["Kiln\nstudio/kiln.md"])
    app.key(Qt.Key.Key_Return).until(lambda: app.reader.extract.title == "Kiln")
    app.until(lambda: app.window.notes.chosen)
    assert (app.state.place, app.window.notes.chosen.path) == (Place.NOTES, "studio/kiln.md")


def test_a_note_is_edited_by_keyboard_while_the_agent_writes_to_it(app, memory, notes):
    app.key(Qt.Key.Key_E).until(lambda: app.reader.is_editing)
    editor = app.reader.editor
    assert (editor.hasFocus(), editor.typed) == (True, INDEX)
    QTest.keyClicks(editor, " and cooled")
    memory.edit("MEMORY.md", "# Memory\n\n", "# Memory\n\n- Sweep up\n")
    app.until(lambda: "has changed this note" in app.reader.head.note.text())
    app.key(Qt.Key.Key_S, CONTROL).until(lambda: not app.reader.is_editing)
    assert memory.text("MEMORY.md") == INDEX.replace("fired", "fired and cooled").replace("\n\n", "\n\n- Sweep up\n")
    app.until(lambda: "and cooled" in app.reader.text.toPlainText())


def test_a_new_description_reaches_the_index_with_no_further_question(app, memory, notes):
    memory.write(
        {"glazes.md": "---\ndescription: Only celadon\n---\n", "MEMORY.md": "- [Glazes](glazes.md) — Only celadon\n"}
    )
    app.state.editing_wanted.emit(Passage("glazes.md"))
    app.until(lambda: app.reader.is_editing)
    app.reader.editor.setPlainText("---\ndescription: Only tenmoku\n---\n")
    app.until(lambda: "— Only tenmoku" in app.reader.preview.toPlainText())
    app.decide("Save").until(lambda: not app.reader.is_editing)
    assert memory.text("MEMORY.md") == "- [Glazes](glazes.md) — Only tenmoku\n"


def test_the_editor_highlights_markdown_also_after_an_emoji(app, memory, notes):
    memory.write({"glazes.md": "🔥 Lead is **banned** here\n"})
    click(app, notes, "Glazes")
    [bold] = edit(app).document().firstBlock().layout().formats()
    assert (bold.start, bold.length, bold.format.fontWeight()) == (11, 10, 600)


def test_what_was_typed_survives_a_look_elsewhere_and_is_asked_about_before_quitting(app, memory, notes):
    QTest.keyClicks(edit(app), " and cooled")
    click(app, notes, "Glazes")
    assert (app.reader.is_editing, "is not saved" in app.banner()) == (False, True)
    assert notes.model.first_cell(notes.model.index(0, 0)).detail == "Your edit is not saved"
    app.go(Place.HISTORY)
    app.window.close()
    app.dialog().reject()
    assert app.window.isVisible()
    click(app, app.go(Place.NOTES), "MEMORY.md")
    app.until(lambda: app.reader.is_editing)
    assert (app.reader.editor.typed.endswith("and cooled\n"), memory.text("MEMORY.md")) == (True, INDEX)


def test_deleting_takes_two_keys_and_the_next_note_takes_its_place(app, memory, notes):
    click(app, notes, "Glazes")
    app.key(Qt.Key.Key_Delete)
    app.until(app.dialog().confirm.isEnabled)
    app.key(Qt.Key.Key_Return).until(
        lambda: column(notes) == ["MEMORY.md", "Kiln"] or column(notes) == ["Kiln", "MEMORY.md"]
    )
    assert "glazes" not in memory.text("MEMORY.md")
    app.until(lambda: app.reader.extract.blocks and app.reader.path == notes.chosen.path)
    assert app.inbox() == []
    app.act("Edit: Undo").until(lambda: memory.text("MEMORY.md") == INDEX and (memory.path / "glazes.md").exists())


def test_a_note_is_added_renamed_and_archived_and_a_fact_remembered(app, memory, notes):
    notes.new.click()
    dialog = app.dialog()
    dialog.title.setText("Clay")
    dialog.text.setPlainText("Order it on Mondays.")
    app.confirm(dialog)
    app.until(lambda: app.reader.extract.title == "Clay" and notes.chosen and notes.chosen.path == "clay.md")
    dialog = app.decide("Rename").dialog()
    dialog.name.setText("orders")
    dialog.title.setText("Orders")
    app.confirm()
    app.until(lambda: notes.chosen and notes.chosen.path == "orders.md" == app.reader.extract.place.file)
    assert "[Orders](orders.md) — Order it on Mondays." in memory.text("MEMORY.md")
    app.decide("Archive").confirm()
    app.until((memory.path / "archive/orders.md").exists)
    notes.remember.click()
    app.dialog().fact.setText("The door sticks")
    app.confirm()
    app.until(lambda: "The door sticks" in memory.text("MEMORY.md"))
    assert "orders.md" not in memory.text("MEMORY.md")


def left_edge_of(text, words):
    return text.cursorRect(QTextCursor(text.document().find(words).block())).left()


def test_nested_lists_keep_their_nesting(app, notes):
    click(app, notes, "Kiln")
    edges = [left_edge_of(app.reader.text, words) for words in ("Fire it", "Over two", "With the vent")]
    assert edges == sorted(set(edges))


@pytest.mark.parametrize("lines", [150, 900])
def test_after_a_deletion_far_down_a_note_the_place_is_kept(app, memory, notes, lines):
    memory.write({"glazes.md": "".join(f"- Tile number {n} is blue\n" for n in range(lines))})
    app.until(lambda: "glazes.md" in column(notes))
    text, gone = app.reader.text, lines - 40
    app.state.read(Passage("glazes.md", gone + 1))
    app.until(lambda: text.marked_place)

    def height_of_the_line_above():
        return text.cursorRect(text.document().find(f"number {gone - 1} ")).top()

    before = height_of_the_line_above()
    app.reader.about.delete_line.click()
    app.confirm()
    app.until(lambda: f"number {gone} " not in text.toPlainText())
    # The banner makes the pane shorter, which moves the marked line by a quarter of its height.
    assert 0 < before - app.window.banner.height() / 2 < height_of_the_line_above() <= before


def test_with_the_slider_in_the_past_a_note_is_of_that_day_and_the_rest_is_marked_or_returns_to_today(app, memory):
    memory.commit(when="2026-03-01T10:00:00+00:00")
    memory.commit({"MEMORY.md": f"{INDEX}- Sweep up\n"}, when="2026-03-05T10:00:00+00:00")
    app.open(memory).state.select(step=0)
    assert app.window.overview.today.isVisible()
    app.window.overview.follow(Passage("MEMORY.md"))
    app.until(lambda: app.reader.extract.blocks)
    assert app.reader.head.note.text().startswith("As of 1 Mar 2026")
    assert "Sweep" not in app.reader.text.toPlainText()
    app.reader.head.offer.click()
    app.until(lambda: "Sweep" in app.reader.text.toPlainText())
    assert "as it is today" in app.reader.head.note.text()
    app.go(Place.SEARCH).box.setText("sweep")
    app.until(lambda: "MEMORY.md" in app.state.selection.lit)
    assert (app.state.selection.step, app.window.graph.isVisible()) == (None, True)
