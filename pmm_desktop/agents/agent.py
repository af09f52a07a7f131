"""What an agent module says of its agent. The defaults are those of a plain folder of notes."""

import re
from collections.abc import Collection, Mapping
from enum import Enum, IntEnum, StrEnum, auto
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import ClassVar, Self

from msgspec import Struct

from pmm_desktop.agents.folder import Folder, ReadText
from pmm_desktop.agents.limits import Allowance, Cap, Unloaded
from pmm_desktop.agents.naming import folder_name
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Dialect, Entry

#: The day on which the agents' limits were last checked against their sources.
CHECKED = "2026-12-26"
#: What is installed or kept for copying, and was never learned.
_STOCK = re.compile(r"(?:^|/)(?:[\W\d_]*(?:skills|templates)/|skill\.md$)")


class Role(StrEnum):
    """What a file is to its agent, weightiest first."""

    #: Given to the agent at every start.
    LOADED = "loaded"
    #: What the agent wrote down to recall later.
    MEMORY = "memory"
    #: The record of one day.
    JOURNAL = "journal"
    #: Skills, documents and reports.
    REFERENCE = "reference"
    #: Written by a program, from other files.
    GENERATED = "generated"


#: The roles of the files that hold what the agent itself wrote down.
REMEMBERED = frozenset({Role.LOADED, Role.MEMORY, Role.JOURNAL})


class Fit(IntEnum):
    """How surely a vault is an agent's."""

    NONE = 0
    #: It has something of the agent's, as other agents' vaults may too.
    POSSIBLE = 1
    SURE = 2


class Retention(Enum):
    """What the agent means to happen to a file's old entries."""

    EDITABLE = auto()
    APPEND_ONLY = auto()
    #: The oldest may be dropped as new ones come, down to `window_size`.
    WINDOW = auto()
    #: All of it is replaced at each save.
    REPLACED = auto()
    #: The file is deleted once the agent has done what it says.
    USED_ONCE = auto()


class Concern(Enum):
    """What a question can be about, where an agent has a file for it."""

    DECISIONS = auto()
    PREFERENCES = auto()
    VOICE = auto()
    RECENT_WORK = auto()
    RELATIONSHIPS = auto()
    EVENTS = auto()
    RULES = auto()
    PEOPLE_AND_TOOLS = auto()
    FACTS = auto()
    PROCESSES = auto()
    LESSONS = auto()
    CATEGORIES = auto()


class Stranding(Struct, frozen=True):
    """A vault is filed under its project's path, and no project is there any more."""

    #: The folder that the project seems to be in now, and where the agent would look for its memory.
    project: Path | None = None
    place: Path | None = None


def is_stock(path: str) -> bool:
    """Whether a file is a skill or a template."""
    return bool(_STOCK.search(path.lower()))


class Agent(Struct, frozen=True):
    """One agent's way of keeping memory. An instance stands for it in one vault. Paths are from the vault's root."""

    #: Where in the vault it keeps memory, deepest first. Each is empty or has a closing slash.
    folders: tuple[str, ...] = ("",)
    #: What it loads from each of those folders, as it is configured for this vault.
    profile: LoadProfile | None = None

    #: As the JSON and the preferences have it.
    id: ClassVar[str]
    name: ClassVar[str]
    #: The files that it loads at every start, and its limits on them.
    default_profile: ClassVar[LoadProfile | None] = None
    #: The lower-case patterns of the files that it generates, from one of its folders.
    generated: ClassVar[tuple[str, ...]] = ()
    #: In a code project, the one folder that is read.
    own_folder: ClassVar[str] = ""
    #: It finds its other files only through its index.
    follows_index: ClassVar[bool] = False
    #: Its notes are mostly a person's, who may repeat a line as they please.
    is_note_app: ClassVar[bool] = False
    #: It keeps a repository of one commit in the vault, and starts that afresh at each save.
    resets_git: ClassVar[bool] = False
    #: It starts an MCP server in the folder that it works in, so the server can tell whose memory is meant.
    starts_servers_in_project: ClassVar[bool] = False
    #: The environment variables that move its folders. Each holds a path, and so no credential.
    path_variables: ClassVar[tuple[str, ...]] = ()

    # Real vaults mix the habits of several agents, so these hold in every vault.

    #: Files and folders that stand at the top of a vault.
    root_marks: ClassVar[tuple[str, ...]] = ()
    #: The names of its configuration files that are not markdown.
    config_files: ClassVar[tuple[str, ...]] = ()
    #: Files that say who the agent is.
    identity_files: ClassVar[tuple[str, ...]] = ()
    #: Files that it fills from a template, and which are therefore much alike in all its vaults.
    template_files: ClassVar[tuple[str, ...]] = ()
    #: Folders of tools and scripts.
    tool_folders: ClassVar[tuple[str, ...]] = ()
    #: Names of folders whose files are generated, and so are no journals.
    generated_folders: ClassVar[tuple[str, ...]] = ()
    #: Folders that are never read: a name, or the end of a path.
    skipped_folders: ClassVar[tuple[str, ...]] = ()
    #: Finds the vault's own folder in a path that the agent wrote from outside it.
    vault_folder: ClassVar[re.Pattern[str] | None] = None
    #: The lower-case stems of the files that answer each kind of question.
    files_for: ClassVar[Mapping[Concern, tuple[str, ...]]] = {}

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        """How surely a vault is its own. It is asked of every vault, also of one that was found in its `places`."""
        raise NotImplementedError

    @classmethod
    def at(cls, folder: Folder) -> Self:
        """As it is set up for a vault. The user may have chosen it for one that it doesn't fit."""
        return cls(cls.memory_folders(folder) or ("",), cls.default_profile)

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Where its memory is in a vault, which may be a whole project or home. Each is empty or ends in a slash."""
        return ()

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        """Where it keeps vaults on this computer, whether or not they exist."""
        return []

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        """The folders that it is known to have worked in. Any agent may keep a vault in one."""
        return []

    @classmethod
    def places_in(cls, project: Path) -> list[Path]:
        """Where it keeps vaults in a project, whether or not they exist."""
        return []

    @classmethod
    def places_for(cls, project: Path, home: Path) -> list[Path]:
        """Where it keeps a project's memory outside the project, whether or not that exists."""
        return []

    @classmethod
    def shared_places(cls, home: Path) -> list[Path]:
        """Those that `places_for` gives for every project alike."""
        return []

    @classmethod
    def stranding(cls, root: Path) -> Stranding | None:
        """None unless it no longer finds this vault, because the project that it is filed under has gone."""
        return None

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        """The command that gives it an MCP server. Empty if none is known."""
        return []

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        return folder_name(folder.root) or cls.name

    @property
    def dialects(self) -> frozenset[Dialect]:
        """Those that it uses in this vault, apart from ordinary markdown."""
        return frozenset()

    def dialect(self, path: str) -> Dialect:
        return Dialect.NOTE

    def retention(self, path: str) -> Retention:
        return Retention.EDITABLE

    def window_size(self, path: str, read: ReadText) -> int | None:
        """How many entries it trims a file to, if it does. `read` gives the vault's files as they were then."""
        return None

    def is_passing(self, path: str, entry: Entry) -> bool:
        """Whether it writes this entry of a loaded file to be replaced before long, so that losing it is routine."""
        return False

    def work_folder(self, root: Path) -> Path | None:
        """The folder that it works in, and writes paths from. None if that is unknown, or there are many."""
        return root

    def transcript_folders(self, root: Path) -> list[Path]:
        """Where it would keep the transcripts of its work on a vault, whether or not they exist."""
        return []

    def origin_session(self, front_matter: str) -> str:
        """The session that a note names as the one that wrote it."""
        return ""

    def inside(self, path: str) -> str:
        """A file's lower-case path from the folder of memory that has it. Empty if none has."""
        for folder in self.folders:
            if path.startswith(folder):
                return path[len(folder) :].lower()
        return ""

    def is_index(self, path: str) -> bool:
        """Whether it is the file in which the agent lists or sums up its memory."""
        return self.inside(path) == "memory.md"

    def is_generated(self, path: str) -> bool:
        return bool(self.generated and _matcher(self.generated).match(self.inside(path)))

    def is_loaded(self, path: str) -> bool:
        return self._load_order(path) is not None

    def is_memory(self, path: str) -> bool:
        """Whether a file that is not loaded, generated or a journal is memory. If not, it is reference."""
        return bool(self.inside(path))

    def folder_for_notes(self, path: str) -> str:
        """Where a section of one of its loaded files can go, to be found when it is needed."""
        return next((folder for folder in self.folders if path.startswith(folder)), "")

    def cap(self, path: str, profile: LoadProfile, characters: int, wording: str) -> Cap:
        """How a loaded file is cut, where the profile leaves it so many `characters`. `wording` names that limit."""
        return Cap(characters, profile.head_percent, 100 - profile.head_percent, wording)

    def counted_lines(self, text: str) -> dict[int, str]:
        """The lines of a loaded file that count towards its limits, by their numbers."""
        return dict(enumerate(text.rstrip().split("\n"), 1))

    def unloaded(self, paths: Collection[str], read: ReadText) -> dict[str, Unloaded]:
        """The lines that it leaves out of the files that it loads."""
        allowances = self.allowances(paths, read)
        return {path: cut for path, allowance in allowances.items() if (cut := allowance.unloaded)}

    def allowances(self, paths: Collection[str], read: ReadText) -> dict[str, Allowance]:
        """For the files that its profile covers, in the order in which it loads them."""
        if not (profile := self.profile):
            return {}
        found, left = {}, profile.total_characters
        for _, path in sorted((order, path) for path in paths if (order := self._load_order(path)) is not None):
            lines = self.counted_lines(read(path))
            size = len("\n".join(lines.values()))
            most, wording = profile.max_characters or size, f"{profile.max_characters:,} characters of a file"
            if profile.total_characters and (left < most or not profile.max_characters):
                most, wording = left, f"{profile.total_characters:,} characters of its start-up files in all"
            cap = self.cap(path, profile, most, wording)
            left -= min(cap.characters, size)
            is_capped = bool(profile.max_characters or profile.total_characters) or cap.characters < size
            found[path] = Allowance(lines, profile, cap if is_capped else None)
        return found

    def _load_order(self, path: str) -> int | None:
        found = _matcher(self.profile.files).match(self.inside(path)) if self.profile else None
        return found.lastindex if found else None


@cache
def _matcher(globs: tuple[str, ...]) -> re.Pattern[str]:
    """The number of the group that matches is the place of the first glob that fits."""
    return re.compile("|".join(f"({translate(glob.lower())})" for glob in globs) or "(?!)")


def deepest_first(folders: Collection[str]) -> tuple[str, ...]:
    return tuple(sorted(set(folders), key=lambda folder: (-folder.count("/"), folder)))
