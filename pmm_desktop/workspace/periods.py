"""The stretches of history that the user can ask for."""

import re

from msgspec import Struct

from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import WORKTREE, Revision
from pmm_desktop.parsing.dates import DATE_PATTERN, read_date
from pmm_desktop.problems import PmmError
from pmm_desktop.workspace.loading import Vault

_WEEK = 7 * 86400


class Steps(Struct, frozen=True):
    """From `first` to `last`, both included. Negative steps count from the end."""

    first: int = 0
    last: int = -1


class Day(Struct, frozen=True):
    step: int = -1


class LastWeek(Struct, frozen=True):
    """The seven days up to the newest step."""


class SinceLastLook(Struct, frozen=True):
    pass


Period = Steps | Day | LastWeek | SinceLastLook


def steps_of(period: Period, vault: Vault) -> range:
    steps = vault.history.ledger.steps
    if not steps:
        return range(0)
    seen = vault.preferences.of(vault.root)

    def within(step: int) -> int:
        return min(step, len(steps) - 1) % len(steps)

    match period:
        case Steps(first, last):
            return range(within(first), within(last) + 1)
        case Day(step):
            same = [index for index, other in enumerate(steps) if other.day == steps[within(step)].day]
            return range(same[0], same[-1] + 1)
        case SinceLastLook() if seen.seen_revision in vault.history.ledger.step_at:
            return range(vault.history.ledger.step_at[seen.seen_revision] + 1, len(steps))
        case SinceLastLook() if seen.seen_time:
            return range(_first_after(steps, seen.seen_time), len(steps))
    # The first step is the whole vault, which is no news.
    return range(max(1, _first_after(steps, steps[-1].timestamp - _WEEK)), len(steps))


def unseen(changes: list[Change], vault: Vault) -> list[Change]:
    """Without the uncommitted work and the snapshots that were already there at the last look."""
    since, files = vault.preferences.of(vault.root).seen_time, vault.tree.listing.files

    def is_new(change: Change) -> bool:
        if change.revision.id == WORKTREE and change.file in files:
            return files[change.file].stamp[2] // 10**9 >= since
        return (
            change.revision.id in vault.history.ledger.step_at
            or change.revision.timestamp >= since
            or not change.revision.is_snapshot
        )

    return list(filter(is_new, changes))


def changes_since(vault: Vault, since: str) -> list[Change]:
    """After a revision, or from the start of a day."""
    if not since:
        return vault.chronicle.after(-1)
    if not re.fullmatch(DATE_PATTERN, since.strip()):
        return vault.chronicle.after(vault.history.step_of(since))
    try:
        day = read_date(since)
    except ValueError as error:
        raise PmmError(f"{error}.") from error
    return [change for change in vault.chronicle.after(-1) if change.revision.day >= day]


def _first_after(steps: list[Revision], moment: int) -> int:
    older = (
        index
        for index in reversed(range(len(steps)))
        if steps[index].timestamp <= moment and steps[index].id != WORKTREE
    )
    return next(older, -1) + 1
