"""A credential's value, with what it takes to know it again."""

import re

from msgspec import Struct

_WORD = re.compile(r"[^\W_]+")
#: A word that is further before a value than this is not taken to lead to it.
LEAD_REACH = 40


class Secret(Struct, frozen=True, array_like=True, gc=False):
    value: str
    #: The rule that found it, in words: "github pat".
    kind: str
    #: Only for a value that is also an ordinary word or number: `word_before` it, where it was found.
    lead: str | None = None


def word_before(text: str, at: int) -> str:
    """The last on its line before a position, in lower case. Empty if there is none."""
    words = _WORD.findall(text[max(0, at - LEAD_REACH) : at].rpartition("\n")[2])
    return words[-1].lower() if words else ""
