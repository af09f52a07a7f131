"""A read-only view of a git repository that shows only one vault's markdown files."""

import shlex
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path

import pygit2
from msgspec import Struct
from msgspec.structs import replace
from pygit2.enums import FileMode, ObjectType, Option

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.agents.gathering import folder_text
from pmm_desktop.agents.pmm_config import SECRETS_FILE
from pmm_desktop.agents.repositories import top_of
from pmm_desktop.files.layout import MAX_FILE_BYTES, Layout
from pmm_desktop.history.departures import Departure, departures_in, staged_departures
from pmm_desktop.history.packs import object_id
from pmm_desktop.history.revision import Commit, FileChange, RevisionKind
from pmm_desktop.history.trees import folders_above, vault_path
from pmm_desktop.problems import PmmError
from pmm_desktop.text.decoding import display_name, is_pointer, readable

#: What pygit2 raises for an object or a reference that is missing or damaged.
GIT_ERRORS = (pygit2.GitError, KeyError, ValueError, OSError)
#: The trailers in a snapshot's commit message that store `Commit.change_prefix` and `Commit.is_partial`.
CHANGE_PREFIX_TRAILER = "Change-Prefix: "
PARTIAL_TRAILER = "Partial: yes"
_FILE_MODES = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)
#: libgit2 compares a folder with more children than this. It is faster there, but can't skip unchanged subfolders.
_LONG_FOLDER = 100

# Verifying the hash of every object would double the time that reading history takes. Git doesn't verify them either.
pygit2.option(Option.ENABLE_STRICT_HASH_VERIFICATION, False)
pygit2.settings.cache_max_size(32 * 2**20)


class MissingObjectError(Exception):
    """A git object is missing, because the repository is a partial clone or is damaged."""


def find_repository(layout: Layout, top: Path | None) -> "Repository | None":
    """Open the git repository at `top`, which holds some of a vault's files. Raises PmmError if libgit2 can't.

    Returns None if there is no repository, or only the single-commit one that some agents keep and regularly reset.
    """
    if top is None:
        return None
    try:
        git = pygit2.Repository(str(top), pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
    except GIT_ERRORS as error:
        cause = f"the repository can't be opened ({error})"
        if "not owned by" in str(error):
            remedy = f"git config --global --add safe.directory {shlex.quote(display_name(top.as_posix()))}"
            cause = f"the repository belongs to another user. If you trust it, run {remedy} and then Rebuild"
        raise PmmError(f"Git history is missing: {cause}.") from error
    has_notes = top == top_of(layout.root) and not layout.has_only_sources
    repository = Repository(git, layout, layout.root.relative_to(top).parts if has_notes else None, folder_text(top))
    return None if layout.agent.resets_git and repository.is_only_a_baseline(top) else repository


class RepositoryAddress(Struct, frozen=True):
    """A picklable description of a `Repository`, from which another process can open it."""

    path: str
    layout: Layout
    prefix: tuple[str, ...] | None
    top: str
    is_snapshots: bool

    def open(self) -> "Repository":
        try:
            git = pygit2.Repository(self.path, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        except GIT_ERRORS as error:
            raise PmmError(f"{self.path} went away while it was being read.") from error
        return Repository(git, self.layout, self.prefix, self.top, is_snapshots=self.is_snapshots)


class Repository:
    """A read-only view of a vault's files in git. Secret files are included, and callers must not read those."""

    def __init__(
        self,
        git: pygit2.Repository,
        layout: Layout,
        prefix: tuple[str, ...] | None = (),
        top: str = "",
        *,
        is_snapshots: bool = False,
    ) -> None:
        """`prefix` leads from the repository's top to the vault's root, or is None if it has only outside sources.

        `top` is the absolute path of the repository's top folder, with a closing slash.
        """
        self.is_snapshots = is_snapshots
        self.is_shallow = git.is_shallow
        self.address = RepositoryAddress(git.path, layout, prefix, top, is_snapshots)
        self._git = git
        self._layout = layout
        self._prefix, self._top = prefix, top
        self._source_folders = {folder for folder in layout.source_folders if top and folder.startswith(top)}
        #: The tree last seen for each folder, which the next comparison reuses. libgit2 doesn't cache large trees.
        self._recent: dict[str, pygit2.Tree] = {}

    @property
    def folders(self) -> list[Path]:
        """The git folders that hold HEAD and the references. A linked worktree has two: its own, and the shared one."""
        own = Path(self._git.path).resolve()
        pointer = own / "commondir"
        return [own, (own / pointer.read_text("utf-8").strip()).resolve()] if pointer.is_file() else [own]

    def address_of(self, blobs: Iterable[str]) -> RepositoryAddress:
        return self.address

    def close(self) -> None:
        self._recent.clear()
        self._git.free()

    def head(self) -> str:
        try:
            return str(self._git.head.target)
        except GIT_ERRORS:
            return ""

    def holds_vault(self) -> bool:
        """Whether HEAD has any of the vault's files."""
        try:
            return any(self._compare("", None, self._vault_tree(self.head())))
        except (*GIT_ERRORS, MissingObjectError):
            return False

    def is_only_a_baseline(self, top: Path) -> bool:
        """Return whether `top` holds an agent's scratch repository: in its own folder, with one commit at most."""
        is_agents = top in (self._layout.root / folder for folder in self._layout.agent.folders)
        try:
            return is_agents and not self.parents(self.head())
        except MissingObjectError:
            return is_agents

    def is_submodule(self, folder: str) -> bool:
        """Return whether `folder` is a submodule at HEAD."""
        try:
            top = self._vault_tree(self.head())
            return top is not None and top[folder.rstrip("/")].filemode == FileMode.COMMIT
        except (*GIT_ERRORS, MissingObjectError):
            return False

    def tips(self) -> list[str]:
        """Return the ids of the commits that branches, tags and the stash point at."""
        return sorted({found for name in self._git.references if (found := self.resolve(name))})

    def tips_of_other_branches(self) -> list[str]:
        """Return the commit ids of all git refs except the stash and the current branch's remote-tracking refs."""
        target = self._git.references["HEAD"].target
        this_branch = target.removeprefix("refs/heads/") if isinstance(target, str) else "HEAD"

        def is_other(name: str) -> bool:
            is_remote_copy = name.startswith("refs/remotes/") and name.split("/", 3)[-1] in (this_branch, "HEAD")
            return not is_remote_copy and name != "refs/stash"

        return sorted({found for name in self._git.references if is_other(name) and (found := self.resolve(name))})

    def resolve(self, name: str) -> str:
        try:
            return str(self._git.revparse_single(name).peel(pygit2.Commit).id)
        except GIT_ERRORS:
            return ""

    def parents(self, commit: str) -> tuple[str, ...]:
        return tuple(map(str, self._commit(commit).parent_ids))

    def first_parent_line(self) -> Iterator[str]:
        """Yield the ids of HEAD and its chain of first parents, newest first. Raises MissingObjectError."""
        commit = self.head()
        while commit:
            yield commit
            commit = next(iter(self.parents(commit)), "")

    def describe(self, commit: str) -> Commit:
        """Return a commit's parents, time, author and subject, without working out which files it changed."""
        found = self._commit(commit)
        author = found.author
        subject = self._message_of(found).partition("\n")[0]
        name = author.raw_name.decode(errors="replace")
        described = Commit(commit, tuple(map(str, found.parent_ids)), author.time, author.offset, name, subject)
        if not self.is_snapshots:
            return described
        trailers = found.raw_message.decode(errors="replace").partition("\n\n")[2]
        prefix = trailers.partition(CHANGE_PREFIX_TRAILER)[2].partition("\n")[0]
        is_partial = PARTIAL_TRAILER in trailers
        return replace(described, kind=RevisionKind.SNAPSHOT, change_prefix=prefix, is_partial=is_partial)

    def commit(self, commit: str, base: str | None = None) -> Commit:
        """Return a commit with the files that it changed since `base`, which defaults to its first parent."""
        described = self.describe(commit)
        base = described.first_parent if base is None else base
        return replace(described, files=tuple(self.changes(base, commit)))

    def message(self, commit: str) -> str:
        return self._message_of(self._commit(commit))

    def changes(self, base: str, commit: str) -> list[FileChange]:
        """The vault's files that differ between two commits. An empty `base` is the empty tree."""
        try:
            changes = list(self._compare("", self._vault_tree(base), self._vault_tree(commit)))
            if self.is_snapshots:
                changes = [replace(change, path=vault_path(change.path)) for change in changes]
            elif self._source_folders:
                trees = (self._commit(one).tree if one else None for one in (base, commit))
                changes += self._compare(self._top, *trees)
            return sorted(changes, key=attrgetter("path"))
        except GIT_ERRORS as error:
            raise MissingObjectError(commit) from error

    def files(self, commit: str) -> dict[str, str]:
        return {change.path: change.new for change in self.changes("", commit)}

    def size(self, blob: str) -> int | None:
        """Return a blob's size in bytes, or None if the blob is missing."""
        try:
            return int(self._git.odb.read_header(blob)[1])
        except GIT_ERRORS:
            return None

    def read(self, blob: str) -> bytes | None:
        """Return a git blob's content, with UTF-16 converted to UTF-8 and any text that the user had erased redacted.

        A binary file gives b"". A file that is too large, is encrypted by git-crypt, or is a Git LFS or git-annex
        placeholder gives None. Raises MissingObjectError.
        """
        try:
            if self._git.odb.read_header(blob)[1] > MAX_FILE_BYTES:
                return None
            data: bytes = self._git.odb.read(blob)[1]
        except GIT_ERRORS as error:
            raise MissingObjectError(blob) from error
        return None if is_pointer(data) else self._layout.redaction.apply(readable(data))

    def read_object(self, name: str) -> tuple[ObjectType, bytes]:
        """Return any object's type and raw content. Raises MissingObjectError if it is missing or fails its hash."""
        try:
            kind, content = self._git.odb.read(name)
        except GIT_ERRORS as error:
            raise MissingObjectError(name) from error
        if object_id(ObjectType(kind), content) != name:
            raise MissingObjectError(name)
        return ObjectType(kind), content

    def trees_above(self, commit: str, paths: Iterable[str]) -> dict[str, str]:
        """Return the git tree id, at `commit`, of each folder that contains one of `paths`. The root's key is ""."""
        top = self._commit(commit).tree
        return {f: str(top[f].id if f else top.id) for f in folders_above(paths) if not f or f in top}

    def latest_notes(self) -> dict[str, str]:
        """Return the blobs of the vault's own notes at HEAD, by path. Raises MissingObjectError."""
        return {path: blob for path, blob in self.files(self.head()).items() if not is_outside(path)}

    def tracked_paths(self) -> list[str]:
        """Return the paths in git's index, relative to the repository's top folder."""
        try:
            index = self._git.index
            index.read(False)
            return [entry.path for entry in index]
        except GIT_ERRORS:
            return []

    def departures(self, commit: str) -> dict[str, Departure]:
        """Return the files of any kind that a commit moved or removed. Raises MissingObjectError."""
        try:
            found = self._commit(commit)
            return departures_in(found) if found.parent_ids else {}
        except GIT_ERRORS as error:
            raise MissingObjectError(commit) from error

    def ignores(self, path: str) -> bool:
        """Whether git is told to ignore a path from the top, which may then be on its owner's disk and in no clone."""
        try:
            return self._git.path_is_ignored(path)
        except GIT_ERRORS:
            return False

    def staged_departures(self) -> dict[str, Departure]:
        """Return the files that have left git's index since the last commit."""
        try:
            return staged_departures(self._git)
        except GIT_ERRORS:
            return {}

    def tracked_secrets(self, tracked: list[str]) -> list[str]:
        """Return the vault's secrets files among the paths in `tracked`, judging by name alone."""
        if self._prefix is None:
            return []
        prefix = "".join(f"{part}/" for part in self._prefix)
        inside = (name.removeprefix(prefix) for name in tracked if name.startswith(prefix))
        return [display_name(name) for name in inside if f"/{name.lower()}".endswith(f"/{SECRETS_FILE}")]

    def _commit(self, commit: str) -> pygit2.Commit:
        try:
            return self._git[commit].peel(pygit2.Commit)
        except GIT_ERRORS as error:
            raise MissingObjectError(commit) from error

    def _message_of(self, commit: pygit2.Commit) -> str:
        return self._layout.redaction.apply(commit.raw_message).decode(errors="replace").strip()

    def _vault_tree(self, commit: str) -> pygit2.Tree | None:
        tree = self._commit(commit).tree if commit and self._prefix is not None else None
        for part in self._prefix or ():
            child = tree[part] if tree is not None and part in tree else None
            tree = child if isinstance(child, pygit2.Tree) else None
        return tree

    def _compare(self, folder: str, old: pygit2.Tree | None, new: pygit2.Tree | None) -> Iterator[FileChange]:
        if old is not None and new is not None and old.id == new.id:
            return
        if old is not None and (recent := self._recent.get(folder)) is not None and recent.id == old.id:
            old = recent
        if new is not None:
            self._recent[folder] = new
        if old is not None and new is not None and len(new) > _LONG_FOLDER and not is_outside(folder):
            yield from self._compare_long(folder, old, new)
            return
        before = {child.raw_name: child for child in old or ()}
        after = {child.raw_name: child for child in new or ()}
        for name in before.keys() | after.keys():
            was, now = before.get(name), after.get(name)
            if was is not None and now is not None and was.id == now.id:
                continue
            path = folder + display_name(name or b"")
            trees = [child if isinstance(child, pygit2.Tree) else None for child in (was, now)]
            if (trees[0] is not None or trees[1] is not None) and self._enters(path):
                yield from self._compare(f"{path}/", *trees)
            blobs = [str(c.id) if c is not None and c.filemode in _FILE_MODES else "" for c in (was, now)]
            if any(blobs) and (self._layout.records(path) if is_outside(path) else self._layout.lists(path)):
                yield FileChange(path, *blobs)

    def _enters(self, folder: str) -> bool:
        return f"{folder}/" in self._source_folders if is_outside(folder) else self._layout.enters(folder)

    def _compare_long(self, folder: str, old: pygit2.Tree, new: pygit2.Tree) -> Iterator[FileChange]:
        for delta in old.diff_to_tree(new, pygit2.enums.DiffOption.INCLUDE_TYPECHANGE).deltas:
            path = folder + display_name(delta.new_file.raw_path)
            was, now = (str(side.id) if side.mode in _FILE_MODES else "" for side in (delta.old_file, delta.new_file))
            if was != now and self._layout.scans(path):
                yield FileChange(path, was, now)
