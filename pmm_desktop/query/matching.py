"""From an entry that was found to a hit, with the places in it that match."""

import re

from pmm_desktop.memo import Memo
from pmm_desktop.parsing.entry import Entry
from pmm_desktop.parsing.words import CJK, CJK_CHARACTER, WORD, fold, words
from pmm_desktop.query.hits import Hit, Via
from pmm_desktop.query.index import Origin

_ENDING = re.compile(r"(?<=\w{3})(ing|ies|ied|ed|es|[sey])$")


class HitMaker:
    """`exact` is the query's `flat` text, and `terms` are its content words."""

    def __init__(self, via: Via, exact: str, terms: list[str]) -> None:
        self._via, self._terms = via, terms
        self._exact = exact
        self._patterns = Memo[bool, re.Pattern[str]]()

    def hit(self, origin: Origin, entry: Entry, *, is_complete: bool) -> Hit:
        spans = self._matches(entry.text) if self._exact else []
        by_line: dict[int, set[str]] = {}
        offset, line = 0, entry.line
        for start, end in spans:
            line, offset = line + entry.text.count("\n", offset, start), start
            by_line.setdefault(line, set()).add(entry.text[start:end].lower())
        return Hit(
            file=origin.path,
            line=max(by_line, key=lambda line: sum(map(len, by_line[line])), default=entry.line),
            text=entry.text,
            date=entry.date or origin.date,
            attributions=entry.attributions,
            via=self._via,
            commit=origin.revision,
            kind=entry.kind,
            first_line=entry.line,
            matches=spans,
            is_complete=is_complete,
            through="" if self._via in (Via.DIRECT, Via.HISTORY) else self._terms[0],
            is_snapshot=bool(origin.is_snapshot),
        )

    def _matches(self, text: str) -> list[tuple[int, int]]:
        """The spans of `text` that match, in order."""
        folded = fold(text)
        if len(folded) != len(text):
            folded = "".join(fold(character)[:1] or " " for character in text)
        has_cjk = not folded.isascii() and bool(CJK_CHARACTER.search(folded))
        pattern = self._patterns.get(has_cjk, None, self._pattern, has_cjk=has_cjk)
        return [found.span() for found in pattern.finditer(folded) if found[0]]

    def _pattern(self, *, has_cjk: bool) -> re.Pattern[str]:
        """Leaving CJK out of a class takes milliseconds to compile, so it is done only for text that has some."""
        letter = rf"[^\W_{CJK}]" if has_cjk else r"[^\W_]"
        options = [r"\s+".join(map(re.escape, self._exact.split()))]
        for term in self._terms:
            if len(words(term)) > 1 or CJK_CHARACTER.match(term):
                options.append(r"\W?".join(map(re.escape, WORD.findall(term))))
            else:
                stem = re.escape(_ENDING.sub("", term))
                # The stem comes before the look-behind, so that the search can skip to it.
                options.append(rf"{stem}(?<!{letter}{stem}){letter}{{0,{4 if len(term) > 3 else 1}}}")
        return re.compile("|".join(options))
