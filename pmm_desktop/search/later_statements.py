"""Given one entry, use the search index to find newer sentences in the vault on the same topic."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.search.index import TextIndex, any_of
from pmm_desktop.text.dates import any_date, dates_in
from pmm_desktop.text.language import ENGLISH, question_stop_words
from pmm_desktop.text.parsing.entry import SCAFFOLDING, Entry, Kind
from pmm_desktop.text.parsing.identity import normalized_text
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.plain_text import plain_text, without_tags
from pmm_desktop.text.rarity import idf
from pmm_desktop.text.sentences import sentence_spans
from pmm_desktop.text.tokens import dictionary_words
from pmm_desktop.text.words import fold, spaced
from pmm_desktop.vault.vault import Vault

_MOST_RESULTS = 3
#: These limits keep a click quick.
_MOST_WORDS_COUNTED = 40
_MOST_WORDS_SEARCHED = 10
_MOST_PASSAGES_READ = 40
_MOST_SENTENCES_DATED = 12
#: A word that more passages have is too common to find anything by, and slow to search for.
_MOST_WITH_A_WORD = 2000
#: A small vault is taken to have this many passages, or every word in it would seem common.
_FEWEST_PASSAGES = 300
#: A later sentence needs this share of the weight of the entry's words, and at least that of two rather rare words.
_LEAST_SHARE = 0.45
_LEAST_WEIGHT = 1.2
#: A longer sentence is a dump of data.
_LONGEST_SENTENCE = 600
_PMM_FORMULAS = {Kind.RELATIONSHIP, Kind.SIMILARITY, Kind.CLUSTER, Kind.MALFORMED}
_NOT_PROSE = SCAFFOLDING | _PMM_FORMULAS | {Kind.CODE, Kind.FRONT_MATTER, Kind.COMMENT, Kind.TABLE_HEAD}


class _Sentence(Struct, frozen=True):
    path: str
    entry: Entry
    text: str
    #: The line that has the rarest of the words that were searched for, and the total weight of those words.
    line: int
    weight: float


def find_later_statements(vault: Vault, index: TextIndex, place: Passage) -> list[Passage]:
    """Up to three sentences, newer than the entry at `place`, that share the most rare words with it. Newest first."""
    revision = "" if place.revision == WORKTREE else place.revision
    entries = [] if vault.protection.protects(place.file) else vault.entries_at(place.file, revision) or []
    at_line = [entry for entry in entries if entry.line <= place.line <= entry.last_line]
    with_text = [entry for entry in (*at_line, *entries) if entry.text == place.text]
    if not (entry := next(iter(with_text or at_line), None)):
        return []
    then = _when_written(vault, place.file, entry, entry.text, revision)
    with index.reading():
        weights = _word_weights(index, entry.text) if then[0] else {}
        sentences = sorted(_similar_sentences(vault, index, weights), key=lambda sentence: -sentence.weight)
    found, said = [], {normalized_text(entry)}
    for sentence in sentences[:_MOST_SENTENCES_DATED]:
        written = _when_written(vault, sentence.path, sentence.entry, sentence.text)
        if written > then and (text := normalized_text(sentence.entry)) not in said:  # A copy adds nothing.
            said.add(text)
            found.append((written, Passage(sentence.path, sentence.line, text=sentence.text, date=written[0])))
    return [passage for _, passage in sorted(found[:_MOST_RESULTS], key=lambda pair: pair[0], reverse=True)]


def _word_weights(index: TextIndex, text: str) -> dict[str, float]:
    """Map a text's rarest words that other passages also have to their IDF, scaled to at most 1. Rarest first."""
    stop_words, found = question_stop_words(ENGLISH), dictionary_words(fold(text))
    content = dict.fromkeys(spaced(word) for word in found if word[1:] and not (word.isdecimal() or word in stop_words))
    counts = {word: index.count(any_of([word], "text")) for word in list(content)[:_MOST_WORDS_COUNTED]}
    passages = max(index.passage_count(), _FEWEST_PASSAGES)
    usable = (word for word, count in counts.items() if 1 < count <= _MOST_WITH_A_WORD)
    rarest = sorted(usable, key=counts.__getitem__)[:_MOST_WORDS_SEARCHED]
    return {word: idf(counts[word], passages) / idf(2, passages) for word in rarest}


def _similar_sentences(vault: Vault, index: TextIndex, weights: dict[str, float]) -> Iterator[_Sentence]:
    scores, least = Counter[int](), max(_LEAST_WEIGHT, _LEAST_SHARE * sum(weights.values()))
    for word, weight in weights.items():
        scores.update(dict.fromkeys(index.passages(any_of([word], "text")), weight))
    likely = []
    for row, score in scores.items():
        note = vault.documents.get(index.group_of(row).origin.path) if score >= _LEAST_WEIGHT else None
        if note and note.role is not Role.GENERATED and not is_stock(note.path):
            likely.append(row)
    likely.sort(key=lambda row: (-scores[row], index.place_of(row)))
    for origin, entry in (index.at(row) for first in likely[:_MOST_PASSAGES_READ] for row in index.passage_of(first)):
        for start, end in () if entry.kind in _NOT_PROSE else sentence_spans(entry.text):
            if len(text := entry.text[start:end]) > _LONGEST_SENTENCE or "~~" in text:
                continue
            padded = f" {spaced(plain_text(without_tags(text)))} "
            shared = [word for word in weights if f" {word} " in padded]
            if (weight := sum(weights[word] for word in shared)) >= least:
                at = start + max(0, text.lower().find(shared[0].partition(" ")[0]))
                yield _Sentence(origin.path, entry, text, entry.line + entry.text.count("\n", 0, at), weight)


def _when_written(vault: Vault, path: str, entry: Entry, sentence: str, revision: str = "") -> tuple[str, int]:
    """Return the day on which a sentence was written, and the timestamp of its first save (0 if unknown).

    A date given by the note, the entry, its headings or its path is preferred, unless it is later than the first save.
    Otherwise the day of that save is used.
    """
    life, note = vault.change_log.life(path, entry, revision), vault.documents.get(path)
    # A sentence may be older than the last edit of its entry.
    first = next((change for change in life if change is life[-1] or sentence in change.entry.text), None)
    saved, timestamp = (first.revision.day, first.revision.timestamp) if first else ("", 0)
    stated = [note.date if note else "", entry.date]
    # Text that came with its file may have been written long before, so then any date in it is a better guess.
    if not first or any(delta.path == first.file and not delta.old for delta in first.revision.deltas):
        stated.append(max((day.iso for _, day in dates_in(entry.text) if not saved or day.iso <= saved), default=""))
    stated += [*(any_date(heading.title) for heading in reversed(entry.headings)), any_date(path)]
    # A day after the save is a plan, and not the day of writing.
    return next((day for day in stated if day and not (saved and day > saved)), saved), timestamp
