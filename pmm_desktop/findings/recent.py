"""The changes that are recent enough for the Inbox. Older ones are only in History."""

import time

from pmm_desktop.changes.periods import WEEK_SECONDS, changes_after
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import Stage
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault

_DAY_SECONDS = 86_400
_LONGEST_WAIT_SECONDS = 30 * _DAY_SECONDS


def week_start(_vault: Vault) -> int:
    """The time seven days before today began. It changes once a day, and so can be a cache key."""
    return int(time.time()) // _DAY_SECONDS * _DAY_SECONDS - WEEK_SECONDS


def news_start(vault: Vault) -> int:
    """A week before the app's first launch or, if the window was never opened, before today."""
    launch = vault.preferences.first_launch
    return min(week_start(vault), launch - WEEK_SECONDS) if launch else week_start(vault)


@cached(Stage.CHANGES, news_start)
def recent_changes(vault: Vault) -> list[Change]:
    """The changes since `news_start`, oldest first, but none from over a month before the vault's last.

    So a finding waits while its owner is away, and a project that is added later doesn't bring its whole past.
    """
    latest = vault.latest_work()
    return changes_after(vault, max(news_start(vault), latest.timestamp - _LONGEST_WAIT_SECONDS)) if latest else []


def last_months_changes(vault: Vault) -> list[Change]:
    """The changes since a month before the last commit or snapshot, whenever the app was first launched."""
    committed = vault.history.log.committed
    return changes_after(vault, committed[-1].timestamp - _LONGEST_WAIT_SECONDS) if committed else []
