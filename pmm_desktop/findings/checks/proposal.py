"""The changes that an agent has proposed, and that wait for their owner."""

from pmm_desktop.files.settings import FILE_NAME as SETTINGS_FILE
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import PROPOSAL, Finding, Fix, Severity
from pmm_desktop.findings.notes import named
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.repairs import Accept
from pmm_desktop.storage.proposals import Proposal
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.vault.vault import Vault, proposals


@check(
    id=PROPOSAL,
    title="Proposals",
    severity=Severity.WARNING,
    rank=0,
    advice="Read the app's check of it, in the Inbox or with pmm proposals, before you accept it.",
    needs=(Stage.HISTORY, proposals),
)
def proposal(vault: Vault) -> Found:
    """A change that [an agent has proposed](proposals.md), and that you have neither accepted nor rejected"""
    try:
        waiting = [one for one in vault.proposals.all() if one.is_waiting]
    except PmmError as error:
        yield Finding(Passage(""), str(error), headline="The proposals can't be read")
        return
    for one in waiting:
        yield _finding(vault, one)


def _finding(vault: Vault, waiting: Proposal) -> Finding:
    from pmm_desktop.repair.accepting import obstacles  # Most vaults have no proposal, and start quicker without it.

    edits, stale = waiting.open_edits, obstacles(vault, waiting)
    first, *others = (Passage(path, 1) for path in waiting.files or [SETTINGS_FILE])
    where = named(vault, waiting.files) if waiting.files else "the subjects"
    message = f"{waiting.model or 'Your agent'} proposes {count(len(edits), 'edit')} to {where}: “{waiting.title}”."
    if stale:
        which = "It is" if len(stale) == len(edits) else f"{len(stale):,} of them {'are' if len(stale) > 1 else 'is'}"
        message = f"{message} {which} out of date."
    return Finding(
        first,
        message,
        related=tuple(others),
        fixes=() if stale else (Fix("Accept", Accept(waiting.id, tuple(edits))),),
        time=waiting.made_at,
        headline=f"{'Out of date: ' * bool(stale)}{waiting.title}",
        id=waiting.id,
    )
