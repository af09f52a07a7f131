"""A computer with several agents, a desktop that takes notifications, and the programs that watch them."""

import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from pmm_desktop.storage.folders import snapshots_folder
from pmm_desktop.storage.vaults import path_id
from tests.support import RUN, Folder

SERVICE = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
MEMORY = "# Memory\n\n- Ana is allergic to wasps\n- The kiln fires at night\n"
FACT = "- The spare key is under the tide board\n"
PATIENCE_SECONDS = 60
_BUS = """<busconfig><type>session</type><listen>unix:dir={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def claude_memory(project, files=None):
    """Where Claude Code keeps the memory of a project below the home folder."""
    encoded = re.sub(r"[^A-Za-z0-9]", "-", str(Path.home().resolve() / project))
    return Folder(Path.home() / ".claude/projects" / encoded / "memory").write(files or {})


def last_snapshot(vault):
    with suppress(OSError):
        return (snapshots_folder() / f"{path_id(vault.path)}.git/refs/heads/main").read_text()


def recorded(vault, files):
    """Write some files, and wait for a watcher to have them."""
    before = last_snapshot(vault)
    vault.write(files)
    until(lambda: last_snapshot(vault) != before)


@pytest.fixture
def agents():
    """Eight vaults of four agents, by their names."""
    home, vaults = Path.home(), {}
    for project in ("kiln", "shop", "garden"):
        Folder(home / "code" / project)
        vaults[project] = claude_memory(f"code/{project}", {"MEMORY.md": f"{MEMORY}- The {project} has a red door\n"})
    vaults["reviewer"] = Folder(home / ".claude/agent-memory/reviewer").write({"MEMORY.md": "- Tests come first\n"})
    for name, place in (("Otter", "workspace"), ("Heron", "workspace-heron")):
        files = {"IDENTITY.md": f"- **Name:** {name}\n", "MEMORY.md": MEMORY}
        vaults[name] = Folder(home / ".openclaw" / place).write(files)
    vaults["Codex"] = Folder(home / ".codex/memories").write({"memory_summary.md": "- Bo mixes the celadon\n"})
    vaults["Hermes"] = Folder(home / ".hermes/memories").write({"MEMORY.md": "Bo likes tea\n§\nAna likes rain\n"})
    vaults["Otter"].commit()
    return vaults


class Desktop:
    """The service for notifications, on a bus of the test's own."""

    def __init__(self):
        from jeepney import message_bus
        from jeepney.io.threading import open_dbus_connection

        #: Every call, and by their ids the notifications that stand.
        self.calls, self.shown = [], {}
        self._connection = open_dbus_connection()
        self._connection.send(message_bus.RequestName(SERVICE))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def click(self, number):
        from jeepney import DBusAddress, new_signal

        self._connection.send(
            new_signal(DBusAddress(PATH, interface=SERVICE), "ActionInvoked", "us", (number, "default"))
        )

    def close(self):
        self._connection.interrupt()
        self._thread.join()
        self._connection.close()

    def _serve(self):
        from jeepney import HeaderFields, new_method_return
        from jeepney.io.threading import ReceiveStopped

        with suppress(ReceiveStopped):
            while message := self._connection.receive():
                method = message.header.fields.get(HeaderFields.member)
                if method == "GetCapabilities":
                    self._connection.send(new_method_return(message, "as", (["actions", "body-markup"],)))
                elif method == "Notify":
                    _, replaced, _, title, body, actions, *_ = message.body
                    number = replaced or len(self.calls) + 1
                    self._connection.send(new_method_return(message, "u", (number,)))
                    self.shown[number] = SimpleNamespace(title=title, body=body, actions=actions)
                    self.calls.append(self.shown[number])


@pytest.fixture
def desktop(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("Only Linux has its notifications by D-Bus.")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        (config := Path(folder, "bus.conf")).write_text(_BUS.format(folder))
        command = ["dbus-daemon", f"--config-file={config}", "--nofork", "--print-address"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as bus:
            try:
                monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
                service = Desktop()
                yield service
                service.close()
            finally:
                bus.terminate()


@pytest.fixture
def watch(tmp_path):
    """Starts `pmm watch`. `.said()` gives all that it has printed."""
    with ExitStack() as running:

        def start(*arguments, vaults=1):
            log = running.enter_context(tempfile.NamedTemporaryFile(dir=tmp_path))
            command = [sys.executable, "-c", RUN, "watch", *arguments]
            process = running.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            running.callback(process.terminate)
            process.said = Path(log.name).read_text
            until(lambda: process.said().count("Watching ") >= vaults)
            return process

        yield start
