"""The lines that are on disk but past the limit of what the agent loads."""

from collections.abc import Iterator

from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.health.finding import Finding, Rule


def not_loaded(unloaded: dict[str, Unloaded]) -> Iterator[Finding]:
    for path, lines in unloaded.items():
        which = f"Lines {lines.first:,}–{lines.last:,} are" if lines.last > lines.first else f"Line {lines.first:,} is"
        if not lines.is_meant:
            yield Finding(Rule.NOT_LOADED, path, lines.first, f"{which} never loaded: {lines.reason}.")
