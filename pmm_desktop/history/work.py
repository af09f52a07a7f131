"""List the commits that are not bulk imports, each with the current paths of the notes that it changed."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.files.documents import Document
from pmm_desktop.history.revision import Revision

#: A commit that touches more notes than this is an import, not work.
MAX_NOTES_IN_A_COMMIT = 25
_MIN_PREFIX_USES = 10
_MIN_PREFIX_SHARE = 0.1


class Work(Struct, frozen=True, gc=False):
    id: str
    day: str
    author: str
    message: str
    #: The notes that the commit changed. Journals are left out, since they record work and are not what was worked on.
    notes: list[str]


def without_stock_prefixes(work: list[Work]) -> list[Work]:
    """Remove the prefixes, such as "auto-save: ", that a tool puts on many commit messages whatever their topic."""
    prefixes = Counter(done.message.partition(": ")[0] for done in work if ": " in done.message)
    threshold = max(_MIN_PREFIX_USES, _MIN_PREFIX_SHARE * len(work))
    stock = tuple(f"{prefix}: " for prefix, uses in prefixes.items() if uses >= threshold)
    return [
        replace(done, message=done.message.partition(": ")[2]) if done.message.startswith(stock) else done
        for done in work
    ]


def work_in(commits: list[Revision], documents: Mapping[str, Document]) -> list[Work]:
    """Return a `Work` for each commit that is not a bulk import, oldest first, with notes under their current paths."""
    work = []
    renamed: dict[str, str] = {}
    for commit in reversed(commits):
        if len(commit.deltas) <= MAX_NOTES_IN_A_COMMIT:
            paths = [renamed.get(delta.path, delta.path) for delta in commit.deltas if delta.new]
            notes = [path for path in paths if path in documents and not documents[path].date]
            work.append(Work(commit.id, commit.day, commit.author, commit.message, notes))
        born = {delta.new: delta.path for delta in commit.deltas if not delta.old}
        for delta in commit.deltas:
            if not delta.new and (path := born.get(delta.old)):
                renamed[delta.path] = renamed.get(path, path)
    return work[::-1]
