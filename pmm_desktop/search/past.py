"""Collect the historical text for the search index: deleted and rewritten entries, and commit messages."""

from collections.abc import Callable
from functools import partial

from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.history import History
from pmm_desktop.history.revision import WORKTREE, Delta, Revision
from pmm_desktop.search.groups import Origin, Wanted, names_in
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Entry, Kind


def past_basis(history: History, tree: WorkingTree) -> object:
    """A cache key for the historical text in the search index. Saves that only add text usually don't change it."""
    revisions = (*history.log.committed, *history.other_branches, *history.between_commits.committed)
    recorded = [(revision.id, revision.base, [delta.key for delta in revision.deltas]) for revision in revisions]
    if any(reader.met_missing_objects for reader in history.readers):
        return recorded, [(path, document.blob) for path, document in tree.documents.items()]
    # The files have what the last commit had, but for the uncommitted work and the files that are not being read.
    pending = [history.deltas.ids(delta.key) for delta in history.log.pending.deltas] if history.log.pending else []
    went, came = sorted(i for ids in pending for i in ids.removed), sorted(i for ids in pending for i in ids.added)
    return recorded, went, history.deltas.may_have_seen(came), sorted({*tree.listing.unread, *tree.listing.protected})


def past_groups(history: History, current: set[int], is_active: Callable[[str], bool]) -> Wanted:
    """Return the historical text to index for search: commit messages, and entries whose ids are not in `current`.

    The result maps a key to a function that builds an index group (one message, or entries from one file's diff). Each
    entry is indexed once, under the first revision that added or removed it, unless that file fails `is_active`.
    """
    seen, ids = set(current), history.deltas.all_ids()
    groups: dict[str, Callable[[], tuple[Origin, list[Entry]]]] = {}

    def add(revision: Revision, delta: Delta, entry_ids: list[int], *, were_added: bool) -> None:
        if not seen.issuperset(entry_ids):
            positions = tuple({key: at for at, key in enumerate(entry_ids) if key not in seen}.values())
            seen.update(entry_ids)
            if is_active(delta.path):
                key = f"{revision.id} {revision.base[:8]} {delta.key} {were_added} {hash(positions)}"
                groups[key] = partial(_old_text, history, revision, delta, positions, were_added)

    for revision in (*history.log.steps, *history.other_branches, *history.between_commits.steps):
        for delta in revision.deltas:
            changed = ids.get(delta.key) or history.deltas.ids(delta.key)
            if revision.id != WORKTREE:
                add(revision, delta, changed.added, were_added=True)
            add(revision, delta, changed.removed, were_added=False)
        if revision.id != WORKTREE and revision.is_in_git:
            groups[revision.id] = partial(_message, history, revision)
    return groups


def _old_text(
    history: History, revision: Revision, delta: Delta, positions: tuple[int, ...], were_added: bool
) -> tuple[Origin, list[Entry]]:
    both = history.deltas.entries(delta.key)
    entries = [(both.added if were_added else both.removed)[at] for at in positions]
    had_them = revision.id if were_added else revision.base
    date = history.layout.journal_date(delta.path) or revision.day
    origin = Origin(delta.path, date, had_them, revision.timestamp, revision.kind, names_in(delta.path))
    return origin, [entry for entry in entries if entry.kind not in SCAFFOLDING]


def _message(history: History, revision: Revision) -> tuple[Origin, list[Entry]]:
    message = Entry(Kind.PARAGRAPH, history.message(revision.id), line=0, offset=0)
    return Origin("", revision.day, revision.id, revision.timestamp), [message]
