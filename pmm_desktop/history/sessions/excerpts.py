"""Shorten a user's request or a session's title, and mask whatever in it could be a credential.

Masking a harmless word in an excerpt does no harm. So every value that stands where a credential would is masked, and
so is every random-looking word, even a commit id: people paste keys with no label.
"""

import re
from functools import lru_cache

from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.words import with_labels

LONGEST_REQUEST = 200
LONGEST_TITLE = 80
MASKED = "[masked]"
#: This many characters beyond the excerpt's end are examined, so that a key at the cut is seen whole.
_MARGIN = 2000
#: Stored excerpts are masked again at each refresh of the vault, so the results are cached.
_CACHED_EXCERPTS = 20_000
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)", re.DOTALL)
_AFTER_MAIL_ADDRESS = re.compile(r"(@[\w.-]+\.\w+ ?[ /:|] ?)(?=[^\s\d]*\d)[!-~]{6,}")
_WORD = re.compile(r"[!#-&*-+\--;=?-Z^_a-z~]+")
#: Matches letters and digits mixed, with or without signs, or letters that change case as no word or name does.
_MACHINE_MADE = re.compile(
    r"(?<![A-Za-z\d])(?:(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{8}|[A-Za-z]{24}|[A-Z]{20}|\d{13})"
    r"|(?:[a-z]{1,2}[A-Z]{1,2}){4}|(?:[A-Za-z]+\d+[_-]?){4}"
    r"|^(?=.*[A-Za-z])(?=.*\d)(?=.*[!#$%&@]).{7}"
)
#: In a text that mentions a credential, even this short a mix of letters and digits is masked.
_MIXED = re.compile(r"(?=.*[A-Za-z])(?=.*\d)[^./]{5,}\.?$")


def excerpt(text: str, most: int) -> str:
    """Return `text` on one line of at most `most` characters, with anything that could be a credential masked."""
    from pmm_desktop.credentials.prose.suspects import speaks_of_a_credential  # See `_without_suspects`.

    text = _without_suspects(_PRIVATE_KEY.sub(MASKED, text[: most + _MARGIN]))
    text = _AFTER_MAIL_ADDRESS.sub(rf"\1{MASKED}", _without_suspects(" ".join(text.split())))
    is_spoken_of = speaks_of_a_credential(text)

    def masked(word: re.Match[str]) -> str:
        return MASKED if _MACHINE_MADE.search(word[0]) or (is_spoken_of and _MIXED.match(word[0])) else word[0]

    return shorten(_WORD.sub(masked, text), most)


@lru_cache(_CACHED_EXCERPTS)
def masked_again(stored: str) -> str:
    """Mask a stored excerpt again, since the credential detector may have improved since the excerpt was stored."""
    return _without_suspects(stored)


def _without_suspects(text: str) -> str:
    # The patterns are slow to compile, and the window imports this module for its constants.
    from pmm_desktop.credentials.prose.suspects import suspects_in

    return with_labels(text, sorted((suspect.start, suspect.end, MASKED) for suspect in suspects_in(text)))
