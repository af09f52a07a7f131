"""Extract a possible credential from a given position in a text, without the quotes or markup around it."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from pmm_desktop.credentials.prose.labels import CredentialKind
from pmm_desktop.text.words import CJK


class Evidence(Enum):
    """How strongly the surrounding text suggests that a value is a credential: `password: x` more than `admin / x`."""

    #: `password: x`, a cell below "Password", or a command's option.
    STATED = auto()
    #: "The password is x", where x may as well be "wrong".
    SENTENCE = auto()
    #: `password x`, `password reset: x`, or `admin / x`.
    NEARBY = auto()


class Candidate(Struct, frozen=True):
    kind: CredentialKind
    start: int
    value: str
    evidence: Evidence
    label: str = ""
    is_quoted: bool = False
    #: The text after the value on its line, or in its cell.
    rest: str = ""
    #: The text just before the value on its line, which includes its label.
    before: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.value)


#: How many characters around a label are examined. The limit keeps the time linear for a very long line.
REACH = 400
#: A column's title or a heading that is longer than this only mentions a credential, and announces none.
LONGEST_TITLE = 40
_UNSPACED = f"{CJK}\uac00-\ud7af，。、；：！（）「」【】"
_QUOTED = (
    r"``(?P<q1> ?[^\n]+? ?)``|`(?P<q2>[^`\n]+)`|\"(?P<q3>(?:[^\"\\\n]|\\.)+)\"(?!\w)|'(?P<q4>[^'\n]+)'(?!\w)"
    r"|[“„«「‘](?P<q5>[^“”»」’\n]+)[“”»」’]|<code>(?P<q6>[^\n]+?)</code>"
)
_BOLD = r"\*\*(?P<bold>[^\s*][^\n]*?)\*\*(?!\w)"
_STRUCK = r"~~[`*]*(?P<struck>[^\n]+?)[`*]*~~"
_VALUE = re.compile(rf"(?:\*\*|__|[*_])?(?:{_QUOTED})|{_BOLD}|{_STRUCK}|(?P<bare>[^\s{_UNSPACED}]+)")
#: In `user=ana;password=x;host=db`, the next setting ends a value.
_NEXT_SETTING = re.compile(r"[;&,][A-Za-z_]{2,}=|<br|</\w+>|→|->(?=\w*\d)|\]\]|\]\(|\\n")
#: In "Settings → Security", the arrow leads to no new value.
_MENU_PATH = re.compile(r"[A-Z][a-z]+ (?:→|->|=>) [A-Z][a-z]+\b")
#: Between an old value and a new one: `~~old~~ new`, `old → new`, `new (was old)`.
_BEFORE_ANOTHER_VALUE = re.compile(r" ?(?:→|->|=>) ?|(?<=~~) +(?:now:? )?| \((?:was|now|previously|old):? ")


def values_at(
    text: str, at: int, end: int, kind: CredentialKind, evidence: Evidence, label: str = ""
) -> Iterator[Candidate]:
    """Yield the possible credential that begins at `at`, unquoted, and any old or new one beside it ("old → new")."""
    end, before = min(end, at + REACH), text_before(text, at)
    while (found := _VALUE.match(text, at, end)) and found.lastgroup:
        written, is_bare = found[found.lastgroup], found.lastgroup == "bare"
        if not (value := _trimmed(written) if is_bare else written.strip()):
            return
        start = found.start(found.lastgroup) + written.find(value)
        value_end = start + len(value) if is_bare else found.end()
        link = None if _MENU_PATH.match(text, start, end) else _BEFORE_ANOTHER_VALUE.match(text, value_end, end)
        rest = "" if link else text[value_end:end]
        yield Candidate(kind, start, value, evidence, label, found.lastgroup.startswith("q"), rest, before)
        if not link:
            return
        at = link.end()


def text_before(text: str, at: int) -> str:
    return text[max(0, at - LONGEST_TITLE) : at].rpartition("\n")[2]


def _trimmed(word: str) -> str:
    word = _NEXT_SETTING.split(word, maxsplit=1)[0].removeprefix("**").lstrip("`\"'")
    while True:
        shorter = word.rstrip(".,;:`\"'|\\").removesuffix("**").removesuffix("~~")
        for opening, closing in ("()", "[]", "{}"):
            if shorter.endswith(closing) and shorter.count(closing) > shorter.count(opening):
                shorter = shorter[:-1]
        if len(shorter) > 2 and shorter[0] == shorter[-1] and shorter[0] in "*_":
            shorter = shorter[1:-1]
        if shorter == word:
            return word
        word = shorter
