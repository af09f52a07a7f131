"""Rules and facts that left a loaded file, and that no note has now."""

from pmm_desktop.changes.removals import Removal
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.findings.loss_bar import gravity, is_a_rule
from pmm_desktop.findings.loss_rows import ROW_NEEDS, Row, rows_of
from pmm_desktop.findings.losses import Loss, recent_losses
from pmm_desktop.findings.notes import named, quoted
from pmm_desktop.history.changes import Change
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault

_ID = "lost"


@check(
    id=_ID,
    title="Lost rules and facts",
    severity=Severity.URGENT,
    rank=70,
    advice="Restore it, unless it was meant to go.",
    needs=ROW_NEEDS,
)
def lost(vault: Vault) -> Found:
    """A lasting rule or fact that left a loaded file, and whose [fate](history.md#find-lost-text) is `lost`"""
    for row in rows_of(vault, _ID, [(loss, _own_lines(loss)) for loss in recent_losses(vault)]):
        yield _finding(vault, row)


def _own_lines(loss: Loss) -> list[Removal]:
    """The index lines of notes that were deleted in bulk go with those notes."""
    return [line for line in loss.lines if set(loss.notes_named_by(line.change)).isdisjoint(loss.deleted)]


def _last_place(change: Change) -> Passage:
    assert change.old_entry
    return Passage(change.origin, change.old_entry.line, change.revision.base)


def _finding(vault: Vault, row: Row) -> Finding:
    lines = sorted(row.lines, key=lambda line: gravity(vault, line))
    changes = [line.change for line in lines]
    # A loaded file that was deleted comes back whole, and so does a note that went with its index line.
    notes = {line: [path for loss in row.losses for path in loss.notes_named_by(line.change)] for line in lines}
    files_gone = sorted({change.origin for change in changes} - vault.documents.keys())
    whole = {*files_gone, *(path for paths in notes.values() for path in paths)} - vault.documents.keys()
    changes += [change for loss in row.losses for change in loss.changes_to(whole)]
    rules = sum(map(is_a_rule, lines))
    counts = (count(number, noun) for number, noun in ((rules, "rule"), (len(lines) - rules, "fact")) if number)
    what, missing = " and ".join(counts), lines[0].verdict.missing
    quote = quoted(mask_for(vault).text(next(filter(is_instruction, missing), " ".join(missing))))
    files, them = named(vault, (line.change.origin for line in lines)), "it" if len(lines) == 1 else "them"
    headline = f"Lost: {quote}" if len(lines) == 1 else f"Lost {what}: {quote}"
    if files_gone or (whole and all(notes.values())):
        headline = f"Deleted: {named(vault, files_gone or sorted(whole))}"
    return row.finding(
        vault,
        [_last_place(line.change) for line in lines],
        f"{what} left {files} {row.when}, and no note has {them} now: {quote}.",
        headline,
        changes,
    )
