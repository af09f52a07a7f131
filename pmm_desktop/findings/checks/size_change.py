"""Notes that were emptied. `lost` has the loaded files, and `deleted` has deletions in bulk."""

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Severity
from pmm_desktop.findings.loss_rows import Row
from pmm_desktop.findings.losses import LOSS_NEEDS, recent_losses
from pmm_desktop.findings.notes import named
from pmm_desktop.vault.vault import Vault


@check(
    id="size-change",
    title="Notes that lost most of their text",
    severity=Severity.WARNING,
    rank=20,
    advice="Restore what should not have gone.",
    needs=LOSS_NEEDS,
)
def size_change(vault: Vault) -> Found:
    """A note of memory that was cut to a third and by 400 bytes, with most of that text lost"""
    for loss in recent_losses(vault):
        if paths := loss.emptied:
            row, news = Row([loss], []), f"{named(vault, paths)} {'were' if paths[1:] else 'was'} cut down"
            message = f"{news} {row.when}, and no note has most of what went."
            yield row.finding(vault, loss.places_of(paths), message, news, loss.changes_to(paths))
