import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QFileSystemWatcher, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QPushButton, QSystemTrayIcon

from pmm_desktop.graph.scene.views import FIRST_VIEW
from pmm_desktop.service.projects.programs import tray_command
from pmm_desktop.service.pool import Pool
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.storage.running import Program
from pmm_desktop.ui import application
from pmm_desktop.ui.application import take_launches
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.dialogs.repair import RepairDialog
from pmm_desktop.ui.home import vaults as home_vaults
from pmm_desktop.ui.instance import launches_folder, waiting_launches
from pmm_desktop.ui.state import ReviewTab
from pmm_desktop.ui.watching import set_start_at_login
from tests.desktop import FACT, MEMORY, claude_memory, last_snapshot, recorded, until
from tests.driver import LEFT, texts
from tests.support import Folder, stored_bytes

FULL = "".join(f"- Batch {number} came out well\n" for number in range(200))


def command_in(desktop_entry):
    return shlex.split(desktop_entry.read_text().partition("Exec=")[2].partition("\n")[0])


def at_home(app):
    app.until(lambda: app.window.home.isVisible() and app.window.home.vaults.is_at_rest)
    return app.window.home


def cards(app):
    return {card.vault.name: card for card in app.window.home.grid.cards.values()}


def text_of(card):
    parts = (*card.findChildren(QLabel), *card.findChildren(QPushButton))
    return "\n".join(part.text() for part in parts if part.isVisibleTo(card))


def follow(card, words):
    next(link for link in card.findChildren(QPushButton) if words in link.text() and link.isVisibleTo(card)).click()


def choose(menu, title):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().replace("&", "").startswith(title)).trigger()


def searched(app, words):
    search = app.window.home.search
    search.box.setText(words)
    app.until(lambda: not search.is_searching)
    return texts(search.list)


@pytest.fixture
def only_window(launch):
    """Yield a function that opens a window which handles later launches, as the real program's does."""
    lock = Program.WINDOW.claim()

    def start():
        take_launches((app := launch()).window)
        return app

    yield start
    lock.release()


def test_with_no_vault_it_invites_a_folder(app):
    home = at_home(app)
    assert [part.isVisible() for part in (home.invitation, home.demo, home.watch_bar)] == [True, True, False]


def test_every_vault_has_a_card_which_the_next_launch_draws_before_it_reads_anything(launch, agents, home):
    agents["kiln"].write({"MEMORY.md": FULL + FACT})
    agents["Heron"].write({"IDENTITY.md": "- **Name:** Heron <i>\n"})
    (Path.home() / "code/shop").rmdir()
    claude_memory("code/blank")
    app = launch()
    assert at_home(app).empty.text().startswith("1 with no notes yet")
    shown = {name: text_of(card) for name, card in cards(app).items()}
    assert shown.keys() == agents.keys() - {"Heron"} | {"Heron <i>"}
    assert all(words in shown["kiln"] for words in ("Claude Code", "1 file · changed", "MEMORY.md is cut"))
    assert [name for name, text in shown.items() if "Stranded" in text] == ["shop"]
    assert not (home / "data/snapshots").exists()
    app.close()
    again = launch()
    assert (again.window.home.vaults.is_listed, cards(again).keys()) == (False, shown.keys())
    follow(cards(again)["kiln"], "is cut")
    again.until(lambda: again.review.detail.title.text() == "MEMORY.md: 201 of 200 lines")


def test_a_loss_in_a_vault_that_is_not_open_is_on_its_card_and_a_click_away(launch, agents):
    app = launch()
    at_home(app)
    QTest.mouseClick(cards(app)["garden"], LEFT)
    app.settle().window.toolbar.home.click()
    at_home(app)
    QTest.keyClick(cards(app)["Otter"], Qt.Key.Key_Return)
    agents["garden"].write({"MEMORY.md": "# Memory\n"})
    app.settle().act("Go: Home").until(lambda: "3 entries lost" in text_of(cards(app)["garden"]))
    assert next(iter(cards(app))) == "garden"
    follow(cards(app)["garden"], "unseen")
    assert "wasps" in app.choose(app.review.digest, "lost 3 entries").text.toPlainText()


def test_one_search_names_each_results_vault_and_opens_it(launch, agents):
    agents["Otter"].commit({"MEMORY.md": MEMORY + FACT})
    agents["Otter"].commit({"MEMORY.md": MEMORY})
    app = launch()
    home = at_home(app)
    assert sorted(row.split()[0] for row in searched(app, "red door")) == ["garden", "kiln", "shop"]
    assert searched(app, "spare key") == []
    home.search.with_history.click()
    [row] = searched(app, "spare key")
    assert (row.split()[0], "history" in row) == ("Otter", True)
    assert "is not a date" in (searched(app, "kiln since 2026-02-30") or home.search.summary.text())
    searched(app, "celadon")
    QTest.keyClick(home.search.box, Qt.Key.Key_Return)
    QTest.keyClick(home.search.list, Qt.Key.Key_Return)
    app.until(lambda: app.docks.reader.extract.marked)
    assert (app.state.root, app.docks.reader.extract.marked.text) == (agents["Codex"].path, "- Bo mixes the celadon")
    assert app.docks.query.box.text() == "celadon"


def test_hiding_can_be_taken_back_and_removing_erases(launch, agents, vault, pmm, home):
    pmm("snapshot", vault.write({"MEMORY.md": FACT}))
    shutil.rmtree(vault)
    app = launch()
    view = at_home(app)
    choose(cards(app)["shop"].menu, "Hide")
    assert ("shop" in cards(app), load_preferences().of(agents["shop"].path).is_hidden) == (False, True)
    assert sorted(row.split()[0] for row in searched(app, "red door")) == ["garden", "kiln"]
    choose(view.hidden.choices, "shop")
    assert "Its folder is gone" in text_of(cards(app)["vault"])
    choose(cards(app)["vault"].menu, "Remove")
    app.confirm(app.dialog())
    app.until(lambda: "erased" in app.banner() and not view.vaults.hidden)
    at_home(app)
    assert (cards(app).keys(), b"spare key" in stored_bytes(home)) == (agents.keys(), False)


def test_an_opened_folder_is_added(app, pottery):
    app.open(pottery).act("Go: Home")
    at_home(app)
    assert "firing" in text_of(cards(app)["vault"])


def test_a_card_is_never_blank_while_it_is_redrawn(app, pottery):
    app.open(pottery).act("Go: Home")
    at_home(app)
    card = cards(app)["vault"]
    card.show_vault(replace(card.vault, trouble="Its folder does not answer."))
    assert "does not answer" in text_of(card)


def test_switching_back_draws_the_last_graph_and_then_what_has_changed(app, pottery):
    app.open(pottery.age(), FIRST_VIEW).act("Go: Home")
    pottery.append("memory/graph.md", "[[Kiln]] → needs → [[Shelf]]\n")
    scenes = []
    app.state.connection.scene_arrived.connect(lambda update: scenes.append(update.data))
    assert "Shelf" in app.open(pottery, FIRST_VIEW).nodes()
    assert (b"Thermocouple" in scenes[0], b"Shelf" in scenes[0]) == (True, False)


def test_consent_starts_the_watcher_and_where_there_is_no_tray_it_says_so(only_window, agents):
    app = only_window()
    bar = at_home(app).watch_bar
    assert ("has no tray" in bar.terms.text(), bar.at_login.isVisible()) == (True, False)
    assert not Program.WATCHER.is_running
    bar.allow.click()
    app.until(lambda: all(map(last_snapshot, agents.values())) and "has no tray" in bar.status.text())
    bar.switch.click()
    app.until(lambda: not Program.WATCHER.is_running)
    assert load_preferences().watching is False


@pytest.mark.skipif(sys.platform != "linux", reason="It reads a desktop entry.")
def test_start_at_login_is_an_entry_that_runs_the_tray(app, monkeypatch, home):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    running, entry = Program.WATCHER.claim(), Path.home() / ".config/autostart/pmm-desktop.desktop"
    dialog = app.act("Edit: Preferences…").dialog(PreferencesDialog)
    dialog.watches.click()
    dialog.at_login.click()
    app.confirm(dialog)
    assert command_in(entry) == [*tray_command(), f"PMM_DESKTOP_HOME={home}"]
    dialog = app.act("Edit: Preferences…").dialog(PreferencesDialog)
    dialog.watches.click()
    app.confirm(dialog)
    assert not entry.exists()
    running.release()


@pytest.mark.skipif(sys.platform != "linux", reason="It reads a desktop entry.")
def test_the_tray_at_login_finds_the_folders_that_the_shell_names(app, monkeypatch, tmp_path):
    entry = Path.home() / ".config/autostart/pmm-desktop.desktop"
    with monkeypatch.context() as earlier:
        earlier.delenv("PMM_DESKTOP_HOME")
        set_start_at_login(True)
        at_login = dict(os.environ)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "my claude"))
    monkeypatch.setenv("OPENCLAW_GATEWAY_TOKEN", "marzipan")
    running = Program.WATCHER.claim()
    app.state.prefer(watching=True)
    app.window.watching.start_if_wanted()
    running.release()
    assert "marzipan" not in entry.read_text()
    vault = Folder(tmp_path / "my claude/projects/-kiln/memory").write({"MEMORY.md": FACT})
    with subprocess.Popen(command_in(entry), env=at_login) as tray:
        try:
            until(lambda: last_snapshot(vault))
        finally:
            tray.terminate()


def test_taking_a_launch_does_not_wake_the_window_again(only_window, monkeypatch):
    """Events come in order, so once a later one has arrived, so has any that a look caused."""
    app, looks = only_window(), []
    monkeypatch.setattr(application, "waiting_launches", lambda: looks.append(list(waiting_launches())) or ())
    later = Folder(launches_folder().with_name("later"))
    arrived = []
    watcher = QFileSystemWatcher([str(later.path)])
    watcher.directoryChanged.connect(arrived.append)
    (launches_folder() / "stray").mkdir()
    app.until(lambda: looks)
    for number in range(20):
        (later.path / str(number)).mkdir()
        app.until(lambda number=number: len(arrived) > number)
    assert len(looks) == 1


def test_home_asks_a_worker_only_about_vaults_that_have_changed(launch, agents, monkeypatch):
    monkeypatch.setattr(home_vaults, "_SHORTEST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(home_vaults, "_PAUSE_PER_CPU_SECOND", 0)
    app, asked, ask = launch(), set(), Pool.ask
    # Activating the window renews every card, at the next survey if a card is being made just then.
    app.until(app.window.isActiveWindow)
    vaults = at_home(app).vaults
    vaults.refresh(surveys=True)
    at_home(app)
    monkeypatch.setattr(Pool, "ask", lambda pool, root, call: asked.add(root) or ask(pool, root, call))

    def survey():
        vaults.refresh(surveys=True)
        at_home(app)
        return asked

    assert survey() == set()
    agents["kiln"].write({"glazes.md": FACT})
    assert survey() == {agents["kiln"].path}
    assert "2 files" in text_of(cards(app)["kiln"])


def test_a_second_launch_hands_its_folder_to_the_first_window_and_raises_it(only_window, pottery):
    app = only_window()
    app.window.showMinimized()
    with subprocess.Popen([sys.executable, "-P", "-m", "pmm_desktop", "."], cwd=pottery) as second:
        app.until(lambda: second.poll() is not None)
    assert (second.returncode, app.state.root, app.window.isMinimized()) == (0, pottery.path, False)


@pytest.mark.parametrize("name", ["Otter", "kiln"])
def test_with_no_window_a_lost_fact_raises_one_notification_and_three_clicks_restore_it(
    agents, watch, desktop, only_window, name
):
    vault = agents[name]
    watch(vaults=8)
    kept = vault.text("MEMORY.md")
    recorded(vault, {"MEMORY.md": kept + FACT})
    recorded(vault, {"MEMORY.md": kept})
    [(number, shown)] = until(lambda: desktop.shown).items()
    assert (shown.title, shown.body) == (f"{name} has lost memory", "MEMORY.md lost 1 entry.")
    app = only_window()  # The one that the click would start, so that the test can reach it.
    desktop.click(number + 1)  # Another program's.
    desktop.click(number)
    app.until(lambda: "Restore…" in app.review.detail.buttons)
    app.review.detail.buttons["Restore…"].click()
    dialog = app.dialog(RepairDialog)
    app.until(lambda: dialog.plan)
    dialog.confirm.click()
    app.until(lambda: app.banner().startswith("Restored"))
    assert (vault.text("MEMORY.md"), len(desktop.calls)) == (kept + FACT, 1)


def test_a_notification_of_a_limit_opens_the_budget(agents, watch, desktop, only_window):
    watch(agents["kiln"])
    agents["kiln"].append("MEMORY.md", FULL)
    [(number, shown)] = until(lambda: desktop.shown).items()
    app = only_window()
    desktop.click(number)
    app.until(lambda: app.review.detail.title.text().startswith("MEMORY.md: 205 of 200"))
    assert (shown.title, app.state.review_tab) == ("kiln is over its limit", ReviewTab.BUDGET)


def test_the_lines_that_register_the_server(app, vault, tmp_path):
    def copied(agent):
        app.act(f"Help: Copy the MCP line for {agent}")
        return shlex.split(QGuiApplication.clipboard().text())

    *start, program, command = copied("Claude Code")
    assert (start, command) == (["claude", "mcp", "add", "--scope", "user", "pmm-desktop", "--"], "mcp")
    assert copied("Claude Code, with every agent's memory")[-2:] == ["mcp", "--all"]
    QGuiApplication.clipboard().clear()
    assert copied("OpenClaw") == []
    workspace = Folder(Path.home() / ".openclaw/workspace")
    assert json.loads(copied("OpenClaw")[-1])["args"] == ["mcp", str(workspace.path)]
    assert subprocess.run([program, "--version"], capture_output=True, text=True).stdout.startswith("PMM Desktop")
    odd = vault.write({"a.md": "A"}).path.rename(tmp_path / "Bo's $notes")
    app.window.opener.open(odd)
    *start, server = copied("OpenClaw")
    assert start == ["openclaw", "mcp", "set", "pmm-desktop"]
    assert json.loads(server) == {"command": program, "args": ["mcp", str(odd)]}
    assert copied("Claude Code")[-1] == "mcp"


def test_the_demo_of_an_earlier_release_is_replaced_and_is_no_loss(pmm, app):
    pmm("snapshot", Folder(demo_folder()).write({"MEMORY.md": "- The first demo had a zeppelin\n"}))
    app.act("File: Open the demo").settle()
    assert "Night Paddle" in app.nodes()
    assert not pmm.json("query", demo_folder(), "zeppelin", "--history")["results"]


def test_stranded_memory_says_so_in_its_overview_too(app, agents):
    (Path.home() / "code/shop").rmdir()
    overview = app.open(agents["shop"]).docks.overview.text
    app.until(lambda: "Checking" not in overview.toPlainText())
    assert "Stranded: its project was renamed" in overview.toPlainText()
