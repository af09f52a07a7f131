"""Every credential that a vault has or had, and where. Each file version and each revision is scanned once."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.msgpack import Decoder

from pmm_desktop.agents.agent import Role
from pmm_desktop.credentials.scanner import Secret, secrets_in
from pmm_desktop.history.history import History
from pmm_desktop.history.revision import Delta, Revision
from pmm_desktop.memo import Memo
from pmm_desktop.parallel import in_helper
from pmm_desktop.parsing.entry import Entry
from pmm_desktop.parsing.identity import short_id
from pmm_desktop.parsing.text import to_text
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import Index, pack, unpack
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.working_tree import WorkingTree

#: By the id of a blob, or of a part of a revision. What was found is null where that is nothing.
_TABLES = "create table if not exists scanned (source primary key, found) without rowid;"
_SECRETS = Decoder(list[Secret])
#: Gathering so many characters from the index takes some hundredths of a second.
_CHARACTERS_IN_A_JOB = 400_000
#: An import or a first snapshot adds the whole vault, which as one text would take six times its size in memory.
_FILES_IN_A_PART = 100
_FILES_AT_A_TIME = 500
_TASK = "Looking for credentials"


class FileLine(Struct, frozen=True):
    #: Empty for a commit's message.
    file: str
    line: int


class Credential(Struct, frozen=True):
    secret: Secret
    #: Where today's files have it, the weightiest first.
    now: list[FileLine]
    #: The first commit that had it, or else the first snapshot, and where.
    revision: Revision | None
    then: FileLine

    @property
    def key(self) -> str:
        """Stands for it where its value may not."""
        return short_id(self.secret.value)


class CredentialSearch:
    def __init__(self, tree: WorkingTree, history: History, index: Index) -> None:
        self._tree, self._history, self._index = tree, history, index
        self._places = Memo[str, list[tuple[str, int]]]()

    def secrets(self, *, apart: bool) -> Generator[Progress, None, dict[Secret, Revision | None]]:
        """Each with the first revision that had it, of those that have been read. `apart` scans in a helper."""
        self._index.require(_TABLES)
        sources, revisions = dict[str, Callable[[], str]](), dict[str, Revision]()
        for revision in self._revisions():
            for start in range(0, len(revision.deltas) or 1, _FILES_IN_A_PART):
                key = f"{revision.id}:{start}"
                sources[key], revisions[key] = partial(self._added_by, revision, start), revision
        sources |= {document.blob: partial(_text_of, document) for document in self._tree.documents.values()}
        known = dict(self._index.rows("select source, found from scanned"))
        known |= yield from self._scan({key: read for key, read in sources.items() if key not in known}, apart=apart)
        firsts: dict[str, tuple[Secret, Revision | None]] = {}
        for key in filter(known.get, sources):
            for secret in unpack(known[key], _SECRETS):
                firsts.setdefault(secret.value, (secret, revisions.get(key)))
        # Two rules may take more or less of one key.
        return dict(its for value, its in firsts.items() if not any(value in other != value for other in firsts))

    def locate(self, secrets: Mapping[Secret, Revision | None]) -> Generator[Progress, None, list[Credential]]:
        """A key that was recognised in one place is looked for in all, since most have no label beside it."""
        values, roles = [secret.value for secret in secrets], list(Role)
        now: dict[str, list[FileLine]] = {value: [] for value in values}
        documents = sorted(self._tree.documents.values() if values else (), key=lambda its: roles.index(its.role))
        for done, document in enumerate(documents, 1):
            path = document.path
            for value, line in self._places.get(path, (document.blob, values), self._lines_with, values, path):
                now[value].append(FileLine(path, line))
            if done % _FILES_AT_A_TIME == 0:
                yield Progress(_TASK)
        return [
            Credential(secret, now[secret.value], first, self._place_in(first, secret.value))
            for secret, first in secrets.items()
        ]

    def _revisions(self) -> Iterable[Revision]:
        history = self._history
        return chain(history.log.committed, history.other_branches, history.between_commits.committed)

    def _scan(
        self, sources: Mapping[str, Callable[[], str]], *, apart: bool
    ) -> Generator[Progress, None, dict[str, bytes | None]]:
        jobs, keys, found = _jobs(read() for read in sources.values()), iter(sources), dict[str, bytes | None]()
        for results in in_helper(secrets_in, jobs) if apart else map(secrets_in, jobs):
            if results:
                rows = [(next(keys), pack(secrets) if secrets else None) for secrets in results]
                with self._index.writing():
                    self._index.write("replace into scanned values (?, ?)", rows)
                found.update(rows)
            yield Progress(_TASK, len(found), len(sources))
        return found

    def _added(self, deltas: Iterable[Delta]) -> Iterator[tuple[str, Entry]]:
        for delta in deltas:
            yield from ((delta.path, entry) for entry in self._history.deltas.entries(delta.key).added)

    def _added_by(self, revision: Revision, start: int) -> str:
        """Its message, and the text of the part of its files from `start`."""
        added = self._added(revision.deltas[start : start + _FILES_IN_A_PART])
        return "\n".join([self._history.message(revision.id), *(entry.text for _, entry in added)])

    def _place_in(self, revision: Revision | None, value: str) -> FileLine:
        for path, entry in self._added(revision.deltas if revision else ()):
            if (at := entry.text.find(value.partition("\n")[0])) >= 0:
                return FileLine(path, entry.line + entry.text.count("\n", 0, at))
        return FileLine("", 0)

    def _lines_with(self, values: list[str], path: str) -> list[tuple[str, int]]:
        text = to_text(self._tree.read(path) or b"")
        return [(value, text.count("\n", 0, at) + 1) for value in values if (at := text.find(value)) >= 0]


def _text_of(document: Document) -> str:
    return "\n".join(entry.text for entry in document.entries)


def _jobs(texts: Iterable[str]) -> Iterator[list[str]]:
    job, size = [], 0
    for text in texts:
        job.append(text)
        if (size := size + len(text)) > _CHARACTERS_IN_A_JOB:
            yield job
            job, size = [], 0
    if job:
        yield job
