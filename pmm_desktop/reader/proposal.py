"""Gather what the detail pane shows for a proposal. Credentials are masked."""

from pmm_desktop.changes.comparison import Pair
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.proposals.checking import review_of
from pmm_desktop.proposals.of_vault import overlapping
from pmm_desktop.reader.rows import ProposalPage, ShownEdit
from pmm_desktop.repair.accepting import obstacles, replaced, with_text
from pmm_desktop.repair.preview import pairs_of
from pmm_desktop.storage.proposals import Proposal, ProposedEdit, Quote, SubjectEdit, TextEdit
from pmm_desktop.subjects.of_vault import current_subjects
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.risks import revealed
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault

_NONE_APPLIES = "None of it applies to today's notes. Reject it, and ask the agent again."


def proposal_page(vault: Vault, proposal_id: str, unticked: frozenset[int], own_texts: dict[int, str]) -> ProposalPage:
    """Show each open edit, with the owner's text where they changed it, and check those that are ticked."""
    vault.need(Stage.HISTORY)
    proposal, mask = vault.proposals.with_id(proposal_id), mask_for(vault)
    stale, edits = obstacles(vault, proposal), {at: proposal.edits[at] for at in proposal.open_edits}
    edits |= {at: with_text(edits[at], text) for at, text in own_texts.items() if at in edits}
    ticked = {at: edit for at, edit in edits.items() if at not in unticked and at not in stale}
    review, problem = None, "No edit is ticked." if edits.keys() - stale.keys() else _NONE_APPLIES
    try:
        if ticked:
            review, problem = review_of(vault, ticked), ""
    except PmmError as error:
        problem = mask.text(str(error))
    rivals = [mask.text(other.title) for other in overlapping(vault, proposal.id, ticked.values())]
    shown = [_shown(vault, proposal, at, edit, stale.get(at, "")) for at, edit in edits.items()]
    evidence = [_cited(vault, quote) for quote in proposal.evidence]
    reason = revealed(mask.text(proposal.reason))
    accepted = len(proposal.edits) - len(edits)
    return ProposalPage(proposal.model, reason, evidence, shown, accepted, review, problem, rivals)


def _shown(vault: Vault, proposal: Proposal, at: int, edit: ProposedEdit, obstacle: str) -> ShownEdit:
    is_changed = edit != proposal.edits[at]
    if isinstance(edit, SubjectEdit):
        pairs, subject = _subject_pairs(vault, edit), current_subjects(vault).named(edit.subject)
        texts = subject.description if subject else "", edit.description
        return ShownEdit(at, Passage(""), edit.subject, "subject", pairs, *texts, obstacle, is_changed)
    text, name = vault.text_of(edit.file) if edit.file in vault.documents else "", vault.layout.short_name
    line = 0 if obstacle or not edit.old else text.count("\n", 0, text.find(edit.old)) + 1
    before, after = (text, replaced(text, {at: edit})) if line else (edit.old, edit.new)
    pairs = pairs_of(*(revealed(mask_for(vault).text(side)) for side in (before, after)))
    caption = _caption(edit, line, is_emptied=bool(line) and not after.strip(), target=name(edit.move_to))
    place, texts = Passage(edit.file, line), (edit.old, edit.new)
    return ShownEdit(at, place, name(edit.file), caption, pairs, *texts, obstacle, is_changed, bool(edit.move_to))


def _caption(edit: TextEdit, line: int, *, is_emptied: bool, target: str) -> str:
    where = "the whole note" if is_emptied else f"line {line:,}" if line else "" if edit.old else "new note"
    return ", ".join(filter(None, (where, f"moves to {target}" * bool(edit.move_to))))


def _subject_pairs(vault: Vault, edit: SubjectEdit) -> list[Pair]:
    subjects = current_subjects(vault)
    subject, other = subjects.named(edit.subject), subjects.named(edit.name) if edit.name else None
    is_a_merge = other and other != subject
    fields = [
        ("Merged into" if is_a_merge else "Name", "" if is_a_merge else edit.subject, edit.name),
        ("Kind", subject.kind if subject else "", edit.kind),
        ("Description", subject.description if subject else "", edit.description),
    ]
    sides = ((old and f"{label}: {old}", f"{label}: {new}") for label, old, new in fields if new)
    return [pair for old, new in sides for pair in pairs_of(*map(mask_for(vault).text, (old, new)))]


def _cited(vault: Vault, quote: Quote) -> Passage:
    """Return a quote with its line today, or with line 0 if its note no longer has it."""
    lines = [" ".join(line.split()) for line in vault.text_of(quote.file).split("\n")]
    at = " ".join(filter(None, lines)).find(" ".join(quote.quote.split()))
    number = 0
    while at >= 0:
        at -= len(lines[number]) + bool(lines[number])
        number += 1
    return Passage(quote.file, number, text=revealed(mask_for(vault).text(quote.quote)))
