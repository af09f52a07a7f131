"""The words that turn a statement or a rule into its opposite. They are listed in negations.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

from pmm_desktop.text.cues import phrase_pattern
from pmm_desktop.text.terms import fold_in_place
from pmm_desktop.text.words import words


def without_negations(text: str) -> list[str]:
    """The text's other words."""
    folded = fold_in_place(text.replace("’", "'"))
    for pattern in _patterns():
        folded = pattern.sub(" ", folded)
    return words(folded)


@cache
def _patterns() -> list[re.Pattern[str]]:
    table: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [phrase_pattern(language, phrases.split(", ")) for language, phrases in table.items()]
