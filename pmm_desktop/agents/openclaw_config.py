"""`openclaw.json`: where OpenClaw's agents have their workspaces, and how much each loads.

The file holds credentials too. Only the fields below are taken from it.
"""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.agents.folder import Folder, from_environment
from pmm_desktop.agents.openclaw_includes import Includes
from pmm_desktop.probing import call_with_timeout
from pmm_desktop.problems import Problem

CONFIG_FILE = "openclaw.json"


class _Identity(Struct):
    name: str = ""


class _Entry(Struct, rename="camel"):
    """One agent's settings, or the defaults of all."""

    id: str = "main"
    name: str = ""
    identity: _Identity | None = None
    workspace: str | None = None
    bootstrap_max_chars: float = 0
    bootstrap_total_max_chars: float = 0


class _Agents(Struct):
    defaults: _Entry | None = None
    entries: dict[str, _Entry] = {}
    #: How older releases kept `entries`.
    list: tuple[_Entry, ...] = ()


class _Config(Struct):
    agents: _Agents | None = None


_KEYS = {
    field.encode_name for shape in (_Config, _Agents, _Entry, _Identity) for field in msgspec.structs.fields(shape)
}


class Setup(Struct, frozen=True):
    """One agent, as it is configured. A name is empty, and a limit 0, where none is set."""

    workspace: Path
    name: str = ""
    max_characters: int = 0
    total_characters: int = 0
    id: str = ""


def state_folders(home: Path) -> list[Path]:
    return [from_environment("OPENCLAW_STATE_DIR", home / ".openclaw"), *sorted(home.glob(".openclaw-*"))]


def setups(folder: Folder, state: Path) -> list[Setup]:
    """Those of the configuration in one state folder, likeliest first for a workspace that several could have."""
    location = state / CONFIG_FILE
    is_active = state == state_folders(Path.home())[0]
    config = _config(folder, from_environment("OPENCLAW_CONFIG_PATH", location) if is_active else location)
    if not config:
        return []
    agents = config.agents or _Agents()
    defaults, entries = agents.defaults or _Entry(), {entry.id: entry for entry in agents.list} | agents.entries
    usual = from_environment("OPENCLAW_WORKSPACE_DIR", state / "workspace") if is_active else state / "workspace"
    shared = _path(defaults.workspace) or usual

    def setup(workspace: Path, entry: _Entry, key: str) -> Setup:
        return Setup(
            workspace,
            (entry.identity and entry.identity.name) or entry.name,
            int(max(entry.bootstrap_max_chars, 0) or max(defaults.bootstrap_max_chars, 0)),
            int(max(entry.bootstrap_total_max_chars, 0) or max(defaults.bootstrap_total_max_chars, 0)),
            key,
        )

    found = [setup(own, entry, key) for key, entry in entries.items() if (own := _path(entry.workspace))]
    for key, entry in entries.items():
        if not entry.workspace:
            is_main = key == "main" or len(entries) == 1
            found += [setup(at, entry, key) for at in (*[shared] * is_main, shared / key, state / f"workspace-{key}")]
    return [*found, setup(shared, _Entry(), "" if "main" in entries else "main")]


def setup_for(folder: Folder) -> Setup | None:
    """That of the agent whose workspace this is. A configuration beside it counts even if both were moved there."""
    root = folder.root
    beside = setups(folder, root.parent)
    usual = (setup for state in state_folders(Path.home()) if state != root.parent for setup in setups(folder, state))
    exact = (setup for found in (beside, usual) for setup in found if _real(setup.workspace) == root)
    return next(exact, None) or next((setup for setup in beside if setup.workspace.name == root.name), None)


def workspace_of(agent_id: str, state: Path) -> Path:
    """Where one of a state folder's agents works."""
    configured = [setup.workspace for setup in setups(Folder(state), state) if setup.id == agent_id]
    usual = state / ("workspace" if agent_id == "main" else f"workspace-{agent_id}")
    return next((folder for folder in configured if call_with_timeout(os.path.isdir, folder)), [*configured, usual][0])


def _config(folder: Folder, location: Path) -> _Config | None:
    try:
        return msgspec.convert(Includes(folder, _KEYS).read(location), _Config | None)
    except (msgspec.ValidationError, RecursionError):
        folder.problems.append(Problem(f"{location} is not valid, so the defaults apply in its place."))
        return None


def _real(folder: Path) -> Path:
    """Another agent's workspace may be on a dead disk."""
    return Path(call_with_timeout(os.path.realpath, str(folder)) or folder)


def _path(written: str | None) -> Path | None:
    return Path(os.path.expanduser(written)) if written else None
