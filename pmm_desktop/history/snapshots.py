"""Private snapshots of a vault: a bare repository of loose objects in the data folder.

Objects are on the disk before the branch moves, and each comes by a rename. So a kill or a power cut leaves the last
snapshot whole.
"""

import shutil
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import pygit2
from msgspec import Struct

from pmm_desktop.history.objects import LooseObjects, remove
from pmm_desktop.history.repository import GIT_ERRORS, MissingObjectError, Repository
from pmm_desktop.history.revision import Commit, zone_at
from pmm_desktop.history.snapshot_line import IsDropped, LineWriter, Substitute, line_to, salvaged_line
from pmm_desktop.parsing.text import display_name
from pmm_desktop.problems import PmmError, Problem, Progress, finish
from pmm_desktop.storage.atomic import locked, sync, write_atomically
from pmm_desktop.storage.folders import make_private, snapshots_folder
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.protection import Protection
from pmm_desktop.vault.working_tree import WorkingTree

FORMAT_VERSION = 1
MANIFEST_NAME = "pmm-desktop.json"
_BRANCH = "refs/heads/main"
_GIT_FILES = {"HEAD": f"ref: {_BRANCH}\n", "config": "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"}
_PATIENCE_SECONDS = 60
_FILES_AT_A_TIME = 100
#: More than git adds to a blob, or to a tree for each file, in bytes.
_OVERHEAD = 100
#: A store over its cap loses the oldest of so many parts. That rewrites it all, and so must not be needed again soon.
_PARTS_OF_A_FULL_STORE = 3


class Manifest(Struct):
    version: int
    vault: str
    #: The protected names that the store is known to be free of.
    purged: list[str]


class SnapshotStore:
    def __init__(self, vault_id: str, root: Path) -> None:
        self.folder = snapshots_folder() / f"{vault_id}.git"
        #: Says so once damage has been repaired.
        self.problem: Problem | None = None
        self._root = root
        self._objects = LooseObjects(self.folder)
        self._writer = LineWriter(self._objects)
        #: Never less than the true size, which is slow to measure.
        self._size_bound: int | None = None

    @property
    def exists(self) -> bool:
        return (self.folder / "objects").is_dir()

    def open(self) -> Repository | None:
        """The snapshots so far, if there are any."""
        if not self.exists:
            return None
        with suppress(*GIT_ERRORS, MissingObjectError):
            return self._sound_view()
        with self._locked():
            return self._prepare()

    def manifest(self) -> Manifest | None:
        """None if it is missing or damaged."""
        try:
            manifest = msgspec.json.decode((self.folder / MANIFEST_NAME).read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError):
            return None
        if manifest.version > FORMAT_VERSION:
            raise PmmError("This vault's snapshots were written by a newer PMM Desktop, and are left as they are.")
        return manifest

    def size(self) -> int:
        return sum(self._objects.sizes())

    def erase(self) -> None:
        with self._locked():
            remains = self.folder.with_suffix(".erased")
            for _ in range(2):  # The first time, for the remains of an erasure that was cut short.
                for file in LooseObjects(remains).files().values():
                    remove(file)
                if remains.exists():
                    shutil.rmtree(remains)
                if self.folder.exists():
                    self.folder.rename(remains)
        self._writer, self._size_bound = LineWriter(self._objects), None

    def record(
        self, tree: WorkingTree, layout: Layout, protection: Protection, cap: int
    ) -> Generator[Progress, None, str]:
        """Returns the new snapshot's id, or nothing if the vault is as it was."""
        if not tree.documents:
            return ""  # An unmounted volume looks like this, and it has lost nothing.
        if sum(document.size for document in tree.documents.values()) > cap:
            raise PmmError(f"No snapshot was taken: the vault is larger than the cap of {cap >> 20} MB.")
        with self._locked():
            writer = self._continue()
            before, files, written = writer.files, {}, 0
            for done, (path, document) in enumerate(tree.documents.items(), 1):
                if before.get(path) == document.blob:
                    files[path] = document.blob
                elif (data := tree.read(path)) is not None:
                    files[path] = self._objects.write(b"blob", data)
                    written += len(data) + _OVERHEAD
                    if done % _FILES_AT_A_TIME == 0:
                        yield Progress("Taking a snapshot", done, len(tree.documents))
            # A file that is not being read has not gone.
            for path in before.keys() - files.keys():
                if tree.listing.is_unread(path) or not layout.covers(path):
                    files[path] = before[path]
            if files == before:
                return ""
            self._save_manifest(still_free_of=protection.exact_names)
            now = int(time.time())
            writer.add(files, now, zone_at(now))
            writer.used.clear()
            yield from self._point_at(writer.head)
            self._keep_under(cap, written + _OVERHEAD * len(files))
            return self._view().head()

    def is_free_of(self, protection: Protection) -> bool:
        """Whether it is known to hold no file that is protected in the exact form."""
        manifest = self.manifest()
        return not self.exists or set(protection.exact_names) <= set(manifest.purged if manifest else ())

    def purge(self, protection: Protection, is_dropped: IsDropped) -> None:
        """Destroy the files that are protected in the exact form, and the versions that `is_dropped` names."""
        if self.exists:
            with self._locked():
                view = self._prepare()
                self._rewrite(
                    line_to(view, view.head()),
                    lambda path, blob: "" if protection.protects_exactly(path) or is_dropped(path, blob) else blob,
                )
                self._write_manifest(protection.exact_names)

    def redact(self, redaction: Redaction) -> None:
        """Write every snapshot again without some text, and destroy the versions that had it."""
        if not self.exists:
            return
        with self._locked():
            view = self._prepare()

            def redacted(_path: str, blob: str) -> str:
                data = view.read(blob) or b""
                return blob if (clean := redaction.apply(data)) == data else self._objects.write(b"blob", clean)

            self._rewrite(line_to(view, view.head()), redacted)

    def repair(self) -> None:
        """Keep what is sound, and delete the rest."""
        with self._locked():
            self._repair()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with locked(self.folder.with_suffix(".lock"), _PATIENCE_SECONDS):
                yield
        except (*GIT_ERRORS, MissingObjectError) as error:
            cause = getattr(error, "strerror", None) or error
            raise PmmError(f"The snapshots in {self.folder} can't be used ({cause}).") from error

    def _view(self) -> Repository:
        """All that it holds, whichever of the vault's folders are read today."""
        git = pygit2.Repository(str(self.folder), pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        return Repository(git, Layout(self._root), is_snapshots=True)

    def _sound_view(self) -> Repository:
        """Raises one of `GIT_ERRORS` or MissingObjectError if what it stands on is damaged."""
        if not self.manifest():
            raise MissingObjectError(MANIFEST_NAME)
        view = self._view()
        if view.head() or (self.folder / _BRANCH).exists():
            view.describe(view.head())
        return view

    def _prepare(self) -> Repository:
        """Make it, or repair it, if need be."""
        if not self.exists:
            self._write_frame()
        try:
            return self._sound_view()
        except (*GIT_ERRORS, MissingObjectError):
            self._repair()
            return self._view()

    def _continue(self) -> LineWriter:
        """A writer for the next snapshot."""
        view = self._prepare()
        if self._writer.head != (head := view.head()) or not head:
            try:
                self._writer = LineWriter(self._objects, head, view.files(head))
            except MissingObjectError:
                self._repair()
        if self._size_bound is None:
            sizes = self._objects.sizes()
            self._size_bound = sum(sizes)
            # The last snapshot's files can still be taken again from the vault, so their damage can't wait.
            if 0 in sizes or any(map(self._objects.is_damaged, self._writer.files.values())):
                self._repair()
        return self._writer

    def _repair(self) -> None:
        self._objects.remove_damaged()
        self._write_frame()
        line = list(salvaged_line(self._view(), self._objects.files()))
        self._rewrite(line)
        self.problem = Problem(f"The snapshots in {self.folder} were damaged. All that was sound in them is kept.")

    def _write_frame(self) -> None:
        """What makes a folder a repository. `objects` comes last, and so says that the rest is there."""
        manifest = self.manifest()
        (make_private(self.folder) / _BRANCH).parent.mkdir(parents=True, exist_ok=True)
        for name, text in _GIT_FILES.items():
            write_atomically(self.folder / name, text.encode())
        self._write_manifest(manifest.purged if manifest else [])
        (self.folder / "objects").mkdir(exist_ok=True)
        for folder in (self.folder / "refs", self.folder, self.folder.parent):
            sync(folder)

    def _save_manifest(self, still_free_of: list[str]) -> None:
        """Before a snapshot, which may hold files that were once protected and no longer are."""
        manifest = self.manifest()
        purged = [name for name in still_free_of if not self._writer.head or (manifest and name in manifest.purged)]
        if manifest != Manifest(FORMAT_VERSION, display_name(str(self._root)), purged):
            self._write_manifest(purged)

    def _write_manifest(self, purged: list[str]) -> None:
        manifest = Manifest(FORMAT_VERSION, display_name(str(self._root)), purged)
        write_atomically(self.folder / MANIFEST_NAME, msgspec.json.encode(manifest))

    def _point_at(self, head: str) -> Generator[Progress, None, None]:
        yield from self._objects.sync()
        if head:
            write_atomically(self.folder / _BRANCH, f"{head}\n".encode())
        else:
            (self.folder / _BRANCH).unlink(missing_ok=True)

    def _keep_under(self, cap: int, written: int) -> None:
        self._size_bound = (self._size_bound or 0) + written
        while self._size_bound > cap:
            view = self._view()
            self._size_bound, line = self.size(), line_to(view, view.head())
            if self._size_bound <= cap or len(line) == 1:
                return
            self._rewrite(line[max(1, len(line) // _PARTS_OF_A_FULL_STORE) :])

    def _rewrite(self, line: Iterable[Commit], substitute: Substitute = lambda _, blob: blob) -> None:
        """Keep only these snapshots, with a substitute for each version, and delete every other object."""
        writer = LineWriter(self._objects)
        writer.copy(self._view(), line, substitute)
        finish(self._point_at(writer.head))
        for name, file in self._objects.files().items():
            if name not in writer.used and file.parent.name not in ("pack", "info"):
                remove(file)
        self._writer = writer
