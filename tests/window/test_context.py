"""Context, and the moving of memory, in the real window."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from pmm_desktop.repair.repairs import MoveAboveCut, MoveSection, Suggestion
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.moving import DestinationDialog
from pmm_desktop.ui.state import Place
from tests.desktop import claude_memory
from tests.support import Folder
from tests.transcripts import Claude
from tests.window.test_sidebar import at_rest

RULE = "- Always run the linter before you commit\n"
TABLES = "".join(f"- Table {number} holds the seats of hall {number}\n" for number in range(20))
CONDUCT = "".join(f"- Never drop table {number} of the seats without asking first\n" for number in range(20))


@pytest.fixture(autouse=True)
def user(home):
    update_preferences(lambda preferences: replace(preferences, watching=False, transcripts=False))
    return Folder(Path.home()).write({".claude/CLAUDE.md": "- Answer briefly\n"})


@pytest.fixture
def shop(user):
    repository = Folder(user.path / "code/shop")
    repository.commit({"CLAUDE.md": f"# Shop\n\n{RULE}", "app.py": ""})
    return repository


@pytest.fixture
def memory(shop):
    return claude_memory("code/shop", {"MEMORY.md": "- [Seats](seats.md) — holds\n", "seats.md": "A hold lasts.\n"})


def rows(app):
    return [row.text for row in app.go(Place.CONTEXT).list.rows]


def follow(app, kind, is_it=lambda _: True):
    """Follow a link in the detail pane, once there is one of that kind."""

    def links():
        return [value for value in app.detail.text.links.values if isinstance(value, kind) and is_it(value)]

    app.until(links)
    app.detail.text.followed.emit(links()[0])


def move_to(app, words):
    dialog = app.dialog(DestinationDialog)
    dialog.destinations.setCurrentIndex(dialog.destinations.findText(words, Qt.MatchFlag.MatchContains))
    app.confirm(dialog)


def test_the_list_is_in_the_agents_order_and_follows_a_save_outside_the_memory(app, user, shop, memory):
    shop.write({"AGENTS.md": "- Use pnpm\n"}).age()
    app.open(shop).until(lambda: rows(app))
    start = ["At every start, in order", "~/.claude/CLAUDE.md", "CLAUDE.md", "MEMORY.md"]
    assert rows(app) == ["All together", *start, "Only when needed", "seats.md", "Never", "AGENTS.md"]
    assert app.state.root == memory.path
    app.look_again()
    user.write({".claude/rules/tone.md": "- Be kind\n"})
    app.until(lambda: "~/.claude/rules/tone.md" in rows(app))


def test_notes_that_were_never_read_say_which_line_links_to_them(app, user, memory):
    memory.write({"van.md": "It is blue.\n", "shed.md": "It leaks.\n"})
    Claude(memory.path.parent, memory).ask("What colour is it?").read("van.md", "It is blue.\n")
    update_preferences(lambda preferences: replace(preferences, transcripts=True))
    page = app.open(memory).choose(Place.CONTEXT, "2 never read").text.toPlainText()
    assert (page.count("linked from"), "never read · linked from MEMORY.md:1" in page) == (1, True)


def test_another_agent_is_given_other_files(app, user, shop, memory):
    user.write({".codex/AGENTS.md": "- Be brief\n"})
    app.open(shop.write({"AGENTS.md": "- Use pnpm\n"})).until(lambda: rows(app))
    context = app.window.panes.panel
    assert [made.text() for made in context.agents.buttons] == ["Claude Code", "Codex"]
    context.agents.buttons[1].click()
    app.until(lambda: context.total.text().startswith("What Codex is given"))
    assert rows(app) == ["All together", "At every start, in order", "~/.codex/AGENTS.md", "AGENTS.md"]


def test_ways_to_make_room_are_previewed_together_and_undone_together(app, shop, memory):
    instructions = f"# Shop\n\n{RULE}\n## Conduct\n\n{CONDUCT}\n## Halls\n\n{TABLES}"
    index = memory.append("MEMORY.md", RULE).text("MEMORY.md")
    app.open(shop.write({"CLAUDE.md": instructions})).choose(Place.CONTEXT, "All together")
    context = app.window.panes.panel
    before = context.budget.tokens
    follow(app, Suggestion, lambda way: "Halls" in way.text)
    app.decide("Preview 2 changes").confirm()
    app.until(lambda: context.budget.tokens < 0.75 * before)
    assert (CONDUCT in shop.text("CLAUDE.md"), RULE in shop.text("CLAUDE.md")) == (True, True)
    assert (TABLES in shop.text(".agents/reference/halls.md"), RULE in memory.text("MEMORY.md")) == (True, False)
    app.act("Edit: Undo").until(lambda: app.banner().startswith("Undone"))
    assert (shop.text("CLAUDE.md"), memory.text("MEMORY.md")) == (instructions, index)


def test_room_in_a_file_that_is_cut_is_not_promised_as_a_saving(app, vault):
    log = "".join(f"- Batch {number} of the bowls came out of the kiln well\n" for number in range(900))
    app.open(vault.write({"SOUL.md": "Be kind.\n", "MEMORY.md": f"## Halls\n\n{TABLES}\n## Log\n\n{log}"}))
    page = app.choose(Place.CONTEXT, "All together").text
    follow(app, Suggestion, lambda way: "Halls" in way.text)
    assert ("these make up for" in page.toPlainText(), "these free" in page.toPlainText()) == (True, False)


def test_the_cut_is_drawn_and_a_section_moves_out_by_keyboard(app, vault):
    kiln, glaze = ("".join(f"- {name} {n}\n" for n in range(lines)) for name, lines in (("Kiln", 150), ("Glaze", 58)))
    app.open(vault.write({"MEMORY.md": f"## Kiln\n{kiln}## Glaze\n{glaze}"}))
    page = app.choose(Place.CONTEXT, "10 lines cut").text
    assert "The agent stops reading at line 201" in page.toPlainText()
    app.until(lambda: app.window.panes.panel.room)
    page.setFocus()
    page.focus_link(MoveSection(Passage("MEMORY.md", 1)))
    QTest.keyClick(page, Qt.Key.Key_Return)
    app.confirm()
    app.until(lambda: "61 of 200 lines" in app.detail.note.text())
    assert vault.text("kiln.md") == f"## Kiln\n{kiln}"


def test_a_rule_moves_above_the_cut(app, memory):
    log = "".join(f"- Post {number} came out well\n" for number in range(205))
    app.open(memory.write({"MEMORY.md": log + RULE})).choose(Place.CONTEXT, "6 lines cut")
    follow(app, MoveAboveCut)
    app.confirm()
    app.until(lambda: memory.text("MEMORY.md") == RULE + log)


def test_an_import_from_elsewhere_is_searched_only_once_it_is_added(app, pmm, user, shop, memory):
    user.write({"notes/style.md": "Otters nest by the weir.\n"})
    app.open(shop.write({"CLAUDE.md": "@~/notes/style.md\n"})).go(Place.CONTEXT)
    app.pick(app.window.panes.panel.list, "style.md")
    app.until(lambda: "only measured" in app.detail.note.text())
    assert not pmm.json("query", shop, "otters")["results"]
    app.decide("Add to this project").until(lambda: "only measured" not in app.detail.note.text())
    assert [hit["file"] for hit in pmm.json("query", shop, "otters")["results"]] == ["../../notes/style.md"]


def test_the_reader_and_a_result_say_whether_a_line_is_given(app, shop, memory):
    app.open(shop).state.read(Passage(str(shop.path / "CLAUDE.md"), 3))
    app.until(lambda: app.reader.head.use.text().startswith("Line 3 is always given"))
    query = app.go(Place.SEARCH)
    query.box.setText("lasts")
    app.until(lambda: not query.is_searching and query.hits.rows)
    assert [row.value.loads.words for row in query.hits.rows if row.value] == ["Given on demand"]


def test_a_note_moves_to_the_global_file_and_undo_brings_it_back(app, user, memory):
    at_rest(app.open(memory)).state.read(Passage("seats.md"))
    app.until(lambda: app.reader.extract.blocks)
    move_to(app.decide("Move to…"), "Every project")
    app.until(lambda: not (memory.path / "seats.md").exists() and app.banner())
    assert user.text(".claude/CLAUDE.md") == "- Answer briefly\n- A hold lasts.\n"
    app.act("Edit: Undo").until(lambda: user.text(".claude/CLAUDE.md") == "- Answer briefly\n")
    app.until((memory.path / "seats.md").exists)


def test_a_rule_of_several_projects_is_kept_once(app, user, shop, memory):
    Folder(user.path / "code/blog")
    blog = claude_memory("code/blog", {"MEMORY.md": "- Herons nest\n* Always run **the linter** before you commit.\n"})
    at_rest(app.open(memory)).choose(Place.CONTEXT, "The same rule is in 2 projects")
    app.decide("Keep it once, for every project").confirm()
    app.until(app.banner)
    assert user.text(".claude/CLAUDE.md").count("before you commit") == 1
    assert ("linter" in shop.text("CLAUDE.md"), blog.text("MEMORY.md")) == (False, "- Herons nest\n")


def test_stranded_memory_moves_to_its_project(launch, user, shop, memory):
    shutil.move(shop.path, Folder(user.path / "work").path)
    new = claude_memory("work/shop").path
    new.rmdir()
    app = at_rest(launch())
    assert app.window.projects.all[memory.path].stranding
    app.state.moving_wanted.emit(memory.path)
    move_to(app, "work/shop")
    app.until(lambda: app.state.root == new and not app.window.projects.all[memory.path].stranding)
    assert (new / "seats.md").read_text() == memory.text("seats.md")
