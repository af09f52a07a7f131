"""The options that say which graph to draw. Views with the same `key` share their saved node positions."""

from typing import ClassVar

from msgspec import Struct

from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.model import Scope


class MemoryView(Struct, frozen=True):
    """The options for drawing the memory graph: which part of it, and in which layout."""

    scope: Scope = Scope.FULL
    #: Whether to group nodes into regions by subject, once the vault has subjects, and not by their links.
    by_subject: bool = False
    steps_are_revisions: ClassVar[bool] = True

    @property
    def key(self) -> str:
        return f"{'subjects' if self.by_subject else 'memory'}/{self.scope}"


class AttentionView(Struct, frozen=True):
    """The options for drawing the attention map, the graph of which files the agent's sessions used together."""

    #: A project's id, or empty for the whole vault.
    project: str = ""
    #: None means transcripts if there are any, and otherwise journals and commits.
    sources: frozenset[Source] | None = None
    #: Whether scheduled runs and heartbeats count.
    with_automatic: bool = True
    steps_are_revisions: ClassVar[bool] = False

    @property
    def key(self) -> str:
        sources = "usual" if self.sources is None else "+".join(sorted(self.sources))
        return f"attention/{sources}{'' if self.with_automatic else '-automatic'}/{self.project}"


AnyView = MemoryView | AttentionView
#: The view that a vault opens on.
FIRST_VIEW = MemoryView(by_subject=True)
