"""Answer a query from the current files, from entries that are linked or related to the matches, and from history."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pmm_desktop.files.documents import Document
from pmm_desktop.search.grammar import Query, parse_query
from pmm_desktop.search.groups import Origin, Wanted, names_in
from pmm_desktop.search.hits import BY_MEANING, Answer, Hit, Via
from pmm_desktop.search.index import TextIndex, any_of
from pmm_desktop.search.question import Question
from pmm_desktop.search.quoting import quotation
from pmm_desktop.search.ranking import Ranking
from pmm_desktop.search.retrieval import PlacedHit, retrieve
from pmm_desktop.search.routing import FileNames
from pmm_desktop.search.scoring import weight_of_file
from pmm_desktop.search.traversal import Traversal, related_context
from pmm_desktop.search.wording import WHAT_TO_SEARCH, dump, prose, worth_quoting
from pmm_desktop.storage.index import digest
from pmm_desktop.text.cues import Cue
from pmm_desktop.text.dates import any_date
from pmm_desktop.text.language import ENGLISH
from pmm_desktop.text.parsing.entry import Dialect, Entry, Kind
from pmm_desktop.vault.vault import Vault

if TYPE_CHECKING:
    from pmm_desktop.search.meaning import Meaning, Nearness

#: This many of the best hits get related context.
_HITS_WITH_CONTEXT = 3
#: The context is chosen from this many of the graph's passages that have a word of the query.
_MOST_CONTEXT_PASSAGES = 100
#: However few hits are wanted, the answer is chosen from among so many.
_FEWEST_TO_CHOOSE_FROM = 8
#: Memory seems to hold the answer if one of the first few entries has this share of the question, by weight.
_LEAST_COVERAGE = 0.5
_FIRST_FEW = 3
#: With a model, each deviation of nearness above the usual adds to that coverage.
_USUAL_NEARNESS = 3.5
_COVERAGE_PER_NEARNESS = 0.2


class Search:
    """Searches one version of a vault. First update its text index: `current.update(self.basis, self.groups)`."""

    def __init__(self, current: TextIndex, vault: Vault) -> None:
        documents, config = vault.documents, vault.config
        self._current, self._layout, self._config = current, vault.layout, config
        #: The documents that are searched, by their keys in the index.
        self.documents = {_key_of(note): note for path, note in documents.items() if config.is_active(path)}
        self.basis = digest(list(self.documents))
        self._file_weights = {path: weight_of_file(path, document.role) for path, document in documents.items()}
        self._file_names = FileNames(documents.keys() | vault.history.log.paths)
        self._pmm_files = {document.dialect: document for document in self.documents.values() if document.is_pmm}

    def groups(self) -> Wanted:
        return {key: partial(_group_of, document) for key, document in self.documents.items()}

    def ask(
        self,
        written: str,
        limit: int | None,
        past: Callable[[], TextIndex | None],
        *,
        history: bool,
        aliases: Sequence[Sequence[str]] = (),
        meaning: "Meaning | None" = None,
    ) -> Answer:
        """Answer a query, `written` as typed. `past()` returns the text index of history, or None if it isn't ready.

        History is searched if `history` is set, or if no current entry matches in full and the vault's config says to.
        """
        query = parse_query(written, self._file_names)
        if not query.text and not query.filters:
            return Answer(WHAT_TO_SEARCH, found=False)
        most = None if limit is None else max(limit + 1, _FEWEST_TO_CHOOSE_FROM)
        with self._current.reading():
            nearness = partial(_nearness, meaning, self._current)
            ranking = Ranking(self._current, query, self._file_weight, aliases, nearness)
            direct = retrieve(ranking, Via.DIRECT, most)
        is_beyond_window = not any(placed.hit.is_complete for placed in direct)
        is_found = _seems_answered(ranking, direct)
        wants_past = history or (is_beyond_window and self._config.recall_automatically)
        older: list[PlacedHit] = []
        if past_index := past() if wants_past else None:
            with past_index.reading():
                past_ranking = Ranking(past_index, query, self._file_weight, aliases)
                older = retrieve(past_ranking, Via.HISTORY, most)
            is_found = is_found or _seems_answered(past_ranking, older)
        with self._current.reading():
            is_deep = query.deep and query.text
            deep = Traversal(ranking, self.documents, self._layout, nearness).beyond(direct) if is_deep else ()
            whole = [placed for placed in older if placed.hit.is_complete]
            partial_matches = [placed for placed in older if not placed.hit.is_complete]
            # Forgotten text that has the whole query beats current text that has a part of it.
            ordered = (whole, direct) if is_beyond_window else (direct, whole)
            found = list(islice(chain(*ordered, deep, partial_matches), most))
            answer = self._answer(query, ranking, found, limit, is_found=is_found)
        return replace(
            answer, offers_history=not (is_found or wants_past), awaits_history=wants_past and not past_index
        )

    def _answer(
        self, query: Query, ranking: Ranking, found: list[PlacedHit], limit: int | None, *, is_found: bool
    ) -> Answer:
        hits = [placed.hit for placed in found]
        shown, explain = hits[:limit], Cue.WHY in ranking.question.cues
        is_found = is_found or any(hit.through not in ("", BY_MEANING) for hit in hits)
        context = [] if query.deep or not (query.text and is_found) else self._context(ranking, shown)
        quoted = [] if query.dump else worth_quoting(found[:limit] or found)
        quotations = [quotation(placed.hit, placed.index, placed.rows, explain=explain) for placed in quoted]
        text = dump(query, shown or hits, context) if query.dump else prose(quotations, context, is_found=is_found)
        return Answer(
            text,
            shown,
            query.dump,
            has_more=len(hits) > len(shown),
            found=is_found,
            quotations=quotations,
            context=context,
            is_lookup=ranking.question.is_keyword,
            subject="" if query.dump or query.filters else ranking.question.subject,
        )

    def _file_weight(self, path: str) -> float:
        return self._file_weights.get(path) or weight_of_file(path, self._layout.role(path))

    def _context(self, ranking: Ranking, hits: list[Hit]) -> list[tuple[str, str]]:
        index, candidates = self._current, list[tuple[str, Entry]]()
        if hits and (assets := self._pmm_files.get(Dialect.ASSETS)):
            candidates += [(assets.path, entry) for entry in assets.entries]
        if hits and (graph := self._pmm_files.get(Dialect.GRAPH)):
            forms = any_of((form for term in ranking.terms for form in term.true_forms), "text")
            passages = index.passages(forms, index.first_rows()[_key_of(graph)])[:_MOST_CONTEXT_PASSAGES]
            candidates += [(graph.path, index.entry_at(row)) for first in passages for row in index.passage_of(first)]
        return related_context(ranking.question.text, hits[:_HITS_WITH_CONTEXT], candidates)


def _seems_answered(ranking: Ranking, found: list[PlacedHit]) -> bool:
    for scored in ranking.weighed[:_FIRST_FEW]:
        by_meaning = _COVERAGE_PER_NEARNESS * max(0, scored.nearness - _USUAL_NEARNESS)
        if (scored.is_in_period or not scored.day) and scored.coverage + by_meaning >= _LEAST_COVERAGE:
            return True
    return any(placed.hit.is_complete for placed in found[:_FIRST_FEW])


def _nearness(meaning: "Meaning | None", index: TextIndex, question: Question) -> "Nearness | None":
    if not meaning or not (meaning.model.is_multilingual or question.language.main == ENGLISH):
        return None
    return meaning.nearness(question.text, index)


def _key_of(document: Document) -> str:
    return f"{document.blob} {document.date} {document.path}"


def _group_of(document: Document) -> tuple[Origin, list[Entry]]:
    entries, path = document.entries, document.path
    front_matter = entries[0].text if entries and entries[0].kind is Kind.FRONT_MATTER else ""
    stated = any_date(front_matter.lower().partition("\ndate:")[2].partition("\n")[0])
    names = " ".join([names_in(path), *document.names.declared])
    return Origin(path, document.date or stated, names=names, hinted_date=any_date(path)), entries
