"""Move the snapshots' loose objects into a pack, and merge the newest packs into it.

A pack is merged only with newer objects of a similar total size. So each object is copied only a few times, and there
are few packs. No object is dropped, and the old files are deleted only once the new pack is on the disk.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from pmm_desktop.history.objects import ObjectFiles
from pmm_desktop.history.packs import PackWriter
from pmm_desktop.history.repository import Repository

#: A pack is merged if its object count and its size are at most this many times those of all newer objects.
_MERGE_RATIO = 2


def pack_loose(objects: ObjectFiles, view: Repository, *, merges_all: bool = False) -> None:
    """Merge the loose git objects and the newest small packs into a new pack, and delete the old files.

    With `merges_all`, larger packs are merged too, back to the newest pack that is full.
    """
    names, size, packs = set(objects.loose()), objects.loose_size(), objects.packs()
    while packs and not (pack := packs[-1]).is_full:
        if not merges_all and (pack.count > _MERGE_RATIO * len(names) or pack.size > _MERGE_RATIO * size):
            break
        names.update(packs.pop().ids())
        size += pack.size
    # An object that can't be read raises MissingObjectError here, before anything is deleted.
    writer = PackWriter(objects.folder)
    for name, path in _in_order_of_saving(view, names):
        if name in names and name not in writer.written:
            writer.write(*view.read_object(name), path)
    for name in names - writer.written:
        writer.write(*view.read_object(name))
    writer.flush()
    with suppress(PermissionError):  # Windows won't delete a pack that is being read. A later merge will.
        objects.keep_only([*packs, *writer.packs])


def _in_order_of_saving(view: Repository, names: set[str]) -> Iterator[tuple[str, str | None]]:
    for snapshot in reversed(list(takewhile(names.__contains__, view.first_parent_line()))):
        files = view.commit(snapshot).files
        yield from ((file.new, file.path) for file in files)
        yield from ((tree, folder) for folder, tree in view.trees_above(snapshot, (f.path for f in files)).items())
        yield snapshot, None
