"""Deciding in the Inbox, by keyboard, for one project and for all."""

import pytest
from PySide6.QtCore import Qt

from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.ui.state import Place
from tests.desktop import claude_memory
from tests.driver import texts
from tests.support import Folder

pytestmark = pytest.mark.usefixtures("installed_long_ago")
CONTROL = Qt.KeyboardModifier.ControlModifier
RULE = "- Never push to main without asking\n"
INDEX = f"# Memory\n\n{RULE}- [Kiln](kiln.md) — How it is fired\n"


def troubled(folder):
    """A project that lost a rule, has a broken link, and has a note that its index doesn't name."""
    folder.commit({"MEMORY.md": INDEX, "kiln.md": "Fire it slowly. See [the vent](vent.md).\n"})
    folder.commit({"MEMORY.md": INDEX.replace(RULE, ""), "clay.md": "Order it on Mondays.\n"})


@pytest.fixture
def studio(vault):
    troubled(vault)
    return vault


def titles(app):
    return [row.text for row in app.window.inbox.list.rows if row.value]


def test_with_no_projects_the_inbox_gives_no_good_news(app):
    app.go(Place.ALL_INBOX)
    app.until(lambda: app.window.inbox.list.empty.title == "No projects yet")
    assert titles(app) == []


def test_rows_are_gravest_first_and_one_key_fixes_keeps_or_edits(app, studio):
    assert app.open(studio).inbox() == [
        "Lost: “Never push to main without asking”",
        "kiln.md links to vent.md, which doesn't exist",
        "clay.md is not in the index",
    ]
    assert app.window.header.tabs[Place.INBOX].text() == "Inbox 3"
    assert [row.is_urgent for row in app.window.sidebar.list.rows if row.value == studio.path] == [True]
    app.key(Qt.Key.Key_F).confirm()
    app.until(lambda: len(titles(app)) == 2)
    assert (studio.text("MEMORY.md"), app.detail.title.text()) == (INDEX, titles(app)[0])
    app.key(Qt.Key.Key_E).until(lambda: app.reader.is_editing)
    app.reader.editor.setPlainText("Fire it slowly.\n")
    app.decide("Save")
    app.until(lambda: titles(app) == ["clay.md is not in the index"] and app.detail.isVisible())
    app.key(Qt.Key.Key_K).until(lambda: not titles(app))
    assert (app.window.inbox.list.empty.title, app.detail.isVisible()) == ("Nothing needs you", False)
    app.act("Edit: Undo")
    assert (titles(app), load_preferences().of(studio.path).dismissed) == (["clay.md is not in the index"], ())


def test_many_rows_of_several_projects_are_fixed_in_one_preview_and_one_undo(app, tmp_path):
    folders = [Folder(tmp_path / name) for name in ("one", "two")]
    for folder in folders:
        troubled(folder)
        app.open(folder)
    before = [folder.text("MEMORY.md") for folder in folders]
    rows = app.go(Place.ALL_INBOX).list
    app.until(lambda: len(titles(app)) == 6)
    assert [text.split("\n")[1].split(" · ")[0] for text in texts(rows)[1:3]] == ["one", "two"]
    app.key(Qt.Key.Key_A, CONTROL).decide("Fix 4")
    dialog = app.dialog()
    app.until(dialog.confirm.isEnabled)
    assert dialog.difference.toPlainText().count("Never push") == 2
    app.confirm(dialog)
    app.until(lambda: len(titles(app)) == 2)
    assert all(RULE in folder.text("MEMORY.md") and "clay.md" in folder.text("MEMORY.md") for folder in folders)
    app.act("Edit: Undo").until(lambda: [folder.text("MEMORY.md") for folder in folders] == before)
    app.until(lambda: len(titles(app)) == 6)


def test_the_evidence_of_another_project_is_shown_and_edited_without_leaving_the_inbox(app, studio, tmp_path):
    app.open(studio).open(Folder(tmp_path / "calm").write({"MEMORY.md": "- Be brief\n"}))
    detail = app.choose(Place.ALL_INBOX, "links to vent.md")
    app.until(lambda: "Fire it slowly" in detail.text.toPlainText())
    app.decide("Edit").until(lambda: app.reader.is_editing)
    assert (app.state.place, app.state.root, app.reader.editor.typed) == (
        Place.ALL_INBOX,
        studio.path,
        studio.text("kiln.md"),
    )
    app.key(Qt.Key.Key_Escape).until(detail.isVisible)
    assert "links to vent.md" in detail.title.text()


def test_this_weeks_rules_are_kept_or_rejected_with_one_key_and_no_badge_counts_them(app, vault):
    added = "- Always wedge the clay twice\n- Never fire on Sundays\n"
    vault.commit({"MEMORY.md": f"# Memory\n\n{RULE}"})
    assert app.open(vault.append("MEMORY.md", f"{added}- The wheel squeaks\n")).inbox() == []
    tab = app.window.inbox.which.buttons[1]
    assert (tab.text(), app.window.header.tabs[Place.INBOX].text()) == ("New this week 2", "Inbox")
    tab.click()
    app.until(lambda: app.detail.title.text() == "“Always wedge the clay twice”")
    app.key(Qt.Key.Key_K).until(lambda: app.detail.title.text() == "“Never fire on Sundays”")
    app.key(Qt.Key.Key_R).confirm()
    app.until(lambda: app.window.inbox.list.empty.title == "No new rules" and not titles(app))
    assert vault.text("MEMORY.md") == f"# Memory\n\n{RULE}- Always wedge the clay twice\n- The wheel squeaks\n"


def test_a_reversed_rule_is_announced_and_a_commit_to_the_code_is_checked(app, tmp_path):
    project = Folder(tmp_path / "shop")
    project.commit({"CLAUDE.md": f"{RULE}- Seats are in `src/seats.py`\n", "src/seats.py": "# Seats\n"})
    assert app.open(claude_memory(project.path, {"MEMORY.md": "- Rent is due monthly\n"})).inbox() == []
    project.git("mv", "src", "lib")
    project.commit()
    app.until(lambda: titles(app) == ["CLAUDE.md points to src/seats.py, now lib/seats.py"])
    project.edit("CLAUDE.md", "Never push", "Push")
    app.until(lambda: app.banner() == "Reversed: “Never push to main without asking”")
