"""The check for files that are close to the size limit beyond which the agent stops loading them."""

from pmm_desktop.agents.limits import NEAR_LIMIT, total_of
from pmm_desktop.context.given import allowances
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity, ShowBudget
from pmm_desktop.problems import Stage
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault


@check(
    id="near-limit",
    title="Near the limit",
    severity=Severity.WARNING,
    rank=10,
    advice="Make room, before the agent stops loading part of it or drops text to write more.",
    needs=(Stage.FILES,),
)
def near_limit(vault: Vault) -> Found:
    """A loaded file at 85% of its limit or more, or all of them together at 85% of theirs"""
    limits, fixes = allowances(vault), (Fix("Make room", ShowBudget()),)
    # A limit on all the files together falls on the one that is loaded last.
    total, last = total_of(limits.values()), next(reversed(limits), "")
    for path, allowance in limits.items():
        usage = allowance.usage
        if usage.share >= NEAR_LIMIT and not allowance.unloaded:
            yield Finding(Passage(path, 1), f"It has {usage}: {usage.share:.0%} of its limit.", fixes=fixes)
        elif path == last and usage.share <= 1 and total and total.share >= NEAR_LIMIT:
            message = f"The start-up files have {total} in all, and it is loaded last."
            yield Finding(Passage(path, 1), message, fixes=fixes)
