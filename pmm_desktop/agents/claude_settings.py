"""The few keys of Claude Code's settings that decide what it loads. The other keys may hold credentials."""

import os
import sys
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.folder import Folder, from_environment, system_root

_AGENTS_MD_PLUGINS = ("agents-md@builtin", "cc-plugin-agents-md@builtin")
_DISABLING = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


class _Options(Struct, rename="camel"):
    instruction_files: object = None


class _Plugin(Struct):
    options: _Options | None = None


class _Variables(Struct, rename={"disables_memory": _DISABLING}):
    disables_memory: object = None


class _File(Struct, rename="camel"):
    auto_memory_directory: str | None = None
    auto_memory_enabled: bool | None = None
    claude_md_excludes: list[str] | None = None
    plugin_configs: dict[str, _Plugin] | None = None
    env: _Variables | None = None


class Settings(Struct, frozen=True):
    has_auto_memory: bool
    #: Globs on absolute paths, for the instruction files to leave out.
    excludes: list[str]
    #: `claude-md-or-agents-md`, `claude-md-and-agents-md`, `claude-md` or `managed-only`.
    instruction_files: str


def own_folder(home: Path) -> Path:
    return from_environment("CLAUDE_CONFIG_DIR", home / ".claude")


def managed_folder() -> Path:
    """The folder of the files that an organisation gives to every user of the computer."""
    folders = {"darwin": "Library/Application Support/ClaudeCode", "win32": "Program Files/ClaudeCode"}
    return system_root() / folders.get(sys.platform, "etc/claude-code")


def memory_named_in(settings_file: Path) -> list[Path]:
    """Return the `autoMemoryDirectory` of one settings file as a list, which is empty if it names none."""
    settings = Folder(settings_file.parent).config(settings_file, _File) or _File()
    folder = Path(os.path.expanduser(settings.auto_memory_directory or ""))
    return [folder] if folder.is_absolute() else []


def settings_for(folder: Folder, project: Path | None) -> Settings:
    """Merge the managed, local, project and user settings. The first of those that has a key decides it."""
    managed, user = managed_folder() / "managed-settings.json", own_folder(Path.home()) / "settings.json"
    in_project = [project / ".claude" / name for name in ("settings.local.json", "settings.json") if project]
    files = {location: folder.config(location, _File) or _File() for location in (managed, *in_project, user)}
    disabling = [os.environ.get(_DISABLING), *(file.env and file.env.disables_memory for file in files.values())]
    is_enabled = next((on for file in files.values() if (on := file.auto_memory_enabled) is not None), True)
    plugins = ((files[at].plugin_configs or {}).get(name) for at in (managed, user) for name in _AGENTS_MD_PLUGINS)
    modes = (plugin.options.instruction_files for plugin in plugins if plugin and plugin.options)
    return Settings(
        has_auto_memory=is_enabled and not any(str(value).lower() in ("1", "true") for value in disabling),
        excludes=[os.path.expanduser(glob) for file in files.values() for glob in file.claude_md_excludes or ()],
        instruction_files=str(next(filter(None, modes), "claude-md-or-agents-md")),
    )
