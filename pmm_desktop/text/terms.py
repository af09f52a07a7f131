"""The forms in which a query and an entry are compared."""

import re

from pmm_desktop.text.words import fold

_INNER_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d)|(?<=\d)(?=[A-Z])")


def flat(text: str) -> str:
    """The form in which texts are compared for an exact match: without case, accents, line breaks or bold."""
    return " ".join(fold(text).replace("**", "").split())


def fold_in_place(text: str) -> str:
    """Folded, with each character where it was."""
    folded = fold(text)
    return folded if len(folded) == len(text) else "".join(fold(character)[:1] or " " for character in text)


def identifier_parts(word: str) -> list[str]:
    """`maxHTTPRetries` has three, and an ordinary word one."""
    return _INNER_BOUNDARY.split(word)
