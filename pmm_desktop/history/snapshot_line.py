"""Write a line of snapshots: one more, or all of them again without some."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from graphlib import TopologicalSorter

from pmm_desktop.history.objects import LooseObjects
from pmm_desktop.history.repository import MissingObjectError, Repository
from pmm_desktop.history.revision import Commit
from pmm_desktop.history.trees import build_trees
from pmm_desktop.parsing.words import count, first_and_others

_AUTHOR = "PMM Desktop <snapshots@localhost>"
#: Given a path and a blob id.
IsDropped = Callable[[str, str], bool]
#: Given a path and a blob id, the id of the blob to keep in its place, or nothing to drop it.
Substitute = Callable[[str, str], str]


class LineWriter:
    def __init__(self, objects: LooseObjects, head: str = "", files: dict[str, str] | None = None) -> None:
        #: The last snapshot, and its blobs by path.
        self.head, self.files = head, files or {}
        #: The ids of all that the snapshots written here need.
        self.used: set[str] = set()
        self._objects = objects
        #: Those of the last snapshot, most of which the next shares.
        self._trees: set[str] = set()

    def add(self, files: dict[str, str], timestamp: int, zone: int) -> None:
        """Unless they are the files of the last. `zone` is the distance from UTC, in minutes."""
        if files == self.files:
            return
        top, trees = build_trees(files)
        for tree in trees.keys() - self._trees:
            self._objects.write(b"tree", trees[tree])
        hours, minutes = divmod(abs(zone), 60)
        signature = f"{_AUTHOR} {timestamp} {'-' if zone < 0 else '+'}{hours:02}{minutes:02}"
        parent = f"parent {self.head}\n" if self.head else ""
        text = f"tree {top}\n{parent}author {signature}\ncommitter {signature}\n\n{_describe(self.files, files)}"
        self.head, self.files = self._objects.write(b"commit", text.encode()), files
        self._trees = set(trees)
        self.used.update(trees, files.values(), [self.head])

    def copy(self, repository: Repository, line: Iterable[Commit], substitute: Substitute) -> None:
        """Add snapshots again. One with a missing tree is left out, and a missing blob leaves its file as it was."""
        files: dict[str, str] = {}
        previous = ""
        for commit in line:
            with suppress(MissingObjectError):
                for change in repository.changes(previous, commit.id):
                    if not (blob := change.new and substitute(change.path, change.new)):
                        files.pop(change.path, None)
                    elif repository.size(blob) is not None:
                        files[change.path] = blob
                previous = commit.id
                self.add(files.copy(), commit.timestamp, commit.zone)


def line_to(repository: Repository, head: str) -> list[Commit]:
    """Oldest first. Raises MissingObjectError."""
    line = []
    while head:
        line.append(repository.describe(head))
        head = line[-1].first_parent
    return line[::-1]


def salvaged_line(repository: Repository, objects: Iterable[str]) -> Iterator[Commit]:
    """Every snapshot among the objects, oldest first, whatever is missing between them."""
    commits = {}
    for name in objects:
        with suppress(MissingObjectError):
            commits[name] = repository.describe(name)
    order = TopologicalSorter({name: commit.parents for name, commit in commits.items()}).static_order()
    yield from sorted((commits[name] for name in order if name in commits), key=lambda commit: commit.timestamp)


def _describe(before: dict[str, str], after: dict[str, str]) -> str:
    if not before:
        return f"First snapshot: {count(len(after), 'file')}"
    changed = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    return f"Changed {first_and_others(*changed)}"
