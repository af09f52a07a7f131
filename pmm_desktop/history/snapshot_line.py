"""Read the chain of snapshot commits, add a snapshot to it, or rewrite it without some file versions."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress

from pygit2.enums import ObjectType

from pmm_desktop.history.changes import id_prefix
from pmm_desktop.history.objects import ObjectWriter
from pmm_desktop.history.repository import CHANGE_PREFIX_TRAILER, PARTIAL_TRAILER, MissingObjectError, Repository
from pmm_desktop.history.revision import Commit, revision_of
from pmm_desktop.history.trees import Trees
from pmm_desktop.text.phrasing import count, first_and_others

_AUTHOR = "PMM Desktop <snapshots@localhost>"
#: Identifies one version of a file: the position of the snapshot that recorded it, and the file's path.
Version = tuple[int, str]


class LineWriter:
    def __init__(self, head: str = "", files: dict[str, str] | None = None) -> None:
        #: The id of the last snapshot, and its blob ids by path.
        self.head, self.files = head, files or {}
        #: Whether `copy` has met a blob that is missing.
        self.met_missing_objects = False
        self._trees = Trees()
        self._trees.update(self.files)

    def add(
        self, objects: ObjectWriter, blobs: Mapping[str, str], timestamp: int, zone: int, trailers: Iterable[str] = ()
    ) -> None:
        """Add a snapshot that applies `blobs`, a mapping from path to blob id, unless that changes no file.

        An empty id deletes the file. `zone` is in minutes east of UTC.
        """
        if not (changes := {path: blob for path, blob in blobs.items() if blob != self.files.get(path, "")}):
            return
        top, trees = self._trees.update(changes)
        for folder, tree in trees.items():
            objects.write(ObjectType.TREE, tree, folder)
        hours, minutes = divmod(abs(zone), 60)
        signature = f"{_AUTHOR} {timestamp} {'-' if zone < 0 else '+'}{hours:02}{minutes:02}"
        parent = f"parent {self.head}\n" if self.head else ""
        subject = f"Changed {first_and_others(*sorted(changes))}"
        subject = subject if self.head else f"First snapshot: {count(len(changes), 'file')}"
        message = "\n\n".join(filter(None, [subject, "\n".join(trailers)]))
        text = f"tree {top}\n{parent}author {signature}\ncommitter {signature}\n\n{message}"
        self.head = objects.write(ObjectType.COMMIT, text.encode())
        self.files |= changes
        for path in [path for path, blob in changes.items() if not blob]:
            del self.files[path]

    def copy(
        self,
        objects: ObjectWriter,
        view: Repository,
        line: list[Commit],
        dropped: Container[Version],
        clean: Callable[[bytes], bytes],
    ) -> None:
        """Rewrite snapshot history: add a copy of each snapshot in `line`, with its files passed through `clean`.

        A file version that is in `dropped` or can't be read is skipped, so that file keeps its previous content.
        """
        outdated: set[str] = set()
        for position, snapshot in enumerate(line):
            blobs = {}
            for file in snapshot.files:
                outdated.add(file.path)
                if (position, file.path) not in dropped:
                    try:
                        content = clean(view.read_object(file.new)[1]) if file.new else None
                    except MissingObjectError:
                        self.met_missing_objects = True
                        continue
                    blobs[file.path] = "" if content is None else objects.write(ObjectType.BLOB, content, file.path)
                    outdated.remove(file.path)
            trailers = [PARTIAL_TRAILER] if outdated or snapshot.is_partial else []
            if snapshot.change_prefix or snapshot.first_parent != self.head:
                trailers.append(CHANGE_PREFIX_TRAILER + id_prefix(revision_of(snapshot)))
            self.add(objects, blobs, snapshot.timestamp, snapshot.zone, trailers)


def salvaged_line(view: Repository, objects: Iterable[str]) -> Iterator[Commit]:
    """Recover a damaged snapshot history: yield each readable snapshot among the git ids `objects`, oldest first."""
    commits = {}
    for name in objects:
        with suppress(MissingObjectError):
            commits[name] = view.describe(name)
    previous = ""
    for name in sorted(_in_parent_order(commits), key=lambda name: commits[name].timestamp):
        with suppress(MissingObjectError):
            yield view.commit(name, previous)
            previous = name


def _in_parent_order(commits: dict[str, Commit]) -> Iterator[str]:
    """Yield the ids of `commits`, parents first. Timestamps alone can't order saves made within one second."""
    waiting, runs = dict(commits), []
    parents = {commit.first_parent for commit in commits.values()}
    for name in [name for name in commits if name not in parents]:
        run = []
        while commit := waiting.pop(name, None):
            run.append(commit)
            name = commit.first_parent
        runs.append(run)
    # The chain that begins with the root commit comes first.
    runs.sort(key=lambda run: (bool(run[-1].parents), run[-1].timestamp, run[0].timestamp))
    return (commit.id for run in runs for commit in reversed(run))
