"""The check for text that was recently lost from the notes. The window's banner and notifications announce it."""

from collections.abc import Iterator

from pmm_desktop.changes.removals import Fate, Fates
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.storage.alert_log import OLDEST_NEWS_SECONDS
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import day_text
from pmm_desktop.vault.vault import Vault, repairs


@check(
    id="lost",
    title="Lost text",
    severity=Severity.URGENT,
    rank=70,
    advice="Restore it, unless it was meant to go.",
    needs=(Stage.CHANGES, repairs),
    # The Inbox lists losses, grouped by file and revision. One row for each entry would bury the other findings.
    is_listed=False,
)
def lost(vault: Vault) -> Found:
    """An entry that left its note in the last day of history, that no note has now, and that nothing replaced"""
    committed = vault.history.log.committed
    return lost_since(vault, committed[-1].timestamp - OLDEST_NEWS_SECONDS if committed else 0)


def lost_since(vault: Vault, since: int) -> Iterator[Finding]:
    """Yield a finding for each entry (such as a list item) removed since the time `since`, not moved or replaced."""
    steps = vault.history.log.steps
    recent = vault.change_log.after(-1, only=lambda step: steps[step].timestamp >= since or steps[step].id == WORKTREE)
    judge = Fates(vault, recent)
    for removal in judge.gone():
        # Text that is missing again because the user undid its restoring is no news.
        if removal.fate is Fate.LOST and not judge.was_taken_out_by_user(removal.entry_id):
            change = removal.change
            yield Finding(
                Passage(change.file, change.record.line, change.revision.base),
                f"A line was removed on {day_text(change.revision.day)} ({change.revision.name}), "
                "and no note has it now.",
                key=str(removal.entry_id),
                fixes=(Fix("Restore", Restore((change.id,))),),
                changes=(change.id,),
                step=change.revision.id,
                time=change.revision.timestamp,
            )
