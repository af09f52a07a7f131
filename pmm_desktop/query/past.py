"""What history has that the files no longer do: deleted and rewritten text, and commit messages."""

from collections.abc import Callable, Hashable, Iterable

from msgspec.structs import replace

from pmm_desktop.history.pairing import gist
from pmm_desktop.history.revision import WORKTREE, Revision
from pmm_desktop.parsing.entry import SCAFFOLDING, Entry, Kind
from pmm_desktop.query.index import Source
from pmm_desktop.vault.journals import journal_date


def past_sources(
    revisions: Iterable[Revision], current: set[int], message_of: Callable[[str], str]
) -> dict[Hashable, Source]:
    """Each text once, under the first revision known to have had it."""
    seen = set(current)
    sources: dict[Hashable, Source] = {}

    def add(revision: Revision, path: str, entries: list[Entry], side: str) -> None:
        new = {key: e for e in entries if e.kind not in SCAFFOLDING and (key := hash(gist(e))) not in seen}
        if new:
            seen.update(new)
            sources[revision.id, path, side] = Source(
                path, list(new.values()), journal_date(path) or revision.day, revision
            )

    for revision in revisions:
        for delta in revision.deltas:
            if revision.id != WORKTREE:
                add(revision, delta.path, delta.added, "new")
            if delta.removed:
                add(replace(revision, id=revision.base), delta.path, delta.removed, "old")
        if revision.id != WORKTREE and not revision.is_snapshot:
            message = Entry(Kind.PARAGRAPH, message_of(revision.id), 0, 0)
            sources[revision.id] = Source("", [message], revision.day, revision)
    return sources
