"""A credential's value, with the context that is needed to recognise it elsewhere."""

import re

from msgspec import Struct

_WORD = re.compile(r"[^\W_]+")
#: How many characters before a value are searched for the word that leads to it.
LEAD_REACH = 40


class Secret(Struct, frozen=True, array_like=True, gc=False):
    value: str
    #: The rule that found it, in words: "github pat".
    kind: str
    #: Set only if the value is also an ordinary word or number: the word before it, where it was found.
    lead: str | None = None


def word_before(text: str, at: int) -> str:
    """Return the last word before a position on the same line, in lower case, or "" if there is none."""
    words = _WORD.findall(text[max(0, at - LEAD_REACH) : at].rpartition("\n")[2])
    return words[-1].lower() if words else ""
