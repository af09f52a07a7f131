"""Bring what is known of a vault up to date, in stages, so that a caller can stop at the one it needs."""

import hashlib
from collections.abc import Generator, Iterator
from pathlib import Path

import msgspec

from pmm_desktop.history.chronicle import Chronicle
from pmm_desktop.history.history import History
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.storage.cache import Cache
from pmm_desktop.storage.preferences import Preferences, load_preferences
from pmm_desktop.vault.documents import Document, WorkingTree, is_settled
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.scan import Listing, folder_identity
from pmm_desktop.vault.settings import Settings, read_settings
from pmm_desktop.vault.survey import survey

#: Parsing makes millions of objects and no cycles, which the garbage collector would keep walking at its usual pace.
UNHURRIED_COLLECTION = (200_000, 50, 100)


class Vault:
    """`look`, then `read_files`, `read_history` and `read_changes`. Each does only what is new."""

    def __init__(self, root: Path) -> None:
        self.root = root
        #: Rises whenever a stage finds something new.
        self.version = 0
        self._survey = survey(root)
        self._failures: dict[str, Problem] = {}
        self._seen: dict[str, object] = {}
        self._open(self._survey.layout)
        self._take_stock()

    @property
    def documents(self) -> dict[str, Document]:
        return self.tree.documents

    @property
    def listing(self) -> Listing:
        return self._survey.listing

    @property
    def problems(self) -> list[Problem]:
        in_files = [problem for document in self.documents.values() for problem in document.problems]
        general = [*self._failures.values(), *filter(None, [self.cache.problem]), *self.history.problems]
        return general + self.listing.problems + in_files

    @property
    def fingerprint(self) -> str:
        """The same for as long as files and history are. Empty while a file is too fresh for its stamp to tell."""
        if not self.is_settled or self.history.problems:
            return ""
        stamps = [(path, file.stamp) for path, file in self.listing.files.items()]
        return hashlib.sha256(msgspec.msgpack.encode((stamps, self._heads))).hexdigest()

    def look(self, *, afresh: bool = False) -> None:
        found = survey(self.root)
        if self.documents and not found.listing.files and folder_identity(self.root) != self._identity and not afresh:
            raise PmmError(
                f"{self.layout.name} is empty now, as an unmounted volume is. It opens again when it is back."
            )
        self._survey = found
        if afresh:
            self.cache.clear()
        if afresh or self._survey.layout != self.layout:
            self.close()
            self._open(self._survey.layout)
        self._take_stock()

    def read_files(self) -> Iterator[Progress]:
        yield from self.tree.update(self.listing)
        self._note("files", [(path, document.blob) for path, document in self.documents.items()])

    def read_history(self) -> Iterator[Progress]:
        self._heads = repr(self.history.heads())
        yield from self.history.update()
        ledger = self.history.ledger
        self._note("history", (len(ledger.committed), ledger.committed[-1:], ledger.pending and ledger.pending.deltas))

    def read_changes(self) -> Iterator[Progress]:
        yield from self.chronicle.update()
        tips = self.history.git.repository.tips() if self.history.git else []
        self._note("changes", (self._seen.get("history"), len(self.chronicle.between_commits), tips))

    def record_snapshot(self) -> Generator[Progress, None, str]:
        if not self.preferences.of(self.root).snapshots:
            raise PmmError("Snapshots are switched off for this vault.")
        return (yield from self.history.record_snapshot(self.preferences.snapshot_cap_mb << 20))

    def try_snapshot(self) -> Iterator[Progress]:
        self._failures.pop("snapshot", None)
        try:
            # Unreadable preferences may be the ones that switch snapshots off.
            if self.preferences.of(self.root).snapshots and "preferences" not in self._failures:
                yield from self.record_snapshot()
        except PmmError as error:
            self._failures["snapshot"] = Problem(str(error))

    def close(self) -> None:
        self.history.close()
        self.cache.close()

    def _open(self, layout: Layout) -> None:
        self.layout = layout
        self.cache = Cache(self.root, layout.rules)
        self.tree = WorkingTree(layout, self.cache)
        self.history = History(layout, self.tree, self.cache)
        self.chronicle = Chronicle(self.history, layout.dialect)
        self._seen.clear()

    def _take_stock(self) -> None:
        self.config, self.settings, self.preferences = self._survey.config, Settings(), Preferences()
        for name, read in (("settings", lambda: read_settings(self.root)), ("preferences", load_preferences)):
            self._failures.pop(name, None)
            try:
                setattr(self, name, read())
            except PmmError as error:
                self._failures[name] = Problem(str(error))
        if self.preferences.of(self.root).always_recall:
            self.config = msgspec.structs.replace(self.config, recall_automatically=True)
        self.history.connect()
        self._identity = folder_identity(self.root)
        # Taken before anything is read, so that a result is never kept under a later state than it was made from.
        self._heads = repr(self.history.heads())
        self.is_settled = all(map(is_settled, self.listing.files.values()))
        self._note("settings", (self.config, self.settings, self.preferences.profiles))

    def _note(self, stage: str, state: object) -> None:
        if stage not in self._seen or self._seen[stage] != state:
            self._seen[stage] = state
            self.version += 1
