"""What an agent module says of its agent. The defaults are those of a plain folder of notes."""

import re
from collections.abc import Callable, Collection, Mapping
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import ClassVar, Self

from msgspec import Struct

from pmm_desktop.parsing.entry import Dialect
from pmm_desktop.storage.preferences import LoadProfile

#: Gives the text of one of a vault's files.
ReadText = Callable[[str], str]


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


class Retention(Enum):
    """What the agent means to happen to a file's old entries."""

    EDITABLE = auto()
    APPEND_ONLY = auto()
    #: The oldest are dropped as new ones come.
    WINDOW = auto()
    #: All of it is replaced at each save.
    REPLACED = auto()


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


class KnownVault(Struct, frozen=True):
    #: The agent, or the setting, that keeps a vault there.
    owner: str
    folder: Path


class Agent(Struct, frozen=True):
    """One agent's way of keeping memory. An instance stands for it in one vault. Paths are from the vault's root."""

    name: ClassVar[str]
    #: What it loads at the start, and how much of that, until the user edits it.
    load_profile: ClassVar[LoadProfile | None] = None
    #: In a code project, the one folder that holds its memory.
    own_folder: ClassVar[str] = ""
    #: It finds its other files only through the links of its index.
    follows_index: ClassVar[bool] = False

    # Real vaults mix the habits of several agents, so these hold in every vault.

    #: Files and folders that stand at the top of a vault.
    root_marks: ClassVar[tuple[str, ...]] = ()
    #: Files that say who the agent is.
    identity_files: ClassVar[tuple[str, ...]] = ()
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
    def recognise(cls, paths: Collection[str], read: ReadText) -> Self | None:
        """The agent, if the vault with these files is its own."""
        raise NotImplementedError

    @classmethod
    def places(cls, home: Path) -> list[KnownVault]:
        """Where it usually keeps its vaults, whether or not they exist."""
        return []

    @property
    def dialects(self) -> frozenset[Dialect]:
        """Those that it uses in this vault, apart from ordinary markdown."""
        return frozenset()

    def dialect(self, path: str) -> Dialect:
        return Dialect.NOTE

    def retention(self, path: str) -> Retention:
        return Retention.EDITABLE

    def is_index(self, path: str) -> bool:
        """Whether it is the file in which the agent lists or sums up its memory."""
        return path.lower() == "memory.md"

    def role(self, path: str) -> Role:
        """Of a file that is neither a journal nor in a generated folder."""
        if self.load_profile and path.lower() in map(str.lower, self.load_profile.files):
            return Role.LOADED
        return Role.MEMORY if self.is_index(path) or path.lower().startswith("memory/") else Role.REFERENCE
