import shutil
from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from pmm_desktop.graph.scene.views import FIRST_VIEW
from pmm_desktop.service.pool import Pool
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.ui.state import Place
from tests.desktop import FACT, MEMORY, claude_memory, last_snapshot
from tests.driver import texts
from tests.support import KEY, Folder, stored_bytes

pytestmark = pytest.mark.usefixtures("installed_long_ago")
FULL = "".join(f"- Batch {number} came out well\n" for number in range(200))
BROKEN_LINK = "- See [the plan](plan.md)\n"


@pytest.fixture(autouse=True)
def past_the_welcome(home):
    update_preferences(lambda preferences: replace(preferences, watching=False, transcripts=False))


def at_rest(app):
    """Wait until every project has been read."""
    app.until(lambda: app.window.projects.is_at_rest)
    return app


def surveyed(app):
    """Have the window look at the projects, as it does every so often."""
    at_rest(app).window.projects.look()
    return at_rest(app)


def listed(app):
    """The sidebar's rows for projects, by their names."""
    return {row.text: row for row in app.window.sidebar.list.rows if isinstance(row.value, Path)}


def outline(app):
    """Each row of the sidebar, indented and with its count."""
    return [f"{'  ' * row.depth}{row.text} {row.trailing}".rstrip() for row in app.window.sidebar.list.rows]


def places_of(rows):
    """Where on the screen each row of a list is, by its text."""
    corners = (rows.visualRect(rows.model().index(at, 0)).topLeft() for at in range(len(rows.rows)))
    return [(row.text, rows.viewport().mapToGlobal(corner)) for row, corner in zip(rows.rows, corners, strict=True)]


def point_at(app, widget):
    QTest.mouseMove(app.window.windowHandle(), widget.mapTo(app.window, widget.rect().center()))
    app.until(widget.underMouse)


def choose_from_menu(app, title):
    [menu] = [menu for menu in app.window.sidebar.findChildren(QMenu) if menu.isVisible()]
    action = next(action for action in menu.actions() if action.text().startswith(title))
    menu.close()
    action.trigger()


def right_click(app, name, title):
    rows = app.window.sidebar.list
    index = rows.model().index(rows.first(lambda row: row.text == name), 0)
    rows.customContextMenuRequested.emit(rows.visualRect(index).center())
    choose_from_menu(app, title)


def searched(app, words):
    query = app.act("Go: Search all projects").window.query
    query.box.setText(words)
    app.until(lambda: not query.is_searching)
    return texts(query.hits)


def test_with_no_project_it_invites_a_folder(app):
    welcome = at_rest(app).window.welcome
    assert welcome.headline.text() == "Drop your agent's memory folder here"
    assert [part.isVisible() for part in (welcome.add, welcome.demo, welcome.step)] == [True, True, False]


def test_every_project_has_a_row_which_the_next_launch_draws_before_it_reads_anything(launch, agents, home):
    agents["kiln"].write({"MEMORY.md": FULL + FACT})
    agents["Heron"].write({"IDENTITY.md": "- **Name:** Heron <i>\n"})
    (Path.home() / "code/shop").rmdir()
    claude_memory("code/blank")
    app = at_rest(launch())
    shown = listed(app)
    assert outline(app)[-1] == "1 hidden or empty"
    assert shown.keys() == agents.keys() - {"Heron"} | {"Heron <i>"}
    assert (shown["kiln"].trailing, "1 to decide" in shown["kiln"].hint) == ("1", True)
    assert [name for name, row in shown.items() if "Stranded" in row.hint] == ["shop"]
    assert not (home / "data/snapshots").exists()
    app.close()
    again = launch()
    assert (again.window.projects.is_listed, listed(again).keys()) == (False, shown.keys())
    again.choose(Place.ALL_INBOX, "1 line of MEMORY.md never loaded")
    again.decide("Make room").until(lambda: "201 of 200 lines" in again.detail.note.text())
    assert (again.state.root, again.state.place) == (agents["kiln"].path, Place.CONTEXT)


def test_projects_stand_under_their_agents_with_the_counts_of_the_inbox_also_after_a_relaunch(launch, agents):
    def check(app):
        folded = [
            *("Inbox 5", "Claude Code", "garden", "kiln 2", "  2 subagents 1", "reviewer", "shop 1"),
            *("Codex", "Codex", "Hermes", "Hermes", "OpenClaw", "Heron", "Otter 1"),
        ]
        assert outline(app) == folded
        rows = Counter(row.value.project for row in app.window.inbox.list.rows if row.value)
        assert rows == {"kiln": 2, "tester (kiln)": 1, "shop": 1, "Otter": 1}
        app.pick(app.window.sidebar.list, "2 subagents")
        unfolded = outline(app)
        assert (unfolded[4], set(unfolded[5:7]), unfolded[7:]) == (
            "  2 subagents",
            {"  scout", "  tester 1"},
            folded[5:],
        )

    agents["kiln"].append("MEMORY.md", BROKEN_LINK + FULL)
    agents["shop"].append("MEMORY.md", BROKEN_LINK)
    agents["Otter"].commit({"MEMORY.md": MEMORY + FACT})
    agents["Otter"].commit({"MEMORY.md": MEMORY})
    Folder(Path.home() / "code/kiln/.claude/agent-memory").write(
        {"tester/MEMORY.md": BROKEN_LINK, "scout/MEMORY.md": FACT}
    )
    check(app := at_rest(launch()))
    app.close()
    again = launch()
    assert not again.window.projects.is_listed
    check(again)
    again.pick(again.window.sidebar.list, "kiln")
    assert (len(again.inbox()), again.window.header.tabs[Place.INBOX].text()) == (2, "Inbox 2")


def test_subagents_keep_their_order_after_a_relaunch(launch):
    names = ["critic", "editor", "planner", "scout", "tester"]
    Folder(Path.home() / "kiln/.claude/agent-memory").write({f"{name}/MEMORY.md": FACT for name in names})
    claude_memory("kiln", {"MEMORY.md": FACT})
    app = at_rest(launch())
    app.pick(app.window.sidebar.list, "5 subagents")
    assert list(listed(app)) == ["kiln", *names]
    app.close()
    again = launch()
    again.pick(again.window.sidebar.list, "5 subagents")
    assert list(listed(again)) == ["kiln", *names]


def test_under_the_pointer_no_row_of_the_sidebar_moves_when_a_project_arrives(launch):
    for name in ("kiln", "shop"):
        claude_memory(name, {"MEMORY.md": FACT})
    Folder(Path.home() / ".codex/memories").write({"memory_summary.md": FACT})
    app = at_rest(launch())
    rows = app.window.sidebar.list
    point_at(app, rows)
    before = places_of(rows)
    claude_memory("attic", {"MEMORY.md": BROKEN_LINK})
    assert listed(surveyed(app))["attic"].trailing == "1"
    assert places_of(rows)[: len(before)] == before
    point_at(app, app.window.header)
    app.until(lambda: list(listed(app)) == ["attic", "kiln", "shop", "Codex"])


def test_under_the_pointer_no_row_of_the_sidebar_moves_when_a_subagent_arrives(launch):
    for name in ("kiln", "shop"):
        Folder(Path.home() / name)
        claude_memory(name, {"MEMORY.md": FACT})
    app = at_rest(launch())
    rows = app.window.sidebar.list
    point_at(app, rows)
    before = places_of(rows)
    Folder(Path.home() / "kiln/.claude/agent-memory/tester").write({"MEMORY.md": BROKEN_LINK})
    assert outline(surveyed(app))[0] == "Inbox 1"
    assert places_of(rows)[: len(before)] == before
    point_at(app, app.window.header)
    app.until(lambda: outline(app)[2:] == ["kiln", "  1 subagent 1", "shop"])


def test_under_the_pointer_no_row_of_the_inbox_moves_when_a_graver_finding_arrives(launch):
    kiln = claude_memory("kiln", {"MEMORY.md": BROKEN_LINK})
    claude_memory("shop", {"MEMORY.md": FACT, "van.md": "It is blue.\n"})
    app = at_rest(launch())
    rows = app.window.inbox.list
    point_at(app, rows)
    before, chosen = places_of(rows), rows.value.key
    kiln.append("MEMORY.md", f"- The weather key is {KEY}\n")
    claude_memory("attic", {"MEMORY.md": FULL + FACT})
    surveyed(app)
    assert (places_of(rows)[: len(before)], rows.value.key) == (before, chosen)
    heading, *new = rows.rows[len(before) :]
    assert (heading.text, {row.value.project for row in new}) == ("Just in", {"kiln", "attic"})
    point_at(app, app.window.header)
    app.until(lambda: rows.rows[0].text == "Needs you now")
    assert ({row.key for row in rows.rows[1:3]}, rows.value.key) == ({row.key for row in new}, chosen)


def test_a_loss_in_a_project_that_is_not_open_is_on_its_row_and_a_click_away(launch, agents):
    app = at_rest(launch())
    rows = app.window.sidebar.list
    app.pick(rows, "garden")
    app.settle().act("Go: Sidebar")
    app.key(Qt.Key.Key_End).key(Qt.Key.Key_Return)
    assert app.state.root == agents["Otter"].path
    agents["garden"].write({"MEMORY.md": "# Memory\n"})
    app.settle().until(lambda: listed(app)["garden"].trailing == "1")
    app.pick(rows, "Inbox")
    app.until(lambda: "wasps" in app.detail.text.toPlainText())
    assert (app.detail.title.text()[:12], app.window.inbox.list.value.project) == ("Lost 3 facts", "garden")


def test_opening_a_project_without_looking_at_its_inbox_leaves_its_loss_waiting(launch):
    kiln = claude_memory("kiln", {"MEMORY.md": MEMORY + FACT})
    claude_memory("shop", {"MEMORY.md": MEMORY})
    app = launch().open(kiln)
    app.until(lambda: last_snapshot(kiln))
    app.close()
    kiln.write({"MEMORY.md": MEMORY})
    app = at_rest(launch())
    assert listed(app)["kiln"].trailing == "1"
    app.pick(app.window.sidebar.list, "kiln")
    app.settle().choose(Place.HISTORY, "lost 1 fact")
    app.pick(app.window.sidebar.list, "shop")
    assert listed(surveyed(app.settle()))["kiln"].trailing == "1"
    app.close()
    again = at_rest(launch())
    assert listed(again)["kiln"].trailing == "1"
    assert again.open(kiln).inbox() == ["Lost: “The spare key is under the tide board”"]


def test_one_search_names_each_results_project_and_opens_it(launch, agents):
    agents["Otter"].commit({"MEMORY.md": MEMORY + FACT})
    agents["Otter"].commit({"MEMORY.md": MEMORY})
    app = at_rest(launch())
    query = app.window.query
    assert sorted(row.split()[0] for row in searched(app, "red door")) == ["garden", "kiln", "shop"]
    assert searched(app, "spare key") == []
    query.with_history.click()
    [row] = searched(app, "spare key")
    assert (row.split()[0], "history" in row) == ("Otter", True)
    assert "is not a date" in (searched(app, "kiln since 2026-02-30") or query.summary.text())
    searched(app, "celadon")
    app.key(Qt.Key.Key_Return).key(Qt.Key.Key_Return)
    app.until(lambda: app.reader.extract.marked)
    assert (app.state.root, app.reader.extract.marked.text) == (agents["Codex"].path, "- Bo mixes the celadon")
    assert query.box.text() == "celadon"


def test_hiding_can_be_taken_back_and_removing_erases(launch, agents, vault, pmm, home):
    pmm("snapshot", vault.write({"MEMORY.md": FACT}))
    shutil.rmtree(vault)
    app = at_rest(launch())
    right_click(app, "shop", "Hide")
    assert ("shop" in listed(app), load_preferences().of(agents["shop"].path).is_hidden) == (False, True)
    assert sorted(row.split()[0] for row in searched(app, "red door")) == ["garden", "kiln"]
    app.pick(app.window.sidebar.list, "1 hidden or empty")
    choose_from_menu(app, "shop")
    assert not load_preferences().of(agents["shop"].path).is_hidden
    assert "Its folder is gone" in listed(app.settle())["vault"].hint
    right_click(app, "vault", "Remove")
    app.confirm()
    app.until(lambda: "erased" in app.banner() and "hidden" not in outline(app)[-1])
    assert (listed(at_rest(app)).keys(), b"spare key" in stored_bytes(home)) == (agents.keys(), False)


def test_an_opened_folder_is_added(launch, pottery):
    launch().open(pottery).close()
    app = at_rest(launch())
    assert (app.state.root, outline(app)[1], listed(app)["vault"].value) == (None, "Poor Man's Memory", pottery.path)


def test_an_opened_folder_stays_listed_when_another_project_is_opened(launch, pottery):
    claude_memory("kiln", {"MEMORY.md": FACT})
    app = at_rest(launch())
    app.until(app.window.isActiveWindow)
    at_rest(app).window.opener.open(pottery.path)
    app.pick(app.window.sidebar.list, "kiln")
    assert list(listed(at_rest(app))) == ["kiln", "vault"]


def test_switching_back_draws_the_last_graph_and_then_what_has_changed(app, pottery):
    surveyed(app.open(pottery.age(), FIRST_VIEW)).open(claude_memory("kiln", {"MEMORY.md": FACT}))
    pottery.append("memory/graph.md", "[[Kiln]] → needs → [[Shelf]]\n")
    scenes = []
    app.state.connection.scene_arrived.connect(lambda update: scenes.append(update.data))
    assert "Shelf" in app.open(pottery, FIRST_VIEW).nodes()
    assert (b"Thermocouple" in scenes[0], b"Shelf" in scenes[0]) == (True, False)


def test_a_worker_is_asked_only_about_projects_that_have_changed(launch, agents, monkeypatch):
    app, asked, ask = launch(), set(), Pool.ask
    surveyed(app)
    monkeypatch.setattr(Pool, "ask", lambda pool, root, call: asked.add(root) or ask(pool, root, call))
    surveyed(app)
    assert asked == set()
    agents["kiln"].write({"glazes.md": BROKEN_LINK})
    surveyed(app)
    assert asked == {agents["kiln"].path}
    assert listed(app)["kiln"].trailing == "1"


def test_the_demo_of_an_earlier_release_is_replaced_and_is_no_loss(pmm, app):
    pmm("snapshot", Folder(demo_folder()).write({"MEMORY.md": "- The first demo had a zeppelin\n"}))
    app.act("File: Open the demo").settle()
    assert "Night Paddle" in app.nodes()
    assert not pmm.json("query", demo_folder(), "zeppelin", "--history")["results"]


def test_stranded_memory_says_so_in_its_overview_too(launch, agents):
    (Path.home() / "code/shop").rmdir()
    app = at_rest(launch())
    overview = app.open(agents["shop"]).window.overview.text
    app.until(lambda: "Checking" not in overview.toPlainText())
    assert "Stranded: its project was renamed" in overview.toPlainText()
