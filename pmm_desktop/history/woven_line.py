"""Present the history that is merged from transcripts and snapshots through the same interface as a git repository.

Its revisions are computed on each load. Only the rebuilt file versions are cached, in the index.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from msgspec import Struct

from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.commits import CommitReader
from pmm_desktop.history.lives import FileLives
from pmm_desktop.history.repository import MissingObjectError, Repository, RepositoryAddress
from pmm_desktop.history.revision import Commit
from pmm_desktop.history.sessions.model import KeptSessions
from pmm_desktop.history.sessions.store import SessionStore
from pmm_desktop.history.weaving import Weave, weave
from pmm_desktop.problems import Progress
from pmm_desktop.storage.delta_chains import DeltaChains, StoredVersion, stored_whole
from pmm_desktop.storage.index import Index


class _BlobAddress(Struct, frozen=True):
    """A picklable source of file versions, for a subprocess that computes diffs and can't open the index database."""

    versions: dict[str, StoredVersion]
    snapshots: RepositoryAddress | None

    def open(self) -> "_OpenBlobs":
        return _OpenBlobs(DeltaChains(self.versions.get), self.snapshots.open() if self.snapshots else None)


class _OpenBlobs(Struct, frozen=True):
    versions: DeltaChains
    snapshots: Repository | None

    def read(self, blob: str) -> bytes | None:
        if self.versions.find(blob):
            return self.versions.read(blob)
        if not self.snapshots:
            raise MissingObjectError(blob)
        return self.snapshots.read(blob)

    def close(self) -> None:
        if self.snapshots:
            self.snapshots.close()


class WovenLine:
    def __init__(self, store: SessionStore, tree: WorkingTree, index: Index) -> None:
        self.weave = Weave()
        self._tree = tree
        self._lives = FileLives(store, tree, index, self._read_copy)
        self._git: CommitReader | None = None
        self._snapshots: CommitReader | None = None
        self._steps: dict[str, int] = {}
        self._woven_from: object = None

    @property
    def line(self) -> list[Commit]:
        return self.weave.line

    @property
    def met_missing_objects(self) -> bool:
        """Whether a read from the git repository that holds the app's snapshots has found an object missing."""
        return bool(self._snapshots and self._snapshots.met_missing_objects)

    @met_missing_objects.setter
    def met_missing_objects(self, met: bool) -> None:
        if self._snapshots:
            self._snapshots.met_missing_objects = met

    @property
    def repository(self) -> "WovenLine":
        return self

    def update(
        self, kept: KeptSessions, git: CommitReader | None, snapshots: CommitReader | None
    ) -> Iterator[Progress]:
        """Merge transcripts and snapshots again if they changed. The result is empty if no call shows a file's text."""
        self._git, self._snapshots = git, snapshots
        commits, taken = (reader.line if reader else [] for reader in (git, snapshots))
        basis = kept.edition, len(kept.accesses), commits[-1:], taken[-1:], self._tree.documents
        if basis == self._woven_from:
            return
        woven = Weave()
        if any(access.effect for access in kept.accesses):
            versions = yield from self._lives.versions(kept.accesses, taken, commits)
            at_hand = {file.new for snapshot in taken for file in snapshot.files}
            at_hand |= {document.blob for document in self._tree.documents.values()}
            woven = weave(versions, {path: file for path, file in kept.first_look.items() if file.blob in at_hand})
        self.weave, self._woven_from = woven, basis
        self._steps = {commit.id: at for at, commit in enumerate(woven.line)}

    def is_unconfirmed(self, path: str, step: str) -> bool:
        """Return whether a file's text at revision `step` was rebuilt from edits, with no full copy to confirm it."""
        earlier = reversed(self.line[: self._steps.get(step, -1) + 1])
        made = next((commit for commit in earlier if any(file.path == path for file in commit.files)), None)
        return made is not None and made.id in self.weave.unconfirmed

    def resolve(self, name: str) -> str:
        """Return the id of the revision that `name` (an id prefix, or a git name for a snapshot) refers to, or ""."""
        named = [step for step in self._steps if step.startswith(name.lower())]
        if len(named) == 1:
            return named[0]
        return self.weave.snapshots.get(self._snapshots.repository.resolve(name), "") if self._snapshots else ""

    def describe(self, commit: str) -> Commit:
        if commit not in self._steps:
            raise MissingObjectError(commit)
        return self.line[self._steps[commit]]

    def files(self, commit: str) -> dict[str, str]:
        line = self.line[: self._steps[self.describe(commit).id] + 1]
        return {file.path: file.new for step in line for file in step.files}

    def size(self, blob: str) -> int | None:
        with suppress(MissingObjectError):
            return len(self.read(blob) or b"")
        return None

    def read(self, blob: str) -> bytes | None:
        with closing(self.address_of([blob]).open()) as opened:
            return opened.read(blob)

    def address_of(self, blobs: Iterable[str]) -> _BlobAddress:
        snapshots = self._snapshots.repository if self._snapshots else None
        missing = set(filter(None, blobs))
        found = self._lives.rebuilt.with_bases(missing)
        missing -= found.keys()
        if on_disk_only := {blob for blob in missing if not snapshots or snapshots.size(blob) is None}:
            documents = self._tree.documents.values()
            texts = {file.blob: self._tree.read(file.path) for file in documents if file.blob in on_disk_only}
            found |= {blob: stored_whole(data) for blob, data in texts.items() if data is not None}
        return _BlobAddress(found, snapshots.address if snapshots and missing - found.keys() else None)

    def close(self) -> None:
        """Do nothing: unlike a git repository, this merged history keeps no file open."""

    def _read_copy(self, blob: str) -> bytes | None:
        for reader in filter(None, (self._snapshots, self._git)):
            with suppress(MissingObjectError):
                return reader.repository.read(blob)
        return None
