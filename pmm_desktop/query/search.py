"""Answer a query from the current files, from what they relate, and from the past."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import chain, islice

from pmm_desktop.parsing.dates import any_date
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.resolve import Resolver
from pmm_desktop.parsing.words import words
from pmm_desktop.query.grammar import Query, parse_query
from pmm_desktop.query.hits import Answer, Hit, Via, make_hit
from pmm_desktop.query.index import Index, Source
from pmm_desktop.query.ranking import rank
from pmm_desktop.query.routing import FileNames
from pmm_desktop.query.terms import content_terms, flat
from pmm_desktop.query.traversal import Topic, linked_notes, related_context, related_names
from pmm_desktop.query.wording import WHAT_TO_SEARCH, dump, prose
from pmm_desktop.vault.config import PmmConfig
from pmm_desktop.vault.documents import Document

_LAYOUT = (Kind.HEADING, Kind.TABLE_HEAD, Kind.COMMENT)


class Search:
    def __init__(self, past: Callable[[], Mapping[Hashable, Source]]) -> None:
        self._read_past = past
        self._current, self._past = Index(), Index()
        self._documents: dict[str, Document] = {}
        self._config = PmmConfig()
        self._file_names = FileNames(())
        self._past_is_stale = True

    def close(self) -> None:
        self._current.close()
        self._past.close()

    def update(self, documents: Mapping[str, Document], past_paths: set[str], config: PmmConfig) -> None:
        self._config, self._past_is_stale = config, True
        self._documents = {path: document for path, document in documents.items() if self._is_active(path)}
        self._file_names = FileNames(documents.keys() | past_paths)
        self._current.update(
            {path: Source(path, d.entries, d.date or _stated_date(d)) for path, d in self._documents.items()}
        )

    def ask(self, written: str, limit: int | None, *, history: bool) -> Answer:
        query = parse_query(written, self._file_names)
        if not query.text and not query.filters:
            return Answer(WHAT_TO_SEARCH)
        most = None if limit is None else limit + 1
        direct = list(islice(self._hits(self._current, query, Via.DIRECT), most))
        is_beyond_window = not any(hit.is_complete for hit in direct)
        searches_past = history or (is_beyond_window and self._config.recall_automatically)
        past = list(islice(self._hits(self._past_index(), query, Via.HISTORY), most)) if searches_past else []
        deep = self._deep_hits(query, direct) if query.deep and query.text else iter(())
        whole = [hit for hit in past if hit.is_complete]
        # Forgotten text that has the whole query beats current text that has a part of it.
        ordered = (whole, direct) if is_beyond_window else (direct, whole)
        hits = list(islice(chain(*ordered, deep, (hit for hit in past if not hit.is_complete)), most))
        shown = hits[:limit]
        context = [] if query.deep or not query.text else self._context(query, shown[:3])
        text = (dump if query.dump else prose)(query, shown or hits, context)
        return Answer(text, shown, query.dump, is_beyond_window and not searches_past, len(hits) > len(shown))

    def _is_active(self, path: str) -> bool:
        return (
            path.lower() not in self._config.inactive
            and path.lower().removeprefix("memory/") not in self._config.inactive
        )

    def _past_index(self) -> Index:
        if self._past_is_stale:
            self._past.update(
                {key: source for key, source in self._read_past().items() if self._is_active(source.path)}
            )
            self._past_is_stale = False
        return self._past

    def _hits(self, index: Index, query: Query, via: Via) -> Iterator[Hit]:
        admits, exact, terms = _filter(query), flat(query.text), content_terms(query.text)
        if query.text:
            for ranked in rank(index, query, admits):
                yield make_hit(*index.at(ranked.row), via, exact, terms, is_complete=ranked.is_complete)
        else:
            for source, entry in map(index.at, index.rows_containing("")):
                if entry.kind not in _LAYOUT and admits(source, entry):
                    yield make_hit(source, entry, via, "", [], is_complete=True)

    def _deep_hits(self, query: Query, direct: list[Hit]) -> Iterator[Hit]:
        topic, admits = Topic(query.text), _filter(query, phrases=False)
        seen = {(hit.file, hit.first_line) for hit in direct}
        for via, name, source, entry in self._related_entries(topic, direct):
            if (source.path, entry.line) not in seen and admits(source, entry):
                seen.add((source.path, entry.line))
                yield make_hit(source, entry, via, flat(name), [name], is_complete=False)

    def _related_entries(self, topic: Topic, direct: list[Hit]) -> Iterator[tuple[Via, str, Source, Entry]]:
        for via, name in dict.fromkeys(related_names(topic, self._documents)):
            if words(name) and topic.exact not in flat(name):
                for source, entry in map(self._current.at, self._current.rows_with([name])):
                    if flat(name) in flat(entry.text):
                        yield via, name, source, entry
        for path in linked_notes(topic, direct, self._documents, Resolver(self._documents)):
            document = self._documents[path]
            opening = (e for e in document.entries if e.kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW))
            for entry in list(islice(opening, 3)) or document.entries[:1]:
                yield Via.GRAPH, path[:-3].rpartition("/")[2], Source(path, document.entries, document.date), entry

    def _context(self, query: Query, best: list[Hit]) -> list[tuple[str, str]]:
        terms = content_terms(query.text)
        rows = islice(self._current.rows_with([], terms), 500) if terms and best else ()
        about = [
            (source.path, entry) for source, entry in map(self._current.at, rows) if entry.kind is Kind.RELATIONSHIP
        ]
        assets = [(d.path, entry) for d in self._documents.values() if d.dialect == "assets" for entry in d.entries]
        return related_context(query.text, best, [*assets, *about]) if best else []


def _stated_date(document: Document) -> str:
    tops = (entry.text for entry in document.entries[:1] if entry.kind is Kind.FRONT_MATTER)
    return any_date(next(tops, "").lower().partition("\ndate:")[2].partition("\n")[0])


def _filter(query: Query, *, phrases: bool = True) -> Callable[[Source, Entry], bool]:
    required = [flat(phrase) for phrase in query.phrases] if phrases else []
    if not required and not query.filters:
        return lambda _source, _entry: True
    return lambda source, entry: (
        query.admits(source.path, entry, entry.date or source.date) and all(p in flat(entry.text) for p in required)
    )
