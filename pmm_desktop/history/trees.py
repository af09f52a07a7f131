"""Build git tree objects for a set of files, without a git index or a repository."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from pygit2.enums import ObjectType

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.agents.gathering import folder_text
from pmm_desktop.history.packs import object_id

#: The top folder, in a snapshot, of the files that lie outside the vault.
_OUTSIDE = ".pmm-outside/"


def stored_path(path: str) -> str:
    """Return a file's path in a git tree. A source's path is stored from the home folder, which may move."""
    if not is_outside(path):
        return path
    home = folder_text(Path.home())
    return _OUTSIDE + (f"~/{path.removeprefix(home)}" if path.startswith(home) else path.removeprefix("/"))


def vault_path(stored: str) -> str:
    """The reverse of `stored_path`."""
    if (path := stored.removeprefix(_OUTSIDE)) == stored:
        return stored
    return folder_text(Path.home()) + path[2:] if path.startswith("~/") else path if is_outside(path) else f"/{path}"


class Trees:
    """The git trees of a changing set of files. An update rebuilds only the trees above the changed files."""

    def __init__(self) -> None:
        #: By folder, the rows of the folder's tree, keyed by the names that git sorts them by.
        self._rows: dict[str, dict[bytes, bytes]] = defaultdict(dict)

    def update(self, blobs: Mapping[str, str]) -> tuple[str, dict[str, bytes]]:
        """Apply `blobs`, a mapping from path to new blob id, in which an empty id deletes the file.

        Return the root tree's id, and the content of each rebuilt tree by folder.
        """
        blobs = {stored_path(path): blob for path, blob in blobs.items()}
        for path, blob in blobs.items():
            self._set_row(path, blob, is_folder=False)
        trees = {}
        for folder in folders_above(blobs):
            content = b"".join([row for _, row in sorted(self._rows[folder].items())])
            if content or not folder:
                trees[folder] = content
            if folder:
                self._set_row(folder, object_id(ObjectType.TREE, content) if content else "", is_folder=True)
        return object_id(ObjectType.TREE, trees[""]), trees

    def _set_row(self, path: str, target: str, *, is_folder: bool) -> None:
        folder, _, name = path.rpartition("/")
        mode, key = (b"40000", f"{name}/".encode()) if is_folder else (b"100644", name.encode())
        if target:
            self._rows[folder][key] = b"%b %b\0%b" % (mode, name.encode(), bytes.fromhex(target))
        else:
            self._rows[folder].pop(key, None)


def build_trees(files: Mapping[str, str]) -> tuple[str, dict[str, bytes]]:
    """Build the trees for `files` (path to blob id). Return the root tree's id, and each tree's content by folder."""
    return Trees().update(files)


def folders_above(paths: Iterable[str]) -> list[str]:
    """Return every folder that contains one of `paths`, children before parents. The last is the root, ""."""
    folders = {""}
    for path in map(stored_path, paths):
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return sorted(folders, reverse=True)
