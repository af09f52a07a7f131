"""What has newly gone wrong with the files that the agent is given at its start."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from pmm_desktop.agents.agent import Role
from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import PmmError
from pmm_desktop.review.alerts import OLDEST_NEWS_SECONDS, Alert, AlertLog, Harm, Look, load_alert_log, save_alert_log
from pmm_desktop.review.churn import is_churn
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault

#: A save may have come while the last look was under way.
_SLACK_SECONDS = 60


def begin(derived: Derived, since: int) -> AlertLog:
    """For a vault that was never watched, what was wrong before a time is no news. It needs only the files."""
    if not (log := load_alert_log(derived.vault.id)):
        log = AlertLog(Look(since, _loaded_files(derived.vault), Harm(cut=_cut_files(derived))), since)
        save_alert_log(derived.vault.id, log)
    return log


def is_up_to_date(vault: Vault) -> bool:
    """Whether nothing has changed since the last look for news. No file is read to tell."""
    log, basis = load_alert_log(vault.id), vault.fingerprint_with_snapshots
    return bool(log and basis and log.last_look.basis == basis)


def next_alert(derived: Derived) -> Alert | None:
    """Of what no earlier call has found."""
    vault, now = derived.vault, int(time.time())
    log = begin(derived, now)
    last, oldest = log.last_look, max(log.oldest_news, vault.own_preferences.seen_time)
    lost = _lost_from_loaded_files(vault, last, since=min(log.oldest_news, now - OLDEST_NEWS_SECONDS))
    standing = Harm({entry: change.file for entry, change in lost.items()}, _cut_files(derived))
    fresh = {entry: it for entry, it in lost.items() if entry not in last.harm.lost and _time_of(it, now) >= oldest}
    cut = tuple(path for path in standing.cut if path not in last.harm.cut)
    news = Harm(dict(_without_churn(vault, fresh)), cut if cut and _agent_saved_last(vault, last.time) else ())
    log = log.after(Look(now, _loaded_files(vault), standing, vault.fingerprint_with_snapshots), news)
    save_alert_log(vault.id, log)
    return log.alerts[-1] if news else None


def _lost_from_loaded_files(vault: Vault, last: Look, *, since: int) -> dict[int, Change]:
    steps, role = vault.history.log.steps, cache(vault.layout.role)
    lately = vault.change_log.after(-1, only=lambda step: steps[step].timestamp >= since or steps[step].id == WORKTREE)
    lost = vault.lost_among(vault.forgotten(lately))
    return {entry: it for entry, it in lost.items() if role(it.file) is Role.LOADED or it.file in last.loaded}


def _loaded_files(vault: Vault) -> tuple[str, ...]:
    return tuple(path for path, document in vault.documents.items() if document.role is Role.LOADED)


def _cut_files(derived: Derived) -> tuple[str, ...]:
    return tuple(path for path, unloaded in derived.unloaded().items() if not unloaded.is_meant)


def _time_of(change: Change, now: int) -> int:
    """Uncommitted work is dated by the saves of its files, and a file that was deleted has none."""
    is_deleted = any(delta.path == change.file and not delta.new for delta in change.revision.deltas)
    return now if change.revision.id == WORKTREE and is_deleted else change.revision.timestamp


def _without_churn(vault: Vault, lost: dict[int, Change]) -> Iterator[tuple[int, str]]:
    for entry, change in lost.items():
        assert change.old_entry
        deltas = (delta for delta in change.revision.deltas if delta.path == change.file)
        added = (its for delta in deltas for its in vault.history.deltas.entries(delta.key).added)
        if not is_churn(change.file, change.old_entry, added, vault.layout.agent):
            yield entry, change.file


def _agent_saved_last(vault: Vault, since: int) -> bool:
    """Whether a loaded file has been saved since a time, and the latest such save is no repair of the user's."""
    saved, path = max(
        ((vault.listing.files[path].stamp.changed_ns, path) for path in _loaded_files(vault)), default=(0, "")
    )
    for headline in vault.undo_log.headlines():
        with suppress(PmmError):
            edits = vault.undo_log.record(headline.write.number).edits if path in headline.paths else ()
            if any(edit.path == path and edit.after == vault.tree.read(path) for edit in edits):
                return False
    return saved // 10**9 >= since - _SLACK_SECONDS
