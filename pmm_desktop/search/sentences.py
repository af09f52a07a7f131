"""A file's entries as sentences, each with what it is said of."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.search.passages import leads_in
from pmm_desktop.text.markup import ATTRIBUTION, LIST_MARKER, PROMOTION_SCORES
from pmm_desktop.text.parsing.entry import Entry, Kind

_SILENT = frozenset(
    {Kind.CODE, Kind.FRONT_MATTER, Kind.COMMENT, Kind.RULE, Kind.TEMPLATE, Kind.TABLE_HEAD, Kind.MALFORMED}
    | {Kind.RELATIONSHIP, Kind.SIMILARITY, Kind.CLUSTER}
)
#: A line break ends a sentence only before a label or a list marker, since prose may be wrapped.
_END = re.compile(
    r"(?<=[.!?;])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)[*_)]*\s+|(?<=[。！？；])| · "
    r"|\n(?=[\s>]*(?:[-*+] |\d+\. |\**[A-Z][\w ]{1,20}:))"
)
_LINK_TARGET = re.compile(r"\[\[[^\[\]|\n]*\||(?<=\])\([^()\n]*\)")
#: Longer ones are dumps of data.
_LONGEST_SENTENCE, _LONGEST_LEAD = 600, 120


class Sentence(Struct, frozen=True, gc=False):
    path: str
    entry: Entry
    #: Where it starts in the entry's text.
    start: int
    #: As it stands there.
    source: str
    #: The line that its entry hangs from, if there is one.
    lead: str = ""
    #: The entries just before and after its own, under the same heading.
    neighbours: tuple[Entry, ...] = ()

    @property
    def text(self) -> str:
        """Without markup. A task's box is a sign that the cues list."""
        text = self.source
        if marker := LIST_MARKER.match(text):
            box = "☐ " if marker[0].endswith("[ ] ") else "☑ " if marker[0].endswith("] ") else ""
            text = box + text[marker.end() :]
        if "[" in text:
            text = _LINK_TARGET.sub("", ATTRIBUTION.sub("", PROMOTION_SCORES.sub("", text)))
        return text.replace("**", "").strip("|# ")

    def line_of(self, written: str) -> int:
        """The line of the file that has one of its words."""
        at = max(0, self.source.lower().find(written.lower().partition(" ")[0]))
        return self.entry.line + self.entry.text.count("\n", 0, self.start + at)


def sentences_in(path: str, entries: list[Entry]) -> Iterator[Sentence]:
    for at, (entry, distance) in enumerate(zip(entries, leads_in(entries), strict=True)):
        if entry.kind in _SILENT:
            continue
        lead, start = entries[at - distance].text[:_LONGEST_LEAD] if distance else "", 0
        neighbours = tuple(its for its in entries[max(0, at - 2) : at + 2] if its.headings == entry.headings)
        for stop, resume in (*(end.span() for end in _END.finditer(entry.text, 5)), (len(entry.text), 0)):
            if 0 < stop - start <= _LONGEST_SENTENCE and "~~" not in entry.text[start:stop]:
                yield Sentence(path, entry, start, entry.text[start:stop], lead, neighbours)
            start = resume
