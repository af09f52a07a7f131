"""The free text of a query, taken apart: the words to search for, the days meant, and the kind of answer wanted."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date

from msgspec import Struct

from pmm_desktop.search.periods import DateRange, period_in
from pmm_desktop.text.cues import QUESTION_CUES, Cue, cue_pattern
from pmm_desktop.text.language import ENGLISH, Language, language_of_question, question_stop_words
from pmm_desktop.text.tokens import dictionary_words
from pmm_desktop.text.words import flat, fold, fold_in_place, without_points

_MOST_WORDS = 24
_MOST_KEYWORDS = 3
#: A stop word that is commoner than this is pure grammar.
_COMMONEST_CONTENT = 1.7
_PUNCTUATION = " ¿?？¡!！.。,:;\"'“”«»"


class Word(Struct, frozen=True):
    written: str
    folded: str
    #: The word is on a stop list. It adds to an entry's score, but finds no entry and is not required.
    is_weak: bool = False


class Question(Struct, frozen=True):
    text: str
    #: The text in `flat` form, for exact matching.
    exact: str
    words: list[Word]
    language: Language
    cues: frozenset[Cue]
    period: DateRange | None
    #: The words that name the period.
    period_text: str
    #: The X of "what do you know about X".
    subject: str
    #: The query is a few words with no grammar between them, to be found as they are.
    is_keyword: bool


def read_question(text: str, vault_languages: Collection[str], today: date, newest: date) -> Question:
    """Analyse the free text of a query. `newest` is the day of the vault's newest entry."""
    rest = text = without_points(unicodedata.normalize("NFC", text))
    every = _words_in(text, is_japanese=False)
    language = language_of_question(fold_in_place(text), [word.folded for word in every], vault_languages)
    if period := period_in(fold_in_place(text), language, today, newest):
        rest = _blank(text, period.start, period.end)
    cues, subject = set[Cue](), ""
    for cue in QUESTION_CUES:
        if cue is not Cue.EVENTS or period:
            for found in cue_pattern(language.main, cue).finditer(fold_in_place(rest)):
                cues.add(cue)
                rest = rest if cue in (Cue.TASKS, Cue.VERSION) else _blank(rest, *found.span())
                if cue is Cue.ABOUT:
                    after, before = rest[found.end() :].strip(_PUNCTUATION), rest[: found.start()].strip(_PUNCTUATION)
                    subject = before or after if language.main in ("ja", "ko", "tr") else after
    if period and period.first == period.last == today:
        cues.add(Cue.NOW)
    words = _content(text, _words_in(rest, is_japanese=language.main == "ja"), language.main)
    if all(word.is_weak for word in words) and not period:
        words, cues = [Word(word.written, word.folded) for word in words or every], cues if words else set()
    is_keyword = len(every) == len(words) <= _MOST_KEYWORDS and not text.rstrip().endswith(("?", "？"))
    words = list({word.folded: word for word in words}.values())[:_MOST_WORDS]
    period_text = text[period.start : period.end] if period else ""
    return Question(text, flat(text), words, language, frozenset(cues), period, period_text, subject, is_keyword)


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def _words_in(text: str, *, is_japanese: bool) -> list[Word]:
    written = dictionary_words(text, is_japanese=is_japanese)
    return [Word(word, folded) for word in written if (folded := fold(word))]


def _is_a_name(word: Word, text: str) -> bool:
    """Whether a word is capitalised straight after a lower-case one, as in "which Go version" or "the IT budget"."""
    befores = re.findall(rf"(\w+) +{re.escape(word.written)}(?![\w'’])", text)
    return len(word.written) > 1 and word.written[0].isupper() and any(map(str.islower, befores))


def _content(text: str, words: list[Word], grammar: str) -> list[Word]:
    content = []
    for word in words:
        if word.folded not in question_stop_words(grammar) or (grammar == ENGLISH and _is_a_name(word, text)):
            content.append(word)
        elif grammar != ENGLISH and Language((grammar,)).commonness(word.folded) < _COMMONEST_CONTENT:
            content.append(Word(word.written, word.folded, is_weak=True))
    return content
