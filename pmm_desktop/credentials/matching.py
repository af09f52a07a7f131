"""Where known credentials stand in a text, also after the app has shortened them or made a name or an id of them.

Values are compared by their letters and digits alone, since markup, quotes and case are the first things to go.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from pmm_desktop.credentials.prose.labels import LABEL
from pmm_desktop.credentials.secret import LEAD_REACH, Secret, word_before
from pmm_desktop.text.words import CJK, fold, lower_in_place, positions_of

#: With fewer letters and digits, a value is known only as it was written.
_SHORTEST_LOOSE_MATCH = 6
#: The same for a value of letters alone, which is likelier to be a word by chance.
_SHORTEST_LOOSE_WORD = 10
#: So many random characters of a value give it away wherever they stand.
_TELLING_PART = 12
#: So many of its letters and digits, mixed, give it away where they stand as a word. A subject's name may be one.
_TELLING_WORD = 8
#: So many of its first characters before an ellipsis, or of its last after one, are what is left of a value.
_SHORTEST_STUMP = 4
#: A card's security code.
_SHORTEST_VALUE = 3
#: So many searches of a short text take as long as one look-up of a part of it.
_SEARCHES_FOR_A_LOOK_UP = 3
_WORD = re.compile(r"[^\W_]+")
_NO_WORD = re.compile(r"[\W_]+")
_ASCII_SIGNS = dict.fromkeys(code for code in range(128) if not chr(code).isalnum())
_SPACED_LETTER = re.compile(rf"[^\W_{CJK}\uac00-\ud7af]")
_ARMOUR = re.compile(r"-----[A-Z ]+-----")
_KIND_OF_CHARACTER = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+|\D")
#: A number that goes on in one of these ways is a date, a version or a larger amount.
_NUMBER_BEFORE = re.compile(r"\d[.,:/-]$")
_NUMBER_AFTER = re.compile(r"[.,:/-]\d")


class Span(NamedTuple):
    start: int
    end: int
    value: str


class _Form(NamedTuple):
    """A way in which a value, or a telling piece of it, may be written."""

    value: str
    #: Its letters and digits, as they are and in lower case.
    letters: str
    key: str
    #: The positions in `key` before which the value has a sign or a space.
    breaks: frozenset[int]


class _Needles:
    """Strings to look for. Where they outnumber a text's characters, it is quicker to look the text's parts up."""

    def __init__(self, needles: Iterable[str]) -> None:
        self._all = list(needles)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for needle in self._all:
            self._by_start[needle[:_SHORTEST_VALUE]].append(needle)

    def found_in(self, text: str) -> list[str]:
        likely = self._all
        if len(likely) > _SEARCHES_FOR_A_LOOK_UP * len(text):
            starts = {text[at : at + _SHORTEST_VALUE] for at in range(len(text))}
            likely = [needle for start in starts for needle in self._by_start.get(start, ())]
        return [needle for needle in likely if needle in text]


class Matcher:
    def __init__(self, secrets: Iterable[Secret]) -> None:
        #: For each value that is also an ordinary word, the words that led to it.
        self._leads: dict[str, set[str]] = defaultdict(set)
        values = set()
        for secret in secrets:
            values.add(secret.value)
            if secret.lead is not None:
                self._leads[secret.value].add(secret.lead)
        #: By the part of its key that is looked for: a form, and where in the key that part begins.
        self._anchors: dict[str, set[tuple[_Form, int]]] = defaultdict(set)
        #: By every stretch of `_SHORTEST_STUMP` letters that they have, the values as they were written.
        self._having: dict[str, set[_Form]] = defaultdict(set)
        for value in values - self._leads.keys():
            self._learn(value)
        self._values, self._anchor_needles = _Needles(values), _Needles(self._anchors)

    def exact_spans(self, text: str, *, with_ordinary: bool = True) -> list[Span]:
        """Where a value stands as it was written. `with_ordinary` includes those that are also ordinary words."""
        present = (value for value in self._values.found_in(text) if with_ordinary or value not in self._leads)
        return _merged([span for value in present for span in self._as_written(text, value)])

    def spans(self, text: str, *, with_ordinary: bool = True) -> list[Span]:
        """Where a value stands in any form. They are in order, and none overlaps another."""
        found = self.exact_spans(text, with_ordinary=with_ordinary)
        if "%" in text:
            found += self._url_encoded(text)
        letters = _letters_of(text)
        key = lower_in_place(letters)
        anchors = self._anchor_needles.found_in(key)
        stumps = list(self._stumps(text, letters)) if "…" in text else []
        if anchors or stumps:
            places = [at for word in _WORD.finditer(text) for at in range(*word.span())]
            for start, end, form in (*self._loose(text, key, places, anchors), *stumps):
                found.append(_with_its_signs(text, places[start], places[end - 1] + 1, form.value))
        return _merged(found) if len(found) > 1 else found

    def _learn(self, value: str) -> None:
        bare = _ARMOUR.sub(" ", value)
        whole = _form(value, bare)
        for at in range(len(whole.letters) - _SHORTEST_STUMP + 1):
            self._having[whole.letters[at : at + _SHORTEST_STUMP]].add(whole)
        # A subject's id has no accents, and no s at its end.
        wholes = {bare, escape(bare), unquote(bare), fold(bare), bare.removesuffix("s")}
        pieces = {word for word in _WORD.findall(bare) if _is_mixed(word) or _is_random(word)}
        for form in (_form(value, written) for written in wholes | pieces):
            if len(form.key) >= (_SHORTEST_LOOSE_MATCH if _is_mixed(form.key) else _SHORTEST_LOOSE_WORD):
                for offset in (0, max(0, len(form.key) - _TELLING_WORD)):
                    self._anchors[form.key[offset : offset + _TELLING_WORD]].add((form, offset))

    def _as_written(self, text: str, value: str) -> Iterator[Span]:
        needs_room = not _is_mixed(value) or len(value) < _SHORTEST_LOOSE_MATCH
        for start in positions_of(value, text):
            end = start + len(value)
            if (not needs_room or _stands_alone(text, start, end)) and self._is_meant(text, start, end):
                yield Span(start, end, value)

    def _url_encoded(self, text: str) -> Iterator[Span]:
        """Programs differ in which signs they encode, so each sign may be written either way."""
        for value in self._values.found_in(f"{unquote(text)}\n{unquote_plus(text)}"):
            if not (value.isascii() and value.isalnum()) and value not in self._leads:
                copies = re.finditer("".join(map(_plain_or_encoded, value)), text)
                yield from (Span(*copy.span(), value) for copy in copies if copy[0] != value)

    def _is_meant(self, text: str, start: int, end: int) -> bool:
        """An ordinary word is the password only after a label, or in a place like the one where it was found."""
        if (leads := self._leads.get(text[start:end])) is None:
            return True
        if lead := word_before(text, start):
            before = text[max(0, start - LEAD_REACH) : start].rpartition("\n")[2]
            labels = re.finditer(LABEL, before, re.IGNORECASE)
            return lead in leads or any(not label["KEY"] for label in labels)
        return "" in leads and not _WORD.search(text[end : end + LEAD_REACH].partition("\n")[0])

    def _loose(self, text: str, key: str, places: list[int], anchors: list[str]) -> Iterator[tuple[int, int, _Form]]:
        """Stretches of `key`, whose characters stand at `places` in the text."""
        for anchor in anchors:
            for at in positions_of(anchor, key):
                for form, offset in self._anchors[anchor]:
                    before = _shared_start(key[max(0, at - offset) : at][::-1], form.key[:offset][::-1])
                    after = _shared_start(key[at : at + len(form.key)], form.key[offset:])
                    start, end, first = at - before, at + after, offset - before
                    matched = form.letters[first : offset + after]
                    breaks = {first + n - start for n in range(start + 1, end) if places[n] - places[n - 1] > 1}
                    is_enough = len(matched) == len(form.key) or _is_mixed(matched)
                    is_alone = _stands_alone(text, places[start], places[end - 1] + 1)
                    if _is_random(matched) or (is_enough and is_alone and breaks <= form.breaks):
                        yield start, end, form

    def _stumps(self, text: str, letters: str) -> Iterator[tuple[int, int, _Form]]:
        """Stretches of `letters` that begin a value and end at an ellipsis, or that end a value and begin at one."""
        for cut in accumulate(len(_letters_of(part)) for part in text.split("…")[:-1]):
            before, after = letters[max(0, cut - _SHORTEST_STUMP) : cut], letters[cut : cut + _SHORTEST_STUMP]
            for form in self._having.get(before, ()):
                lengths = (at + _SHORTEST_STUMP for at in positions_of(before, form.letters))
                yield from ((cut - n, cut, form) for n in lengths if letters.endswith(form.letters[:n], 0, cut))
            for form in self._having.get(after, ()):
                ends = (form.letters[at:] for at in positions_of(after, form.letters))
                yield from ((cut, cut + len(end), form) for end in ends if letters.startswith(end, cut))


def _form(value: str, written: str) -> _Form:
    words = _WORD.findall(written)
    return _Form(value, letters := "".join(words), lower_in_place(letters), frozenset(accumulate(map(len, words))))


def _plain_or_encoded(character: str) -> str:
    """A pattern for a character in a URL."""
    encoded = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    return f"(?:(?i:{encoded})|{'[ +]' if character == ' ' else re.escape(character)})"


def _letters_of(text: str) -> str:
    return text.translate(_ASCII_SIGNS) if text.isascii() else _NO_WORD.sub("", text)


def _shared_start(text: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, text, other)))


def _is_mixed(text: str) -> bool:
    return any(map(str.isdigit, text)) and any(map(str.isalpha, text))


def _is_random(letters: str) -> bool:
    """Whether they are many, and change between digits, capitals and small letters as no words do."""
    runs = _KIND_OF_CHARACTER.findall(letters)
    return len(letters) >= _TELLING_PART and letters.isascii() and len(runs) * 3 >= min(len(letters), 24)


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 3) : start], text[end : end + 2]
    if text[start:end].isdigit() and (_NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after)):
        return False
    is_option = before == " -p"  # mysql takes its password with no space.
    return (is_option or not _SPACED_LETTER.match(before[-1:])) and not _SPACED_LETTER.match(after)


def _with_its_signs(text: str, start: int, end: int, value: str) -> Span:
    """With the signs that the value begins and ends with, where the text has them too."""
    words = list(_WORD.finditer(value))
    head, tail = value[: words[0].start()], value[words[-1].end() :]
    return Span(start - len(head) * text.endswith(head, 0, start), end + len(tail) * text.startswith(tail, end), value)


def _merged(spans: list[Span]) -> list[Span]:
    """Of values that overlap, the first and longest gives its name to all. A whole value goes before a part."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda it: (it.start, -it.end, it.end - it.start != len(it.value), it.value)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged
