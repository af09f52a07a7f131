"""Read the agents' names, workspaces and load limits from `openclaw.json`. Its credentials are ignored."""

import os
from functools import reduce
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import fields

from pmm_desktop.agents.folder import Folder, from_environment
from pmm_desktop.probing import call_with_timeout
from pmm_desktop.problems import Problem

CONFIG_FILE = "openclaw.json"
#: An object with this key stands for the files that it names, with its own keys overriding theirs.
_INCLUDE = "$include"
#: OpenClaw refuses includes that are nested deeper.
_MAX_INCLUDE_DEPTH = 10


class _Identity(Struct):
    name: str = ""


class _Runtime(Struct):
    id: str = ""


class _Model(Struct, rename="camel"):
    """A choice of model, which has `primary`, or the settings of one model or provider."""

    primary: str = ""
    agent_runtime: _Runtime | None = None


class _Entry(Struct, rename="camel"):
    id: str = "main"
    name: str = ""
    identity: _Identity | None = None
    workspace: str | None = None
    bootstrap_max_chars: float = 0
    bootstrap_total_max_chars: float = 0
    context_injection: str = ""
    agent_runtime: _Runtime | None = None
    model: str | _Model | None = None
    models: dict[str, _Model | None] = {}


class _Agents(Struct):
    defaults: _Entry | None = None
    entries: dict[str, _Entry] = {}
    #: The form of `entries` in OpenClaw's older releases.
    list: tuple[_Entry, ...] = ()


class _Config(Struct):
    agents: _Agents | None = None


_KEYS = {field.encode_name for shape in (_Config, _Agents, _Entry, _Identity, _Model) for field in fields(shape)}


class Setup(Struct, frozen=True):
    """One OpenClaw agent's workspace, name and size limits for start-up files. A limit of 0 means not set."""

    workspace: Path
    name: str = ""
    max_characters: int = 0
    total_characters: int = 0
    id: str = ""
    #: False if `contextInjection` is "never".
    gives_files: bool = True
    runs_on_codex: bool = False


def state_folders(user_home: Path) -> list[Path]:
    home = from_environment("OPENCLAW_HOME", user_home)
    return [from_environment("OPENCLAW_STATE_DIR", home / ".openclaw"), *sorted(home.glob(".openclaw-*"))]


def setups(folder: Folder, state: Path) -> list[Setup]:
    """Return the settings of each agent in openclaw.json. `state` is OpenClaw's own folder, such as ~/.openclaw.

    Agents that name a workspace come first. Any other agent gets a `Setup` for each workspace that it may default to.
    `folder` is used only to read files and to collect problems.
    """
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
        per_file = max(entry.bootstrap_max_chars, 0) or max(defaults.bootstrap_max_chars, 0)
        total = max(entry.bootstrap_total_max_chars, 0) or max(defaults.bootstrap_total_max_chars, 0)
        name = (entry.identity and entry.identity.name) or entry.name
        gives_files = (entry.context_injection or defaults.context_injection) != "never"
        return Setup(workspace, name, int(per_file), int(total), key, gives_files, _runtime(entry, defaults) == "codex")

    found = [setup(own, entry, key) for key, entry in entries.items() if (own := _path(entry.workspace))]
    for key, entry in entries.items():
        if not entry.workspace:
            is_main = key == "main" or len(entries) == 1
            found += [setup(at, entry, key) for at in (*[shared] * is_main, shared / key, state / f"workspace-{key}")]
    return [*found, setup(shared, _Entry(), "" if "main" in entries else "main")]


def setup_for(folder: Folder) -> Setup | None:
    """Return the configuration of the OpenClaw agent whose workspace is `folder`, or None.

    If no configured path matches, match by folder name in ../openclaw.json, in case the parent folder was moved.
    """
    root = folder.root
    beside = setups(folder, root.parent)
    usual = (setup for state in state_folders(Path.home()) if state != root.parent for setup in setups(folder, state))
    exact = (setup for found in (beside, usual) for setup in found if _real(setup.workspace) == root)
    return next(exact, None) or next((setup for setup in beside if setup.workspace.name == root.name), None)


def workspace_of(agent_id: str, state: Path) -> Path:
    """Return the workspace of the OpenClaw agent `agent_id`. `state` is OpenClaw's own folder, such as ~/.openclaw."""
    configured = [setup.workspace for setup in setups(Folder(state), state) if setup.id == agent_id]
    usual = state / ("workspace" if agent_id == "main" else f"workspace-{agent_id}")
    return next((folder for folder in configured if call_with_timeout(os.path.isdir, folder)), [*configured, usual][0])


def _runtime(entry: _Entry, defaults: _Entry) -> str:
    """The id of the runtime that is set for an agent's model or, failing that, for the agent."""
    model = entry.model or defaults.model or ""
    settings = (one.models.get(model if isinstance(model, str) else model.primary) for one in (entry, defaults))
    return next((one.agent_runtime.id for one in (*settings, entry, defaults) if one and one.agent_runtime), "")


def _config(folder: Folder, location: Path) -> _Config | None:
    try:
        return msgspec.convert(_with_includes(folder, folder.config(location, object), (location,)), _Config | None)
    except (msgspec.ValidationError, RecursionError):
        folder.problems.append(Problem(f"{location} is not valid, so the defaults apply in its place."))
        return None


def _with_includes(folder: Folder, value: object, chain: tuple[Path, ...], key: str = "") -> object:
    """Return a JSON value with its `$include`s resolved, and only the keys that the app needs.

    `chain` is the stack of files being included. The last of them contains `value`.
    """
    if isinstance(value, list):
        return [_with_includes(folder, item, chain, key) for item in value]
    if not isinstance(value, dict):
        return value
    # Other keys hold credentials, so the files that they include are never opened. The user names those in these two.
    is_named = key in ("entries", "models")
    wanted = (
        name for name in value if (name in _KEYS and (key or name == "agents")) or (is_named and name != _INCLUDE)
    )
    own = {name: _with_includes(folder, value[name], chain, name) for name in wanted}
    names = written if isinstance(written := value.get(_INCLUDE, []), list) else [written]
    included = [part for name in names if (part := _included(folder, str(name), chain, key)) is not None]
    return reduce(_merged, [*included, own] if own or not included else included)


def _included(folder: Folder, name: str, chain: tuple[Path, ...], key: str) -> object:
    location = Path(os.path.normpath(chain[-1].parent / name))
    may_follow = location not in chain and len(chain) <= _MAX_INCLUDE_DEPTH
    if may_follow and (value := folder.config(location, object)) is not None:
        return _with_includes(folder, value, (*chain, location), key)
    folder.problems.append(Problem(f"An include in {chain[-1]} can't be followed, so its settings are unknown."))
    return None


def _merged(earlier: object, later: object) -> object:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}
    return earlier + later if isinstance(earlier, list) and isinstance(later, list) else later


def _real(folder: Path) -> Path:
    """Resolve the symbolic links in a folder's path, with a timeout in case its disk is unresponsive."""
    return Path(call_with_timeout(os.path.realpath, str(folder)) or folder)


def _path(written: str | None) -> Path | None:
    if written and (home := os.environ.get("OPENCLAW_HOME")) and written.startswith("~/"):
        written = home + written[1:]
    return Path(os.path.expanduser(written)) if written else None
