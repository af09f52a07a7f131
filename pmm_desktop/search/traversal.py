"""Find entries related to a query by graph edges, links or meaning (`deep` search), and context lines for answers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice

from pmm_desktop.files.documents import Document, names_by_path
from pmm_desktop.files.layout import Layout
from pmm_desktop.search.hits import BY_MEANING, Hit, Via
from pmm_desktop.search.index import any_of
from pmm_desktop.search.passages import spoken
from pmm_desktop.search.question import Question
from pmm_desktop.search.ranking import FindNearness, Ranking
from pmm_desktop.search.retrieval import PlacedHit, related
from pmm_desktop.text.labels import field_of
from pmm_desktop.text.markup import cells, plain
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Asset, Cluster, Dialect, Entry, Kind, Relation, Similarity
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import flat, spaced, words

LEAST_SIMILARITY = 0.6
_MOST_CONTEXT = 2
_OPENING_ENTRIES = 3
#: Where a vault records no similarities, so many passages that are this near in meaning stand in for them.
_MOST_SIMILAR = 20
_LEAST_NEARNESS = 2.5
_RELATING = (Dialect.VECTORS, Dialect.GRAPH, Dialect.TAXONOMIES)


class Topic:
    """The subject of a query, for testing whether a name (of a note, person or tool) matches it.

    A name matches if it contains the query's main words, or if a query of several such words contains the name.
    """

    def __init__(self, question: Question) -> None:
        self.exact = question.exact
        self._spaced = f" {spaced(question.text)} "
        self._terms = [word.folded for word in question.words if not word.is_weak]

    def is_named(self, name: str) -> bool:
        text = flat(name)
        if self.exact in text or (len(self._terms) > 0 and all(term in text for term in self._terms)):
            return True
        return len(self._terms) > 1 and len(text) > 2 and f" {spaced(text)} " in self._spaced


class Traversal:
    """Finds entries that are related to a query by a name, a link or meaning. Use it inside the index's `reading()`."""

    def __init__(
        self, ranking: Ranking, documents: Mapping[str, Document], layout: Layout, find_nearness: FindNearness
    ) -> None:
        self._ranking, self._index, self._topic = ranking, ranking.index, Topic(ranking.question)
        self._documents = {document.path: document for document in documents.values()}
        self._first_rows = {document.path: ranking.index.first_rows()[key] for key, document in documents.items()}
        self._layout, self._find_nearness = layout, find_nearness

    def beyond(self, direct: list[PlacedHit]) -> Iterator[PlacedHit]:
        seen = {row for placed in direct for row in placed.rows}
        hits = [placed.hit for placed in direct]
        for row, via, name in chain(self._by_name(), self._by_link(hits), self._by_meaning()):
            if row not in seen and self._ranking.admits(row):
                seen.add(row)
                yield related(self._index, row, via, name)

    def _by_name(self) -> Iterator[tuple[int, Via, str]]:
        index = self._index
        for via, name in dict.fromkeys(related_names(self._topic, self._documents)):
            if words(name) and self._topic.exact not in flat(name):
                passages = sorted(index.passages(any_of([spaced(name)], "text")), key=index.place_of)
                for row in chain.from_iterable(map(index.passage_of, passages)):
                    entry = index.entry_at(row)
                    if entry.kind not in SCAFFOLDING and f" {spaced(name)} " in f" {spaced(entry.text)} ":
                        yield row, via, name

    def _by_link(self, direct: list[Hit]) -> Iterator[tuple[int, Via, str]]:
        resolver = self._layout.resolver(names_by_path(self._documents))
        for path in linked_notes(self._topic, direct, self._documents, resolver):
            rows = dict(enumerate(self._documents[path].entries, self._first_rows[path]))
            opening = [row for row, entry in rows.items() if entry.kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW)]
            for row in opening[:_OPENING_ENTRIES] or list(rows)[:1]:
                yield row, Via.GRAPH, path[:-3].rpartition("/")[2]

    def _by_meaning(self) -> Iterator[tuple[int, Via, str]]:
        """Yield the longest entry of each passage that the embedding model finds similar to the query.

        Yields nothing if the vault records its own similarities or clusters in vectors.md.
        """
        recorded = (e for note in self._documents.values() if note.dialect is Dialect.VECTORS for e in note.entries)
        if any(isinstance(entry.fact, Similarity | Cluster) for entry in recorded):
            return
        index, nearness = self._index, self._find_nearness(self._ranking.question)
        for passage in islice(nearness.nearest(), _MOST_SIMILAR) if nearness else ():
            if nearness and nearness.of(passage) >= _LEAST_NEARNESS:
                row = max(index.passage_of(passage), key=lambda row: len(spoken(index.entry_at(row))))
                yield row, Via.VECTORS, BY_MEANING


def related_names(topic: Topic, documents: Mapping[str, Document]) -> Iterator[tuple[Via, str]]:
    by_dialect = {d.dialect: d.entries for d in documents.values() if d.dialect in _RELATING}
    for entry in by_dialect.get(Dialect.VECTORS, ()):
        match entry.fact:
            case Cluster(name, members) if any(map(topic.is_named, (name, *members))):
                yield from ((Via.VECTORS, member) for member in members)
            case Similarity(a, b, score) if score >= LEAST_SIMILARITY:
                yield from ((Via.VECTORS, other) for one, other in ((a, b), (b, a)) if topic.is_named(one))
    for entry in by_dialect.get(Dialect.GRAPH, ()):
        if isinstance(edge := entry.fact, Relation):
            if topic.is_named(edge.source):
                yield from ((Via.GRAPH, target) for target in edge.targets)
            if any(map(topic.is_named, edge.targets)):
                yield Via.GRAPH, edge.source
    categories = defaultdict(list)
    for entry in by_dialect.get(Dialect.TAXONOMIES, ()):
        if entry.kind in (Kind.ROW, Kind.ITEM) or (entry.kind is Kind.PARAGRAPH and ", " in entry.text):
            categories[entry.section].append(_terms_of(entry))
    for category, rows in categories.items():
        for terms in [[row[0] for row in rows], *(row[1:] for row in rows)]:
            if any(map(topic.is_named, terms)) or topic.is_named(category):
                yield from ((Via.TAXONOMY, term) for term in terms)
        yield from ((Via.TAXONOMY, term) for row in rows if topic.is_named(row[0]) for term in row[1:])


def linked_notes(topic: Topic, hits: list[Hit], documents: Mapping[str, Document], resolver: Resolver) -> list[str]:
    """Return the paths of the notes that links connect to a query, except PMM's own files such as decisions.md.

    These are the link targets of hits that have all the query's words, and the notes that link to or from a note
    whose name matches the query.
    """
    found = {(hit.file, hit.first_line) for hit in hits if hit.is_complete}
    named = {path for path, d in documents.items() if not d.is_pmm and topic.is_named(path[:-3].rpartition("/")[2])}
    linked = []
    for path in documents if named else dict.fromkeys(file for file, _ in sorted(found)):
        for entry in documents[path].entries:
            for target in filter(None, (resolver.resolve(link, path) for link in entry.links)):
                if path in named or (path, entry.line) in found:
                    linked.append(target)
                elif target in named:
                    linked.append(path)
    return [path for path in dict.fromkeys(linked) if not documents[path].is_pmm]


def related_context(text: str, hits: list[Hit], candidates: list[tuple[str, Entry]]) -> list[tuple[str, str]]:
    """Return up to two background facts about names in the query `text` or its top hit, as (path, fact) pairs.

    The facts come from `candidates`, and look like "Ana → owns → API".
    """
    said = " ".join(hit.text for hit in hits)
    subject = flat(" ".join([text, *(hit.text.partition("\n")[0][:200] for hit in hits[:1])]))
    lines = []
    for path, entry in candidates:
        match entry.fact:
            case Asset(name, _, details) if (
                name in said and flat(name) in subject and details and entry.text not in said
            ):
                lines.append((0, path, f"{name}: {'; '.join(value for _, value in details)}"))
            case Relation(source, label, (target,)) if (source in said) != (target in said):
                if flat(source if source in said else target) in subject:
                    lines.append((1, path, f"{source} → {label} → {target}"))
    return [(path, text) for _, path, text in sorted(lines, key=lambda line: line[0])[:_MOST_CONTEXT]]


def _terms_of(entry: Entry) -> list[str]:
    """Split a line of taxonomies.md into its term and members: "Fruit: fig, pear" gives ["Fruit", "fig", "pear"]."""
    line = plain_text(entry.text)
    field = field_of(line, dashes=True)
    parts = cells(entry.text) if entry.kind is Kind.ROW else [field.label, field.value] if field else [line]
    lists = [part.split(", ") for part in parts[1:] or parts if ", " in part]
    members = [member for listed in lists if all(len(m.split()) <= 3 for m in listed) for member in listed]
    return [plain(term).strip(" →") for term in (parts[0], *members)]
