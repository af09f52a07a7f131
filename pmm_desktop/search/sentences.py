"""The sentences of an entry, each with its place."""

from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.plain_text import plain_text, without_tags
from pmm_desktop.text.sentences import sentence_spans

_SILENT = frozenset(
    {Kind.CODE, Kind.FRONT_MATTER, Kind.COMMENT, Kind.RULE, Kind.TEMPLATE, Kind.TABLE_HEAD, Kind.MALFORMED}
    | {Kind.RELATIONSHIP, Kind.SIMILARITY, Kind.CLUSTER}
)
#: Longer ones are dumps of data.
_LONGEST_SENTENCE = 600


class Sentence(Struct, frozen=True, gc=False):
    path: str
    entry: Entry
    #: Where it starts in the entry's text.
    start: int
    #: As it stands there.
    source: str

    @property
    def text(self) -> str:
        """The sentence without markup. A task keeps its box, since an open one is no fact."""
        return plain_text(without_tags(self.source), ("☐ ", "☑ ")).strip("| ")

    def line_of(self, written: str) -> int:
        """The line of the file that has one of its words."""
        at = max(0, self.source.lower().find(written.lower().partition(" ")[0]))
        return self.entry.line + self.entry.text.count("\n", 0, self.start + at)


def sentences_in(path: str, entry: Entry) -> Iterator[Sentence]:
    for start, end in () if entry.kind in _SILENT else sentence_spans(entry.text):
        if end - start <= _LONGEST_SENTENCE and "~~" not in entry.text[start:end]:
            yield Sentence(path, entry, start, entry.text[start:end])
