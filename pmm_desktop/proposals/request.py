"""A proposal as an agent sends it. These are dataclasses, since both msgspec and the MCP library read those."""

from dataclasses import dataclass, field

import msgspec

from pmm_desktop.problems import PmmError
from pmm_desktop.text.decoding import to_text

_SHAPE = '{"title": …, "reason": …, "edits": [{"file": …, "old": …, "new": …}], "evidence": [{"file": …, "quote": …}]}'


@dataclass(frozen=True)
class Edit:
    """Replace `old`, which must stand exactly once in `file`, with `new`. An empty `old` makes a new note.

    With `through`, all is replaced from `old` to the end of the next `through`, so a long stretch need not be quoted.
    With `move_to`, the replaced text is added, word for word, to the end of that note, which may be new.
    """

    file: str
    old: str
    new: str
    through: str | None = None
    move_to: str | None = None


@dataclass(frozen=True)
class Evidence:
    """Words that stand in `file`, and that show why an edit is right."""

    file: str
    quote: str


@dataclass(frozen=True)
class Naming:
    """Give a `subject` a better `name`, `kind` or one-line `description`. Another subject's name merges the two."""

    subject: str
    name: str | None = None
    kind: str | None = None
    description: str | None = None


@dataclass(frozen=True)
class Request:
    title: str
    reason: str
    edits: list[Edit] | None = field(default_factory=list)
    evidence: list[Evidence] | None = None
    subjects: list[Naming] | None = None
    #: The id of a waiting proposal that this one takes the place of.
    replaces: str | None = None
    dry_run: bool | None = None


def request_from(data: bytes) -> Request:
    """Read the JSON that `pmm propose` is given. Raises PmmError."""
    try:
        return msgspec.json.decode(to_text(data), type=Request)
    except msgspec.DecodeError as error:
        raise PmmError(f"That is no proposal: {error}. Give JSON such as {_SHAPE}") from error
