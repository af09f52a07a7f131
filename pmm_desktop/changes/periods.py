"""Find the revisions and changes that fall in a period, such as a week or the time since the user last looked."""

from datetime import date

from msgspec.structs import replace

from pmm_desktop.changes.change_list import ChangeList, make_change_list
from pmm_desktop.changes.removals import gone
from pmm_desktop.history.changes import Change
from pmm_desktop.history.periods import Alerted, Day, Period, SinceLastLook, Steps, Week
from pmm_desktop.history.revision import WORKTREE, Revision
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.storage.alert_log import stored_alert
from pmm_desktop.text.dates import read_date
from pmm_desktop.vault.vault import Vault

_WEEK = 7 * 86400


def change_list(vault: Vault, period: Period, kinds: frozenset[str]) -> ChangeList:
    """Return the changes of these kinds in a period, as rows for the window."""
    vault.need(Stage.CHANGES)
    steps, is_since = steps_of(period, vault), isinstance(period, SinceLastLook)
    return replace(
        make_change_list(changes_in(period, vault), kinds),
        steps=(steps[0], steps[-1]) if steps else None,
        has_later=steps.stop < len(vault.history.log.steps),
        is_first_look=is_since and not vault.own_preferences.seen_time,
    )


def changes_in(period: Period, vault: Vault) -> list[Change]:
    if isinstance(period, Alerted):
        return _alerted(vault, period.number)
    steps = steps_of(period, vault)
    changes = vault.change_log.after(steps.start - 1, steps.stop - 1)
    if not isinstance(period, Steps):
        changes = [change for change in changes if not change.revision.is_first_seen]
    return _unseen(changes, vault) if isinstance(period, SinceLastLook) else changes


def steps_of(period: Period, vault: Vault) -> range:
    steps = vault.history.log.steps
    if not (latest := vault.latest_work()):
        return range(0)
    seen = vault.own_preferences

    def within(step: int) -> int:
        return min(step, len(steps) - 1) % len(steps)

    match period:
        case Steps(first, last):
            return range(within(first), within(last) + 1)
        case Day(step):
            same = [index for index, other in enumerate(steps) if other.day == steps[within(step)].day]
            return range(same[0], same[-1] + 1)
        case Week(step):
            weeks, at = [date.fromisoformat(other.day).isocalendar()[:2] for other in steps], within(step)
            before = next((index for index in reversed(range(at)) if weeks[index] < weeks[at]), -1)
            return range(before + 1, next((i for i in range(at, len(steps)) if weeks[i] > weeks[at]), len(steps)))
        case Alerted(number):
            told = (vault.history.log.step_at.get(loss.revision.id, len(steps) - 1) for loss in _alerted(vault, number))
            return range(min(told, default=len(steps)), len(steps))
        case SinceLastLook() if seen.seen_revision in vault.history.log.step_at:
            return range(vault.history.log.step_at[seen.seen_revision] + 1, len(steps))
        case SinceLastLook() if seen.seen_time:
            return range(_first_after(steps, seen.seen_time), len(steps))
    # The first step is the whole vault, which is no news.
    return range(max(1, _first_after(steps, latest.timestamp - _WEEK)), len(steps))


def with_their_headings(vault: Vault, lost: list[Change]) -> list[Change]:
    """Return `lost` plus the headings, table headers and comments removed along with it, oldest first."""
    places = {(change.revision.id, change.file) for change in lost}
    captions = (change for change in vault.change_log.caption_removals() if not change.expected)
    changes = [*lost, *(change for change in captions if (change.revision.id, change.file) in places)]
    return sorted(changes, key=lambda change: (change.revision.timestamp, change.file, change.record.line))


def _alerted(vault: Vault, number: int) -> list[Change]:
    """Return the removals that the alert with this number reported, if their text is still missing."""
    told = alert.harm.lost if (alert := stored_alert(vault.id, number)) else {}
    return with_their_headings(vault, [removal.change for removal in gone(vault)[::-1] if removal.entry_id in told])


def _unseen(changes: list[Change], vault: Vault) -> list[Change]:
    """Filter out the changes made before the user last looked, among uncommitted edits and between-commit snapshots."""
    since, files = vault.own_preferences.seen_time, vault.tree.listing.files

    def is_new(change: Change) -> bool:
        revision = change.revision
        if revision.id == WORKTREE and change.file in files:
            return files[change.file].stamp.changed_ns // 10**9 >= since
        return revision.id in vault.history.log.step_at or revision.timestamp >= since or revision.is_in_git

    return list(filter(is_new, changes))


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
