import json
import subprocess
import time
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QFileDialog, QLineEdit

from pmm_desktop.service.calls import Call, features
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.ui.dialogs.information import CrashDialog
from pmm_desktop.ui.dialogs.palette import Palette
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.state import Place
from tests.driver import texts

pytestmark = pytest.mark.usefixtures("installed_long_ago")


def save_to(app, path):
    dialog = app.dialog(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def listed(history):
    """The sentences of History's rows, without the days above them."""
    return [row.text for row in history.list.rows if row.value]


def pick_range(app, start):
    """Drag along the slider's histogram, from a share of its width to its end."""
    app.drag(app.place_of("#histogram", across=start), app.place_of("#histogram", across=0.99))


def test_a_query_by_keyboard_alone(app, pottery):
    panel = app.open(pottery).act("Go: Search or ask").settle().window.query
    QTest.keyClicks(panel.box, "cheaper by user:")
    assert panel.box.offers.stringList() == ["by user:ana"]
    QTest.keyClicks(panel.box, "ana")
    app.until(lambda: panel.answer.hits and not panel.is_searching and not app.state.connection.client.pending)
    assert '<span class="match">cheaper</span>' in panel.hits.rows[0].text
    QTest.keyClick(panel.box, Qt.Key.Key_Down)
    app.until(lambda: app.reader.extract.place.line == 9 and "Kiln" in app.state.selection.lit)
    assert app.state.vault_preferences.recent_queries == ("cheaper by user:ana",)
    app.act("Edit: Copy the answer as markdown")
    assert "> Context: Power is cheaper" in QGuiApplication.clipboard().text()
    panel.box.setText("since 2026-02-30")
    app.until(lambda: "not a date" in panel.hits.empty.text)


def test_beyond_the_window(app, pottery):
    had = pottery.commit({"memory/memory.md": "- Raku needs sawdust\n"})
    pottery.commit({"memory/memory.md": "- Nothing\n"})
    panel = app.open(pottery).go(Place.SEARCH)
    panel.box.setText("raku")
    app.until(panel.gate.isVisible)
    panel.no.click()
    assert not panel.gate.isVisible()
    panel.box.setText("sawdust")
    app.until(panel.gate.isVisible)
    panel.always.click()
    app.until(lambda: panel.answer.hits and "- Mode: auto" in pottery.text("memory/config.md"))
    panel.hits.enter()
    app.until(lambda: had[:7] in app.reader.head.note.text() and app.state.selection.step == 0)
    assert "Raku needs sawdust" in app.reader.text.toPlainText()


def test_with_no_git_an_overwrite_shows_the_lost_lines_at_once(app, vault, tmp_path):
    before = "- The key is under the pot\n- Ana is allergic to wasps\n"
    history = app.open(vault.write({"MEMORY.md": before})).go(Place.HISTORY)
    vault.write({"MEMORY.md": "- The key is under the mat\n"})
    app.until(lambda: len(listed(history)) == 2)
    assert [(row.text, row.detail) for row in history.list.rows[1:]] == [
        ("MEMORY.md lost 1 fact", "Ana is allergic to wasps"),
        ("1 fact was reworded in MEMORY.md", "The key is under the mat"),
    ]
    assert "under the pot" in app.choose(Place.HISTORY, "under the mat").text.toPlainText()
    app.until(lambda: app.banner() == "Lost: “Ana is allergic to wasps”")
    assert history.caveat.isVisible()
    assert "no git history" in history.caveat.text()

    history.search.setText("WASP")
    app.until(lambda: len(listed(history)) == 1)
    app.choose(Place.HISTORY, "allergic to wasps")
    save_to(app.decide("Save that version as…"), vault.path / "old.md")
    app.until(lambda: "doesn't write exports into the project's folder" in app.banner())
    save_to(app.decide("Save that version as…"), tmp_path / "old.md")
    app.until((tmp_path / "old.md").exists)
    assert (tmp_path / "old.md").read_text() == before


def test_history_marks_what_is_new_since_the_last_look(launch, vault):
    def new_rows():
        return [row.text for row in history.list.rows if row.trailing == "New"]

    vault.commit({"a.md": "first"})
    vault.commit({"b.md": "second"})
    app = launch().open(vault)
    app.choose(Place.HISTORY, "b.md")
    app.close()
    now = int(time.time()) + 1
    vault.commit({"c.md": "third", "a.md": None}, when=f"@{now} +0000")
    app = launch().open(vault)
    history = app.go(Place.HISTORY)
    app.until(lambda: len(listed(history)) == 3 and time.time() > now)
    assert sorted(new_rows()) == ["Deleted note: a.md", "New note: c.md"]
    app.choose(Place.HISTORY, "a.md")
    app.decide("Show in graph").until(lambda: app.nodes("=== 4") == {"a.md"})
    app.act("Go: History").wait_for_replies()
    assert (len(listed(history)), new_rows()) == (3, [])


def test_a_range_on_the_slider_shades_the_graph_and_filters_history(app, vault):
    vault.commit({"a.md": "first"})
    vault.commit({"early.md": "before the range"})
    vault.commit({"b.md": "second"})
    vault.commit({"c.md": "third", "a.md": None})
    pick_range(app.open(vault), 0.66)
    app.until(lambda: app.js("[...graph.shown.visible.shades?.keys() ?? []].map(n => n.id).sort()") == ["b.md", "c.md"])
    assert app.nodes("> 2") == set()
    history = app.go(Place.HISTORY)
    app.until(lambda: sorted(listed(history)) == ["Deleted note: a.md", "New note: b.md", "New note: c.md"])
    assert history.picked.isVisible()
    history.whole.click()
    app.until(lambda: "New note: early.md" in listed(history))


def test_a_range_shades_the_decisions_that_it_brought(launch, pottery):
    pottery.commit({"memory/decisions.md": "# Decisions\n"})
    for number in (1, 2, 3):
        decisions = "".join(f"\n**2026-05-0{day} — Buy kiln {day}**\n" for day in range(1, number + 1))
        pottery.commit({"memory/decisions.md": f"# Decisions\n{decisions}"})
    app = launch().open(pottery)
    pick_range(app, 0.33)
    shaded = "[...graph.shown.visible.shades?.keys() ?? []].map(n => n.label).sort()"
    app.until(lambda: "Buy kiln 1" in app.js(shaded))
    pick_range(app.settle(), 0.6)
    app.until(lambda: app.js(shaded) == ["Buy kiln 2", "Buy kiln 3"])


def test_a_range_counts_a_decision_once_and_a_note_of_that_type_by_its_lines(app, vault):
    kiln, glaze = "---\ntype: decision\n---\n- Buy a kiln\n", "## Decisions\n\n"
    vault.commit({"kiln.md": kiln, "glaze.md": f"{glaze}- Mix our own celadon\n"})
    vault.commit({"kiln.md": f"{kiln}- It runs on gas\n"})
    vault.commit({"glaze.md": f"{glaze}- Mix our own celadon\n- Stop selling tenmoku\n"})
    pick_range(app.open(vault), 0.5)
    app.until(lambda: app.js("graph.shown.visible.changes?.size > 0"))
    changes = "[...graph.shown.visible.changes].map(([node, sum]) => `${node.id} ${sum}`).sort()"
    assert app.js(changes) == ["glaze.md 1", "kiln.md 1"]


def test_the_inbox_opens_the_line_shades_it_and_mutes(app, vault):
    vault.write({"MEMORY.md": "".join(f"- {n}\n" for n in range(1, 206))})
    app.open(vault).choose(Place.INBOX, "5 lines of MEMORY.md never loaded")
    reader = app.decide("Read the note").reader
    app.until(lambda: reader.extract.place.line == 201)
    assert "201–205" in reader.head.note.text()
    table, at = reader.text._table(), reader.text.marked
    assert len({table.cellAt(row, 0).format().background().color().name() for row in (at - 2, at - 1)}) == 1
    assert table.cellAt(at - 1, 0).format().background() != table.cellAt(at + 1, 0).format().background()
    menu = app.window.inbox.checks_menu
    menu.popup(app.window.pos())
    next(action for action in menu.actions() if action.text() == "Never loaded").trigger()
    menu.close()
    assert (app.inbox(), load_preferences().of(vault.path).muted_rules) == ([], ("not-loaded",))


def test_a_long_list_is_laid_out_to_its_end(app, vault):
    vault.write({"a.md": "".join(f"## Firing {number}\n\n- Kiln load {number}\n\n" for number in range(60))})
    panel = app.open(vault).go(Place.SEARCH)
    panel.box.setText("kiln")
    rows = panel.hits
    app.until(lambda: len(rows.rows) == 60 and rows.visualRect(rows.model().index(59, 0)).top() > rows.height())


def test_the_reader_shows_a_lines_life(app, vault):
    vault.commit({"a.md": "- The key is under the pot [user:ana]\n"}, "remember")
    vault.commit({"a.md": "- The key is under the mat [user:ana]\n"})
    app.open(vault).window.graph.bridge.openFile("a.md")
    reader = app.reader
    app.until(reader.isVisible)
    QTest.keyClick(reader.text, Qt.Key.Key_Down)
    app.until(lambda: len(reader.about.life.rows) == 3)
    attribution, born, edited = texts(reader.about.life)
    assert (attribution, born[:24], born[-16:], edited[:8]) == (
        "Attributed to user:ana",
        "First written 1 Apr 2026",
        "· by Bo\nremember",
        "~ Edited",
    )


def test_preferences_through_the_palette(app, vault):
    palette = app.open(vault.write({"MEMORY.md": "a\nb\nc\n"})).act("Help: Commands…").dialog(Palette)
    QTest.keyClicks(palette.box, "prefer")
    QTest.keyClick(palette.box, Qt.Key.Key_Return)
    dialog = app.dialog(PreferencesDialog)
    dialog.theme.setCurrentText("Dark")
    assert dialog.limits.agent.currentText() == "Claude Code"
    dialog.limits.amounts["max_lines"].setValue(2)
    dialog.snapshots.setChecked(False)
    dialog.erase.click()
    app.confirm(app.dialog())
    app.until(lambda: "take 0 B." in dialog.size_taken.text())
    app.confirm(dialog)
    app.until(lambda: app.js("document.documentElement.dataset.theme") == "dark")
    assert "first 2 lines" in app.choose(Place.INBOX, "never loaded").note.text()
    assert app.window.palette().window().color().lightness() < 50
    assert app.state.connection.status.steps == 0


def test_exports(app, pottery, tmp_path):
    app.open(pottery)
    for kind, suffix in (("a web page", "html"), ("a PNG picture", "png"), ("JSON", "json"), ("GraphML", "graphml")):
        save_to(app.act(f"File: Export {kind}…"), tmp_path / "out")
        app.until((tmp_path / f"out.{suffix}").exists)
    assert QImage(tmp_path / "out.png").width() == app.window.graph.web.width()
    assert json.loads((tmp_path / "out.json").read_bytes())["metadata"]["nodeCount"] == 15
    assert (tmp_path / "out.html").read_bytes().startswith(b"<!-- pmm-cache: ")


def test_the_launcher_starts_the_app(app):
    app.act("Help: Add a launcher to the desktop")
    entry = (Path.home() / ".local/share/applications/pmm-desktop.desktop").read_text()
    command = next(line[5:] for line in entry.splitlines() if line.startswith("Exec=")).replace("%f", "--version")
    assert subprocess.run(command, shell=True, capture_output=True, text=True).stdout.startswith("PMM Desktop ")


def test_an_unexpected_error_is_logged_and_shown_with_its_details(app, pottery, caplog):
    app.open(pottery).state.connection.ask("faulty", Call(features.reader.browsing.read, "not a place"), then=print)
    app.qtbot.waitUntil(lambda: bool(app.crashes), timeout=20_000)
    app.crashes.clear()
    app.dialog(CrashDialog).copy.click()
    assert "AttributeError" in QGuiApplication.clipboard().text()
    assert "AttributeError" in caplog.text


def test_controls_have_names_and_no_two_actions_share_keys(app, pottery):
    app.open(pottery)
    for panel in (app.window.sidebar, app.window.header, app.window.panes):
        for kind in (QAbstractButton, QLineEdit, QAbstractItemView):
            ours = [
                c
                for c in panel.findChildren(kind)
                if c.focusPolicy() != Qt.FocusPolicy.NoFocus and c.window() is app.window
            ]
            assert [
                c
                for c in ours
                if not c.accessibleName() and not (kind is QAbstractButton and c.text()) and not c.objectName()
            ] == []
    keys = [
        key.toString()
        for action in app.window.menus.actions.values()
        for key in action.shortcuts()
        if not key.isEmpty()
    ]
    assert len(keys) == len(set(keys))
    for name in ("Help: About PMM Desktop", "Help: Keyboard shortcuts", "File: Show problems"):
        app.act(name).dialog().reject()
