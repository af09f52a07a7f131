"""Turn losses into findings: one for each revision or, for a file that is rewritten again and again, one for all."""

from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.changes.events import grouped
from pmm_desktop.changes.removals import Removal
from pmm_desktop.findings.check import finding_id
from pmm_desktop.findings.finding import Finding
from pmm_desktop.findings.losses import LOSS_NEEDS, Loss
from pmm_desktop.findings.notes import when
from pmm_desktop.findings.restore_fix import restore_fix
from pmm_desktop.history.changes import Change
from pmm_desktop.text.parsing.identity import short_id
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import days_text
from pmm_desktop.vault.vault import Vault

#: The `needs` of a check that calls `rows_of`.
ROW_NEEDS = (*LOSS_NEEDS, lambda vault: vault.own_preferences.dismissed)
#: A file that lost lines in this many revisions has a habit, which is one cause.
_OFTEN = 3
#: A loss of more lines than this can't be undone in the app, only with git.
_MOST_RESTORED = 10_000


class Row(Struct, frozen=True):
    #: Newest first.
    losses: list[Loss]
    lines: list[Removal]

    @property
    def key(self) -> str:
        """It depends on the newest revision alone, and stays the same when uncommitted changes are committed."""
        newest = self.losses[0]
        changes = [line.change for line in self.lines if line.change.revision.id == newest.revision.id]
        return short_id(" ".join(sorted(change.id for change in changes or newest.removals)))

    @property
    def when(self) -> str:
        if len(self.losses) == 1:
            return when(self.losses[0].revision)
        days = [loss.revision.day for loss in self.losses]
        return f"in {len(days):,} rewrites ({days_text(min(days), max(days))})"

    def finding(
        self, vault: Vault, places: list[Passage], message: str, headline: str, changes: list[Change]
    ) -> Finding:
        """Return the row's finding, with a fix that undoes `changes`."""
        changes = list({change.id: change for change in changes}.values())
        return Finding(
            places[0],
            message,
            key=self.key,
            related=tuple(places[1:]),
            fixes=restore_fix(vault, "Restore", changes) if len(changes) <= _MOST_RESTORED else (),
            changes=tuple(change.id for change in changes[:_MOST_RESTORED]),
            time=self.losses[0].revision.timestamp,
            headline=headline,
        )


def rows_of(vault: Vault, rule: str, losses: list[tuple[Loss, list[Removal]]]) -> Iterator[Row]:
    """Group the lines that each revision lost, given newest first, into the rows of the check `rule`.

    A row that the user has kept ends there: later losses begin a new one, and don't bring the old ones back.
    """
    single = [Row([loss], lines) for loss, lines in losses if lines]
    for rows in grouped(single, lambda row: row.lines[0].change.origin).values():
        if len(rows) < _OFTEN:
            yield from rows
            continue
        runs: list[list[Row]] = []
        for row in rows:
            if not runs or finding_id(rule, row.key) in vault.own_preferences.dismissed:
                runs.append([])
            runs[-1].append(row)
        for run in runs:
            yield Row([row.losses[0] for row in run], [line for row in run for line in row.lines])
