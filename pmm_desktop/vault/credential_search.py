"""Finds the credentials in a vault's files and history. Scans are cached for each file version and each revision."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.msgpack import Decoder

from pmm_desktop.agents.agent import Role
from pmm_desktop.credentials.matching import Matcher
from pmm_desktop.credentials.scanner import rules_version, secrets_in
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.history import History
from pmm_desktop.history.revision import Revision
from pmm_desktop.memo import Memo
from pmm_desktop.parallel import Helper
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import Index, digest, pack, unpack
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.identity import short_id
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.credential_sources import text_added, text_of, text_of_names

#: By the id of a blob, or of a part of a revision. What was found is null where that is nothing.
_TABLES = "create table if not exists credential_scan (source primary key, rules, found) without rowid;"
_SECRETS = Decoder(list[Secret])
#: Gathering so many characters from the index takes some hundredths of a second.
_CHARACTERS_IN_A_JOB = 400_000
#: An import or a first snapshot adds the whole vault, which as one text would take six times its size in memory.
_FILES_IN_A_PART = 100
_FILES_AT_A_TIME = 500
_TASK = "Looking for credentials"
#: The rules take half a second and 50 MB to load. They are kept for as long as an agent seems to be at work.
_HELPER = Helper(idle_seconds=2)
_SECONDS_KEPT_AFTER_A_SAVE = 600


def warm_up_scanner() -> None:
    """Load the rules on another core while a save is being read, since its findings wait for its scan."""
    _HELPER.warm_up(secrets_in, ["A trial"], _SECONDS_KEPT_AFTER_A_SAVE)


class Credential(Struct, frozen=True):
    secret: Secret
    #: Where today's files have it, loaded files first. A place with no line has it in its path.
    now: list[Passage]
    #: The first commit that had it, or else the first snapshot, and where.
    revision: Revision | None
    then: Passage

    @property
    def key(self) -> str:
        """A hash of the credential's value, used as its id where the value must not appear."""
        return short_id(self.secret.value)


class CredentialSearch:
    def __init__(self, tree: WorkingTree, history: History, index: Index, *, apart: bool) -> None:
        """Prepare to search one vault. If `apart` is True, the scanning is done in a separate process."""
        self._tree, self._history, self._index, self._apart = tree, history, index, apart
        self._places = Memo[str, list[tuple[str, Passage]]]()

    def in_history(self) -> Generator[Progress, None, dict[Secret, Revision]]:
        """The secrets in the history that has been read, each with the first revision that had it."""
        history, sources, revisions = self._history, dict[str, Callable[[], str]](), dict[str, Revision]()
        for revision in chain(history.log.committed, history.other_branches, history.between_commits.committed):
            for start in range(0, len(revision.deltas) or 1, _FILES_IN_A_PART):
                key, deltas = f"{revision.id}:{start}", revision.deltas[start : start + _FILES_IN_A_PART]
                sources[key], revisions[key] = partial(text_added, history, revision.id, deltas), revision
        firsts: dict[Secret, Revision] = {}
        for key, secret in (yield from self._scan(sources)):
            firsts.setdefault(secret, revisions[key])
        return firsts

    def in_files(self) -> Generator[Progress, None, list[Secret]]:
        """The secrets in today's notes, and in the names of the vault's files and folders."""
        listing, layout = self._tree.listing, self._history.layout
        sources: dict[str, Callable[[], str]] = {
            note.blob: partial(text_of, note) for note in self._tree.documents.values()
        }
        names = [*listing.files, *listing.protected, *sorted(listing.unread), layout.name, layout.root.as_posix()]
        sources[digest(names)] = partial(text_of_names, names)
        return [secret for _, secret in (yield from self._scan(sources))]

    def locate(self, secrets: Mapping[Secret, Revision | None]) -> Generator[Progress, None, list[Credential]]:
        """Find where the `secrets` are in today's notes. Return one `Credential` for each distinct value."""
        firsts: dict[str, Secret] = {}
        for secret in secrets:
            firsts.setdefault(secret.value, secret)
        known, matcher, roles = list(secrets), Matcher(secrets), list(Role)
        now: dict[str, list[Passage]] = {value: [] for value in firsts}
        documents = sorted(self._tree.documents.values() if known else (), key=lambda note: roles.index(note.role))
        for done, document in enumerate(documents, 1):
            path = document.path
            for value, place in self._places.get(path, (document.blob, known), self._places_in, path, matcher):
                now[value].append(place)
            if done % _FILES_AT_A_TIME == 0:
                yield Progress(_TASK)
        return [
            Credential(secret, now[value], secrets[secret], self._place_in(secrets[secret], value))
            for value, secret in firsts.items()
        ]

    def _scan(self, sources: Mapping[str, Callable[[], str]]) -> Generator[Progress, None, list[tuple[str, Secret]]]:
        """Return (source key, secret) for each secret in the texts of `sources`. Each text's result is cached."""
        self._index.require(_TABLES)
        rules = rules_version()
        known = dict(self._index.rows("select source, found from credential_scan where rules = ?", rules))
        new = [key for key in sources if key not in known]
        jobs, keys, done = _jobs(sources[key]() for key in new), iter(new), 0
        for results in _HELPER.map(secrets_in, jobs) if self._apart else map(secrets_in, jobs):
            if results:
                found = {next(keys): pack(secrets) if secrets else None for secrets in results}
                with self._index.writing():
                    rows = ((key, rules, packed) for key, packed in found.items())
                    self._index.write("replace into credential_scan values (?, ?, ?)", rows)
                known |= found
                done += len(found)
            yield Progress(_TASK, done, len(new))
        return [(key, secret) for key in filter(known.get, sources) for secret in unpack(known[key], _SECRETS)]

    def _place_in(self, revision: Revision | None, value: str) -> Passage:
        for delta in revision.deltas if revision else ():
            for entry in self._history.deltas.entries(delta.key).added:
                if (at := entry.text.find(value.partition("\n")[0])) >= 0:
                    return Passage(delta.path, entry.line + entry.text.count("\n", 0, at))
            if value in delta.path:
                return Passage(delta.path)
        return Passage("")

    def _places_in(self, path: str, matcher: Matcher) -> list[tuple[str, Passage]]:
        text, places = to_text(self._tree.read(path) or b""), dict[str, Passage]()
        for span in matcher.exact_spans(text):
            if span.value not in places:
                places[span.value] = Passage(path, text.count("\n", 0, span.start) + 1)
        for span in matcher.exact_spans(path):
            places.setdefault(span.value, Passage(path))
        return list(places.items())


def _jobs(texts: Iterable[str]) -> Iterator[list[str]]:
    job, size = [], 0
    for text in texts:
        job.append(text)
        if (size := size + len(text)) > _CHARACTERS_IN_A_JOB:
            yield job
            job, size = [], 0
    if job:
        yield job
