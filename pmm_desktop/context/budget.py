"""Data types for the context budget, which compares each file that the agent loads at start with its size limit."""

from msgspec import Struct

from pmm_desktop.agents.limits import NEAR_LIMIT, Unloaded, Usage
from pmm_desktop.context.use import VaultUse
from pmm_desktop.problems import Problem


class Section(Struct, frozen=True):
    title: str
    line: int
    last_line: int
    #: The size of the text above the section, and of the section itself, in the unit of the file's limit.
    start: int
    used: int
    #: False for the text above the first heading.
    has_heading: bool = True


class FileBudget(Struct, frozen=True):
    path: str
    usage: Usage
    unloaded: Unloaded | None
    sections: list[Section]
    #: Where the lines that the agent never gets begin and end, measured from the top in the unit of `usage`.
    cut: tuple[int, int] | None
    #: Whether the limit is on what the agent writes, and not on what it loads.
    limits_writing: bool = False

    @property
    def is_cut(self) -> bool:
        """Whether part of the file is left out when the agent loads it, and the user did not intend that."""
        return bool(self.unloaded and not self.unloaded.is_meant)

    @property
    def needs_a_look(self) -> bool:
        return self.is_cut or self.usage.share >= NEAR_LIMIT


class Budget(Struct, frozen=True):
    #: The loaded files, fullest first.
    files: list[FileBudget] = []
    #: The use of the limit on all loaded files together, if the agent has such a limit.
    total: Usage | None = None
    #: How the agent uses the notes. None without transcripts.
    use: VaultUse | None = None
    #: The loaded files that can't be read, and so can't be measured.
    unreadable: list[Problem] = []
