"""Private snapshots of a vault: a bare git repository in the data folder.

Objects are on the disk before the branch moves, each file comes by a rename, and a file is deleted only once all that
is needed of it is in another. So a kill or a power cut leaves the last snapshot whole.
"""

import math
import shutil
import time
from collections.abc import Callable, Container, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
import pygit2
from msgspec import Struct
from msgspec.structs import replace
from pygit2.enums import ObjectType

from pmm_desktop.agents.agent import Agent
from pmm_desktop.files.documents import blob_id
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.objects import ObjectFiles, ObjectWriter, disk_use, files_below, remove
from pmm_desktop.history.packing import pack_loose
from pmm_desktop.history.repository import GIT_ERRORS, MissingObjectError, Repository
from pmm_desktop.history.revision import Commit, FileChange, zone_at
from pmm_desktop.history.snapshot_line import LineWriter, Version, salvaged_line, whole_line
from pmm_desktop.history.snapshot_modes import NoteModes
from pmm_desktop.history.thinning import Thinning, size_without_history
from pmm_desktop.problems import PmmError, Problem, Progress
from pmm_desktop.storage.atomic import locked, sync, write_atomically
from pmm_desktop.storage.folders import make_private, snapshots_folder
from pmm_desktop.storage.redaction import Redact
from pmm_desktop.text.decoding import display_name

FORMAT_VERSION = 2
MANIFEST_NAME = "pmm-desktop.json"
_BRANCH = "refs/heads/main"
#: This file is there while the line is written again. If that is cut short, the next writer clears up.
_REWRITING = "rewriting"
_GIT_FILES = {"HEAD": f"ref: {_BRANCH}\n", "config": "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"}
_PATIENCE_SECONDS = 60
#: Progress is reported after this many files. A snapshot of more goes straight into a pack.
_FILES_AT_A_TIME = 100
#: Loose objects are packed once they take this many bytes, which is after some 40 small saves.
_MOST_LOOSE_BYTES = 1 << 20
#: Under a small cap, they are packed once they take this share of it.
_MOST_LOOSE_SHARE = 1 / 16
#: Thinning leaves history this share of the room that today's notes leave under the cap. It writes the whole store
#: again, and so must not be needed again soon.
_THINNED_SHARE = 2 / 3
#: What a version takes is only estimated, so thinning drops this many times what seems needed.
_FIRST_MARGIN = 1.2
#: After a round that falls short, the margin grows by this factor.
_MARGIN_GROWTH = 3
#: Where thinning falls short, it is tried again only once the store has grown by this factor.
_GROWTH_BEFORE_RETRY = 9 / 8


class Manifest(Struct, frozen=True):
    version: int
    vault: str
    #: The protected names that the store is known to be free of.
    purged: list[str]
    #: The bytes that were left when thinning last fell short of its aim. 0 if it reached that, or never ran.
    thinned_size: int = 0


class SnapshotStore:
    def __init__(self, vault_id: str, root: Path) -> None:
        self.folder = snapshots_folder() / f"{vault_id}.git"
        #: Says so once damage has been repaired.
        self.problem: Problem | None = None
        self._root = root
        self._objects = ObjectFiles(self.folder)
        self._modes = NoteModes(self.folder)
        #: None until the last snapshot has been checked, and while the next is being written.
        self._writer: LineWriter | None = None
        self._checked_packs: set[Path] = set()

    @property
    def exists(self) -> bool:
        return self._objects.folder.is_dir()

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
        """The bytes that it takes on the disk."""
        return disk_use(self.folder)

    def mode_of(self, path: str) -> int | None:
        """The permission bits that a note or a folder had when it was last seen, even if it has been deleted since."""
        return self._modes.read().get(path)

    def cap_problem(self, cap: int) -> Problem | None:
        """Says so if it is over the cap, although it has been thinned."""
        with suppress(PmmError, OSError):  # Opening the store reports those.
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
            for _ in range(2):  # The first time, for the remains of an erasure that was cut short.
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
        """Returns the new snapshot's id, or nothing if the vault is as it was."""
        if not tree.documents:
            return ""  # An emptied vault is compared with its last notes, and is known by them if it has only moved.
        with self._locked():
            writer = self._take_writer()
            changed = [path for path, document in tree.documents.items() if writer.files.get(path) != document.blob]
            is_large = len(changed) > _FILES_AT_A_TIME
            objects = self._objects.pack_writer() if is_large else self._objects.loose_writer()
            blobs, gone = {}, writer.files.keys() - tree.documents.keys()
            for done, path in enumerate(changed, 1):
                if (data := tree.read(path)) is None:
                    gone |= {path} & writer.files.keys()
                elif blob_id(data) != writer.files.get(path):
                    blobs[path] = objects.write(ObjectType.BLOB, data, path)
                if done % _FILES_AT_A_TIME == 0:
                    yield Progress("Taking a snapshot", done, len(changed))
            # A file that is not being read has not gone.
            blobs |= {path: "" for path in gone if not tree.listing.is_unread(path) and layout.covers(path)}
            self._modes.update(self._root, {path: tree.listing.files[path].mode for path in tree.documents})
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
        """If it is over the cap, get well under it, whatever text is lost for good by that."""
        if self.exists:
            with self._locked():
                if size_without_history(self._prepare()) >= cap:
                    raise PmmError("Nothing was dropped: today's notes alone fill the snapshots' cap. Raise the cap.")
                if self.size() > cap:
                    pack_loose(self._objects, self._view(), merges_all=True)
                    self._thin(cap, agent, Thinning.spare_versions, Thinning.oldest_versions)

    def is_free_of(self, protection: Protection) -> bool:
        """Whether it is known to hold no file that is protected in the exact form."""
        manifest = self.manifest()
        return not self.exists or set(protection.exact_names) <= set(manifest.purged if manifest else ())

    def purge(self, protection: Protection, is_dropped: Callable[[str, str], bool]) -> None:
        """Destroy the files that are protected in the exact form, and the versions that `is_dropped` names.

        `is_dropped` is given a path and a blob id.
        """

        def purged(file: FileChange) -> FileChange:
            is_destroyed = file.new and (protection.protects_exactly(file.path) or is_dropped(file.path, file.new))
            return replace(file, new="") if is_destroyed else file

        if self.exists:
            with self._locked():
                self._prepare()
                line = [replace(snapshot, files=tuple(map(purged, snapshot.files))) for snapshot in self._sound_line()]
                self._rewrite(line)
                self._modes.keep_only({file.path for snapshot in line for file in snapshot.files if file.new})
                self._update_manifest(purged=protection.exact_names)

    def redact(self, redact: Redact) -> None:
        """Write every snapshot again without some text, and destroy the versions that had it."""
        if self.exists:
            with self._locked():
                self._prepare()
                self._rewrite(self._sound_line(), clean=redact)

    def repair(self) -> None:
        """Keep what is sound, and delete the rest. A reader may also have missed what another process just dropped."""
        with self._locked():
            self._prepare()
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
        packs = self._objects.packs()
        if not all(pack.file in self._checked_packs or pack.matches_index() for pack in packs):
            raise MissingObjectError("a pack")
        self._checked_packs = {pack.file for pack in packs}
        view = self._view()
        if view.head() or (self.folder / _BRANCH).exists():
            view.describe(view.head())
        return view

    def _prepare(self) -> Repository:
        """Make it, repair it or bring it to today's format, if need be."""
        if not self.exists:
            self._write_frame()
        try:
            view = self._sound_view()
        except (*GIT_ERRORS, MissingObjectError):
            self._write_frame()
            self._report_damage()
        else:
            self._update_manifest()  # Before any pack is written: a release that knows of none would not purge it.
            if not (self.folder / _REWRITING).exists() and (view.head() or not self._objects.ids()):
                return view
        self._repair()
        return self._view()

    def _take_writer(self) -> LineWriter:
        """A writer for the next snapshot. It is handed back once that is on the disk."""
        view = self._prepare()
        writer, self._writer = self._writer, None
        if writer and writer.head == view.head():
            return writer
        # The last snapshot's files can still be taken again from the vault, so their damage can't wait.
        with suppress(MissingObjectError):
            writer = LineWriter(view.head(), view.files(view.head()))
            for blob in writer.files.values():
                view.read_object(blob)
            if all(file.stat().st_size for file in self._objects.loose().values()):
                return writer
        writer, self._writer = self._repair(), None
        return writer

    def _repair(self) -> LineWriter:
        return self._rewrite(self._sound_line())

    def _sound_line(self) -> list[Commit]:
        """Every snapshot that can be read, once the damaged files have been salvaged."""
        if self._objects.salvage():
            self._report_damage()
        with closing(self._view()) as view:
            try:
                if line := whole_line(view):
                    return line
            except MissingObjectError:
                self._report_damage()
            return list(salvaged_line(view, self._objects.ids()))

    def _report_damage(self) -> None:
        self.problem = Problem(f"The snapshots in {self.folder} were damaged. All that was sound in them is kept.")

    def _write_frame(self) -> None:
        """What makes a folder a repository. `objects` comes last, and so says that the rest is there."""
        (make_private(self.folder) / _BRANCH).parent.mkdir(parents=True, exist_ok=True)
        for name, text in _GIT_FILES.items():
            write_atomically(self.folder / name, text.encode())
        self._update_manifest()
        self._objects.folder.mkdir(exist_ok=True)
        for folder in (self.folder / "refs", self.folder, self.folder.parent):
            sync(folder)

    def _update_manifest(self, **changes: object) -> Manifest:
        stored = self.manifest()
        manifest = replace(stored or Manifest(FORMAT_VERSION, "", []), **changes)
        manifest = replace(manifest, version=FORMAT_VERSION, vault=display_name(str(self._root)))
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
        if self._objects.loose_size() > min(_MOST_LOOSE_BYTES, cap * _MOST_LOOSE_SHARE):
            pack_loose(self._objects, self._view())
        if self.size() > max(cap, self._update_manifest().thinned_size * _GROWTH_BEFORE_RETRY):
            pack_loose(self._objects, self._view(), merges_all=True)
            self._thin(cap, agent, Thinning.spare_versions)

    def _thin(self, cap: int, agent: Agent, *choices: Callable[[Thinning, float], set[Version]]) -> None:
        """Drop what each choice allows, in turn, until it is small enough."""
        floor = min(cap, size_without_history(self._view()))
        aim = floor + (cap - floor) * _THINNED_SHARE
        for choose in choices:
            share, margin = 0.0, _FIRST_MARGIN
            while share < 1 and (size := self.size()) > aim:
                share, line = margin * (size - aim) / (size - floor), self._sound_line()
                if dropped := choose(Thinning(self._view(), line, agent), share):
                    self._rewrite(line, dropped)
                margin = margin * _MARGIN_GROWTH if dropped else math.inf
        self._update_manifest(thinned_size=size if (size := self.size()) > aim else 0)

    def _rewrite(
        self, line: list[Commit], dropped: Container[Version] = (), clean: Redact = lambda data: data
    ) -> LineWriter:
        """Write these snapshots into new packs, and delete every other object."""
        mark = self.folder / _REWRITING
        was_cut_short = mark.exists()
        write_atomically(mark, b"")
        writer, objects = LineWriter(), self._objects.pack_writer()
        try:
            with closing(self._view()) as view:
                writer.copy(objects, view, line, dropped, clean)
            objects.flush()
        except (OSError, PmmError):  # On a full disk, half a copy would take the room that the next saves need.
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
