"""The lines that are on disk but past the limit of what the agent loads, and the files that are close to it."""

from collections.abc import Iterator, Mapping

from pmm_desktop.agents.limits import NEAR_LIMIT, Allowance, Unloaded, total_of
from pmm_desktop.findings.finding import Finding, Rule


def not_loaded(unloaded: dict[str, Unloaded]) -> Iterator[Finding]:
    for path, lines in unloaded.items():
        which = f"Lines {lines.first:,}–{lines.last:,} are" if lines.last > lines.first else f"Line {lines.first:,} is"
        if not lines.is_meant:
            yield Finding(Rule.NOT_LOADED, path, lines.first, f"{which} never loaded: {lines.reason}.")


def near_limit(allowances: Mapping[str, Allowance]) -> Iterator[Finding]:
    """A limit on all the files together falls on the one that is loaded last."""
    total, last = total_of(allowances.values()), next(reversed(list(allowances)), "")
    for path, allowance in allowances.items():
        if (usage := allowance.usage).share >= NEAR_LIMIT and not allowance.unloaded:
            yield Finding(Rule.NEAR_LIMIT, path, 1, f"It has {usage}: {usage.share:.0%} of its limit.")
        elif path == last and usage.share <= 1 and total and total.share >= NEAR_LIMIT:
            yield Finding(Rule.NEAR_LIMIT, path, 1, f"The start-up files have {total} in all, and it is loaded last.")
