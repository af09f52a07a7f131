"""Data types for the context budget: what an agent is given, what that costs, and how near it is to the limits."""

from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.limits import NEAR_LIMIT, Unloaded, Usage
from pmm_desktop.agents.source import Loads, Source
from pmm_desktop.context.use import VaultUse
from pmm_desktop.problems import Problem


class Section(Struct, frozen=True):
    title: str
    line: int
    last_line: int
    #: The size of the text above the section, and of the section itself, in the unit of the file's limit.
    start: int
    used: int
    tokens: int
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


class Given(Struct, frozen=True):
    """A source, with its cost."""

    source: Source
    #: A short path for the user: from the project's folder, the vault's, or the home folder.
    name: str
    #: An estimate. For a source at the start, it is of the part that the agent is given.
    tokens: int
    #: None unless the file is loaded at the start and the app reads it.
    file: FileBudget | None = None
    #: How many imports away it is from a file that the agent's own rules name.
    depth: int = 0
    #: Whether it is one of the notes that the agent may open, and no instruction file.
    is_note: bool = False

    @property
    def cut_tokens(self) -> int:
        """The tokens that the limit cuts off, which would load if there were room."""
        whole = sum(section.tokens for section in self.file.sections) if self.file and self.file.is_cut else 0
        return max(0, whole - self.tokens)


class Difference(Struct, frozen=True):
    location: str
    message: str


class LastStart(Struct, frozen=True):
    """How the start that a transcript records differs from the list of sources."""

    time: int
    differences: list[Difference]


class Budget(Struct, frozen=True):
    #: The loaded files, fullest first.
    files: list[FileBudget] = []
    #: The use of the limit on all loaded files together, if the agent has such a limit.
    total: Usage | None = None
    #: How the agent uses the notes. None without transcripts.
    use: VaultUse | None = None
    #: The loaded files that can't be read, and so can't be measured.
    unreadable: list[Problem] = []
    #: In the agent's order: first what it is given at the start, then on demand, then never.
    sources: list[Given] = []
    #: The id of the agent that all this is about.
    agent: str = ""
    #: The names of all the agents that work in the project, by id.
    agents: dict[str, str] = {}
    project: Path | None = None
    #: A sentence on how the tokens are estimated.
    method: str = ""
    last_start: LastStart | None = None

    @property
    def tokens(self) -> int:
        """The estimated total at every start."""
        return sum(given.tokens for given in self.sources if given.source.loads is Loads.START)


class Growth(Struct, frozen=True):
    #: Times and the totals then, oldest first and evenly spaced. The last is now. Empty with no history.
    totals: list[tuple[int, int]] = []
    #: Today's total less that of 30 days ago.
    in_a_month: int = 0
