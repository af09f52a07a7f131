"""Notes that were deleted in bulk."""

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Severity
from pmm_desktop.findings.loss_rows import Row
from pmm_desktop.findings.losses import LOSS_NEEDS, recent_losses
from pmm_desktop.findings.notes import named
from pmm_desktop.vault.vault import Vault


@check(
    id="deleted",
    title="Notes deleted in bulk",
    severity=Severity.URGENT,
    rank=65,
    advice="Restore them, unless they were meant to go.",
    needs=LOSS_NEEDS,
)
def deleted(vault: Vault) -> Found:
    """Three or more notes or journals that were deleted at once, each with most of its text lost. Not if new notes
    came for them, nor in a folder where that is routine
    """
    for loss in recent_losses(vault):
        if paths := loss.deleted:
            loaded = (change for change in loss.removals if vault.layout.agent.is_index(change.file))
            index_lines = [line for line in loaded if not set(loss.notes_named_by(line)).isdisjoint(paths)]
            row = Row([loss], [])
            yield row.finding(
                vault,
                loss.places_of(paths),
                f"{named(vault, paths)} {'were' if paths[1:] else 'was'} deleted {row.when}, and that text is gone.",
                f"{len(paths):,} notes were deleted" if paths[1:] else f"Deleted: {named(vault, paths)}",
                [*loss.changes_to(paths), *index_lines],
            )
