"""Reduce a statement to its clauses and terms, by which it is recognised in other words."""

from functools import lru_cache
from itertools import zip_longest

from pmm_desktop.text.language import Language
from pmm_desktop.text.plain_text import plain_text, without_tags
from pmm_desktop.text.sentences import sentence_spans
from pmm_desktop.text.words import CJK_CHARACTER, words

#: The weight of each term. A term is a word, a word's first letters followed by `*`, or two characters and a space.
Terms = dict[str, float]
#: A word's term is this many of its first letters, which the forms of a word share in most languages.
_STEM_LETTERS = 5
_SHORTEST_STEM = 4
#: A word above this `Language.commonness`, such as "the" or "with", says nothing about a statement.
_TOO_COMMON = 1.8
#: Pairs of Chinese or Japanese characters overlap, so each counts as half a word.
_WEIGHT_OF_A_PAIR = 0.5
_RECENT_WORDS = 20_000


def terms_of(text: str, language: Language) -> Terms:
    found, terms = words(text), Terms()
    for word, following in zip_longest(found, found[1:], fillvalue=""):
        if CJK_CHARACTER.match(word):
            if CJK_CHARACTER.match(following):
                terms[f"{word} {following}"] = _WEIGHT_OF_A_PAIR
        elif not word.isalpha():
            terms[word] = 1
        elif term := _term_of(word, language):
            terms[term] = 1
    return terms


@lru_cache(_RECENT_WORDS)
def _term_of(word: str, language: Language) -> str:
    if len(word) == 1 or language.commonness(word) >= _TOO_COMMON:
        return ""
    stem = word.removesuffix("s")[:_STEM_LETTERS]
    return f"{stem}*" if len(stem) >= _SHORTEST_STEM else word


def shared_terms(terms: Terms, text: str) -> list[str]:
    """Those of `terms` that `text` has."""
    spaced = f" {' '.join(words(text))} "
    return [term for term in terms if (f" {term[:-1]}" if term[-1] == "*" else f" {term} ") in spaced]


def clauses_of(markdown: str) -> list[str]:
    """The sentences of a paragraph, item or row as plain text. A semicolon ends one too."""
    text = without_tags(markdown)
    return list(filter(None, (plain_text(text[start:end]) for start, end in sentence_spans(text))))
