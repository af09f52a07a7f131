"""Pair old texts with the new texts that they were most likely edited into, in about linear time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Indel

#: Up to this many pairs, every text is compared with every other.
_MAX_PAIRS = 100_000
#: Beyond that, a text is compared only with the texts that share one of its rarest few words or word pairs ("clues").
_MAX_CLUES = 4
#: A clue that more texts have is too common to be used.
_MAX_TEXTS_WITH_CLUE = 25
#: Texts that are all alike differ only in their order, so this many on each side of the same position are compared.
_NEARBY = 6
_MAX_MATCHES = 5
#: Another round of pairing follows if a round leaves no more than this share of the texts unpaired.
_WORTH_ANOTHER_ROUND = 0.9
_CODE_POINTS = 0x110000

#: A function that says whether two texts may be a pair, given their positions and their similarity score.
Allows = Callable[[int, int, float], bool]


def closest_pairs(
    old: list[list[str]], new: list[list[str]], least: float, allows: Allows = lambda *_: True
) -> list[tuple[int, int]]:
    """Match old texts to similar new ones, each a list of words. Return (old, new) index pairs, best first.

    A pair's similarity, from 0 to 1, must be at least `least`, and `allows` must accept the pair.
    """
    letters: dict[str, str] = {}

    def spelled(texts: list[list[str]]) -> dict[int, str]:
        """Encode each text with one character for each word, which is much quicker to compare."""
        return {
            at: "".join([letters.get(w) or letters.setdefault(w, chr(len(letters) % _CODE_POINTS)) for w in words])
            for at, words in enumerate(texts)
            if words
        }

    old_left, new_left, pairs = spelled(old), spelled(new), []
    while old_left and new_left:
        unpaired = min(len(old_left), len(new_left))
        scored = list(_scores(old_left, new_left, least))
        for score, before, after in sorted(scored, key=lambda found: (-found[0], found[1], found[2])):
            if before in old_left and after in new_left and allows(before, after, score):
                del old_left[before], new_left[after]
                pairs.append((before, after))
        left = min(len(old_left), len(new_left))
        if left > unpaired * _WORTH_ANOTHER_ROUND or not any(before in old_left for _, before, _ in scored):
            break
    return pairs


def _scores(old: dict[int, str], new: dict[int, str], least: float) -> Iterator[tuple[float, int, int]]:
    positions = list(new)
    sharing = _by_clue(new) if len(old) * len(new) > _MAX_PAIRS else None
    for rank, (before, text) in enumerate(old.items()):
        choices = new
        if sharing is not None:
            rarest = sorted((sharing[clue] for clue in _clues(text) if clue in sharing), key=len)[:_MAX_CLUES]
            choices = {after: new[after] for found in rarest if len(found) <= _MAX_TEXTS_WITH_CLUE for after in found}
        best = process.extract(
            text, choices, scorer=Indel.normalized_similarity, score_cutoff=least, limit=_MAX_MATCHES
        )
        if sharing is not None or len(best) == _MAX_MATCHES:
            middle = rank * len(new) // len(old)
            near = {after: new[after] for after in positions[max(0, middle - _NEARBY) : middle + _NEARBY + 1]}
            best += process.extract(text, near, scorer=Indel.normalized_similarity, score_cutoff=least, limit=None)
        yield from ((score, before, after) for _, score, after in best)


def _by_clue(texts: dict[int, str]) -> dict[str, list[int]]:
    sharing = defaultdict(list)
    for at, text in texts.items():
        for clue in _clues(text):
            sharing[clue].append(at)
    return sharing


def _clues(text: str) -> dict[str, None]:
    return dict.fromkeys([*text, *map("".join, pairwise(text))])
