"""The words that a vault has, and which of them are forms of a word that is searched for."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pmm_desktop.text.language import Language, language_of_vault, stop_words_among
from pmm_desktop.text.stems import stems
from pmm_desktop.text.tokens import identifier_parts
from pmm_desktop.text.words import CJK_CHARACTER, fold, spaced

#: The weight of each form of a word, by the form's `spaced` text. The word itself counts 1.
Forms = dict[str, float]
#: The weight of a partial match: a compound with the word in it, a part of one, or a word that begins alike.
PARTIAL_MATCH = 0.3
_SHORTEST_PART = 4
_SHORTEST_COMMON_START = 6
_MOST_LOOKED_AT = 3000
_MOST_FORMS = 60
_MOST_PARTIAL = 20


class Vocabulary:
    def __init__(self) -> None:
        #: A line for each word: its folded form, and then the written one if that differs.
        self._lines = bytearray(b"\n")
        self._stop_words: set[str] = set()
        self.language = Language()

    def add(self, written: list[str]) -> None:
        """Add words, as spelled in the notes, to the search vocabulary, and detect the vault's language again."""
        folded = list(map(fold, written))
        lines = (word if bare == word else f"{bare} {word}" for bare, word in zip(folded, written, strict=True))
        self._lines += "\n".join([*lines, ""]).encode()
        self._stop_words |= stop_words_among(folded)
        self.language = language_of_vault(self._stop_words)

    def forms_of(self, written: str, language: Language) -> Forms:
        folded = fold(written)
        if CJK_CHARACTER.match(folded):
            pairs = [folded[at : at + 2] for at in range(len(folded) - 1)]
            return _forms([folded], pairs)
        own = {code: {*stems(code, [written.lower(), folded])} for code in language.codes}
        # A stem may end otherwise than some of its forms: that of "tries" and "try" is "tri".
        shortest = min(len(stem) for own_stems in own.values() for stem in own_stems)
        start = folded[: max(2, shortest - 1)]
        alike = sorted(self._containing(start), key=lambda word: (len(word), word))
        by_part = [(word, part.lower()) for word in alike for part in identifier_parts(word)]
        parts = [part for _, part in by_part if fold(part).startswith(start)]
        inflected = {
            part
            for code, own_stems in own.items()
            for part, stem, bare in zip(parts, stems(code, parts), stems(code, [*map(fold, parts)]), strict=True)
            if stem in own_stems or bare in own_stems
        }
        same = [folded, " ".join(identifier_parts(written)), *(word for word, part in by_part if part in inflected)]
        return _forms(same, self._partial_matches(folded, max(map(min, own.values()), key=len), alike))

    def has(self, folded: str) -> bool:
        return any(f"\n{folded}{end}".encode() in self._lines for end in " \n")

    def _partial_matches(self, folded: str, stem: str, alike: list[str]) -> Iterator[str]:
        if len(stem) >= _SHORTEST_PART and not stem.isdigit():
            yield from (word for word in alike if stem in fold(word) and word.isalpha())
        if len(folded) > _SHORTEST_COMMON_START and folded.isalpha():
            start = folded[: max(_SHORTEST_COMMON_START, len(folded) * 2 // 3)]
            yield from sorted(self._containing(f"\n{start}"), key=lambda word: (len(word), word))
            if not self.has(folded):
                for at in range(_SHORTEST_PART, len(folded) - _SHORTEST_PART + 1):
                    if self.has(folded[at:]) and (self.has(folded[:at]) or self.has(folded[: at - 1])):
                        yield from (folded[:at], folded[: at - 1], folded[at:])

    def _containing(self, piece: str) -> set[str]:
        """Return the vault's words that contain `piece`. A short piece must start the word, or a camelCase part."""
        pieces = [piece] if len(piece) >= _SHORTEST_PART else [f"\n{piece}", f" {piece}", piece.capitalize()]
        return {word for sought in pieces for word in islice(self._lines_with(sought.encode()), _MOST_LOOKED_AT)}

    def _lines_with(self, piece: bytes) -> Iterator[str]:
        lines, end = self._lines, 0
        while (at := lines.find(piece, end)) >= 0:
            start, end = lines.rfind(b"\n", 0, at + 1) + 1, lines.find(b"\n", at + 1)
            yield lines[start:end].decode().rpartition(" ")[2]


def _forms(same: Iterable[str], partial: Iterable[str]) -> Forms:
    forms = dict.fromkeys(islice(dict.fromkeys(map(spaced, same)), _MOST_FORMS), 1.0)
    others = (form for form in map(spaced, partial) if form not in forms)
    forms |= dict.fromkeys(islice(others, _MOST_PARTIAL), PARTIAL_MATCH)
    return {form: share for form, share in forms.items() if form}
