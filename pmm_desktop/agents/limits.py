"""Which lines of its start-up files an agent leaves out, and the user's say in its limits."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.storage.preferences import LoadProfile

_SETTINGS = ("files", "max_lines", "max_bytes", "max_characters", "total_characters", "head_percent")


class Unloaded(Struct, frozen=True):
    """Lines that are on disk, and that the agent is not given."""

    first: int
    last: int
    reason: str
    #: The user has asked for this, so it is no finding.
    is_meant: bool = False


class Cap(Struct, frozen=True):
    """How many characters of a file are loaded, and the shares of those that come from its two ends."""

    characters: int
    head_percent: int
    tail_percent: int
    #: Follows "loads only".
    wording: str


class _Cut(Struct, frozen=True, order=True):
    """The first and last character that a limit leaves out."""

    start: int
    end: int
    wording: str


def with_edits(profile: LoadProfile, edited: LoadProfile, original: LoadProfile) -> LoadProfile:
    """A profile with each setting in which `edited` differs from the `original` that it was made from."""
    edits = {name: getattr(edited, name) for name in _SETTINGS if getattr(edited, name) != getattr(original, name)}
    return replace(profile, checked=edited.checked, **edits) if edits else profile


def lines_cut(lines: dict[int, str], profile: LoadProfile, cap: Cap) -> Unloaded | None:
    """`lines` are those that count, by their numbers. A cap of no characters leaves none."""
    text, numbers = "\n".join(lines.values()), list(lines)
    if not (cuts := list(_cuts(text, profile, cap))):
        return None
    cut = min(cuts)
    first, last = (numbers[text.count("\n", 0, place)] for place in (cut.start + 1, cut.end))
    return Unloaded(first, max(first, last), f"{profile.name} loads only {cut.wording}")


def _cuts(text: str, profile: LoadProfile, cap: Cap) -> Iterator[_Cut]:
    lines, data = text.split("\n"), text.encode()
    if 0 < profile.max_lines < len(lines):
        yield _Cut(len("\n".join(lines[: profile.max_lines])), len(text), f"the first {profile.max_lines:,} lines")
    if 0 < profile.max_bytes < len(data):
        kept = data[: profile.max_bytes].decode(errors="ignore")
        yield _Cut(len(kept), len(text), f"the first {profile.max_bytes / 1000:g} KB")
    if cap.characters < len(text):
        head, tail = (cap.characters * percent // 100 for percent in (cap.head_percent, cap.tail_percent))
        yield _Cut(head, len(text) - tail - 1, cap.wording)
