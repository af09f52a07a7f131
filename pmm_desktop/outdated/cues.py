"""The words that say where a matter stands. They are listed in cues.toml."""

import re
import tomllib
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from pmm_desktop.parsing.words import CJK_CHARACTER, fold

#: No word of theirs can be taken for an English one, so they hold in every vault.
ALWAYS_READ = ("any", "en", "ar", "hi", "ja", "ko", "ru", "uk", "zh")
#: A cue that ends in `*` matches words that are up to so many letters longer.
_LONGEST_ENDING = 7


class Cue(StrEnum):
    """cues.toml says what each means. A word may be several."""

    OPEN = auto()
    OPEN_ALONE = auto()
    DONE = auto()
    RELEASED = auto()
    GONE = auto()
    NOW = auto()
    PAST = auto()
    UNSURE = auto()
    NOT = auto()
    FORBID = auto()
    ALLOW = auto()
    REGULAR = auto()
    LIMIT = auto()
    MAIN = auto()
    SPARE = auto()
    FIELD = auto()
    NUMBERED = auto()
    FROM = auto()
    TO = auto()
    PORT = auto()
    SECOND = auto()
    MINUTE = auto()
    HOUR = auto()
    DAY = auto()
    MODEL = auto()


class Cues:
    """Those of some languages, folded."""

    def __init__(self, languages: Iterable[str]) -> None:
        self._listed: dict[str, frozenset[Cue]] = {}
        for language in languages:
            for name, phrases in _table().get(language, {}).items():
                for phrase in map(fold, phrases.split(", ")):
                    self._listed[phrase] = self._listed.get(phrase, frozenset()) | {Cue(name)}
        longest_first = sorted(self._listed, key=len, reverse=True)
        #: Finds those in scripts that have no spaces. It has one group, so that `split` keeps them.
        self.unspaced = re.compile(f"({'|'.join(filter(CJK_CHARACTER.match, longest_first))})")
        self.phrases = {tuple(phrase.split()) for phrase in self._listed if " " in phrase}

    def of(self, folded: str) -> frozenset[Cue]:
        stems = (f"{folded[: len(folded) - cut]}*" for cut in range(min(_LONGEST_ENDING + 1, len(folded))))
        return next((self._listed[form] for form in (folded, *stems) if form in self._listed), frozenset())


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
