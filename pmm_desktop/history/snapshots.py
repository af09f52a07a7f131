"""Private snapshots of a vault: a bare repository of loose objects in the data folder.

Objects are written before the branch moves, and each by a rename, so a kill leaves the last snapshot whole.
"""

import os
import shutil
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pygit2
from filelock import FileLock
from msgspec import Struct
from pygit2.enums import ObjectType

from pmm_desktop.history.repository import GIT_ERRORS, MissingObjectError, Repository
from pmm_desktop.history.trees import build_trees
from pmm_desktop.parsing.words import count
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.folders import data_folder, make_private, vault_key
from pmm_desktop.vault.documents import WorkingTree
from pmm_desktop.vault.layout import Layout, display_name

FORMAT_VERSION = 1
_BRANCH = "refs/heads/main"


class _Manifest(Struct):
    """Written last, so a store without one is unfinished."""

    version: int
    vault: str
    #: The protected names that the store is known to be free of.
    purged: list[str]


class SnapshotStore:
    def __init__(self, layout: Layout) -> None:
        self.folder = data_folder() / "snapshots" / f"{vault_key(layout.root)}.git"
        self._layout = layout
        self._manifest_path = self.folder / "pmm-desktop.json"
        self._latest: tuple[str, dict[str, str]] = ("", {})
        #: Never less than the true size, which is slow to measure.
        self._size_bound: int | None = None

    def open(self) -> Repository | None:
        """The snapshots so far, if there are any, with newly protected files purged from them."""
        if not self._manifest_path.exists():
            return None
        with self._locked():
            return self._view(self._prepare())

    def size(self) -> int:
        return sum(os.path.getsize(file) for file in self._object_files() if os.path.exists(file))

    def erase(self) -> None:
        with self._locked():
            self._remove()

    def record(self, tree: WorkingTree, cap: int) -> Generator[Progress, None, str]:
        """Returns the new snapshot's id, or nothing if the vault is as it was."""
        if not tree.documents:
            return ""  # An unmounted volume looks like this, and it has lost nothing.
        if sum(document.size for document in tree.documents.values()) > cap:
            raise PmmError(f"No snapshot was taken: the vault is larger than the cap of {cap >> 20} MB.")
        with self._locked():
            git = self._prepare()
            head = self._view(git).head()
            before = self._latest[1] if self._latest[0] == head else self._view(git).files(head)
            unreadable = tuple(tree.listing.unreadable)
            files = {path: blob for path, blob in before.items() if path.startswith(unreadable)}
            written = 0
            for index, (path, document) in enumerate(tree.documents.items()):
                if before.get(path) == document.blob:
                    files[path] = document.blob
                elif (data := tree.read(path)) is not None:
                    files[path] = str(git.create_blob(data))
                    written += len(data) + 100
                    if index % 100 == 99:
                        yield Progress("Taking a snapshot", index, len(tree.documents))
            self._latest = head, before
            if files == before:
                return ""
            signature = pygit2.Signature("PMM Desktop", "snapshots@localhost", offset=time.localtime().tm_gmtoff // 60)
            snapshot = _commit(git, files, signature, _describe(before, files), head)
            git.references.create(_BRANCH, snapshot, force=True)
            self._latest = snapshot, files
            self._keep_under(cap, git, written + 100 * len(files))
            return self._view(git).head()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(make_private(self.folder.parent) / f"{self.folder.stem}.lock", timeout=20):
                yield
        except (*GIT_ERRORS, MissingObjectError, msgspec.DecodeError) as error:
            raise PmmError(f"The snapshots in {self.folder} can't be used ({error}).") from error

    def _view(self, git: pygit2.Repository) -> Repository:
        # Which folders are read can change from day to day; what a snapshot holds must not go with it.
        return Repository(git, Layout(self._layout.root, protected=self._layout.protected), is_snapshots=True)

    def _prepare(self) -> pygit2.Repository:
        manifest = _Manifest(FORMAT_VERSION, display_name(str(self._layout.root)), sorted(self._layout.protected))
        if not self._manifest_path.exists():
            self._remove()
            git = pygit2.init_repository(str(make_private(self.folder)), bare=True, initial_head="main")
        else:
            stored = msgspec.json.decode(self._manifest_path.read_bytes(), type=_Manifest)
            if stored.version > FORMAT_VERSION:
                raise PmmError("This vault's snapshots were written by a newer PMM Desktop, and are left as they are.")
            git = pygit2.Repository(str(self.folder))
            # Writers hold our lock, so git's own can only be left over from a kill.
            (self.folder / f"{_BRANCH}.lock").unlink(missing_ok=True)
            if stored.purged == manifest.purged:
                return git
            self._rewrite(git, self._line(git))
        write_atomically(self._manifest_path, msgspec.json.encode(manifest))
        return git

    def _keep_under(self, cap: int, git: pygit2.Repository, written: int) -> None:
        self._size_bound = self.size() if self._size_bound is None else self._size_bound + written
        while self._size_bound > cap:
            self._size_bound, line = self.size(), self._line(git)
            if self._size_bound <= cap or len(line) == 1:
                return
            self._rewrite(git, line[max(1, len(line) // 3) :])

    def _line(self, git: pygit2.Repository) -> list[pygit2.Commit]:
        return [] if git.head_is_unborn else list(git.walk(git.head.target, pygit2.enums.SortMode.TOPOLOGICAL))[::-1]

    def _rewrite(self, git: pygit2.Repository, line: list[pygit2.Commit]) -> None:
        """Keep only these snapshots, without protected files, and delete every other object."""
        view, head, previous = self._view(git), "", ""
        files: dict[str, str] = {}
        kept: set[str] = set()
        for commit in line:
            before = files.copy()
            for path, _, blob in view.changes(previous, str(commit.id)):
                files[path] = blob
                kept.add(blob)
            files, previous = {path: blob for path, blob in files.items() if blob}, str(commit.id)
            if files != before:
                head = _commit(git, files, commit.author, _describe(before, files), head, kept)
        if head:
            git.references.create(_BRANCH, head, force=True)
        elif line:
            git.references.delete(_BRANCH)
        for file in self._object_files():
            if file.parent.name + file.name not in kept:
                file.chmod(0o600)  # Windows won't delete a read-only file.
                file.unlink()
        self._latest = "", {}

    def _object_files(self) -> list[Path]:
        return [Path(folder, name) for folder, _, names in os.walk(self.folder / "objects") for name in names]

    def _remove(self) -> None:
        self._manifest_path.unlink(missing_ok=True)
        for file in self._object_files():
            file.chmod(0o600)
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self._latest, self._size_bound = ("", {}), None


def _commit(
    git: pygit2.Repository,
    files: dict[str, str],
    signature: pygit2.Signature,
    message: str,
    parent: str,
    written: set[str] | None = None,
) -> str:
    top, trees = build_trees(files)
    for tree, content in trees.items():
        if not written or tree not in written:
            git.odb.write(ObjectType.TREE, content)
    commit = str(git.create_commit(None, signature, signature, message, top, [parent] if parent else []))
    if written is not None:
        written.update(trees, [commit])
    return commit


def _describe(before: dict[str, str], after: dict[str, str]) -> str:
    if not before:
        return f"First snapshot: {count(len(after), 'file')}"
    changed = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    return f"Changed {changed[0]}" + (f" and {count(len(changed) - 1, 'other file')}" if changed[1:] else "")
