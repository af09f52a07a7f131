"""How the lines that stand in the loaded files today came there, as far as that is recent."""

from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.changes.events import grouped
from pmm_desktop.findings.loaded_lines import LoadedLine, loaded_lines
from pmm_desktop.findings.recent import news_start, recent_changes
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs


class Arrival(Struct, frozen=True):
    line: LoadedLine
    #: The recent additions, edits and moves that led to the line, oldest first.
    changes: list[Change]

    @property
    def last(self) -> Change:
        return self.changes[-1]


@cached(Stage.CHANGES, news_start, repairs)
def arrivals(vault: Vault) -> list[Arrival]:
    """Return the loaded lines that the agent has written or changed lately. The user's own repairs are left out."""
    lines, own = loaded_lines(vault), own_writes(vault)
    files = {line.place.file for line in lines}
    recent = [change for change in recent_changes(vault) if change.file in files and change.record.after]
    by_result = grouped(
        enumerate(recent), lambda pair: pair[1].record.after and (pair[1].file, pair[1].record.after.id)
    )

    def leading_to(path: str, entry: int) -> Iterator[Change]:
        limit = len(recent)
        while earlier := [pair for pair in by_result.get((path, entry), ()) if pair[0] < limit]:
            limit, change = earlier[-1]
            if own.made(change):
                return
            yield change
            if not (before := change.record.before):
                return
            path, entry = before.path, before.id

    found = (Arrival(line, [*leading_to(line.place.file, entry_id(line.entry))][::-1]) for line in lines)
    return [arrival for arrival in found if any(_says_something_new(change) for change in arrival.changes)]


def _says_something_new(change: Change) -> bool:
    return change.kind is not ChangeKind.MOVED
