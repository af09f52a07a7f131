"""Turn commits into revisions, parsing only what changed and remembering the result."""

from collections import OrderedDict
from collections.abc import Mapping

from msgspec.structs import replace

from pmm_desktop.history.repository import MissingObjectError, Repository
from pmm_desktop.history.revision import Delta, Revision, oldest_date
from pmm_desktop.parsing.dialect import parse, to_text
from pmm_desktop.parsing.reparse import Version, next_text, reparse, surplus
from pmm_desktop.storage.cache import Cache, Shelf
from pmm_desktop.vault.documents import Document, WorkingTree
from pmm_desktop.vault.layout import Layout

_VERSIONS_KEPT = 400


class RevisionReader:
    def __init__(self, repository: Repository, layout: Layout, tree: WorkingTree, cache: Cache) -> None:
        self.repository = repository
        self.met_missing_objects = False
        self._layout = layout
        self._tree = tree
        self._shelf = Shelf(cache, "snapshots" if repository.is_snapshots else "commits", Revision)
        self._unsaved: dict[str, Revision] = {}
        self._versions: OrderedDict[str, tuple[str, bytes, Version]] = OrderedDict()

    def revision(self, commit: str, base: str, known: Mapping[str, str] | None = None) -> Revision | None:
        """What `commit` changed since `base`, or None if its tree is missing.

        `known` gives each file's last readable blob, which differs from `base`'s after a missing one.
        """
        cached = self._shelf.get(commit)
        if (
            cached
            and cached.base == base
            and (known is None or all(known.get(d.path, "") == d.old for d in cached.deltas))
        ):
            return cached
        try:
            changes = self.repository.changes(base, commit)
        except MissingObjectError:
            self.met_missing_objects = True
            return None
        deltas, unread, is_complete = [], [], True
        for path, old, new in changes:
            readable = old if known is None else known.get(path, "")
            is_complete &= readable == old
            try:
                delta = self._delta(path, readable, new) if readable != new else None
            except MissingObjectError:
                delta, is_complete, self.met_missing_objects = None, False, True
            if delta:
                deltas.append(delta)
            else:
                unread.append(path)
        revision = replace(self.repository.describe(commit, base), deltas=tuple(deltas), unread=tuple(unread))
        if is_complete:
            self._unsaved[commit] = revision
        return revision

    def uncommitted(self, old: str, document: Document) -> Delta | None:
        """From a blob to the file on disk. None if they differ only in how they were saved, such as line ends."""
        try:
            _, before = self._version(document.path, old)
        except MissingObjectError:
            return None
        return None if old and before.entries == document.entries else _delta_to(document, old, before)

    def deletion(self, path: str, old: str) -> Delta | None:
        try:
            return self._delta(path, old, "")
        except MissingObjectError:
            return None

    def save(self) -> None:
        self._shelf.put(self._unsaved)
        self._unsaved = {}

    def finish(self) -> None:
        self.save()
        self._versions.clear()

    def _delta(self, path: str, old: str, new: str) -> Delta | None:
        current = self._tree.documents.get(path)
        if current and current.blob == new:
            # Most files are as they were last committed, and the working tree has parsed those already.
            return _delta_to(current, old, self._version(path, old)[1])
        data = self.repository.read(new) if new else b""
        if data is None:
            return None
        old_data, before = self._version(path, old)
        result = reparse(before, next_text(before.text, old_data, data), self._layout.dialect(path))
        self._remember(path, new, data, result.version)
        oldest = oldest_date(result.version.entries, result.removed)
        return Delta(path, old, new, len(data), result.added, result.removed, oldest)

    def _version(self, path: str, blob: str) -> tuple[bytes, Version]:
        if (kept := self._versions.get(path)) and kept[0] == blob:
            return kept[1:]
        if not blob or (data := self.repository.read(blob)) is None:
            return b"", Version()
        text = to_text(data)
        version = Version(text, parse(text, self._layout.dialect(path)))
        self._remember(path, blob, data, version)
        return data, version

    def _remember(self, path: str, blob: str, data: bytes, version: Version) -> None:
        self._versions[path] = blob, data, version
        self._versions.move_to_end(path)
        if len(self._versions) > _VERSIONS_KEPT:
            self._versions.popitem(last=False)


def _delta_to(document: Document, old: str, before: Version) -> Delta:
    added, removed = surplus(document.entries, before.entries), surplus(before.entries, document.entries)
    return Delta(
        document.path, old, document.blob, document.size, added, removed, oldest_date(document.entries, removed)
    )
