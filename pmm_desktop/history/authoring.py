"""Create a git repository for the demo vault. The app never writes to a user's repository."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pygit2


def create_repository(folder: Path, author: str, commits: Iterable[tuple[int, str, Mapping[str, str]]]) -> None:
    """Create a repository in `folder`. Each of `commits` is a timestamp, a message and every file's text by path."""
    git = pygit2.init_repository(str(folder), initial_head="main")
    index, before = git.index, dict[str, str]()
    for timestamp, message, files in commits:
        for path in before.keys() - files.keys():
            index.remove(path)
        for path, text in files.items():
            if before.get(path) != text:
                index.add(pygit2.IndexEntry(path, git.create_blob(text.encode()), pygit2.enums.FileMode.BLOB))
        signature = pygit2.Signature(author, "agent@example.org", timestamp, 0)
        parents = [] if git.head_is_unborn else [git.head.target]
        git.create_commit("HEAD", signature, signature, message, index.write_tree(), parents)
        before = dict(files)
    git.reset(git.head.target, pygit2.enums.ResetMode.HARD)
    git.free()
