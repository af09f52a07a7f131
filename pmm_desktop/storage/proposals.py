"""The changes that an agent has proposed for a vault, and what its owner decided. Each vault has one JSON file."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import locked, write_atomically
from pmm_desktop.storage.folders import proposals_folder
from pmm_desktop.storage.redaction import Redact

FORMAT_VERSION = 1


class TextEdit(Struct, frozen=True, omit_defaults=True, tag="text"):
    """Replace `old`, which must stand once in `file`, with `new`. An empty `old` makes a new note."""

    file: str
    old: str
    new: str
    #: A note to whose end `old` is added. It is made if there is none.
    move_to: str = ""


class SubjectEdit(Struct, frozen=True, omit_defaults=True, tag="subject"):
    """Correct a subject in the vault's settings. An empty field leaves that as it is."""

    subject: str
    #: Another subject's name merges the two.
    name: str = ""
    kind: str = ""
    description: str = ""


ProposedEdit = TextEdit | SubjectEdit


class Quote(Struct, frozen=True):
    """Text that stood in a note when the proposal was made, and that speaks for it."""

    file: str
    quote: str


class Acceptance(Struct, frozen=True, omit_defaults=True):
    #: The number in the undo log of the write that made the edit. 0 once that number belongs to another write.
    write: int
    #: What the owner wrote in place of the proposed text, if they changed it.
    own_text: str | None = None
    is_undone: bool = False


class Proposal(Struct, frozen=True, omit_defaults=True):
    id: str
    #: In Unix seconds.
    made_at: int
    title: str
    reason: str
    edits: tuple[ProposedEdit, ...]
    evidence: tuple[Quote, ...] = ()
    #: The model at the user's endpoint that wrote it. Empty if an agent did.
    model: str = ""
    #: By an edit's position in `edits`.
    accepted: dict[int, Acceptance] = {}
    #: The owner's reason for rejecting the edits that are not accepted, which may be empty. None if they haven't.
    rejection: str | None = None

    @property
    def open_edits(self) -> list[int]:
        """The positions of the edits that are not accepted."""
        return [at for at in range(len(self.edits)) if at not in self.accepted or self.accepted[at].is_undone]

    @property
    def is_waiting(self) -> bool:
        return self.rejection is None and bool(self.open_edits)

    @property
    def files(self) -> list[str]:
        """The notes that it changes."""
        paths = (path for edit in self.edits if isinstance(edit, TextEdit) for path in (edit.file, edit.move_to))
        return list(dict.fromkeys(filter(None, paths)))

    @property
    def named_files(self) -> list[str]:
        """The notes that it changes or quotes."""
        return list(dict.fromkeys([*self.files, *(quote.file for quote in self.evidence)]))


class _Version(Struct):
    version: int


class _Stored(_Version):
    proposals: list[Proposal]


class ProposalStore:
    """A vault's proposals. Its methods raise PmmError."""

    def __init__(self, vault_id: str) -> None:
        self.path: Path = proposals_folder() / f"{vault_id}.json"

    def stamp(self) -> tuple[int, int] | None:
        """A value that changes whenever a proposal is made or decided."""
        with suppress(OSError):
            status = self.path.stat()
            return status.st_mtime_ns, status.st_ino
        return None

    def all(self) -> list[Proposal]:
        """Return the proposals, oldest first."""
        try:
            data = self.path.read_bytes()
            if msgspec.json.decode(data, type=_Version).version > FORMAT_VERSION:
                raise PmmError(f"{self.path} was written by a newer PMM Desktop, and is left as it is.")
            return msgspec.json.decode(data, type=_Stored).proposals
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, msgspec.DecodeError) as error:
            raise PmmError(f"{self.path} can't be read ({error}), and is left as it is.") from error

    def with_id(self, proposal_id: str) -> Proposal:
        if found := next((one for one in self.all() if one.id == proposal_id.strip(" []").lower()), None):
            return found
        raise PmmError(f"No proposal has the id {proposal_id!r}. A newer one may have replaced it.")

    def update(self, change: Callable[[list[Proposal]], list[Proposal]]) -> None:
        """Store what `change` makes of the proposals. Processes take turns, so none undoes another's change."""
        try:
            with locked(self.path.with_suffix(".lock")):
                if (after := change(before := self.all())) != before:
                    write_atomically(self.path, msgspec.json.encode(_Stored(FORMAT_VERSION, after)))
        except OSError as error:
            raise PmmError(f"Can't write {self.path}: {error.strerror or error}.") from error

    def set_rejection(self, proposal_id: str, reason: str | None) -> None:
        self._revise(lambda one: replace(one, rejection=reason) if one.id == proposal_id else one)

    def note_write(self, write: int, accepted: Mapping[str, Mapping[int, str | None]]) -> None:
        """Record a new write of the undo log. `accepted` has the edits that it made, by proposal, with any own text."""

        def revised(proposal: Proposal) -> Proposal:
            # The undo log uses a number again after it was erased.
            earlier = {at: replace(one, write=0) for at, one in proposal.accepted.items() if one.write == write}
            new = {at: Acceptance(write, own_text) for at, own_text in accepted.get(proposal.id, {}).items()}
            return replace(proposal, accepted=proposal.accepted | earlier | new)

        self._revise(revised)

    def note_reversal(self, write: int, *, is_undone: bool) -> None:
        """Record that a write was undone, so that its edits wait again, or that it was redone."""

        def revised(proposal: Proposal) -> Proposal:
            own = {at: replace(one, is_undone=is_undone) for at, one in proposal.accepted.items() if one.write == write}
            return replace(proposal, accepted=proposal.accepted | own)

        self._revise(revised)

    def take_over(self, other: "ProposalStore") -> None:
        """Move here the proposals of a vault that had the same files, under the same paths."""
        if taken := other.all():
            self.update(lambda proposals: [*taken, *proposals])
        other.erase()

    def drop(self, is_dropped: Callable[[Proposal], bool]) -> None:
        if any(map(is_dropped, self.all())):
            self.update(lambda proposals: [one for one in proposals if not is_dropped(one)])

    def redact(self, redact: Redact) -> None:
        """Drop each proposal that has text which `redact` takes out. With a gap in it, it would write that gap."""
        self.drop(lambda one: any(redact(text) != text for text in _texts_in(msgspec.to_builtins(one))))

    def erase(self) -> None:
        try:
            if self.stamp():
                self.path.unlink()
        except OSError as error:
            raise PmmError(f"{self.path} can't be erased: {error.strerror}.") from error

    def _revise(self, revised: Callable[[Proposal], Proposal]) -> None:
        if self.stamp():
            self.update(lambda proposals: list(map(revised, proposals)))


def _texts_in(value: object) -> Iterator[bytes]:
    if isinstance(value, str):
        yield value.encode()
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)
