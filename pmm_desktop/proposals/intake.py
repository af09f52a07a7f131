"""Turn an agent's request into a proposal, or refuse it in words that let the agent try again."""

import posixpath
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec
from rapidfuzz import fuzz, process

from pmm_desktop.agents.agent import Role
from pmm_desktop.credentials.mask import LABEL
from pmm_desktop.files.settings import FILE_NAME as SETTINGS_FILE
from pmm_desktop.problems import PmmError
from pmm_desktop.proposals.request import Edit, Evidence, Naming, Request
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.proposals import Proposal, ProposedEdit, Quote, SubjectEdit, TextEdit
from pmm_desktop.storage.redaction import FORGOTTEN
from pmm_desktop.subjects.model import SubjectKind, key_of
from pmm_desktop.subjects.of_vault import subject_named
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.identity import short_id
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.paths import path_named
from pmm_desktop.vault.vault import Vault

T = TypeVar("T")
U = TypeVar("U")
MOST_EDITS = 100
#: In characters, for the old and new texts of all edits together.
MOST_TEXT = 200_000
LONGEST_TITLE = 120
LONGEST_REASON = 4000
LONGEST_QUOTE = 1000
LONGEST_DESCRIPTION = 300
_ID_DIGITS = 12
_MOST_FAULTS = 8
_LONGEST_HINT = 300
#: A line must be this alike, out of 100, to be offered as the one that was meant.
_LEAST_LIKENESS = 60


def proposal_from(vault: Vault, request: Request, model: str = "") -> Proposal:
    """Check a request against today's notes. Raises PmmError, which names each part that is at fault."""
    intake = Intake(vault)
    title, reason = " ".join(intake.masked(request.title).split()), intake.masked(request.reason).strip()
    _check_counts(request, title, reason)
    faults: list[str] = []

    def each(name: str, parts: Sequence[T] | None, check: Callable[[T], U]) -> list[U]:
        checked = []
        for number, part in enumerate(parts or (), 1):
            try:
                checked.append(check(part))
            except PmmError as error:
                faults.append(f"{name} {number}: {error}")
        return checked

    text_edits = each("Edit", request.edits, intake.edit)
    edits: list[ProposedEdit] = [*text_edits, *each("Subject", request.subjects, intake.naming)]
    evidence = each("Quote", request.evidence, intake.quote)
    if faults:
        more = [f"And {len(faults) - _MOST_FAULTS} more."] if faults[_MOST_FAULTS:] else []
        raise PmmError("\n".join(["Nothing was stored. Mend this, and propose again.", *faults[:_MOST_FAULTS], *more]))
    if (size := sum(len(edit.old) + len(edit.new) for edit in text_edits)) > MOST_TEXT:
        raise PmmError(f"The edits have {size:,} characters, and {MOST_TEXT:,} are allowed. Split the proposal.")
    id_ = short_id(msgspec.json.encode(edits).decode())[:_ID_DIGITS]
    return Proposal(id_, int(time.time()), title, reason, tuple(edits), tuple(evidence), model)


def _check_counts(request: Request, title: str, reason: str) -> None:
    edits = len(request.edits or ()) + len(request.subjects or ())
    if not 0 < len(title) <= LONGEST_TITLE:
        raise PmmError(f"Give a `title` of one line, with at most {LONGEST_TITLE} characters.")
    if not 0 < len(reason) <= LONGEST_REASON:
        raise PmmError(f"Give a `reason` for the owner to read, with at most {LONGEST_REASON:,} characters.")
    if not 0 < edits <= MOST_EDITS or len(request.evidence or ()) > MOST_EDITS:
        raise PmmError(f"Give 1 to {MOST_EDITS} `edits`, and at most {MOST_EDITS} quotes as `evidence`.")


class Intake:
    """Checks the parts of a request. Each method raises PmmError.

    Text is looked for in the notes as an agent is shown them, with credentials masked. Otherwise an agent could
    guess a credential letter by letter, from which quotes are refused.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault, self._mask = vault, mask_for(vault)
        self._draft = Draft(vault.layout, writer_of(vault).read)
        self._masked_notes: dict[str, str] = {}

    def masked(self, text: str) -> str:
        """Return text from the agent in the form of a note's: with plain line ends, and masked."""
        # The stop keeps a space at the end of the text.
        data = self._vault.layout.redaction.apply(text.encode(errors="replace")) + b"."
        return self._mask.text(to_text(data)[:-1])

    def edit(self, edit: Edit) -> TextEdit:
        path, new = self._writable(edit.file), self.masked(edit.new)
        old = self._stretch(path, edit) if edit.old else self._as_new_note(path, edit)
        move_to = self._writable(edit.move_to) if edit.move_to else ""
        if move_to == path or (old == new and not move_to):
            raise PmmError("It changes nothing.")
        if set(LABEL.findall(new)) - set(LABEL.findall(old)):
            raise PmmError("`new` has a credential that `old` lacks. A credential may only stay where it is, or go.")
        if new.count(FORGOTTEN) > old.count(FORGOTTEN):
            raise PmmError("`new` has text that the owner had the app forget. Leave it out.")
        return TextEdit(path, self._unmasked(path, old), self._unmasked(path, new), move_to)

    def quote(self, evidence: Evidence) -> Quote:
        path, quote = path_named(self._vault, evidence.file), self.masked(evidence.quote).strip()
        if not 0 < len(quote) <= LONGEST_QUOTE:
            raise PmmError(f"Quote 1 to {LONGEST_QUOTE:,} characters.")
        text = self._masked_note(path)
        # A quote may be wrapped at other places than in its note.
        if " ".join(quote.split()) not in " ".join(text.split()):
            raise PmmError(f"It is not in today's {evidence.file}. {_hint(text, quote)}")
        return Quote(path, self._unmasked(path, quote))

    def naming(self, naming: Naming) -> SubjectEdit:
        subject = subject_named(self._vault, naming.subject)
        name, kind, description = (
            " ".join(self.masked(text or "").split()) for text in (naming.name, naming.kind, naming.description)
        )
        if kind and kind.lower() not in list(SubjectKind):
            raise PmmError(f"A `kind` is one of {', '.join(SubjectKind)}.")
        if (name and not key_of(name)) or len(name) > LONGEST_TITLE or len(description) > LONGEST_DESCRIPTION:
            raise PmmError(f"A `name` is a few words, and a `description` at most {LONGEST_DESCRIPTION} characters.")
        changes = zip((name, kind.lower(), description), (subject.name, subject.kind, subject.description), strict=True)
        news = [new if new != old else "" for new, old in changes]
        if not any(news):
            raise PmmError("It changes nothing.")
        return SubjectEdit(subject.name, *news)

    def _writable(self, written: str) -> str:
        path = path_named(self._vault, written)
        # PMM's config.md says which files are protected.
        if posixpath.basename(path).lower() in (SETTINGS_FILE, "config.md"):
            raise PmmError(f"{written} holds settings, which only the owner changes. Propose edits to notes.")
        self._draft.text(path)  # The writer refuses what it may not touch.
        if self._vault.role(path) is Role.GENERATED:
            raise PmmError(f"{written} is generated, and its program would write it again. Edit its source.")
        return path

    def _as_new_note(self, path: str, edit: Edit) -> str:
        if self._draft.text(path).strip():
            raise PmmError(f"{edit.file} exists, so `old` can't be empty. To add to it, repeat a line in both texts.")
        if not edit.new.strip() or edit.through or edit.move_to:
            raise PmmError("An empty `old` makes a new note. Give its text as `new`, and nothing else.")
        return ""

    def _stretch(self, path: str, edit: Edit) -> str:
        """Return all the text that an edit replaces, masked."""
        text = self._masked_note(path)
        old = _as_it_stands(self.masked(edit.old), text)
        if (start := text.find(old)) < 0 or not old:
            raise PmmError(f"`old` is not in {edit.file}. {_hint(text, old)}")
        if (last := text.rfind(old)) != start:
            first_line, last_line = (text.count("\n", 0, at) + 1 for at in (start, last))
            where = f"first on line {first_line:,} and last on line {last_line:,}"
            raise PmmError(f"`old` stands more than once in {edit.file}, {where}. Quote more of the text around it.")
        end = start + len(old)
        if through := _as_it_stands(self.masked(edit.through or ""), text):
            if (at := text.find(through, max(start, end - len(through)))) < 0:
                raise PmmError(f"`through` is not in {edit.file} after `old`. {_hint(text[start:], through)}")
            end = at + len(through)
        if any(label.start() < edge < label.end() for label in LABEL.finditer(text) for edge in (start, end)):
            raise PmmError("It begins or ends inside a masked credential. Quote the whole label.")
        return text[start:end]

    def _masked_note(self, path: str) -> str:
        if path not in self._masked_notes:
            if self._draft.data(path) is None:
                raise PmmError(f"There is no note {path}. The `notes` tool lists them.")
            self._masked_notes[path] = self._mask.text(self._draft.text(path))
        return self._masked_notes[path]

    def _unmasked(self, path: str, text: str) -> str:
        """Put the credentials of a note in place of their labels. Their numbers may change before it is accepted."""
        hidden = self._mask.hidden_in(self._draft.text(path)) if LABEL.search(text) else {}
        return LABEL.sub(lambda label: hidden.get(label[0], label[0]), text)


def _as_it_stands(quote: str, text: str) -> str:
    """A note is read without the spaces at the ends of its lines, and its last line may have no end."""
    return quote if quote in text else quote.rstrip()


def _hint(text: str, quote: str) -> str:
    """Say which line of a note comes closest to the first line of `quote` that the note lacks."""
    lacking = next((line for line in quote.split("\n") if line not in text), None)
    if lacking is None:
        return "Its lines are there, but not together. Copy them with all that stands between them."
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if 2 * len(line) >= len(lacking)}
    if not (closest := process.extractOne(lacking, lines, scorer=fuzz.partial_ratio, score_cutoff=_LEAST_LIKENESS)):
        return "Read the note again, and copy the text exactly."
    return f"Copy it exactly, markup included. The closest is line {closest[2]:,}: {shorten(closest[0], _LONGEST_HINT)}"
