"""A file as lines of bytes, so that all that a repair doesn't touch stays as it was saved."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.text.alignment import differences


class Splice(Struct, frozen=True):
    """New lines in place of those from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[bytes] = ()


class Lines(Struct, frozen=True):
    #: Each with a line end, the last one too.
    all: list[bytes]
    #: The commonest one.
    line_end: bytes = b"\n"
    byte_order_mark: bytes = b""
    #: The file has no line end after its last line.
    ends_open: bool = False

    @classmethod
    def of(cls, data: bytes) -> "Lines":
        mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
        lines = data[len(mark) :].splitlines(keepends=True)
        ends = Counter(filter(None, map(_end_of, lines)))
        line_end = ends.most_common(1)[0][0] if ends else b"\n"
        if ends_open := bool(lines) and not _end_of(lines[-1]):
            lines[-1] += line_end
        return cls(lines, line_end, mark, ends_open)

    @property
    def data(self) -> bytes:
        last = [bare(line) if self.ends_open else line for line in self.all[-1:]]
        return b"".join([self.byte_order_mark, *self.all[:-1], *last])

    def written(self, lines: Iterable[str]) -> list[bytes]:
        """New text as lines of this file."""
        return [line.encode() + self.line_end for line in lines]

    def taken_from(self, other: "Lines", start: int, stop: int) -> list[bytes]:
        """Another version's lines as lines of this one. Git may keep a file with other line ends than the disk."""
        lines = other.all[start:stop]
        return lines if other.line_end == self.line_end else [bare(line) + self.line_end for line in lines]

    def rewritten(self, start: int, old: list[str], new: list[str]) -> "Lines":
        """With `new` for the lines from `start` on that read as `old`. Those that stay the same keep their bytes."""
        return self.spliced(
            Splice(start + gone.start, start + gone.stop, self.written(new[came.start : came.stop]))
            for gone, came in differences(old, new)
        )

    def spliced(self, splices: Iterable[Splice]) -> "Lines":
        """Where splices overlap, a line is taken out once."""
        lines, at = list[bytes](), 0
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
            lines += [*self.all[at : splice.start], *splice.lines]
            at = max(at, splice.stop)
        return replace(self, all=lines + self.all[at:])


def bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _end_of(line: bytes) -> bytes:
    return line[len(bare(line)) :]
