"""A file as lines of bytes, so that a repair keeps every byte that it doesn't change, such as line ends."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.text.alignment import differences


class Splice(Struct, frozen=True):
    """A replacement of the lines from `start` up to `stop`, counted from 0, with `lines`."""

    start: int
    stop: int
    lines: Sequence[bytes] = ()


class Lines(Struct, frozen=True):
    #: The file's lines. Each has a line end, even the last.
    all: list[bytes]
    #: The line end that the file uses most.
    line_end: bytes = b"\n"
    byte_order_mark: bytes = b""
    #: Whether the file on disk has no line end after its last line.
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
        return [line.encode() + self.line_end for line in lines]

    def taken_from(self, other: "Lines", start: int, stop: int) -> list[bytes]:
        """Return lines `start` to `stop` of `other` with this file's line ends, which may differ from those in git."""
        lines = other.all[start:stop]
        return lines if other.line_end == self.line_end else [bare(line) + self.line_end for line in lines]

    def rewritten(self, start: int, old: list[str], new: list[str]) -> "Lines":
        """Return a copy in which the `old` lines at `start` are replaced with `new`. Equal lines keep their bytes."""
        return self.spliced(
            Splice(start + gone.start, start + gone.stop, self.written(new[came.start : came.stop]))
            for gone, came in differences(old, new)
        )

    def spliced(self, splices: Iterable[Splice]) -> "Lines":
        """Return a copy with the splices applied. A line that several splices cover is removed only once."""
        lines, at = list[bytes](), 0
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
            lines += [*self.all[at : splice.start], *splice.lines]
            at = max(at, splice.stop)
        return replace(self, all=lines + self.all[at:])


def lines_of(text: str) -> list[str]:
    """The lines of a text that has plain line ends, without them."""
    return text.removesuffix("\n").split("\n") if text else []


def bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _end_of(line: bytes) -> bytes:
    return line[len(bare(line)) :]
