"""The user's preferences: one versioned JSON file that the window and `pmm` share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import locked, write_atomically
from pmm_desktop.storage.folders import config_folder, path_of

FORMAT_VERSION = 1
#: The most dismissals that are kept for a vault. Beyond that, the oldest are dropped.
_MAX_DISMISSED = 20_000
Amount = Annotated[int, Meta(ge=0)]


class LoadProfile(Struct, frozen=True):
    """The files that an agent loads when a session starts, and its limits on them. A limit of 0 means no limit."""

    name: str
    #: The day on which the limits were last checked against the agent's own documentation or code.
    checked: str
    #: Paths or globs, in the order that they are loaded.
    files: tuple[str, ...]
    #: A profile with a name that is no agent's applies to the vaults that have one of these files.
    recognised_by: tuple[str, ...] = ()
    max_lines: Amount = 0
    max_bytes: Amount = 0
    max_characters: Amount = 0
    total_characters: Amount = 0
    #: The share of a character limit kept from the top of a file; the rest is kept from its end.
    head_percent: Annotated[int, Meta(ge=0, le=100)] = 100

    def recognises(self, paths: Iterable[str]) -> bool:
        # In capitals only: user.md is a usual topic file of Claude Code's.
        stems = {name[:-3] for name in self.recognised_by}
        return any(path[:-3] in stems for path in paths)


class Endpoint(Struct, frozen=True):
    """An OpenAI-compatible LLM server that answers questions about a vault. With no URL, nothing is ever sent."""

    url: str = ""
    model: str = ""
    #: The environment variable that holds its key, so that the key itself is never stored.
    key_variable: str = ""


class VaultPreferences(Struct, frozen=True):
    snapshots: bool = True
    #: Search history without asking, in a vault whose config.md has no setting for that.
    always_recall: bool = False
    muted_rules: tuple[str, ...] = ()
    recent_queries: tuple[str, ...] = ()
    #: The newest commit or snapshot when the user last looked at History, and the time of that.
    seen_revision: str = ""
    seen_time: int = 0
    #: The id of the agent that the user chose for the vault. Empty to recognise it from the files.
    agent: str = ""
    #: The ids of dismissed findings, and the keys of History's rows that the user keeps. Newest last.
    dismissed: tuple[str, ...] = field(default=(), name="fine")
    #: The keys of the statements that the user has said are not out of date. No check reports those today.
    still_right: tuple[str, ...] = ()
    #: Whether the agent's transcripts may be read. None to follow the choice for all vaults.
    transcripts: bool | None = None
    #: The URI of the folder of transcripts that the user chose. Empty for the agent's usual places.
    transcript_folder: str = ""
    #: Whether the vault is left out of the sidebar, the search of all vaults, watching and `pmm mcp`.
    is_hidden: bool = False
    #: The URIs of imported files outside the project that the user has added. Any other such file is only measured.
    added_files: tuple[str, ...] = ()


class Preferences(Struct, frozen=True):
    version: int = FORMAT_VERSION
    theme: Literal["system", "light", "dark"] = "system"
    reduce_motion: bool = False
    single_click_opens: bool = False
    software_rendering: bool = False
    snapshot_cap_mb: Annotated[int, Meta(ge=1)] = 200
    #: Whether every vault is watched from the tray. None until the user has been asked.
    watching: bool | None = None
    #: Whether transcripts are read, in the vaults with no choice of their own. None until the user has been asked.
    transcripts: bool | None = None
    #: When the window was first opened, in Unix seconds. 0 until then.
    first_launch: int = 0
    notifications: bool = True
    endpoint: Endpoint = Endpoint()
    #: None until the user edits a profile, so that the defaults follow new releases.
    load_profiles: tuple[LoadProfile, ...] | None = None
    #: The folders that the user has opened, the latest first.
    recent_vaults: tuple[str, ...] = ()
    last_vault: str = ""
    window_geometry: bytes = b""
    #: The docks of earlier releases, as Qt saved them. `pane_widths` starts from these.
    window_state: bytes = b""
    #: By its name, the width of each pane that the user has resized. 0 for one that the user has hidden.
    pane_widths: dict[str, Amount] | None = None
    vaults: dict[str, VaultPreferences] = {}

    @property
    def last_folder(self) -> Path | None:
        return path_of(self.last_vault) if self.last_vault else None

    def of(self, root: Path) -> VaultPreferences:
        return self.vaults.get(root.as_uri(), VaultPreferences())

    def reads_transcripts(self, root: Path) -> bool:
        own = self.of(root).transcripts
        return bool(self.transcripts if own is None else own)

    def with_vault(self, root: Path, **changes: object) -> "Preferences":
        return replace(self, vaults={**self.vaults, root.as_uri(): replace(self.of(root), **changes)})

    def with_dismissed(self, root: Path, keys: Sequence[str], is_dismissed: bool) -> "Preferences":
        """Return the preferences with `keys`, the ids of a vault's findings or notices, dismissed or restored."""
        changed = set(keys)
        others = [key for key in self.of(root).dismissed if key not in changed]
        return self.with_vault(root, dismissed=(*others, *(keys if is_dismissed else ()))[-_MAX_DISMISSED:])

    def with_vault_removed(self, root: Path) -> "Preferences":
        """Return the preferences after the user removes a vault: it is hidden, and keeps only the user's refusals."""
        uri, old = root.as_uri(), self.of(root)
        own = VaultPreferences(
            snapshots=old.snapshots, transcripts=None if old.transcripts else old.transcripts, is_hidden=True
        )
        return replace(
            self,
            vaults=self.vaults | {uri: own},
            recent_vaults=tuple(other for other in self.recent_vaults if other != uri),
            last_vault="" if self.last_vault == uri else self.last_vault,
        )

    def with_vault_inherited(self, old: str, root: Path) -> "Preferences":
        """Return the preferences with the choices for the vault URI `old` added to those for the vault at `root`."""
        earlier, own, usual = self.vaults.get(old, VaultPreferences()), self.of(root), VaultPreferences()
        names = ("snapshots", "always_recall", "muted_rules", "transcripts", "transcript_folder", "added_files")
        unset = {name: getattr(earlier, name) for name in names if getattr(own, name) == getattr(usual, name)}
        return self.with_vault(root, **unset).with_dismissed(root, earlier.dismissed, True)

    def with_vault_moved(self, old: str, new: str) -> "Preferences":
        """Return the preferences with everything that is stored under the vault URI `old` moved to the URI `new`."""
        vaults = {uri: kept for uri, kept in self.vaults.items() if uri != old}
        return replace(
            self,
            vaults=vaults | {new: self.vaults[old]} if old in self.vaults else vaults,
            recent_vaults=tuple(dict.fromkeys(new if uri == old else uri for uri in self.recent_vaults)),
            last_vault=new if self.last_vault == old else self.last_vault,
        )


def preferences_path() -> Path:
    return config_folder() / "preferences.json"


def load_preferences() -> Preferences:
    path = preferences_path()
    try:
        preferences = msgspec.json.decode(path.read_text("utf-8-sig", errors="replace"), type=Preferences)
    except (FileNotFoundError, NotADirectoryError):
        return Preferences()
    except (OSError, msgspec.DecodeError) as error:
        raise PmmError(f"{path} can't be read ({error}). Mend or delete it; until then it is left as it is.") from error
    if preferences.version > FORMAT_VERSION:
        raise PmmError(f"{path} was written by a newer PMM Desktop, and is left as it is.")
    return preferences


def update_preferences(change: Callable[[Preferences], Preferences]) -> Preferences:
    """Apply `change` to the stored preferences under a lock, so that two windows don't undo each other's changes."""
    try:
        with locked(config_folder() / "preferences.lock"):
            preferences = change(load_preferences())
            write_atomically(preferences_path(), msgspec.json.format(msgspec.json.encode(preferences)))
    except OSError as error:
        raise PmmError(f"Preferences can't be saved: {error}.") from error
    return preferences
