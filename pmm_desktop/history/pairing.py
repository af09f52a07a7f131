"""Match the entries that a revision removed with those that it added."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from pmm_desktop.history.closest import closest_pairs
from pmm_desktop.memo import Memo
from pmm_desktop.text.labels import setting_label
from pmm_desktop.text.markup import COMMENT, without_marker
from pmm_desktop.text.parsing.entry import Asset, Cluster, Entry, Record, Relation, Similarity
from pmm_desktop.text.parsing.headings import titles_above
from pmm_desktop.text.sentences import sentences_by_line
from pmm_desktop.text.words import words

#: The share of words that two texts must have in common, in order, to count as one edited entry.
_EDIT_THRESHOLD = 0.5
#: The same share for an entry that also moved to another file.
_MOVED_EDIT_THRESHOLD = 0.8
#: A text with fewer words ("None", "## Summary") turns up elsewhere by chance.
DISTINCTIVE_WORDS = 4
#: Long entries are compared by this many characters from their start.
_COMPARED_CHARACTERS = 4000
#: A rewrite has cut text, and not just tightened it, if it is this many words shorter, or half as long.
_MANY_WORDS_CUT = 20
#: A rewrite that is shorter by fewer words has never cut text.
_FEWEST_WORDS_CUT = 8
#: A text is searched for at no more than this many of the places that have its rarest word.
_MAX_PLACES = 200


class PlacedEntry(Struct, frozen=True, eq=False, gc=False):
    path: str
    entry: Entry
    id: int
    #: The key of the delta that has the entry, and the entry's position among that delta's added or removed ones.
    delta: int
    position: int


Pair = tuple[PlacedEntry, PlacedEntry]


class Pairing:
    """Pairs removed entries (`gone`) with added ones (`came`). Call `identical`, then `similar`.

    Paired entries are taken out of `self.gone` and `self.came`, which leaves the unpaired ones there.
    """

    def __init__(self, gone: list[PlacedEntry], came: list[PlacedEntry]) -> None:
        self.gone, self.came = gone, came
        self._new_text = _NewText(came)
        self._words = Memo[PlacedEntry, list[str]]()

    def identical(self) -> Iterator[Pair]:
        yield from self._by_key(lambda placed: (placed.path, placed.id, titles_above(placed.entry)))
        yield from self._by_key(lambda placed: (placed.path, placed.id))
        yield from self._by_key(lambda placed: placed.id)

    def similar(self) -> Iterator[Pair]:
        yield from self._by_key(_identity)
        came, gone = _by_path(self.came), _by_path(self.gone)
        pairs = [pair for path in gone for pair in self._closest(gone[path], came[path], _EDIT_THRESHOLD)]
        yield from self._take(pairs)
        yield from self._take(self._grown())
        distinctive = [before for before in self.gone if len(self._words_of(before)) > DISTINCTIVE_WORDS]
        yield from self._take(self._closest(distinctive, self.came, _MOVED_EDIT_THRESHOLD))

    def absorber_of(self, before: PlacedEntry) -> str:
        """Return the path of the file whose added text contains the removed entry `before` word for word, or ""."""
        found = words(without_marker(before.entry.text))
        paths = [first.path for first, _ in self._new_text.find(found)] if len(found) > 1 else []
        if before.path in paths:
            return before.path
        return paths[0] if paths and len(found) >= DISTINCTIVE_WORDS else ""

    def text_cut(self, before: Entry, after: Entry) -> str:
        """Return the sentences that were lost when the entry `before` was edited into `after`.

        Sentences that were reworded or moved to another entry don't count. Return "" if only a few words were lost.
        """
        if len(before.text) - len(after.text) < DISTINCTIVE_WORDS:
            return ""
        old, new = sentences_by_line(before.text), [sentence[0] for sentence in sentences_by_line(after.text)]
        kept = set(new).intersection(sentence[0] for sentence in old)
        changed = {sentence: words(without_marker(sentence[0])) for sentence in old if sentence[0] not in kept}
        came = [words(without_marker(sentence)) for sentence in new if sentence not in kept]
        only_drops = set(map(tuple, came)) <= set(map(tuple, changed.values()))
        if not only_drops and not _is_much_shorter(before, after):
            return ""
        gone = [sentence for sentence, said in changed.items() if not any(self._new_text.find(said))]
        pairs = [] if only_drops else closest_pairs([changed[sentence] for sentence in gone], came, _EDIT_THRESHOLD)
        reworded = {at for at, _ in pairs}
        text = _joined(before.text, [sentence for at, sentence in enumerate(gone) if at not in reworded])
        return text if len(words(text)) >= (DISTINCTIVE_WORDS if only_drops else _FEWEST_WORDS_CUT) else ""

    def _grown(self) -> list[Pair]:
        """Pair each removed entry with an added entry that contains its words, unless that merged several entries."""
        inside: dict[PlacedEntry, dict[PlacedEntry, None]] = {after: {} for after in self.came}
        paths = {after.path for after in self.came}
        for before in self.gone:
            if before.path in paths and len(found := _visible_words(before)) >= DISTINCTIVE_WORDS:
                for first, last in self._new_text.find(found):
                    if first is last and first in inside and first.path == before.path:
                        inside[first][before] = None
        return list({before: after for after, parts in inside.items() if len(parts) == 1 for before in parts}.items())

    def _closest(self, gone: list[PlacedEntry], came: list[PlacedEntry], least: float) -> list[Pair]:
        # Two edges share most of their words whenever they share a node, yet are different facts.
        came = [after for after in came if not isinstance(after.entry.fact, Relation | Similarity)]
        if not gone or not came:
            return []

        def allows(before: int, after: int, score: float) -> bool:
            old, new = gone[before].entry, came[after].entry
            return score >= _MOVED_EDIT_THRESHOLD or not isinstance(old.fact, Record) or old.date == new.date

        pairs = closest_pairs(list(map(self._words_of, gone)), list(map(self._words_of, came)), least, allows)
        return [(gone[before], came[after]) for before, after in pairs]

    def _words_of(self, placed: PlacedEntry) -> list[str]:
        return self._words.get(placed, None, words, placed.entry.text[:_COMPARED_CHARACTERS])

    def _by_key(self, key: Callable[[PlacedEntry], object]) -> list[Pair]:
        waiting = defaultdict(list)
        for after in reversed(self.came if self.gone else []):
            waiting[key(after)].append(after)
        waiting.pop(None, None)
        return self._take([(before, found.pop()) for before in self.gone if (found := waiting.get(key(before)))])

    def _take(self, pairs: list[Pair]) -> list[Pair]:
        if taken := {placed for pair in pairs for placed in pair}:
            self.gone = [before for before in self.gone if before not in taken]
            self.came = [after for after in self.came if after not in taken]
        return pairs


class _NewText:
    """The words of the entries that a revision added, searchable for a phrase even if it spans several entries."""

    def __init__(self, arrivals: list[PlacedEntry]) -> None:
        self._arrivals = arrivals
        self._words: list[str] = []
        #: The entry that each word is in.
        self._owners: list[PlacedEntry] = []
        self._places: dict[str, list[int]] = defaultdict(list)

    def find(self, wanted: list[str]) -> Iterator[Pair]:
        """Find the phrase `wanted` in the added entries. Yield the first and last entry that each match covers."""
        self._read_arrivals()
        if not wanted or any(word not in self._places for word in wanted):
            return
        rarest = min(range(len(wanted)), key=lambda at: len(self._places[wanted[at]]))
        for place in self._places[wanted[rarest]][:_MAX_PLACES]:
            start, end = place - rarest, place - rarest + len(wanted)
            if start >= 0 and self._words[start:end] == wanted:
                first, last = self._owners[start], self._owners[end - 1]
                if first.path == last.path:
                    yield first, last

    def _read_arrivals(self) -> None:
        """Index the words of the entries that the revision added. Done lazily, since most revisions need no search."""
        for after in self._arrivals:
            said = _visible_words(after)
            for place, word in enumerate(said, len(self._words)):
                self._places[word].append(place)
            self._words += said
            self._owners += [after] * len(said)
        self._arrivals = []


def _visible_words(placed: PlacedEntry) -> list[str]:
    return words(without_marker(COMMENT.sub("", placed.entry.text)))


def _is_much_shorter(before: Entry, after: Entry) -> bool:
    length = len(words(before.text))
    return length - len(words(after.text)) >= max(_FEWEST_WORDS_CUT, min(_MANY_WORDS_CUT, length // 2))


def _by_path(entries: list[PlacedEntry]) -> dict[str, list[PlacedEntry]]:
    by_path = defaultdict(list)
    for placed in entries:
        by_path[placed.path].append(placed)
    return by_path


def _joined(text: str, sentences: list[re.Match[str]]) -> str:
    pieces, end = [], 0
    for sentence in sentences:
        gap = text[end : sentence.start()]
        pieces += ["\n" if gap.strip() else gap, sentence[0]]
        end = sentence.end()
    return "".join(pieces).strip()


def _identity(placed: PlacedEntry) -> object:
    """Return a key for recognising an entry after it is reworded, such as a setting's label, or None."""
    match placed.entry.fact:
        case Relation(source, _, targets):
            return placed.path, source, targets
        case Similarity(source, target):
            return placed.path, frozenset((source, target))
        case Cluster(name) | Asset(name):
            return placed.path, name
        case Record(title, date):
            return placed.path, title, date
    label = setting_label(placed.entry.text)
    return (placed.path, placed.entry.headings, label) if label else None
