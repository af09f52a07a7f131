"""Answer a query from the current files, from what they relate, and from the past."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, islice

from pmm_desktop.agents.pmm_config import PmmConfig
from pmm_desktop.parsing.dates import any_date
from pmm_desktop.parsing.entry import CAPTIONS, Dialect, Entry, Kind
from pmm_desktop.parsing.words import words
from pmm_desktop.query.grammar import Query, parse_query
from pmm_desktop.query.hits import Answer, Hit, Via
from pmm_desktop.query.index import Origin, TextIndex, Wanted
from pmm_desktop.query.matching import HitMaker
from pmm_desktop.query.ranking import Admits, may_admit, rank
from pmm_desktop.query.routing import FileNames
from pmm_desktop.query.terms import content_terms, flat
from pmm_desktop.query.traversal import Topic, linked_notes, related_context, related_names
from pmm_desktop.query.wording import WHAT_TO_SEARCH, dump, prose
from pmm_desktop.storage.index import digest
from pmm_desktop.vault.documents import Document, names_by_path
from pmm_desktop.vault.layout import Layout

#: The best hits get related context, from among this many of the graph's lines that have a word of the query.
_HITS_WITH_CONTEXT, _MOST_CONTEXT_ROWS = 3, 500
_OPENING_ENTRIES = 3


class Search:
    """Of one version of a vault. Bring `current` up to `groups()` before asking."""

    def __init__(
        self,
        current: TextIndex,
        layout: Layout,
        documents: Mapping[str, Document],
        past_paths: set[str],
        config: PmmConfig,
    ) -> None:
        self._current, self._layout, self._config = current, layout, config
        self._documents = {path: document for path, document in documents.items() if config.is_active(path)}
        self.basis = digest(list(map(_key_of, self._documents.values())))
        self._file_names = FileNames(documents.keys() | past_paths)
        self._pmm_files = {document.dialect: document for document in self._documents.values() if document.is_pmm}

    def groups(self) -> Wanted:
        return {_key_of(document): partial(_group_of, document) for document in self._documents.values()}

    def ask(self, written: str, limit: int | None, past: Callable[[], TextIndex], *, history: bool) -> Answer:
        """`past` is called only if history is searched."""
        query = parse_query(written, self._file_names)
        if not query.text and not query.filters:
            return Answer(WHAT_TO_SEARCH)
        most = None if limit is None else limit + 1
        direct = _hits(self._current, query, Via.DIRECT, most)
        is_beyond_window = not any(hit.is_complete for hit in direct)
        searches_past = history or (is_beyond_window and self._config.recall_automatically)
        older = _hits(past(), query, Via.HISTORY, most) if searches_past else []
        with self._current.reading():
            deep = self._deep_hits(query, direct) if query.deep and query.text else iter(())
            whole = [hit for hit in older if hit.is_complete]
            # Forgotten text that has the whole query beats current text that has a part of it.
            ordered = (whole, direct) if is_beyond_window else (direct, whole)
            hits = list(islice(chain(*ordered, deep, (hit for hit in older if not hit.is_complete)), most))
            shown = hits[:limit]
            context = [] if query.deep or not query.text else self._context(query, shown[:_HITS_WITH_CONTEXT])
        text = (dump if query.dump else prose)(query, shown or hits, context)
        return Answer(text, shown, query.dump, is_beyond_window and not searches_past, len(hits) > len(shown))

    def _deep_hits(self, query: Query, direct: list[Hit]) -> Iterator[Hit]:
        seen = {(hit.file, hit.first_line) for hit in direct}
        for maker, origin, entry in self._related_entries(Topic(query.text), direct):
            if (origin.path, entry.line) not in seen and query.admits(origin.path, entry, entry.date or origin.date):
                seen.add((origin.path, entry.line))
                yield maker.hit(origin, entry, is_complete=False)

    def _related_entries(self, topic: Topic, direct: list[Hit]) -> Iterator[tuple[HitMaker, Origin, Entry]]:
        index = self._current
        for via, name in dict.fromkeys(related_names(topic, self._documents)):
            if words(name) and topic.exact not in flat(name):
                maker = HitMaker(via, flat(name), [name])
                for origin, entry in map(index.at, sorted(index.rows_with([name]), key=index.place_of)):
                    if flat(name) in flat(entry.text):
                        yield maker, origin, entry
        for path in linked_notes(topic, direct, self._documents, self._layout.resolver(names_by_path(self._documents))):
            document, name = self._documents[path], path[:-3].rpartition("/")[2]
            opening = (e for e in document.entries if e.kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW))
            for entry in list(islice(opening, _OPENING_ENTRIES)) or document.entries[:1]:
                yield HitMaker(Via.GRAPH, flat(name), [name]), Origin(path, document.date), entry

    def _context(self, query: Query, best: list[Hit]) -> list[tuple[str, str]]:
        candidates: list[tuple[str, Entry]] = []
        if best and (assets := self._pmm_files.get(Dialect.ASSETS)):
            candidates += [(assets.path, entry) for entry in assets.entries]
        if best and (graph := self._pmm_files.get(Dialect.GRAPH)) and (terms := content_terms(query.text)):
            rows = self._current.rows_within(_key_of(graph), terms)[:_MOST_CONTEXT_ROWS]
            candidates += [(graph.path, entry) for entry in map(self._current.entry_at, rows)]
        return related_context(query.text, best, candidates)


def _key_of(document: Document) -> str:
    return f"{document.blob} {document.path}"


def _group_of(document: Document) -> tuple[Origin, list[Entry]]:
    entries = document.entries
    front_matter = entries[0].text if entries and entries[0].kind is Kind.FRONT_MATTER else ""
    stated = any_date(front_matter.lower().partition("\ndate:")[2].partition("\n")[0])
    return Origin(document.path, document.date or stated), entries


def _hits(index: TextIndex, query: Query, via: Via, most: int | None) -> list[Hit]:
    maker, admits = HitMaker(via, flat(query.text), content_terms(query.text)), _filter(index, query)
    with index.reading():
        if query.text:
            with closing(rank(index, query, admits)) as ranked:
                return [maker.hit(*index.at(one.row), is_complete=one.is_complete) for one in islice(ranked, most)]
        rows = index.rows_of(partial(may_admit, query))
        listed = (row for row in rows if index.entry_at(row).kind not in CAPTIONS and admits(row))
        return [maker.hit(*index.at(row), is_complete=True) for row in islice(listed, most)]


def _filter(index: TextIndex, query: Query) -> Admits:
    required = [flat(phrase) for phrase in query.phrases]

    def admits(row: int) -> bool:
        group = index.group_of(row)
        if not may_admit(query, group):
            return False
        entry, origin = index.entry_at(row), group.origin
        return query.admits(origin.path, entry, entry.date or origin.date) and all(
            p in flat(entry.text) for p in required
        )

    return admits if required or query.filters else lambda _: True
