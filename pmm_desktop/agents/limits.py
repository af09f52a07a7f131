"""An agent's limits on its start-up files: how much of each file it loads, and which lines it leaves out."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.storage.preferences import LoadProfile

#: From this share of a limit on, the user is warned.
NEAR_LIMIT = 0.85
_SETTINGS = ("files", "max_lines", "max_bytes", "max_characters", "total_characters", "head_percent")


class Unloaded(Struct, frozen=True):
    """A range of lines that are in a file, but that the agent does not load."""

    first: int
    last: int
    reason: str
    #: Whether the user configured this on purpose, in which case it is not reported.
    is_meant: bool = False


class Cap(Struct, frozen=True):
    """A limit on how much an agent loads of a file. Of a longer file, it loads only the start and end."""

    size: int
    head_percent: int
    tail_percent: int
    #: The limit in words, to follow "loads only" in a sentence.
    wording: str
    #: The size counts this encoding's units: characters, JavaScript's "utf-16-le" units, or "utf-8" bytes.
    encoding: str = "utf-32-le"

    def size_of(self, text: str) -> int:
        return len(text.encode(self.encoding, "replace")) // len(" ".encode(self.encoding))

    def characters_in(self, text: str, percent: int) -> int:
        """Return how many characters from the start of `text` fit in this percentage of the limit."""
        room = self.size * percent // 100 * len(" ".encode(self.encoding))
        return len(text.encode(self.encoding, "replace")[:room].decode(self.encoding, "ignore"))


class Unit(StrEnum):
    LINES = "lines"
    BYTES = "bytes"
    CHARACTERS = "characters"

    def of(self, lines: Iterable[str]) -> int:
        """Return the size of `lines` in this unit, counting their line ends."""
        if self is Unit.LINES:
            return sum(1 for _ in lines)
        return sum(len(line.encode() if self is Unit.BYTES else line) + 1 for line in lines)


class Usage(Struct, frozen=True):
    used: int
    #: None where the agent sets no limit.
    limit: int | None
    unit: Unit

    @property
    def share(self) -> float:
        return 0 if self.limit is None else self.used / max(1, self.limit)

    def __str__(self) -> str:
        return f"{self.used:,} {self.unit}" if self.limit is None else f"{self.used:,} of {self.limit:,} {self.unit}"


class Allowance(Struct, frozen=True):
    """One file that the agent loads at the start, together with the limits that apply to it."""

    #: The lines that count towards the limits, by line number.
    lines: dict[int, str]
    profile: LoadProfile = LoadProfile("", "", ())
    #: None where characters are not limited. A cap of 0 leaves the whole file out.
    cap: Cap | None = None
    #: If set, the agent loads the whole file, but refuses a write that would take it past this many characters.
    most_written: int | None = None

    @property
    def usage(self) -> Usage:
        """The file's size against its tightest limit, which may be in characters, lines or bytes."""
        text = "\n".join(self.lines.values())
        capped = Usage(len(text), self.most_written, Unit.CHARACTERS)
        if cap := self.cap:
            capped = Usage(cap.size_of(text), cap.size, Unit.BYTES if cap.encoding == "utf-8" else Unit.CHARACTERS)
        usages = [
            capped,
            Usage(len(self.lines), self.profile.max_lines or None, Unit.LINES),
            Usage(len(text.encode()), self.profile.max_bytes or None, Unit.BYTES),
        ]
        return max(usages, key=lambda usage: (usage.limit is not None, usage.share))

    @property
    def given_text(self) -> str:
        """The part of the file that the agent is given."""
        text = "\n".join(self.lines.values())
        cut = min(_cuts(text, self.profile, self.cap), default=None)
        return text[: cut.start] + text[cut.end + 1 :] if cut else text

    @property
    def unloaded(self) -> Unloaded | None:
        text, numbers = "\n".join(self.lines.values()), list(self.lines)
        if not (cuts := list(_cuts(text, self.profile, self.cap))):
            return None
        cut = min(cuts)
        first, last = (numbers[text.count("\n", 0, place)] for place in (cut.start + 1, cut.end))
        return Unloaded(first, max(first, last), f"{self.profile.name} loads only {cut.wording}")


class _Cut(Struct, frozen=True, order=True):
    start: int
    end: int
    wording: str


def total_of(allowances: Iterable[Allowance]) -> Usage | None:
    """Return the total characters loaded from start-up files, and the limit on that total. None if it has no limit."""
    capped = [(file, file.cap) for file in allowances if file.cap]
    limit = capped[0][0].profile.total_characters if capped else 0
    used = sum(min(cap.size, cap.size_of("\n".join(file.lines.values()))) for file, cap in capped)
    return Usage(used, limit, Unit.CHARACTERS) if limit else None


def with_edits(profile: LoadProfile, edited: LoadProfile, original: LoadProfile) -> LoadProfile:
    """Return `profile` with the user's edits applied: the settings in which `edited` differs from `original`."""
    edits = {name: getattr(edited, name) for name in _SETTINGS if getattr(edited, name) != getattr(original, name)}
    return replace(profile, checked=edited.checked, **edits) if edits else profile


def _cuts(text: str, profile: LoadProfile, cap: Cap | None) -> Iterator[_Cut]:
    lines, data = text.split("\n"), text.encode()
    if 0 < profile.max_lines < len(lines):
        yield _Cut(len("\n".join(lines[: profile.max_lines])), len(text), f"the first {profile.max_lines:,} lines")
    if 0 < profile.max_bytes < len(data):
        kept = data[: profile.max_bytes].decode(errors="ignore")
        yield _Cut(len(kept), len(text), f"the first {profile.max_bytes / 1000:g} KB")
    if cap and cap.size < cap.size_of(text):
        head, tail = cap.characters_in(text, cap.head_percent), cap.characters_in(text[::-1], cap.tail_percent)
        yield _Cut(head, len(text) - tail - 1, cap.wording)
