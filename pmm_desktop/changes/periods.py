"""Find the changes that fall in a period, such as the latest week or the time since a commit."""

from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import WORKTREE, Revision
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.text.dates import read_date
from pmm_desktop.vault.vault import Vault

WEEK_SECONDS = 7 * 86400


def changes_of_latest_week(vault: Vault) -> list[Change]:
    """Return the changes of the seven days that end with the last work on the notes."""
    latest = vault.latest_work()
    return changes_after(vault, latest.timestamp - WEEK_SECONDS) if latest else []


def changes_after(vault: Vault, moment: int) -> list[Change]:
    """Return the changes made after a time in Unix seconds. The first revision is the whole vault, and no news."""
    first = max(1, _first_after(vault.history.log.steps, moment))
    return [change for change in vault.change_log.after(first - 1) if not change.revision.is_first_seen]


def with_their_headings(vault: Vault, lost: list[Change]) -> list[Change]:
    """Return `lost` plus the headings, table headers and comments removed along with it, oldest first."""
    places = {(change.revision.id, change.file) for change in lost}
    captions = (change for change in vault.change_log.caption_removals() if not change.expected)
    changes = [*lost, *(change for change in captions if (change.revision.id, change.file) in places)]
    return sorted(changes, key=lambda change: (change.revision.timestamp, change.file, change.record.line))


def changes_since(vault: Vault, since: str) -> list[Change]:
    """Return the changes after a revision or from the start of a day, or all of them if `since` is empty."""
    vault.need(Stage.CHANGES)
    if not since:
        return vault.change_log.after(-1)
    try:
        day = read_date(since)
    except ValueError as error:
        raise PmmError(f"{error}.") from error
    if not day:
        return vault.change_log.after(vault.history.step_of(since))
    steps = vault.history.log.steps
    changes = vault.change_log.after(-1, only=lambda step: steps[step].day >= day)
    return [change for change in changes if change.revision.day >= day]


def _first_after(steps: list[Revision], moment: int) -> int:
    older = (at for at in reversed(range(len(steps))) if steps[at].timestamp <= moment and steps[at].id != WORKTREE)
    return next(older, -1) + 1
