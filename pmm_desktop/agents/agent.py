"""The base class that describes how an agent keeps its memory. Its defaults suit a plain folder of notes."""

import os
import re
from collections.abc import Collection, Mapping
from enum import Enum, IntEnum, StrEnum, auto
from fnmatch import translate
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.folder import Folder, ReadText
from pmm_desktop.agents.gathering import SourceList
from pmm_desktop.agents.limits import Allowance, Cap, Unloaded
from pmm_desktop.agents.naming import folder_name
from pmm_desktop.agents.source import Loads, Place, Source
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Dialect, Entry

#: The day on which the agents' limits were last checked against their sources.
CHECKED = "2027-01-02"
#: The folder, among an agent's notes, of those that the user has put away.
ARCHIVE = "archive"
#: Matches the paths of skills and templates, which were installed or kept for copying, and never learned.
_STOCK = re.compile(r"(?:^|/)(?:[\W\d_]*(?:skills|templates)/|skill\.md$)")


class Role(StrEnum):
    """The purpose that a file has for its agent. The members are listed from most to least important."""

    #: Loaded into the agent's context at every start.
    LOADED = "loaded"
    #: Notes that the agent wrote down to recall later.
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
    """How certain it is that a vault belongs to an agent."""

    NONE = 0
    #: The vault has a sign of the agent, but other agents' vaults may have that sign too.
    POSSIBLE = 1
    SURE = 2


class Retention(Enum):
    """What an agent may do to a file: edit it, only append to it, drop its oldest records, replace it or delete it."""

    EDITABLE = auto()
    APPEND_ONLY = auto()
    #: The oldest may be dropped as new ones come, down to `window_size`.
    WINDOW = auto()
    #: The whole file is replaced at each save.
    REPLACED = auto()
    #: The file is deleted once the agent has done what it says.
    USED_ONCE = auto()


class Concern(Enum):
    """A topic, such as decisions or preferences, for which an agent may have a dedicated file."""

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
    """Describes a vault that its agent no longer finds, because the vault's project was moved, renamed or deleted."""

    #: The folder that the project seems to be in now, and where the agent would look for its memory.
    project: Path | None = None
    place: Path | None = None
    #: Whether the notes have been copied to a project that is still there, so that nothing is stranded any more.
    was_copied: bool = False


def is_outside(path: str) -> bool:
    """Whether a vault path names a source that is not one of the vault's own notes. Such a path is absolute."""
    return os.path.isabs(path)


def is_stock(path: str) -> bool:
    """Whether a file is a skill (reusable instructions for an agent) or a template, judging by its path."""
    return not is_outside(path) and bool(_STOCK.search(path.lower()))


class Agent(Struct, frozen=True, dict=True):
    """Describes how one kind of agent keeps its memory. An instance holds that agent's settings for one vault.

    A `path` is relative to the vault, or absolute for a file outside it. A start-up file is one that the agent loads
    at the start of every session.
    """

    #: The folders of the vault that hold memory, deepest first. Each is empty or ends with a slash.
    folders: tuple[str, ...] = ("",)
    #: The files that the agent loads from each of those folders and their limits, as configured for this vault.
    profile: LoadProfile | None = None
    #: What `gather` found: the files that the agent is given, in its order, and the places of such files.
    sources: tuple[Source, ...] = ()
    source_places: tuple[Place, ...] = ()
    #: The folders for text that is moved out of the project's instruction files, and out of the global ones.
    reference_folders: tuple[str, str] = ("", "")

    #: The agent's identifier in JSON output and in the preferences.
    id: ClassVar[str]
    name: ClassVar[str]
    #: The files that the agent loads at every start, and its limits on them.
    default_profile: ClassVar[LoadProfile | None] = None
    #: Lower-case globs for the files that the agent generates, relative to one of `folders`.
    generated: ClassVar[tuple[str, ...]] = ()
    #: In a code project, the one folder that is read.
    folder_in_project: ClassVar[str] = ""
    #: Whether the agent works in any project, and reads instruction files there.
    is_coding_agent: ClassVar[bool] = False
    #: Whether its notes are mostly about a project's code.
    has_notes_on_code: ClassVar[bool] = False
    #: Whether a coding agent may work in the same folder.
    admits_others: ClassVar[bool] = True
    #: The agent's tokens for each one of OpenAI's o200k vocabulary, and how that is known.
    token_ratio: ClassVar[float] = 1
    token_method: ClassVar[str] = "Estimated for OpenAI's o200k vocabulary."
    #: Whether the agent finds its other files only through its index file.
    follows_index: ClassVar[bool] = False
    #: Whether the notes are mostly written by a person, who may repeat a line on purpose.
    is_note_app: ClassVar[bool] = False
    #: Whether the agent keeps a git repository of one commit in the vault, and recreates it at each save.
    resets_git: ClassVar[bool] = False
    #: Whether the agent starts MCP servers in its working folder, which tells a server whose memory is meant.
    starts_servers_in_project: ClassVar[bool] = False
    #: The environment variables that move the agent's folders. Each holds a path, and so no credential.
    path_variables: ClassVar[tuple[str, ...]] = ()

    # Real vaults mix the habits of several agents, so these hold in every vault.

    #: Files and folders that stand at the top of a vault.
    root_marks: ClassVar[tuple[str, ...]] = ()
    #: The names of the agent's configuration files that are not markdown.
    config_files: ClassVar[tuple[str, ...]] = ()
    #: Files that say who the agent is.
    identity_files: ClassVar[tuple[str, ...]] = ()
    #: Files that the agent fills from a template, and which are therefore much alike in all its vaults.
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
        """Return how certain it is that the vault in `folder` belongs to this agent, wherever the vault was found."""
        raise NotImplementedError

    @classmethod
    def at(cls, folder: Folder) -> Self:
        """Return an instance for the vault in `folder`. It must accept any vault, as users can pick the agent."""
        return cls(cls.memory_folders(folder) or ("",), cls.default_profile)

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the vault's folders that hold the agent's memory, as paths that end in a slash, or "" for the root."""
        return ()

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        """Return the folders where the agent may keep vaults, given the user's home folder. They may not exist."""
        return []

    @classmethod
    def projects(cls, home: Path) -> list[Path]:
        """Return the project folders that the agent is known to have worked in. Any agent may keep a vault in one."""
        return []

    @classmethod
    def places_in(cls, project: Path) -> list[Path]:
        """Return the folders inside a project where the agent keeps vaults, whether or not they exist."""
        return []

    @classmethod
    def places_for(cls, project: Path, home: Path) -> list[Path]:
        """Return the folders where the agent keeps its memory of `project` outside that project. They may not exist."""
        return []

    @classmethod
    def shared_places(cls, home: Path) -> list[Path]:
        """Return the memory folders that the agent shares between all projects."""
        return []

    @classmethod
    def own_folder(cls, home: Path) -> Path | None:
        """Return the folder of a coding agent's settings, such as ~/.claude."""
        return None

    @classmethod
    def global_file(cls, home: Path) -> Path | None:
        """Return the instruction file that the agent is given in every project. It may not exist."""
        return None

    @classmethod
    def global_vault(cls, home: Path) -> Path | None:
        """Return the root of the vault that records the files of every project."""
        return cls.own_folder(home)

    @classmethod
    def works_in(cls, project: Path) -> Fit:
        """Return how certain it is that the agent works in a folder, by the instruction files and its own records."""
        return Fit.NONE

    @classmethod
    def memory_of(cls, project: Path) -> Path | None:
        """Return the folder of the agent's memory of a project, if it exists."""
        return None

    @classmethod
    def stranding(cls, root: Path) -> Stranding | None:
        """Return a `Stranding` if the vault at `root` is the memory of a project whose folder is gone, or else None."""
        return None

    @classmethod
    def is_subagent(cls, root: Path) -> bool:
        """Return whether the vault at `root` is a subagent's, which the window lists under its project."""
        return False

    @classmethod
    def mcp_registration(cls, name: str, command: list[str]) -> list[str]:
        """Return the command line that registers an MCP server with the agent, or an empty list if none is known."""
        return []

    @classmethod
    def skills_folder(cls, home: Path) -> Path:
        """Return the folder of the skills that the agent has in every project. Several agents read this one."""
        return home / ".agents" / "skills"

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        return folder_name(folder.root) or cls.name

    @property
    def dialects(self) -> frozenset[Dialect]:
        """The markdown dialects that the agent uses in this vault, apart from ordinary markdown."""
        return frozenset()

    def dialect(self, path: str) -> Dialect:
        return Dialect.NOTE

    def retention(self, path: str) -> Retention:
        return Retention.EDITABLE

    def window_size(self, path: str, read: ReadText) -> int | None:
        """Return how many of a file's newest entries the agent keeps when it trims the file, or None if unknown.

        `read` returns a vault file's text at the revision in question, for looking up the agent's settings.
        """
        return None

    def is_temporary(self, path: str, entry: Entry) -> bool:
        """Return whether the agent routinely replaces this entry (an item or paragraph) of a start-up file."""
        return False

    def work_folder(self, root: Path) -> Path | None:
        """Return the folder that the agent works in when it uses the vault at `root`. None if unknown or not fixed."""
        return root

    @property
    def runner(self) -> "Agent":
        """The agent whose program and model are run. That is this one, unless it is a plug-in of another."""
        return self

    def project_folder(self, root: Path) -> Path | None:
        """Return the folder whose instruction files the agent is given."""
        return self.work_folder(root)

    def gather(self, found: SourceList) -> None:
        """Add the files that the agent is given to `found`, in the agent's order. Its other notes are left out."""
        for path in self.start_files(found.folder.paths):
            found.add(found.folder.root / path, Loads.START, "Loaded at every start")

    def with_sources(self, sources: tuple[Source, ...], places: tuple[Place, ...], found: SourceList) -> Self:
        folders, references = (*found.memories, *self.folders), found.reference_folders
        return replace(self, sources=sources, source_places=places, folders=folders, reference_folders=references)

    def start_files(self, paths: Collection[str]) -> list[str]:
        """Return the paths that the agent's load profile names, in its order."""
        ranked = [(rank, path) for path in paths if (rank := self.load_order(path)) is not None]
        return [path for _, path in sorted(ranked)]

    @cached_property
    def source_at(self) -> dict[str, Source]:
        """The sources that the app reads, by path."""
        return {source.path: source for source in self.sources if source.path}

    def transcript_folders(self, root: Path) -> list[Path]:
        """Return the folders for the transcripts of the agent's work on a vault, whether or not they exist."""
        return []

    def origin_session(self, front_matter: str) -> str:
        """Return the id of the session that wrote a note, as the note's front matter gives it, or else ""."""
        return ""

    def inside(self, path: str) -> str:
        """Return a file's lower-case path relative to the memory folder that contains it, or "" if none does."""
        for folder in self.folders:
            if path.startswith(folder) and (folder or not is_outside(path)):
                return path[len(folder) :].lower()
        return ""

    def is_index(self, path: str) -> bool:
        """Return whether `path` is the agent's index file, in which it lists or sums up its memory."""
        return self.inside(path) == "memory.md"

    def is_generated(self, path: str) -> bool:
        return bool(self.generated and _matcher(self.generated).match(self.inside(path)))

    def is_loaded(self, path: str) -> bool:
        if source := self.source_at.get(path):
            is_listed = source.loads is Loads.ON_DEMAND and self.load_order(path) is not None
            return (source.loads is Loads.START and not source.listing) or (is_listed and self.is_index(path))
        return self.load_order(path) is not None

    def is_memory(self, path: str) -> bool:
        """Return whether a file holds the agent's own notes, rather than reference material.

        Start-up files, journals and generated files are given their roles before this is asked.
        """
        return bool(self.inside(path))

    def folder_for_notes(self, path: str) -> str:
        """Return the folder in which to put text moved out of the start-up file `path`, so that the agent finds it."""
        in_project, in_every_project = self.reference_folders
        source = self.source_at.get(path)
        if source and (in_project or in_every_project) and self._is_instructions(source):
            is_private = path.endswith(".local.md") and self.folders
            usual = in_every_project if source.is_shared else self.folders[-1] if is_private else in_project
            return usual or in_project or in_every_project
        holders = (folder for folder in self.folders if path.startswith(folder))
        return next(holders, "" if self.folders else in_project or in_every_project)

    def _is_instructions(self, source: Source) -> bool:
        """Whether a source is an instruction file, and not the agent's own index or one of its notes."""
        is_loaded = source.loads is Loads.START and self.load_order(source.path) is None
        return is_loaded or bool(source.globs) or not self.inside(source.path)

    @property
    def folder_for_new_notes(self) -> str:
        """The folder in which to put a note that the user writes."""
        return self.folder_for_notes(self.folders[-1] if self.folders else "")

    @property
    def file_for_facts(self) -> str:
        """The file to which to add a fact that the user dictates. Empty if each fact gets a note of its own."""
        given = [source for source in self.source_at.values() if source.loads is Loads.START and not source.importer]
        own = [source for source in given if not source.keeper] or given
        return own[0].path if own and not self.folders else ""

    def new_note(self, title: str, text: str) -> str:
        """Return the content of a new note, as the agent would write it."""
        return f"# {title}\n\n{text}".rstrip() + "\n"

    def is_archived(self, path: str) -> bool:
        return ARCHIVE in (self.inside(path) if is_outside(path) else path.lower()).split("/")[:-1]

    def cap(self, path: str, profile: LoadProfile, characters: int, wording: str) -> Cap:
        """Return how the agent truncates a file that it loads at start. `wording` describes the limit to the user."""
        return Cap(characters, profile.head_percent, 100 - profile.head_percent, wording)

    def counted_lines(self, text: str) -> dict[int, str]:
        """Return the lines of a loaded file that count towards the agent's limits, by line number."""
        return dict(enumerate(text.rstrip().split("\n"), 1))

    def unloaded(self, paths: Collection[str], read: ReadText) -> dict[str, Unloaded]:
        """Return, by path, the range of lines that the agent skips in each start-up file that it loads only in part."""
        allowances = self.allowances(paths, read)
        return {path: cut for path, allowance in allowances.items() if (cut := allowance.unloaded)}

    def allowances(self, paths: Collection[str], read: ReadText) -> dict[str, Allowance]:
        """Map each start-up file's path to its lines and the agent's size limits on it, in loading order."""
        found, profile = {}, self.profile or LoadProfile(self.name, CHECKED, ())
        left = profile.total_characters
        for path in filter(self.is_loaded, self.start_files(paths)):
            lines = self.counted_lines(read(path))
            text = "\n".join(lines.values())
            size = self.cap(path, profile, 0, "").size_of(text)
            most, wording = profile.max_characters or size, f"{profile.max_characters:,} characters of a file"
            if profile.total_characters and (left < most or not profile.max_characters):
                most, wording = left, f"{profile.total_characters:,} characters of its start-up files in all"
            cap = self.cap(path, profile, most, wording)
            left -= min(cap.size, size)
            is_capped = bool(profile.max_characters or profile.total_characters) or cap.size < size
            found[path] = Allowance(lines, profile, cap if is_capped else None)
        for path, source in self.source_at.items():
            if source.cap and source.loads is Loads.START and path in paths and not (path in found and found[path].cap):
                limits = profile if path in found else LoadProfile(self.name, CHECKED, ())
                found[path] = Allowance(self.counted_lines(read(path)), limits, source.cap)
        return found

    def load_order(self, path: str) -> int | None:
        """Return a start-up file's rank in the load profile, or None if the profile doesn't name the file."""
        found = _matcher(self.profile.files).match(self.inside(path)) if self.profile else None
        return found.lastindex if found else None


@cache
def _matcher(globs: tuple[str, ...]) -> re.Pattern[str]:
    """Compile globs into one pattern with a group for each, so that `lastindex` tells which glob matched first."""
    return re.compile("|".join(f"({translate(glob.lower())})" for glob in globs) or "(?!)")


def deepest_first(folders: Collection[str]) -> tuple[str, ...]:
    return tuple(sorted(set(folders), key=lambda folder: (-folder.count("/"), folder)))
