"""Find known credentials in a text, even after the app has shortened them or made a name or an id of them.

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

#: A value with fewer letters and digits is matched only exactly as it was written.
_SHORTEST_LOOSE_MATCH = 6
#: The same minimum for a value of letters alone, which is likelier to be a word by chance.
_SHORTEST_LOOSE_WORD = 10
#: A random-looking part of a value is masked wherever it stands, if it has this many characters.
_MIN_RANDOM_PART = 12
#: A part of a value with this many mixed letters and digits is masked where it is a word, as in a subject's name.
_MIN_MIXED_WORD = 8
#: The start of a value before an ellipsis, or its end after one, is masked if it has this many characters.
_MIN_TRUNCATED = 4
#: The length of a card's security code.
_SHORTEST_VALUE = 3
#: This many searches of a short text take as long as one dictionary look-up of a part of it.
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
    """One way in which a credential, or a recognisable piece of it, may be written."""

    value: str
    #: The form's letters and digits, as they are and in lower case.
    letters: str
    key: str
    #: The positions in `key` before which the value has a sign or a space.
    breaks: frozenset[int]


class _Needles:
    """A set of strings to search texts for. They are indexed by prefix, to search short texts quickly."""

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
        #: The values as they were written, by every run of `_MIN_TRUNCATED` letters that they contain.
        self._containing: dict[str, set[_Form]] = defaultdict(set)
        for value in values - self._leads.keys():
            self._learn(value)
        self._values, self._anchor_needles = _Needles(values), _Needles(self._anchors)

    def exact_spans(self, text: str, *, with_ordinary: bool = True) -> list[Span]:
        """Return the spans where a credential occurs verbatim. `with_ordinary` includes plain-word passwords."""
        present = (value for value in self._values.found_in(text) if with_ordinary or value not in self._leads)
        return _merged([span for value in present for span in self._as_written(text, value)])

    def spans(self, text: str, *, with_ordinary: bool = True) -> list[Span]:
        """Return the sorted, disjoint spans that hold a known credential, be it verbatim, reformatted or cut short."""
        found = self.exact_spans(text, with_ordinary=with_ordinary)
        if "%" in text:
            found += self._url_encoded(text)
        letters = _letters_of(text)
        key = lower_in_place(letters)
        anchors = self._anchor_needles.found_in(key)
        truncated = list(self._truncated(text, letters)) if "…" in text else []
        if anchors or truncated:
            places = [at for word in _WORD.finditer(text) for at in range(*word.span())]
            for start, end, form in (*self._loose(text, key, places, anchors), *truncated):
                found.append(_with_its_signs(text, places[start], places[end - 1] + 1, form.value))
        return _merged(found) if len(found) > 1 else found

    def _learn(self, value: str) -> None:
        bare = _ARMOUR.sub(" ", value)
        whole = _form(value, bare)
        for at in range(len(whole.letters) - _MIN_TRUNCATED + 1):
            self._containing[whole.letters[at : at + _MIN_TRUNCATED]].add(whole)
        # A subject's id has no accents, and no s at its end.
        wholes = {bare, escape(bare), unquote(bare), fold(bare), bare.removesuffix("s")}
        pieces = {word for word in _WORD.findall(bare) if _is_mixed(word) or _is_random(word)}
        for form in (_form(value, written) for written in wholes | pieces):
            if len(form.key) >= (_SHORTEST_LOOSE_MATCH if _is_mixed(form.key) else _SHORTEST_LOOSE_WORD):
                for offset in (0, max(0, len(form.key) - _MIN_MIXED_WORD)):
                    self._anchors[form.key[offset : offset + _MIN_MIXED_WORD]].add((form, offset))

    def _as_written(self, text: str, value: str) -> Iterator[Span]:
        needs_room = not _is_mixed(value) or len(value) < _SHORTEST_LOOSE_MATCH
        for start in positions_of(value, text):
            end = start + len(value)
            if (not needs_room or _stands_alone(text, start, end)) and self._is_meant(text, start, end):
                yield Span(start, end, value)

    def _url_encoded(self, text: str) -> Iterator[Span]:
        """Yield the spans where a credential is URL-encoded, in whole or in part, such as "p%40ss!" for "p@ss!"."""
        for value in self._values.found_in(f"{unquote(text)}\n{unquote_plus(text)}"):
            if not (value.isascii() and value.isalnum()) and value not in self._leads:
                copies = re.finditer("".join(map(_plain_or_encoded, value)), text)
                yield from (Span(*copy.span(), value) for copy in copies if copy[0] != value)

    def _is_meant(self, text: str, start: int, end: int) -> bool:
        """Return whether `text[start:end]`, which equals a known credential, is used as one here.

        A password that is also an ordinary word counts only after a label such as "password", or after the same word
        as where it was first found.
        """
        if (leads := self._leads.get(text[start:end])) is None:
            return True
        if lead := word_before(text, start):
            before = text[max(0, start - LEAD_REACH) : start].rpartition("\n")[2]
            labels = re.finditer(LABEL, before, re.IGNORECASE)
            return lead in leads or any(not label["KEY"] for label in labels)
        return "" in leads and not _WORD.search(text[end : end + LEAD_REACH].partition("\n")[0])

    def _loose(self, text: str, key: str, places: list[int], anchors: list[str]) -> Iterator[tuple[int, int, _Form]]:
        """Yield the matches of known credentials in `text`, ignoring case and punctuation, as ranges of `key`.

        `key` is the letters and digits of `text` in lower case, and `places` has the position of each in `text`.
        `anchors` are the credential fragments found in `key`.
        """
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

    def _truncated(self, text: str, letters: str) -> Iterator[tuple[int, int, _Form]]:
        """Yield the ranges of `letters` (the letters and digits of `text`) that are a credential cut short by "…"."""
        for cut in accumulate(len(_letters_of(part)) for part in text.split("…")[:-1]):
            before, after = letters[max(0, cut - _MIN_TRUNCATED) : cut], letters[cut : cut + _MIN_TRUNCATED]
            for form in self._containing.get(before, ()):
                lengths = (at + _MIN_TRUNCATED for at in positions_of(before, form.letters))
                yield from ((cut - n, cut, form) for n in lengths if letters.endswith(form.letters[:n], 0, cut))
            for form in self._containing.get(after, ()):
                ends = (form.letters[at:] for at in positions_of(after, form.letters))
                yield from ((cut, cut + len(end), form) for end in ends if letters.startswith(end, cut))


def _form(value: str, written: str) -> _Form:
    words = _WORD.findall(written)
    return _Form(value, letters := "".join(words), lower_in_place(letters), frozenset(accumulate(map(len, words))))


def _plain_or_encoded(character: str) -> str:
    encoded = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    return f"(?:(?i:{encoded})|{'[ +]' if character == ' ' else re.escape(character)})"


def _letters_of(text: str) -> str:
    return text.translate(_ASCII_SIGNS) if text.isascii() else _NO_WORD.sub("", text)


def _shared_start(text: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, text, other)))


def _is_mixed(text: str) -> bool:
    return any(map(str.isdigit, text)) and any(map(str.isalpha, text))


def _is_random(letters: str) -> bool:
    """Return whether a string is long, and switches between digits, capitals and small letters more than words do."""
    runs = _KIND_OF_CHARACTER.findall(letters)
    return len(letters) >= _MIN_RANDOM_PART and letters.isascii() and len(runs) * 3 >= min(len(letters), 24)


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 3) : start], text[end : end + 2]
    if text[start:end].isdigit() and (_NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after)):
        return False
    is_option = before == " -p"  # mysql takes its password with no space.
    return (is_option or not _SPACED_LETTER.match(before[-1:])) and not _SPACED_LETTER.match(after)


def _with_its_signs(text: str, start: int, end: int, value: str) -> Span:
    """Widen a match to include the punctuation that `value` begins and ends with, where the text has it too."""
    words = list(_WORD.finditer(value))
    head, tail = value[: words[0].start()], value[words[-1].end() :]
    return Span(start - len(head) * text.endswith(head, 0, start), end + len(tail) * text.startswith(tail, end), value)


def _merged(spans: list[Span]) -> list[Span]:
    """Merge overlapping spans. A merged span keeps the credential of its earliest part, or the longest on a tie."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.end - s.start != len(s.value), s.value)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged
