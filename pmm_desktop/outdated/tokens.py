"""A sentence as tokens: its words, cues and values, in order."""

import re
from collections.abc import Collection, Iterator
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.outdated.cues import ALWAYS_READ, Cue, Cues
from pmm_desktop.parsing.words import CJK, CJK_CHARACTER, MARKS, fold, segment
from pmm_desktop.query.languages import ENGLISH, commonness, stop_words

_LETTER = rf"[^\W{CJK}]|[{MARKS}]"
_PIECE = re.compile(
    rf"[{CJK}]+|[#:]?(?:{_LETTER})+(?:[-./:@'’](?:{_LETTER})+)*|->|=>|[,:=()|—→，：（）、<≤≥✅✓✔☑☐⏳🚧]"
)
_PART = re.compile(r"[-./:@_#]")
_BREAKS = frozenset(",()|—，（）、")
_COLONS, _ARROWS = frozenset(":：="), frozenset({"->", "=>", "→"})
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?|\d\d?\.\d\d?\.\d{4}|\d\d-\d\d")
_VERSION = re.compile(r"v\d+(?:\.(?:\d+|x))*|\d+\.\d+\.(?:\d+|x)")
_PORT = re.compile(r"(?:[a-z][\w.-]*|[\d.]{7,})?:(\d{4,5})(?:/.*)?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?(am|pm)?")
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?)-?([^\W\d]*)")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")
#: As issues, tickets and the steps of a plan are numbered: #12, ABC-7, M3b.
_TICKET = re.compile(r"#\d+|[A-Z]{1,6}-?\d+(?:\.\d+)?[a-z]?(?:-?\d)?")
_FAMILY = re.compile(r"(?:claude-)?([a-z]+)(?=$|[-\d])(?!.*\.[a-z]+$)")
_MODEL_VERSION = re.compile(r"[-/ ]?[a-z]?(\d(?:[.-]\d)?)(?!\d)")
_SECONDS = {Cue.SECOND: 1, Cue.MINUTE: 60, Cue.HOUR: 3600, Cue.DAY: 86400}
#: Words are compared by so many letters, which takes off most endings in any language.
_STEM = 6
_RECENT_PIECES, _RECENT_TITLES = 20_000, 32
#: The words with these cues are part of what a sentence is about, too.
_TOPICAL = frozenset({Cue.REGULAR, Cue.NUMBERED, Cue.MODEL})
#: Each of these is one term, in whatever word or language it is said.
ROLES = frozenset({Cue.MAIN, Cue.SPARE})


class Sort(StrEnum):
    """What a token is. Those after `NUMBER` are values, and named as a message names them."""

    WORD = "word"
    BREAK = "break"
    COLON = "colon"
    ARROW = "arrow"
    TICKET = "ticket"
    NUMBER = "number"
    DURATION = "duration"
    CLOCK = "time"
    PORT = "port"
    VERSION = "version"
    MODEL = "model"


class Token(Struct, frozen=True, gc=False):
    written: str
    sort: Sort = Sort.WORD
    #: What it is compared by. A compound has several, and a stop word none.
    terms: tuple[str, ...] = ()
    cues: frozenset[Cue] = frozenset()
    #: The same however it is written: 2h and 120 minutes have one.
    value: str = ""
    #: Whether it is an everyday word of one of the vault's languages.
    is_common: bool = False


class Tokenizer:
    def __init__(self, languages: Collection[str]) -> None:
        """`languages` are the vault's in the Latin script, other than English."""
        self.languages = (ENGLISH, *languages)
        self._cues = Cues([*ALWAYS_READ, *languages])
        self._stop_words = frozenset[str]().union(*map(stop_words, [*self.languages, "zh", "ru"]))
        self._phrase_ends = {phrase[-1] for phrase in self._cues.phrases}
        # A vault has millions of words, too many for a Memo.
        self._read = lru_cache(_RECENT_PIECES)(self._read_piece)
        #: For headings and the like, which many sentences share.
        self.title_tokens = lru_cache(_RECENT_TITLES)(self.tokens)

    def tokens(self, text: str) -> list[Token]:
        found: list[Token] = []
        for piece in _PIECE.findall(text):
            for token, may_join in self._read(piece):
                if not (found and (may_join or found[-1].sort in _OPEN_ENDED) and self._join(found, token)):
                    found.append(token)
        return found

    def terms(self, text: str) -> set[str]:
        return {term for piece in _PIECE.findall(text) for token, _ in self._read(piece) for term in token.terms}

    def _read_piece(self, piece: str) -> tuple[tuple[Token, bool], ...]:
        """Each token, with whether it may belong to the one before it."""
        tokens = self._unspaced(piece) if CJK_CHARACTER.match(piece) else [self._token(piece)]
        return tuple((its, its.sort is Sort.NUMBER or fold(its.written) in self._phrase_ends) for its in tokens)

    def _unspaced(self, run: str) -> Iterator[Token]:
        for word in _words_between(self._cues.unspaced, run):
            cues = self._cues.of(word)
            is_term = len(word) > 1 and word not in self._stop_words and cues <= _TOPICAL
            yield Token(word, terms=(word,) if is_term else tuple(cues & ROLES), cues=cues)

    def _token(self, piece: str) -> Token:
        for sort, signs in ((Sort.BREAK, _BREAKS), (Sort.COLON, _COLONS), (Sort.ARROW, _ARROWS)):
            if piece in signs:
                return Token(piece, sort)
        folded = fold(piece)
        if _DATE.fullmatch(folded) or _HASH.fullmatch(folded):
            return Token(piece)
        if value := self._value(piece, folded):
            return value
        if _TICKET.fullmatch(piece):
            return Token(piece, Sort.TICKET, (folded,), value=folded)
        cues = self._cues.of(folded)
        if cues - _TOPICAL or folded in self._stop_words:
            return Token(piece, terms=tuple(cues & ROLES), cues=cues)
        name = folded.removesuffix("'s").rpartition("/")[2] if folded.count("/") > 1 else folded.removesuffix("'s")
        parts = (part for part in _PART.split(name) if part[1:] and part not in self._stop_words)
        terms = tuple(dict.fromkeys(_stem(part) for part in parts if not part.isdigit()))
        is_common = any(commonness(language, name) for language in self.languages)
        return Token(piece, terms=terms, cues=cues, is_common=is_common)

    def _value(self, piece: str, folded: str) -> Token | None:
        if port := _PORT.fullmatch(folded):
            return Token(f":{port[1]}", Sort.PORT, value=port[1])
        if _VERSION.fullmatch(folded):
            return Token(piece, Sort.VERSION, value=folded.removeprefix("v").removesuffix(".x"))
        if (clock := _CLOCK.fullmatch(folded)) and (clock[2] or clock[3]):
            hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
            return Token(piece, Sort.CLOCK, value=f"{hour}:{clock[2] or '00'}")
        if amount := _AMOUNT.fullmatch(folded):
            if not amount[2]:
                return Token(piece, Sort.NUMBER, value=amount[1])
            for unit in _SECONDS.keys() & self._cues.of(amount[2]) if piece[-1] != "M" else ():
                return Token(piece, Sort.DURATION, value=f"{float(amount[1]) * _SECONDS[unit]:.0f}")
        return self._model(piece, folded)

    def _model(self, piece: str, folded: str) -> Token | None:
        """As in "Sonnet", "gpt-4.1", "anthropic/claude-opus-4-1" and "mistral/large"."""
        for name in reversed(folded.split("/")) if folded.count("/") < 2 else ():
            family = _FAMILY.match(name)
            if family and Cue.MODEL in self._cues.of(family[1]):
                version = _MODEL_VERSION.match(name, family.end())
                number = version[1].replace("-", ".") if version else ""
                return Token(piece, Sort.MODEL, (family[1],), value=f"{family[1]} {number}")
        return None

    def _join(self, found: list[Token], token: Token) -> bool:
        """Make a token part of those before it, if it ends a phrase, or a value that has a space in it."""
        last, folded = found[-1], fold(token.written)
        written = f"{last.written} {token.written}"
        if last.sort is Sort.MODEL and last.value.endswith(" ") and (version := _MODEL_VERSION.fullmatch(folded)):
            found[-1] = replace(last, written=written, value=last.value + version[1].replace("-", "."))
        elif last.sort in (Sort.NUMBER, Sort.CLOCK) and (joined := self._value(written, fold(last.written) + folded)):
            if joined.sort not in (Sort.DURATION, Sort.CLOCK) or token.sort is not Sort.WORD:
                return False
            found[-1] = joined
        elif last.sort is Sort.NUMBER and Cue.PORT in token.cues:
            found.insert(-1, token)
            found[-1] = replace(last, sort=Sort.PORT)
        elif token.sort is Sort.NUMBER and Cue.PORT in last.cues:
            found.append(replace(token, sort=Sort.PORT))
        elif " " in (phrase := fold(written)) and (cues := self._cues.of(phrase)):
            found[-1] = Token(written, cues=cues)
        elif found[1:] and (cues := self._cues.of(fold(written := f"{found[-2].written} {written}"))):
            found[-2:] = [Token(written, cues=cues)]
        else:
            return False
        return True


_OPEN_ENDED = frozenset({Sort.NUMBER, Sort.CLOCK, Sort.MODEL})


def _words_between(cues: re.Pattern[str], run: str) -> Iterator[str]:
    """A cue of one character counts only as a word of its own, since many words have it in them."""
    waiting = ""
    for at, part in enumerate(cues.split(run)):
        if at % 2 and part[1:]:
            yield from (*(segment(waiting) if waiting else ()), part)
            waiting = ""
        else:
            waiting += part
    yield from segment(waiting) if waiting else ()


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM] if word.isalpha() and len(word) > 3 else word
