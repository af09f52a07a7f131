"""Plan the edits of a proposal, and tell whether each still applies."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from pmm_desktop.changes.events import grouped
from pmm_desktop.files.settings import FILE_NAME as SETTINGS_FILE
from pmm_desktop.files.settings import decode_settings
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.lines import Lines, lines_of
from pmm_desktop.repair.repairs import Accept
from pmm_desktop.repair.settings import settings_bytes
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.proposals import Proposal, ProposedEdit, SubjectEdit, TextEdit
from pmm_desktop.subjects import corrections
from pmm_desktop.subjects.of_vault import subject_named
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.vault.vault import Vault

_LONGEST_TITLE = 60


def accept(vault: Vault, draft: Draft, repair: Accept) -> str:
    proposal = vault.proposals.with_id(repair.proposal)
    if not proposal.is_waiting or not set(repair.edits) <= set(proposal.open_edits):
        raise PmmError("That proposal has been decided meanwhile.")
    make_edits(vault, draft, chosen_edits(proposal, repair))
    part = f"{count(len(repair.edits), 'edit')} of " * (len(repair.edits) < len(proposal.edits))
    return f"Accepted {part}“{shorten(proposal.title, _LONGEST_TITLE)}”"


def chosen_edits(proposal: Proposal, choice: Accept) -> dict[int, ProposedEdit]:
    """The chosen edits by position, each with the owner's own text if they changed it."""
    own = dict(choice.own_texts)
    return {at: with_text(proposal.edits[at], own[at]) if at in own else proposal.edits[at] for at in choice.edits}


def with_text(edit: ProposedEdit, text: str) -> ProposedEdit:
    return replace(edit, new=text) if isinstance(edit, TextEdit) else replace(edit, description=" ".join(text.split()))


def make_edits(vault: Vault, draft: Draft, edits: Mapping[int, ProposedEdit]) -> None:
    """Make edits, given by position, in the draft. All are looked for first, so that none finds another's new text."""
    for at, edit in edits.items():
        if reason := _obstacle_to(vault, draft, edit):
            raise PmmError(f"Edit {at + 1} is out of date: {reason}.")
    text_edits = {at: edit for at, edit in edits.items() if isinstance(edit, TextEdit)}
    for path, in_file in grouped(text_edits.items(), lambda pair: pair[1].file).items():
        _put_text(draft, path, replaced(draft.text(path), dict(in_file)))
    for path, moves in grouped(text_edits.values(), lambda edit: edit.move_to).items():
        if path:
            parts = (text.strip("\n") for text in (draft.text(path), *(edit.old for edit in moves)))
            draft.origins.setdefault(path, moves[0].file)
            _put_text(draft, path, "\n\n".join(filter(None, parts)))
    _correct_subjects(vault, draft, [edit for edit in edits.values() if isinstance(edit, SubjectEdit)])


def obstacles(vault: Vault, proposal: Proposal) -> dict[int, str]:
    """For each open edit that no longer applies to today's notes, by its position, say why."""
    draft = Draft(vault.layout, writer_of(vault).read)
    return {at: reason for at in proposal.open_edits if (reason := _obstacle_to(vault, draft, proposal.edits[at]))}


def _obstacle_to(vault: Vault, draft: Draft, edit: ProposedEdit) -> str:
    """Say why an edit doesn't apply to the draft's notes. Empty if it does."""
    try:
        if isinstance(edit, SubjectEdit):
            subject_named(vault, edit.subject)
            return ""
        text, is_gone = draft.text(edit.file), draft.data(edit.file) is None
    except PmmError as error:
        return str(error).removesuffix(".")
    if not edit.old:
        return "that note exists now" if text.strip() else ""
    if is_gone:
        return "its note is gone"
    if edit.old in edit.new and edit.old != edit.new and edit.new in text:
        return "the note has the new text already"
    if edit.old not in text:
        return "the note has the new text already" if edit.new.strip() and edit.new in text else "its text has changed"
    return "its text now stands twice in the note" if text.find(edit.old) != text.rfind(edit.old) else ""


def replaced(text: str, edits: Mapping[int, TextEdit]) -> str:
    """Return a note's text with edits made, each of whose `old` stands in it once."""
    spans = sorted((text.find(edit.old), text.find(edit.old) + len(edit.old), at) for at, edit in edits.items())
    for (_, end, at), (start, following_end, following) in pairwise(spans):
        if start < end or not following_end:
            raise PmmError(f"Edits {at + 1} and {following + 1} change the same text. Join them into one.")
    for start, end, at in reversed(spans):
        above, new, below = text[:start], edits[at].new, text[end:]
        is_whole_lines = above[-1:] in ("", "\n") and "\n" in (text[end - 1 : end], below[:1] or "\n")
        if is_whole_lines and not new:
            text = _closed_up(above, below if edits[at].old.endswith("\n") else below[1:])
        else:
            text = above + new + below
    return text


def _closed_up(above: str, below: str) -> str:
    """Join the texts around lines that were deleted, with no more blank lines between them than one side had."""
    if above and not above.endswith("\n\n"):
        return above + below
    return above + below.lstrip("\n")


def _put_text(draft: Draft, path: str, text: str) -> None:
    """Give a note a new text. The lines that stay keep their bytes."""
    lines = Lines.of(draft.data(path) or b"")
    draft.put(path, lines.rewritten(0, lines_of(draft.text(path)), lines_of(text)).data)


def _correct_subjects(vault: Vault, draft: Draft, edits: Sequence[SubjectEdit]) -> None:
    if edits:
        found = draft.data(SETTINGS_FILE)
        settings = decode_settings(to_text(found or b""))
        for edit in edits:
            subject = subject_named(vault, edit.subject)
            settings = corrections.described(settings, subject, edit.name, edit.kind, edit.description)
        draft.put(SETTINGS_FILE, settings_bytes(found, settings))
