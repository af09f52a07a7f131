"""What the agent is given at its start: each loaded file against its limit."""

from msgspec import Struct

from pmm_desktop.agents.limits import NEAR_LIMIT, Unloaded, Usage
from pmm_desktop.context.use import VaultUse
from pmm_desktop.problems import Problem


class Section(Struct, frozen=True):
    title: str
    line: int
    last_line: int
    #: How much stands above it, and how much it takes.
    start: int
    used: int
    #: False for what stands above the first of them.
    has_heading: bool = True


class FileBudget(Struct, frozen=True):
    path: str
    usage: Usage
    unloaded: Unloaded | None
    sections: list[Section]
    #: The lines that are left out, as amounts of `usage` from the top.
    cut: tuple[int, int] | None
    #: Whether its limit is on what the agent writes, and not on what it loads.
    limits_writing: bool = False

    @property
    def is_cut(self) -> bool:
        """Other than as the user has asked."""
        return bool(self.unloaded and not self.unloaded.is_meant)

    @property
    def needs_a_look(self) -> bool:
        return self.is_cut or self.usage.share >= NEAR_LIMIT


class Budget(Struct, frozen=True):
    #: The fullest first.
    files: list[FileBudget] = []
    #: Where the agent limits all of them together.
    total: Usage | None = None
    #: None without transcripts.
    use: VaultUse | None = None
    #: The loaded files that can't be read, and so can't be measured.
    unreadable: list[Problem] = []
