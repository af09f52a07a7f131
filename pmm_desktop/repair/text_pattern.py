"""Find a text wherever it is written: in any letter case, with other punctuation, bold, links or line breaks."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from pmm_desktop.history.pairing import DISTINCTIVE_WORDS
from pmm_desktop.parsing.markup import MARKDOWN_LINK, without_marker
from pmm_desktop.parsing.words import CJK, CJK_CHARACTER
from pmm_desktop.problems import PmmError
from pmm_desktop.sessions.excerpts import MASKED
from pmm_desktop.storage.redaction import FORGOTTEN, is_key

#: In bytes. Anything shorter is in too many places to be meant.
_LEAST_TEXT = 4
#: A word with a digit and so many characters is a code or a key, and means the same wherever it stands.
_SHORTEST_CODE = 5
#: An excerpt that ends after so many of a line's words may have been cut inside it.
_WORDS_BEFORE_A_CUT = 2
_LINK_END = r"\]\([^()\n]*\)"
_SIGN = r"[!-/:-@\[-`{-~\u00a0-\u00bf\u2000-\u27bf\u3000-\u3003\u3008-\u3011\uff01-\uff0f\uff1a-\uff20]"
#: A line break inside an entry. The next line begins no item, heading or row.
_WRAP = r"\r?\n(?![ \t>]*(?:[-*+#|§]|\d+[.)] |\r?\n))"
_MARKUP = rf"{_LINK_END}|\[\[[^\[\]|\n]*\||&\w+;|[ \t]++|{_SIGN}"
_BETWEEN_LINES = rf"(?:{_MARKUP}|[\r\n]|\d+[.)] |\[[xX]\]){{1,40}}?"
_WORD_START = rf"(?<![^\W_{CJK}])"
_WORD_END = rf"(?![^\W_{CJK}])"
_EMPHASIS = ("**", "__", "~~", "`")


class _Line(Struct, frozen=True):
    words: list[str]
    #: What stands before each word, and after the last.
    gaps: list[str]

    @property
    def is_distinctive(self) -> bool:
        has_code = any(len(word) >= _SHORTEST_CODE and any(map(str.isdigit, word)) for word in self.words)
        return has_code or len(self.words) >= DISTINCTIVE_WORDS

    def pattern(self, *, in_excerpts: bool = False) -> str:
        def word(text: str) -> str:
            forms = dict.fromkeys(re.escape(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
            return f"(?:{'|'.join([*forms, re.escape(MASKED)] if in_excerpts else forms)})"

        parts = [
            _optional(self.gaps[0]),
            "" if CJK_CHARACTER.match(self.words[0]) else _WORD_START,
            word(self.words[0]),
        ]
        for at, (gap, text) in enumerate(zip(self.gaps[1:], self.words[1:], strict=False), 1):
            typed = "".join(f"|{re.escape(sign)}" for sign in set(gap) if not re.match(rf"\s|{_SIGN}", sign))
            is_optional = CJK_CHARACTER.search(self.words[at - 1] + text)
            between = rf"(?:{_MARKUP}|{_WRAP}{typed}){{{0 if is_optional else 1},12}}?"
            is_cut = in_excerpts and at >= _WORDS_BEFORE_A_CUT
            parts.append(rf"(?:{between}{word(text)}|\W*\w*…$|(?<=…)$)" if is_cut else between + word(text))
        return "".join([*parts, "" if CJK_CHARACTER.match(self.words[-1]) else _WORD_END, _optional(self.gaps[-1])])


class TextPattern:
    """A line of a longer text counts by itself only if it is distinctive. "Yes" counts only among the others."""

    def __init__(self, text: str) -> None:
        """Raises PmmError for a text that can't be looked for."""
        self.text = text = text.strip()
        lines = [line for line in map(_line_of, text.splitlines()) if line.words]
        if FORGOTTEN in text:
            raise PmmError(f"Text that reads {FORGOTTEN} is forgotten already. If a note still has it, Health says so.")
        if sum(len(word.encode(errors="replace")) for line in lines for word in line.words) < _LEAST_TEXT:
            raise PmmError("That text is so short that it turns up elsewhere by chance, so it can't be forgotten.")
        alone = lines if len(lines) == 1 else [line for line in lines if line.is_distinctive]
        literal = [re.escape(text)] if is_key(text) else []
        self._anywhere = _compiled(
            [_BETWEEN_LINES.join(line.pattern() for line in lines), *(line.pattern() for line in alone), *literal]
        )
        self._in_excerpts = _compiled(line.pattern(in_excerpts=True) for line in alone)
        self._any_line = _compiled([*(line.pattern() for line in lines), *literal])
        self._words = f" {' '.join(word for line in lines for word in line.words).casefold()} "
        longest = (max(filter(str.isascii, line.words), key=len, default="") for line in lines)
        self._clues = {word.lower() for word in longest}

    def places_in(self, text: str) -> list[slice]:
        """In order, each with the emphasis or link that it fills."""
        return _joined(_with_markup(text, place) for place in self._found(self._anywhere, text))

    def places_in_excerpt(self, text: str) -> list[slice]:
        """As `places_in`, for text that may be cut short, be partly masked, or be itself a piece of this text."""
        words = _line_of(text).words if len(text) < len(self.text) else []
        if len(words) > _WORDS_BEFORE_A_CUT and f" {' '.join(words).casefold()} " in self._words:
            return [slice(0, len(text))]
        cut = (slice(*found.span()) for pattern in self._in_excerpts for found in pattern.finditer(text))
        return _joined([*self.places_in(text), *(place for place in cut if text[place].replace(MASKED, "").strip())])

    def has_a_line_in(self, text: str) -> bool:
        return bool(self._found(self._any_line, text))

    def _found(self, patterns: list[re.Pattern[str]], text: str) -> list[slice]:
        lowered = text.lower()  # Most texts have none of the words, and that is much quicker to tell.
        if not any(clue in lowered for clue in self._clues):
            return []
        return [slice(*found.span()) for pattern in patterns for found in pattern.finditer(text)]


def open_markup(text: str) -> str:
    """The marks in a piece of text whose other halves lie outside it."""
    return "".join(mark for mark in _EMPHASIS if text.count(mark) % 2)


def _line_of(text: str) -> _Line:
    words, gaps = list[str](), [""]
    shown = MARKDOWN_LINK.sub(r"\1", without_marker(unicodedata.normalize("NFC", text).lstrip("> "))).lstrip("# ")
    for is_word, run in groupby(shown, key=lambda character: unicodedata.category(character)[0] in "LNM"):
        if not is_word:
            gaps[-1] = "".join(run)
            continue
        for word in filter(None, re.split(f"([{CJK}])", "".join(run))):
            words.append(word)
            gaps.append("")
    return _Line(words, gaps)


def _optional(signs: str) -> str:
    """The signs that a text begins or ends with go with it where they are there. Markup is left to `_with_markup`."""
    kept = signs.strip("*_`~[]| \t")
    return f"(?:{re.escape(kept)})?" if kept else ""


def _compiled(patterns: Iterable[str]) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in dict.fromkeys(patterns)]


def _with_markup(text: str, place: slice) -> slice:
    start, stop = place.start, place.stop
    link_end = re.compile(rf"{_LINK_END}|\]\]").match(text, stop)
    if link_end and text.count("[", start, stop) > text.count("]", start, stop):
        stop, link_end = link_end.end(), None
    if text.endswith("[", 0, start) and (link_end or text.count("]", start, stop) > text.count("[", start, stop)):
        start, stop = start - 1 - text.endswith("[[", 0, start), link_end.end() if link_end else stop
    for mark in (*_EMPHASIS, "*", "_"):
        is_before, is_after = text.endswith(mark, 0, start), text.startswith(mark, stop)
        if mark in open_markup(text[start:stop]) and mark in _EMPHASIS:
            start, stop = (start - len(mark), stop) if is_before else (start, stop + len(mark) * is_after)
        elif is_before and is_after:
            start, stop = start - len(mark), stop + len(mark)
    return slice(start, stop)


def _joined(places: Iterable[slice]) -> list[slice]:
    joined: list[slice] = []
    for place in sorted(places, key=lambda place: place.start):
        if joined and place.start <= joined[-1].stop:
            joined[-1] = slice(joined[-1].start, max(joined[-1].stop, place.stop))
        else:
            joined.append(place)
    return joined
