"""Match the entries that a revision removed with those that it added."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import Indel

from pmm_desktop.parsing.entry import Asset, Cluster, Entry, Kind, Record, Relation, Similarity
from pmm_desktop.parsing.markup import COMMENT, without_marker
from pmm_desktop.parsing.words import CJK, words

#: The share of words that two texts must have in common, in order, to be one entry edited.
_EDITED, _EDITED_AND_MOVED = 0.5, 0.8
#: Shorter text ("None", "## Summary") turns up elsewhere by chance.
DISTINCTIVE_WORDS = 4
#: Past this many comparisons in one revision, edits are looked for only near the same place in the same file.
_MOST_PAIRS = 1_000_000
_NEARBY = 100
_SETTING = re.compile(r"[-*] ([^:\n]{1,40}):\**(?: \S+){1,3}\Z")
_CJK_BREAK = re.compile(f"(?<=[{CJK}，。、]) (?=[{CJK}])")


class Placed(Struct, frozen=True, gc=False):
    path: str
    entry: Entry


def gist(entry: Entry) -> str:
    """An entry's text without what reflowing changes: line breaks, indentation, bullets and table padding."""
    text = without_marker(entry.text) if entry.kind is not Kind.HEADING else entry.text.strip("# ")
    if "\n>" in text:
        text = text.replace("\n>", "\n")
    elif entry.kind in (Kind.ROW, Kind.PERSON, Kind.TOOL, Kind.TABLE_HEAD):
        text = text.partition("\n")[0].replace("|", " | ")
    text = " ".join(text.split())
    return text if text.isascii() else _CJK_BREAK.sub("", text)


class Pairing:
    """Takes matches out of `gone` and `came`, the surest first."""

    def __init__(self, gone: list[Placed], came: list[Placed]) -> None:
        self.gone, self.came = gone, came
        self._arrivals = came
        self._new_text: dict[str, str] | None = None

    def identical(self) -> Iterator[tuple[Placed, Placed]]:
        yield from self._by_key(lambda placed: (placed.path, gist(placed.entry)))
        yield from self._by_key(lambda placed: gist(placed.entry))

    def similar(self) -> Iterator[tuple[Placed, Placed]]:
        yield from self._by_key(_identity)
        came_by_path = defaultdict(list)
        for after in self.came:
            came_by_path[after.path].append(after)
        gone_by_path = defaultdict(list)
        for before in self.gone:
            gone_by_path[before.path].append(before)
        pairs = [pair for path, gone in gone_by_path.items() for pair in _closest(gone, came_by_path[path], _EDITED)]
        yield from self._take(pairs)
        yield from self._take(self._grown())
        if len(self.gone) * len(self.came) <= _MOST_PAIRS:
            distinctive = [before for before in self.gone if len(words(before.entry.text)) > DISTINCTIVE_WORDS]
            yield from self._take(_closest(distinctive, self.came, _EDITED_AND_MOVED))

    def absorber_of(self, before: Placed) -> str:
        """The file whose new text holds all the words of an entry that was split up or merged with others."""
        if self._new_text is None:
            texts: dict[str, list[str]] = defaultdict(list)
            for after in self._arrivals:
                texts[after.path].append(_spaced(after))
            self._new_text = {path: f" {' '.join(' '.join(found).split())} " for path, found in texts.items()}
        found = words(without_marker(before.entry.text))
        everywhere = len(found) >= DISTINCTIVE_WORDS and len(self.gone) * len(self._arrivals) <= _MOST_PAIRS
        paths = [before.path, *self._new_text] if everywhere else [before.path] if len(found) > 1 else []
        text = f" {' '.join(found)} "
        return next((path for path in paths if text in self._new_text.get(path, "")), "")

    def _grown(self) -> list[tuple[Placed, Placed]]:
        """An entry that is now part of a longer one was edited, unless that took in several and so merged them."""
        if not 0 < len(self.gone) * len(self.came) <= _MOST_PAIRS:
            return []
        parts = [(before, text) for before in self.gone if (text := _spaced(before)).count(" ") > DISTINCTIVE_WORDS]
        pairs = {}
        for after in self.came if parts else ():
            whole = _spaced(after)
            inside = [before for before, text in parts if before.path == after.path and text in whole]
            if len(inside) == 1:
                pairs[id(inside[0])] = inside[0], after
        return list(pairs.values())

    def _by_key(self, key: Callable[[Placed], object]) -> list[tuple[Placed, Placed]]:
        waiting = defaultdict(list)
        for after in reversed(self.came):
            waiting[key(after)].append(after)
        waiting.pop(None, None)
        return self._take([(before, found.pop()) for before in self.gone if (found := waiting.get(key(before)))])

    def _take(self, pairs: list[tuple[Placed, Placed]]) -> list[tuple[Placed, Placed]]:
        taken = {id(placed) for pair in pairs for placed in pair}
        self.gone = [before for before in self.gone if id(before) not in taken]
        self.came = [after for after in self.came if id(after) not in taken]
        return pairs


def _spaced(placed: Placed) -> str:
    """Its words, each between spaces. What is commented out is no longer said."""
    return f" {' '.join(words(without_marker(COMMENT.sub('', placed.entry.text))))} "


def _identity(placed: Placed) -> object:
    """What a PMM entry or a short setting is about, which stays when the rest of it is rewritten."""
    match placed.entry.fact:
        case Relation(source, _, targets):
            return placed.path, source, targets
        case Similarity(source, target):
            return placed.path, frozenset((source, target))
        case Cluster(name) | Asset(name):
            return placed.path, name
        case Record(title, date):
            return placed.path, title, date
    setting = _SETTING.match(placed.entry.text)
    return (placed.path, placed.entry.headings, setting[1]) if setting else None


def _closest(gone: list[Placed], came: list[Placed], least: float) -> list[tuple[Placed, Placed]]:
    # Two edges share most of their words whenever they share a node, yet are different facts.
    came = [after for after in came if not isinstance(after.entry.fact, Relation | Similarity)]
    if not gone or not came:
        return []
    choices = [words(after.entry.text[:4000]) for after in came]
    reach = len(came) if len(gone) * len(came) <= _MOST_PAIRS else _NEARBY
    scored = []
    for index, before in enumerate(gone):
        first = max(0, index * len(came) // len(gone) - reach)
        near = choices[first : first + 2 * reach]
        found = words(before.entry.text[:4000])
        for _, score, at in process.extract(found, near, scorer=Indel.normalized_similarity, score_cutoff=least):
            is_other_record = isinstance(before.entry.fact, Record) and before.entry.date != came[first + at].entry.date
            if found and (score >= _EDITED_AND_MOVED or not is_other_record):
                scored.append((-score, index, first + at))
    pairs, used_gone, used_came = [], set(), set()
    for _, index, at in sorted(scored):
        if index not in used_gone and at not in used_came:
            used_gone.add(index)
            used_came.add(at)
            pairs.append((gone[index], came[at]))
    return pairs
