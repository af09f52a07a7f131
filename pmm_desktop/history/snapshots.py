"""The app's private snapshots of a vault, kept as a bare git repository in the data folder.

A kill or a power cut leaves the last snapshot intact. Objects are synced to disk before the branch moves, each file is
put in place by a rename, and a file is deleted only once another file has everything that is needed from it.
"""

import heapq
import math
import shutil
import time
from collections.abc import Callable, Container, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from operator import attrgetter
from pathlib import Path

import msgspec
import pygit2
from msgspec import Struct
from msgspec.structs import replace
from pygit2.enums import ObjectType

from pmm_desktop.agents.agent import Agent, is_outside
from pmm_desktop.files.documents import blob_id
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.objects import LooseWriter, ObjectFiles, ObjectWriter, disk_use, files_below, remove
from pmm_desktop.history.packing import pack_loose
from pmm_desktop.history.packs import PackWriter
from pmm_desktop.history.repository import GIT_ERRORS, MissingObjectError, Repository
from pmm_desktop.history.revision import Commit, FileChange, zone_at
from pmm_desktop.history.snapshot_line import LineWriter, Version, salvaged_line
from pmm_desktop.history.snapshot_modes import NoteModes
from pmm_desktop.history.thinning import Thinning, size_without_history
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.storage.atomic import locked, sync, write_atomically
from pmm_desktop.storage.folders import make_private, snapshots_folder
from pmm_desktop.storage.migrations import upgraded_manifest
from pmm_desktop.storage.redaction import Redact
from pmm_desktop.text.decoding import display_name

FORMAT_VERSION = 2
MANIFEST_NAME = "pmm-desktop.json"
_BRANCH = "refs/heads/main"
#: A marker file that exists while the snapshots are being rewritten. If that is interrupted, the next writer cleans up.
_REWRITING = "rewriting"
_GIT_FILES = {"HEAD": f"ref: {_BRANCH}\n", "config": "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"}
_TIMEOUT_SECONDS = 60
#: Progress is reported after this many files. A snapshot that changes more files goes straight into a pack.
_FILES_AT_A_TIME = 100
#: Loose objects are packed once they take this many bytes, which is after some 40 small saves.
_MAX_LOOSE_BYTES = 1 << 20
#: If the size cap is small, loose objects are packed sooner: once they take this share of the cap.
_MAX_LOOSE_SHARE = 1 / 16
#: Thinning shrinks history to this share of the room under the cap, so that a full rewrite is not soon needed again.
_THINNED_SHARE = 2 / 3
#: A version's size is only estimated, so thinning drops this many times the amount that seems necessary.
_FIRST_MARGIN = 1.2
#: If a round of thinning frees too little, the margin grows by this factor.
_MARGIN_GROWTH = 3
#: If thinning can't reach its target size, it is tried again only once the store has grown by this factor.
_GROWTH_BEFORE_RETRY = 9 / 8


class Manifest(Struct, frozen=True):
    version: int
    vault: str
    #: The names of the protected files that the store is known not to contain.
    purged: list[str]
    #: The store's size in bytes after the last thinning, if that missed its target. Otherwise 0.
    thinned_size: int = 0


class SnapshotStore:
    def __init__(self, vault_id: str, root: Path) -> None:
        self.folder = snapshots_folder() / f"{vault_id}.git"
        #: Set after damage was found and repaired, to tell the user.
        self.problem: Problem | None = None
        self._root = root
        self._objects = ObjectFiles(self.folder)
        self._modes = NoteModes(self.folder)
        #: None until the last snapshot has been checked, and also while the next one is being written.
        self._writer: LineWriter | None = None
        self._checked_packs: set[Path] = set()

    @property
    def exists(self) -> bool:
        return self._objects.folder.is_dir()

    def open(self) -> Repository | None:
        """Open the snapshots for reading, after repairing them if necessary. Return None if there are none."""
        if not self.exists:
            return None
        with suppress(*GIT_ERRORS, MissingObjectError):
            return self._checked_view()
        with self._locked():
            return self._prepare()

    def manifest(self) -> Manifest | None:
        """Return the store's manifest, or None if it is missing or damaged."""
        try:
            manifest = msgspec.json.decode((self.folder / MANIFEST_NAME).read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError):
            return None
        if manifest.version > FORMAT_VERSION:
            raise PmmError("This vault's snapshots were written by a newer PMM Desktop, and are left as they are.")
        return manifest

    def size(self) -> int:
        """Return the bytes of disk that the snapshots take."""
        return disk_use(self.folder)

    def mode_of(self, path: str) -> int | None:
        """Return the permission bits that a note or folder had when it was last seen, even if it is now deleted."""
        return self._modes.read().get(path)

    def cap_problem(self, cap: int) -> Problem | None:
        """Return a problem if the snapshots take more than `cap` bytes even after old versions were pruned."""
        with suppress(PmmError, OSError):  # These errors are reported when the store is opened.
            if (manifest := self.manifest()) and manifest.thinned_size and (size := self.size()) > cap:
                return Problem(
                    f"The snapshots take {size / 2**20:,.1f} MB, over their cap of {cap >> 20:,} MB. Recording goes "
                    "on. What is left is mostly today's notes and text that memory lost. Raise the cap or drop old "
                    "lost text in Preferences > History, or run pmm snapshot --drop-lost-text."
                )
        return None

    def erase(self) -> None:
        with self._locked():
            remains = self.folder.with_suffix(".erased")
            for _ in range(2):  # The first pass clears what an interrupted erase left behind.
                for file in files_below(remains):
                    remove(file)
                if remains.exists():
                    shutil.rmtree(remains)
                if self.folder.exists():
                    self.folder.rename(remains)
        self._writer = None

    def record(
        self, tree: WorkingTree, layout: Layout, protection: Protection, cap: int
    ) -> Generator[Progress, None, str]:
        """Take a snapshot and return its id, or "" if the vault is unchanged or has no notes.

        If the store then takes more than `cap` bytes, old versions are dropped where that loses no text.
        """
        recorded = tree.recorded
        if not recorded:
            # No snapshot: the last notes are needed to show the loss, or to recognise the vault if it only moved.
            return ""
        with self._locked():
            writer = self._take_writer()
            changed = [path for path, document in recorded.items() if writer.files.get(path) != document.blob]
            is_large = len(changed) > _FILES_AT_A_TIME
            objects = (PackWriter if is_large else LooseWriter)(self._objects.folder)
            blobs, gone = {}, writer.files.keys() - tree.documents.keys()
            if all(map(is_outside, recorded)):  # The same holds where only the project's instruction files are left.
                gone = set(filter(is_outside, gone))
            for done, path in enumerate(changed, 1):
                if (data := tree.read(path)) is None:
                    gone |= {path} & writer.files.keys()
                elif blob_id(data) != writer.files.get(path):
                    blobs[path] = objects.write(ObjectType.BLOB, data, path)
                if done % _FILES_AT_A_TIME == 0:
                    yield Progress("Taking a snapshot", done, len(changed))
            # A file that exists but can't be read now must not be recorded as deleted.
            blobs |= {path: "" for path in gone if not tree.listing.is_unread(path) and layout.records(path)}
            self._modes.update(self._root, {path: tree.listing.files[path].mode for path in recorded})
            if blobs:
                # The snapshot may hold files that were once protected and no longer are.
                was_free_of = self._update_manifest().purged if writer.head else protection.exact_names
                self._update_manifest(purged=[name for name in protection.exact_names if name in was_free_of])
                now = int(time.time())
                writer.add(objects, blobs, now, zone_at(now))
                self._point_at(writer.head, objects)
            self._writer = writer
            try:
                self._keep_under(cap, layout.agent)
            except MissingObjectError:
                self._repair()
            return self._writer.head if blobs else ""

    def drop_lost_text(self, cap: int, agent: Agent) -> None:
        """If the store is over `cap` bytes, drop old file versions, even the only copies of deleted text."""
        if self.exists:
            with self._locked():
                if size_without_history(self._prepare()) >= cap:
                    raise PmmError("Nothing was dropped: today's notes alone fill the snapshots' cap. Raise the cap.")
                if self.size() > cap:
                    pack_loose(self._objects, self._view(), merges_all=True)
                    self._thin(cap, agent, Thinning.spare_versions, Thinning.oldest_versions)

    def is_free_of(self, protection: Protection) -> bool:
        """Return whether the snapshots are known to hold none of the secret files in `protection.exact_names`."""
        manifest = self.manifest()
        return not self.exists or set(protection.exact_names) <= set(manifest.purged if manifest else ())

    def purge(self, protection: Protection, is_dropped: Callable[[str, str], bool]) -> None:
        """Erase file versions from all snapshots: each for which `is_dropped(path, blob)` is true, and secret files.

        A secret file is one that `protection.protects_exactly` accepts.
        """

        def purged(file: FileChange) -> FileChange:
            is_destroyed = file.new and (protection.protects_exactly(file.path) or is_dropped(file.path, file.new))
            return replace(file, new="") if is_destroyed else file

        if self.exists:
            with self._locked():
                self._prepare()
                line = [replace(old, files=tuple(map(purged, old.files))) for old in self._readable_line()]
                self._rewrite(line)
                self._modes.keep_only({file.path for snapshot in line for file in snapshot.files if file.new})
                self._update_manifest(purged=protection.exact_names)

    def redact(self, redact: Redact) -> None:
        """Rewrite every snapshot with `redact` applied to its files, and erase the unredacted versions."""
        if self.exists:
            with self._locked():
                self._prepare()
                self._rewrite(self._readable_line(), clean=redact)

    def inherit(self, other: "SnapshotStore") -> None:
        """Copy another vault's snapshots in among these, by time."""
        if not (view := other.open()):
            return
        with self._locked(), closing(view):
            theirs = list(map(view.commit, reversed(list(view.first_parent_line()))))
            self._prepare()
            line = list(heapq.merge(theirs, self._readable_line(), key=attrgetter("timestamp")))
            objects = PackWriter(self._objects.folder)
            for blob, path in {file.new: file.path for old in theirs for file in old.files if file.new}.items():
                objects.write(*view.read_object(blob), path)
            objects.flush()
            self._rewrite(line)
            self._update_manifest(purged=[])

    def repair(self) -> None:
        """Rewrite the store, keeping every snapshot and file version that can still be read, and delete the rest.

        Call this when an object can't be found, which may only mean that another process has just pruned the object.
        """
        with self._locked():
            self._prepare()
            self._repair()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with locked(self.folder.with_suffix(".lock"), _TIMEOUT_SECONDS):
                yield
        except (*GIT_ERRORS, MissingObjectError) as error:
            cause = getattr(error, "strerror", None) or error
            raise PmmError(f"The snapshots in {self.folder} can't be used ({cause}).") from error

    def _view(self) -> Repository:
        """Open the repository with all its files visible, including those in folders that the vault no longer reads."""
        git = pygit2.Repository(str(self.folder), pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        return Repository(git, Layout(self._root), is_snapshots=True)

    def _checked_view(self) -> Repository:
        """Open the snapshot repository after a quick check. If damaged, raise MissingObjectError or a git error."""
        if not self.manifest():
            raise MissingObjectError(MANIFEST_NAME)
        packs = self._objects.packs()
        if not all(pack.file in self._checked_packs or pack.matches_index() for pack in packs):
            raise MissingObjectError("a pack")
        self._checked_packs = {pack.file for pack in packs}
        view = self._view()
        if view.head() or (self.folder / _BRANCH).exists():
            view.describe(view.head())
        return view

    def _prepare(self) -> Repository:
        """Open the repository, after creating, repairing or upgrading it as needed. The caller holds the lock."""
        if not self.exists:
            self._create_repository()
        try:
            view = self._checked_view()
        except (*GIT_ERRORS, MissingObjectError):
            self._create_repository()
            self._report_damage()
        else:
            self._update_manifest()  # This upgrades the format, which must happen before any pack is written.
            if not (self.folder / _REWRITING).exists() and (view.head() or not self._objects.ids()):
                return view
        self._repair()
        return self._view()

    def _take_writer(self) -> LineWriter:
        """Take the cached snapshot writer, or make one. The caller puts it back in `_writer` if the write succeeds."""
        view = self._prepare()
        writer, self._writer = self._writer, None
        if writer and writer.head == view.head():
            return writer
        # Check the last snapshot's files now, while damaged ones can still be copied again from the vault.
        with suppress(MissingObjectError):
            writer = LineWriter(view.head(), view.files(view.head()))
            for blob in writer.files.values():
                view.read_object(blob)
            if all(file.stat().st_size for file in self._objects.loose().values()):
                return writer
        writer, self._writer = self._repair(), None
        return writer

    def _repair(self) -> LineWriter:
        return self._rewrite(self._readable_line())

    def _readable_line(self) -> list[Commit]:
        if self._objects.salvage():
            self._report_damage()
        with closing(self._view()) as view:
            try:
                if line := list(map(view.commit, reversed(list(view.first_parent_line())))):
                    return line
            except MissingObjectError:
                self._report_damage()
            return list(salvaged_line(view, self._objects.ids()))

    def _report_damage(self) -> None:
        self.problem = Problem(f"The snapshots in {self.folder} were damaged. All that was sound in them is kept.")

    def _create_repository(self) -> None:
        """Create an empty bare repository. `objects` is made last, so its presence shows that the rest is complete."""
        (make_private(self.folder) / _BRANCH).parent.mkdir(parents=True, exist_ok=True)
        for name, text in _GIT_FILES.items():
            write_atomically(self.folder / name, text.encode())
        self._update_manifest()
        self._objects.folder.mkdir(exist_ok=True)
        for folder in (self.folder / "refs", self.folder, self.folder.parent):
            sync(folder)

    def _update_manifest(self, **changes: object) -> Manifest:
        stored = self.manifest()
        manifest = upgraded_manifest(stored) if stored else Manifest(FORMAT_VERSION, "", [])
        manifest = replace(manifest, vault=display_name(str(self._root)), **changes)
        if manifest != stored:
            write_atomically(self.folder / MANIFEST_NAME, msgspec.json.encode(manifest))
        return manifest

    def _point_at(self, head: str, objects: ObjectWriter) -> None:
        objects.flush()
        if head:
            write_atomically(self.folder / _BRANCH, f"{head}\n".encode())
        else:
            (self.folder / _BRANCH).unlink(missing_ok=True)

    def _keep_under(self, cap: int, agent: Agent) -> None:
        if self._objects.loose_size() > min(_MAX_LOOSE_BYTES, cap * _MAX_LOOSE_SHARE):
            pack_loose(self._objects, self._view())
        if self.size() > max(cap, self._update_manifest().thinned_size * _GROWTH_BEFORE_RETRY):
            pack_loose(self._objects, self._view(), merges_all=True)
            self._thin(cap, agent, Thinning.spare_versions)

    def _thin(self, cap: int, agent: Agent, *choices: Callable[[Thinning, float], set[Version]]) -> None:
        floor = min(cap, size_without_history(self._view()))
        aim = floor + (cap - floor) * _THINNED_SHARE
        for choose in choices:
            share, margin = 0.0, _FIRST_MARGIN
            while share < 1 and (size := self.size()) > aim:
                share, line = margin * (size - aim) / (size - floor), self._readable_line()
                if dropped := choose(Thinning(self._view(), line, agent), share):
                    self._rewrite(line, dropped)
                margin = margin * _MARGIN_GROWTH if dropped else math.inf
        self._update_manifest(thinned_size=size if (size := self.size()) > aim else 0)

    def _rewrite(
        self, line: list[Commit], dropped: Container[Version] = (), clean: Redact = lambda data: data
    ) -> LineWriter:
        """Rebuild the store from the snapshots in `line`, omitting `dropped` file versions and applying `clean`."""
        mark = self.folder / _REWRITING
        was_cut_short = mark.exists()
        write_atomically(mark, b"")
        writer, objects = LineWriter(), PackWriter(self._objects.folder)
        try:
            with closing(self._view()) as view:
                writer.copy(objects, view, line, dropped, clean)
            objects.flush()
        except (OSError, PmmError):  # On a full disk, a partial copy would take the room that the next saves need.
            for file in (file for pack in objects.packs for file in pack.files):
                remove(file)
            if not was_cut_short:
                mark.unlink()
            raise
        self._point_at(writer.head, objects)
        self._objects.keep_only(objects.packs)
        mark.unlink()
        self._update_manifest(thinned_size=0)
        if writer.met_missing_objects:
            self._report_damage()
        self._writer = writer
        return writer
