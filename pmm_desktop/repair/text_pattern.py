"""Find a text wherever it is written: in any letter case, with other punctuation, bold, links or line breaks."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from pmm_desktop.history.pairing import DISTINCTIVE_WORDS
from pmm_desktop.history.sessions.excerpts import MASKED
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.redaction import FORGOTTEN, is_key
from pmm_desktop.text.markup import MARKDOWN_LINK, bare_words, without_marker
from pmm_desktop.text.words import CJK, CJK_CHARACTER, merged

#: A text of fewer bytes than this turns up by chance in too many places.
_LEAST_TEXT = 4
#: A word with a digit and this many characters is a code or a key, and means the same wherever it stands.
_SHORTEST_CODE = 5
#: An excerpt that ends after this many of a line's words may have been cut inside the line.
_WORDS_BEFORE_A_CUT = 2
#: A number of this many digits may be written in groups, as a telephone number is.
_SHORTEST_GROUPED_NUMBER = 7
_LINK_END = r"\](?:\((?:[^()\n]|\([^()\n]*\))*\)|\[[\w -]*\])"
_SIGN = r"[!-/:-@\[-`{-~\u00a0-\u00bf\u2000-\u27bf\u3000-\u3003\u3008-\u3011\uff01-\uff0f\uff1a-\uff20]"
#: A line break inside an entry. The next line begins no item, heading or row.
_WRAP = r"\r?\n(?![ \t>]*(?:[-*+#|§]|\d+[.)] |\r?\n))"
#: A wikilink's target, a footnote's mark, a tag, and the escapes of HTML, addresses and JSON.
_HIDDEN = r"\[\[[^\[\]|\n]*\||\[\^\w+\]|</?[a-z][^<>\n]{0,80}>|&#?\w+;|%[0-9a-f]{2}|\\[nrt]"
_MARKUP = rf"{_LINK_END}|{_HIDDEN}|[ \t]++|{_SIGN}"
_BETWEEN_LINES = rf"(?:{_MARKUP}|[\r\n]|\d+[.)] |\[[xX]\]){{1,40}}?"
_SENTENCE_END = r"[.!?]\s"
#: Scripts that have no spaces, or that join prefixes and particles to a name. Any place in them may begin a word.
_JOINING = rf"{CJK}\u0590-\u06ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af"
_JOINING_LETTER = re.compile(f"[{_JOINING}]")
_WORD_START = rf"(?:(?<![^\W_{_JOINING}])|(?<=\\n)|(?<=%20))"
_WORD_END = rf"(?![^\W_{_JOINING}])"
#: A mail address goes on past a dot.
_ADDRESS_START = r"(?<!\w\.)"
_ADDRESS_END = r"(?!\.\w)"
_EMPHASIS = ("**", "__", "~~", "`")


class _Line(Struct, frozen=True):
    words: list[str]
    #: The spaces and punctuation before each word, and after the last.
    gaps: list[str]

    @property
    def is_distinctive(self) -> bool:
        has_code = any(len(word) >= _SHORTEST_CODE and any(map(str.isdigit, word)) for word in self.words)
        return has_code or len(self.words) >= DISTINCTIVE_WORDS

    def pattern(self, *, in_excerpts: bool = False) -> str:
        def word(text: str) -> str:
            return f"(?:{'|'.join([*_spellings(text), re.escape(MASKED)] if in_excerpts else _spellings(text))})"

        is_address = "@" in self.gaps[1:-1]
        start = "" if _JOINING_LETTER.match(self.words[0]) else _WORD_START + _ADDRESS_START * is_address
        end = "" if _JOINING_LETTER.match(self.words[-1][-1]) else _WORD_END + _ADDRESS_END * is_address
        parts = [_optional(self.gaps[0]), start, word(self.words[0])]
        for at, text in enumerate(self.words[1:], 1):
            step, is_cut = self._gap_pattern(at) + word(text), in_excerpts and at >= _WORDS_BEFORE_A_CUT
            parts.append(rf"(?:{step}|\W*\w*…$|(?<=…)$)" if is_cut else step)
        return "".join([*parts, end, _optional(self.gaps[-1])])

    def _gap_pattern(self, at: int) -> str:
        """Return a regex for the spaces, punctuation or markup that may come between word `at` and the word before.

        Where the sought text has only a space, a full stop does not match: "red car" is not found in "red. Car".
        """
        gap, around = self.gaps[at], self.words[at - 1][-1] + self.words[at][0]
        own_signs = "".join(f"|{re.escape(sign)}" for sign in set(gap) if not re.match(rf"\s|{_SIGN}", sign))
        is_optional = CJK_CHARACTER.search(around) or (around.isdigit() and gap != ".")
        guard = "" if gap.strip() else f"(?!{_SENTENCE_END})"
        return rf"{guard}(?:{_MARKUP}|{_WRAP}{own_signs}){{{0 if is_optional else 1},12}}?"


class TextPattern:
    """Finds a text despite changes of case, punctuation or markup. Its distinctive lines also match on their own."""

    def __init__(self, text: str) -> None:
        """Compile the patterns for `text`. Raises PmmError if it is too short, or contains the `[forgotten]` mark."""
        self.text = text = text.strip()
        lines = [line for line in map(_line_of, text.splitlines()) if line.words]
        if FORGOTTEN in text:
            raise PmmError(
                f"Text that reads {FORGOTTEN} is forgotten already. If a note still has it, the Inbox says so."
            )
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
        plain_words = ([word for word in line.words if len(_spellings(word)) == 1 and word.isascii()] for line in lines)
        self._clues = {max(found, key=len, default="").lower() for found in plain_words}
        #: The bare words of the text, and of each line that counts alone.
        self.bare_forms = [bare_words(text), *(bare_words(" ".join(line.words)) for line in alone)]

    def places_in(self, text: str) -> list[slice]:
        """Return the matches in `text` in order, each widened to include bold, link or other markup just around it."""
        return _joined(_with_markup(text, place) for place in self._found(self._anywhere, text))

    def places_in_excerpt(self, text: str) -> list[slice]:
        """Find this pattern in `text`, an excerpt that may be cut short, partly masked or hold only part of a match."""
        words = _line_of(text).words if len(text) < len(self.text) else []
        if len(words) > _WORDS_BEFORE_A_CUT and f" {' '.join(words).casefold()} " in self._words:
            return [slice(0, len(text))]
        cut = (slice(*found.span()) for pattern in self._in_excerpts for found in pattern.finditer(text))
        return _joined([*self.places_in(text), *(place for place in cut if text[place].replace(MASKED, "").strip())])

    def has_a_line_in(self, text: str) -> bool:
        return bool(self._found(self._any_line, text))

    def _found(self, patterns: list[re.Pattern[str]], text: str) -> list[slice]:
        lowered = text.lower()  # Most texts have no clue, and that is much quicker to tell.
        if not any(clue in lowered for clue in self._clues):
            return []
        return [slice(*found.span()) for pattern in patterns for found in pattern.finditer(text)]


def open_markup(text: str) -> str:
    """Return those of the markers `**`, `__`, `~~` and the backtick that are unpaired in `text`, joined together."""
    return "".join(mark for mark in _EMPHASIS if text.count(mark) % 2)


def _spellings(word: str) -> list[str]:
    """Return regexes for a word's spellings: in both Unicode forms, in capitals ("ß" is "SS"), with grouped digits."""
    spellings = (unicodedata.normalize(form, text) for text in (word.upper(), word) for form in ("NFC", "NFD"))
    forms = {spelling.lower(): spelling for spelling in spellings}
    is_grouped = word.isdigit() and len(word) >= _SHORTEST_GROUPED_NUMBER
    return [*map(re.escape, forms.values()), *(["[ ,-]?".join(word)] if is_grouped else [])]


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
    """Return a regex that matches the punctuation `signs`, or nothing. Markup and spaces at its ends are dropped."""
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
    return [slice(*span) for span in merged((place.start, place.stop) for place in places)]
