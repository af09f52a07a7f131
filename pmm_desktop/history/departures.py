"""Find the files that a project's repository once had and has no more, and where they went. No file is opened."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

import pygit2
from msgspec import Struct

from pmm_desktop.text.decoding import display_name

#: By path, the id of a file's content.
Blobs = dict[str, pygit2.Oid]


class Departure(Struct, frozen=True, array_like=True, gc=False):
    #: Empty if the file has only left git's index so far.
    commit: str
    #: Empty if it was deleted.
    moved_to: str = ""


def departures_in(commit: pygit2.Commit) -> dict[str, Departure]:
    """The files that a commit took from their paths, by those paths."""
    removed, added = Blobs(), Blobs()
    for path, was, now in _differences("", commit.parents[0].tree, commit.tree):
        if was and not now:
            removed[path] = was
        elif now and not was:
            added[path] = now
    return _paired(removed, added, str(commit.id))


def staged_departures(git: pygit2.Repository) -> dict[str, Departure]:
    removed, added = Blobs(), Blobs()
    for delta in git.index.diff_to_tree(git.head.peel(pygit2.Tree)).deltas:
        if delta.status == pygit2.enums.DeltaStatus.DELETED:
            removed[display_name(delta.old_file.raw_path)] = delta.old_file.id
        elif delta.status == pygit2.enums.DeltaStatus.ADDED:
            added[display_name(delta.new_file.raw_path)] = delta.new_file.id
    return _paired(removed, added, "")


def _paired(removed: Blobs, added: Blobs, commit: str) -> dict[str, Departure]:
    """A file was moved if just one file came with its content or, failing that, with its name."""
    by_name, by_content = defaultdict[str, list[str]](list), defaultdict[pygit2.Oid, list[str]](list)
    by_stem = defaultdict[str, list[str]](list)
    for path, blob in added.items():
        by_name[posixpath.basename(path)].append(path)
        by_content[blob].append(path)
        by_stem[posixpath.splitext(path)[0]].append(path)
    names_removed = Counter(map(posixpath.basename, removed))

    def destination(path: str) -> str:
        name, same = posixpath.basename(path), by_content.get(removed[path], [])
        named = by_name.get(name, [])
        if len(same) == 1 or (len(named) == 1 == names_removed[name]):
            return (same if len(same) == 1 else named)[0]
        # Files such as index.ts are told apart by their folder's name.
        end = "/".join(path.split("/")[-2:])
        alike = [other for other in named if f"/{other}".endswith(f"/{end}")]
        alike = alike or by_stem.get(posixpath.splitext(path)[0], [])  # As when a.js becomes a.ts.
        return alike[0] if len(alike) == 1 else ""

    return {path: Departure(commit, destination(path)) for path in removed}


def _differences(
    folder: str, old: pygit2.Tree | None, new: pygit2.Tree | None
) -> Iterator[tuple[str, pygit2.Oid | None, pygit2.Oid | None]]:
    """Yield each file that differs between two trees. Unlike libgit2's diff, this skips unchanged folders."""
    before, after = ({child.raw_name: child for child in tree or ()} for tree in (old, new))
    for name in before.keys() | after.keys():
        was, now = before.get(name), after.get(name)
        if was is not None and now is not None and was.id == now.id:
            continue
        path = folder + display_name(name or b"")
        trees = [child if isinstance(child, pygit2.Tree) else None for child in (was, now)]
        if trees[0] is not None or trees[1] is not None:
            yield from _differences(f"{path}/", *trees)
        old_blob, new_blob = (child.id if isinstance(child, pygit2.Blob) else None for child in (was, now))
        if old_blob or new_blob:
            yield path, old_blob, new_blob
