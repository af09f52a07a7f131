"""`Passage`, a citation of text in a file, and the other targets of links: graph nodes, subjects and web addresses."""

import re

from msgspec import Struct

_LINE_END = re.compile(r"\r\n?|\n")


class Passage(Struct, frozen=True, gc=False):
    """A citation: some text with its file, line and revision. Findings, search results, quotes and repairs use it."""

    #: The note's path in the vault. Empty for a commit's message.
    file: str
    #: Counted from 1. 0 stands for the file as a whole.
    line: int = 0
    #: The commit or snapshot in which `line` counts. Empty for the file on disk.
    revision: str = ""
    #: The text finds the passage again once its line has moved. Empty where only the place matters.
    text: str = ""
    #: The day on which the text was written, if that is known and matters.
    date: str = ""

    @property
    def last_line(self) -> int:
        return self.line + len(_LINE_END.findall(self.text))

    @property
    def citation(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}"
        return f"commit {self.revision[:7]}" if self.revision else self.file

    def lines_in(self, lines: list[str]) -> range | None:
        """The range of `lines`, counted from 0, that equals this passage's text. None if the text is empty or absent.

        If the text occurs several times, the copy nearest to `self.line` is chosen.
        """
        wanted = self.text.split("\n")
        starts = [at for at, line in enumerate(lines) if line == wanted[0] and lines[at : at + len(wanted)] == wanted]
        if not self.text or not starts:
            return None
        start = min(starts, key=lambda at: abs(at + 1 - self.line))
        return range(start, start + len(wanted))


class NodeName(Struct, frozen=True):
    id: str


class SubjectName(Struct, frozen=True):
    """A link to a subject, by its name, an alias or its id."""

    name: str


class WebAddress(Struct, frozen=True):
    url: str


Target = Passage | NodeName | WebAddress


class Reference(Struct, frozen=True):
    title: str
    detail: str
    target: Target
