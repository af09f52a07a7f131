"""What has newly gone wrong with the files that the agent is given at its start."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from pmm_desktop.agents.agent import Role
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import PmmError
from pmm_desktop.review.alerts import Alert, AlertLog, Harm, load_alert_log, save_alert_log
from pmm_desktop.review.churn import is_churn
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault

#: A save may have come while the last look was under way.
_SLACK_SECONDS = 60


def begin(derived: Derived, since: int) -> None:
    """For a vault that was never watched, what was wrong before a time is no news. It needs only the files."""
    if not load_alert_log(derived.vault.id):
        save_alert_log(derived.vault.id, AlertLog(since, since, Harm(cut=_cut_files(derived))))


def next_alert(derived: Derived) -> Alert | None:
    """Of what no earlier call has found."""
    vault, now = derived.vault, int(time.time())
    log, role = load_alert_log(vault.id) or AlertLog(now, now, Harm(cut=_cut_files(derived))), cache(vault.layout.role)
    lost = {entry: it for entry, it in derived.lost_entries().items() if role(it.file) is Role.LOADED}
    standing = Harm({entry: change.file for entry, change in lost.items()}, _cut_files(derived))
    oldest = max(log.oldest_news, vault.own_preferences.seen_time)
    fresh = {entry: it for entry, it in lost.items() if entry not in log.known.lost and it.revision.timestamp >= oldest}
    cut = tuple(path for path in standing.cut if path not in log.known.cut)
    news = Harm(dict(_without_churn(vault, fresh)), cut if cut and _agent_saved_last(vault, log.looked) else ())
    save_alert_log(vault.id, log := log.after(now, standing, news))
    return log.alerts[-1] if news else None


def _cut_files(derived: Derived) -> tuple[str, ...]:
    return tuple(path for path, unloaded in derived.unloaded().items() if not unloaded.is_meant)


def _without_churn(vault: Vault, lost: dict[int, Change]) -> Iterator[tuple[int, str]]:
    for entry, change in lost.items():
        assert change.old_entry
        deltas = (delta for delta in change.revision.deltas if delta.path == change.file)
        added = (its for delta in deltas for its in vault.history.deltas.entries(delta.key).added)
        if not is_churn(change.file, change.old_entry, added, vault.layout.agent):
            yield entry, change.file


def _agent_saved_last(vault: Vault, since: int) -> bool:
    """Whether a loaded file has been saved since a time, and the latest such save is no repair of the user's."""
    loaded = (path for path, document in vault.documents.items() if document.role is Role.LOADED)
    saved, path = max(((vault.listing.files[path].stamp.changed_ns, path) for path in loaded), default=(0, ""))
    for headline in vault.undo_log.headlines():
        with suppress(PmmError):
            edits = vault.undo_log.record(headline.write.number).edits if path in headline.paths else ()
            if any(edit.path == path and edit.after == vault.tree.read(path) for edit in edits):
                return False
    return saved // 10**9 >= since - _SLACK_SECONDS
