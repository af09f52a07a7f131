"""Git tree objects for a set of files, made without an index or a repository."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping


def build_trees(files: Mapping[str, str]) -> tuple[str, dict[str, bytes]]:
    """From paths and their blob ids to the top tree's id, and the content of every tree by its id."""
    rows: list[tuple[bytes, bytes]] = []
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for path, blob in files.items():
        name, slash, rest = path.partition("/")
        if slash:
            folders[name][rest] = blob
        else:
            rows.append((name.encode(), b"100644 %b\0%b" % (name.encode(), bytes.fromhex(blob))))
    trees: dict[str, bytes] = {}
    for name, inside in folders.items():
        tree, below = build_trees(inside)
        trees |= below
        rows.append((f"{name}/".encode(), b"40000 %b\0%b" % (name.encode(), bytes.fromhex(tree))))
    content = b"".join(row for _, row in sorted(rows))
    top = hashlib.sha1(b"tree %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
    return top, {**trees, top: content}
