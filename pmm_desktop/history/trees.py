"""Git tree objects for a set of files, made without an index or a repository."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pygit2.enums import ObjectType

from pmm_desktop.history.packs import object_id


class Trees:
    """It builds again only the trees above the files that change."""

    def __init__(self) -> None:
        #: By folder, the rows of its tree, under the names that git sorts them by.
        self._rows: dict[str, dict[bytes, bytes]] = defaultdict(dict)

    def update(self, blobs: Mapping[str, str]) -> tuple[str, dict[str, bytes]]:
        """From paths and their new blob ids, empty for no file, to the top tree's id and the new trees by folder."""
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
    """From paths and their blob ids to the top tree's id, and the content of every tree by its folder."""
    return Trees().update(files)


def folders_above(paths: Iterable[str]) -> list[str]:
    """Each comes before its parent. The last is the top, whose path is empty."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return sorted(folders, reverse=True)
