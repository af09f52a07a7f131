import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QLabel, QSystemTrayIcon

from pmm_desktop.models.catalog import OFFERS
from pmm_desktop.service.projects.programs import tray_command
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.running import Program
from pmm_desktop.ui import application
from pmm_desktop.ui.application import take_launches
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.installer import Installer
from pmm_desktop.ui.instance import launches_folder, waiting_launches
from pmm_desktop.ui.state import Place
from pmm_desktop.ui.watching import set_start_at_login, starts_at_login
from tests.desktop import FACT, claude_memory, last_snapshot, recorded, until
from tests.driver import texts
from tests.support import KEY, Folder
from tests.transcripts import Claude

FULL = "".join(f"- Batch {number} came out well\n" for number in range(200))


def command_in(desktop_entry):
    return shlex.split(desktop_entry.read_text().partition("Exec=")[2].partition("\n")[0])


def welcomed(app):
    app.until(lambda: app.window.welcome.isVisible() and app.window.projects.is_at_rest)
    return app.window.welcome


@pytest.fixture
def only_window(launch):
    """Yield a function that opens a window which handles later launches, as the real program's does."""
    lock = Program.WINDOW.claim()

    def start():
        take_launches((app := launch()).window)
        return app

    yield start
    lock.release()


@pytest.fixture
def kiln():
    return claude_memory("kiln", {"MEMORY.md": FACT})


def test_the_welcome_step_says_what_was_found_and_starts_nothing(launch, agents):
    Folder(Path.home() / "code/kiln/.claude/agent-memory/tester").write({"MEMORY.md": FACT})
    claude_memory("code/blank")
    welcome = welcomed(launch())
    assert welcome.headline.text() == "Found the memory of 8 projects on this computer"
    assert welcome.found.text() == "Claude Code: 4 · Codex: 1 · Hermes: 1 · OpenClaw: 2"
    offers = welcome.watches, welcome.transcripts, welcome.meaning
    assert [(box.isVisible(), box.isChecked()) for box in offers] == [(True, False)] * 3
    stored = load_preferences()
    assert (stored.watching, stored.transcripts, Program.WATCHER.is_running) == (None, None, False)


@pytest.mark.parametrize("ticked", ["nothing", "watches", "transcripts", "meaning"])
def test_the_welcome_step_stores_each_answer_and_is_not_shown_again(launch, kiln, monkeypatch, ticked):
    downloads = []
    monkeypatch.setattr(Installer, "install", lambda _, name: downloads.append(name))
    running = Program.WATCHER.claim()  # So that none is started.
    app = launch()
    welcome = welcomed(app)
    if ticked != "nothing":
        getattr(welcome, ticked).click()
    welcome.start.click()
    running.release()
    stored = load_preferences()
    assert (stored.watching, stored.transcripts) == (ticked == "watches", ticked == "transcripts")
    assert (downloads, starts_at_login()) == ([OFFERS[0].name] if ticked == "meaning" else [], False)
    app.until(app.window.inbox.isVisible)
    app.close()
    again = launch()
    assert again.state.place is Place.ALL_INBOX
    again.until(lambda: again.window.projects.is_at_rest)
    assert (again.window.welcome.isVisible(), "Get started" in texts(again.window.sidebar.list)) == (False, False)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere it would change the real user's programs.")
def test_the_welcome_step_offers_to_start_at_login_only_with_watching(launch, kiln, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    running = Program.WATCHER.claim()
    welcome = welcomed(launch())
    assert (welcome.at_login.isVisible(), welcome.at_login.isEnabled()) == (True, False)
    for button in (welcome.watches, welcome.at_login, welcome.start):
        button.click()
    running.release()
    assert starts_at_login()


def test_watching_is_not_offered_to_someone_who_refused_it(launch, kiln):
    update_preferences(lambda preferences: replace(preferences, watching=False))
    welcome = welcomed(launch())
    assert (welcome.watches.isVisible(), welcome.transcripts.isVisible()) == (False, True)
    welcome.transcripts.click()
    welcome.start.click()
    stored = load_preferences()
    assert (stored.watching, stored.transcripts, Program.WATCHER.is_running) == (False, True, False)


def test_a_projects_own_refusal_of_transcripts_outlasts_a_yes_for_all(launch, kiln):
    shop = claude_memory("shop", {"MEMORY.md": FACT})
    for session, vault in (("s1", kiln), ("s2", shop)):
        Claude(vault.path.parent, vault, session).ask("Remember the key").write("MEMORY.md", FACT)
    update_preferences(lambda preferences: preferences.with_vault(shop.path, transcripts=False))
    app = launch()
    welcome = welcomed(app)
    welcome.transcripts.click()
    welcome.start.click()
    app.open(kiln).until(lambda: app.state.connection.status.transcripts.sessions == 1)
    refused = app.open(shop).state.connection.status.transcripts
    assert (refused.are_read, refused.sessions, load_preferences().of(shop.path).transcripts) == (False, 0, False)


def test_consent_starts_the_watcher_and_where_there_is_no_tray_it_says_so(only_window, agents):
    app = only_window()
    welcome, status = welcomed(app), app.window.sidebar.watching
    terms = "".join(label.text() for label in welcome.findChildren(QLabel) if label.isVisible())
    assert ("has no tray" in terms, welcome.at_login.isVisible()) == (True, False)
    assert (Program.WATCHER.is_running, status.text().strip()) == (False, "Not watching")
    welcome.watches.click()
    welcome.start.click()
    app.until(lambda: all(map(last_snapshot, agents.values())) and status.text().strip() == "Watching 8")
    status.click()
    dialog = app.dialog(PreferencesDialog)
    assert any("has no tray" in label.text() for label in dialog.findChildren(QLabel) if label.isVisible())
    dialog.watches.click()
    app.confirm(dialog)
    app.until(lambda: not Program.WATCHER.is_running and status.text().strip() == "Not watching")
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
@pytest.mark.parametrize("line", ["Hidden=true", "X-GNOME-Autostart-enabled=false"])
def test_an_entry_that_the_desktop_switched_off_is_off_and_can_be_switched_on(app, line):
    running, entry = Program.WATCHER.claim(), Path.home() / ".config/autostart/pmm-desktop.desktop"
    set_start_at_login(True)
    written = entry.read_text()
    entry.write_text(f"{written}Hidden=false\n")
    assert starts_at_login()
    entry.write_text(f"{written}{line}\n")
    assert not starts_at_login()
    app.window.watching.choose(is_on=True, at_login=True)
    running.release()
    assert (starts_at_login(), entry.read_text()) == (True, written)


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
    assert (shown.title, shown.body) == (f"{name} has lost memory", "MEMORY.md lost 1 line.")
    app = only_window()  # The one that the click would start, so that the test can reach it.
    desktop.click(number + 1)  # Another program's.
    desktop.click(number)
    app.until(lambda: app.state.place is Place.INBOX and "spare key" in app.detail.text.toPlainText())
    app.decide("Restore").confirm()
    app.until(lambda: app.banner().startswith("Restored"))
    assert (vault.text("MEMORY.md"), len(desktop.calls)) == (kept + FACT, 1)


def test_a_notification_of_a_limit_opens_its_row_which_leads_to_context(agents, watch, desktop, only_window):
    watch(agents["kiln"].append("MEMORY.md", f"- The weather key is {KEY}\n"))
    agents["kiln"].append("MEMORY.md", FULL)
    [(number, shown)] = until(lambda: desktop.shown).items()
    app = only_window()
    desktop.click(number)
    app.until(lambda: app.detail.title.text() == "6 lines of MEMORY.md never loaded")
    assert (shown.title, app.state.place) == ("kiln is over its limit", Place.INBOX)
    assert app.inbox()[0].startswith("A credential")  # So the row was not chosen for being the first.
    app.decide("Make room").until(lambda: "206 of 200 lines" in app.detail.note.text())
    assert (app.state.place, app.detail.title.text()) == (Place.CONTEXT, "MEMORY.md")
