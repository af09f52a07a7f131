"""What has newly gone wrong with the files that the agent is given at its start."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from pmm_desktop.agents.agent import REMEMBERED, Role
from pmm_desktop.changes.churn import Lead, is_churn, replaced_leads
from pmm_desktop.files.folders import Upkeep
from pmm_desktop.findings.alerts import OLDEST_NEWS_SECONDS, Alert, AlertLog, Harm, Look, load_alert_log, save_alert_log
from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault

#: A look is timed when its files have been listed, and a save may have come while they were.
_SLACK_SECONDS = 2


def upkeep(derived: Derived) -> Upkeep:
    """What a watcher is told after a save. From the first call on, losses are news."""
    _alert_log(derived)
    vault = derived.vault
    return Upkeep(vault.layout.name, vault.watched_folders(), [*vault.failures.values(), *vault.transcripts.problems])


def is_up_to_date(vault: Vault) -> bool:
    """Whether there can be no news since the last look for some. No file is read to tell."""
    if not (log := load_alert_log(vault.id)):
        return False
    basis = vault.fingerprint_with_snapshots
    return vault.listing.is_unmounted or (bool(basis) and basis == log.last_look.basis)


def next_alert(derived: Derived) -> Alert | None:
    """An alert of the losses and cuts that no earlier call has found, or None if there are none."""
    vault, log = derived.vault, _alert_log(derived)
    if vault.listing.files and not vault.root.exists():  # It left while it was being read, and only seems empty.
        return None
    last, lost = log.last_look, _recent_losses(vault, log)
    look = replace(_look(derived, lost, last), basis=vault.fingerprint_with_snapshots)
    cut = tuple(path for path in look.harm.cut if path not in last.harm.cut)
    cut = cut if cut and _agent_saved_last(vault, last) else ()
    news = Harm(_new_losses(vault, lost, log), cut, _newly_unreadable(vault, last))
    committed = {change.id: change.revision.timestamp for change in lost.values() if _is_committed(change)}
    save_alert_log(vault.id, log := log.after(look, news, committed))
    return log.alerts[-1] if news else None


def _alert_log(derived: Derived) -> AlertLog:
    """For a vault that was never watched, it is begun now, so that what was wrong before is no news."""
    if not (log := load_alert_log(derived.vault.id)):
        look = _look(derived, {})
        save_alert_log(derived.vault.id, log := AlertLog(look, int(look.time)))
    return log


def _look(derived: Derived, lost: dict[int, Change], last: Look | None = None) -> Look:
    vault, cut = derived.vault, tuple(path for path, unloaded in derived.unloaded().items() if not unloaded.is_meant)
    refused = (refusal.file for refusal in vault.listing.refusals)
    unreadable = dict.fromkeys([*refused, *_newly_unreadable(vault, last)] if last else refused)
    harm = Harm({entry: change.file for entry, change in lost.items()}, cut, tuple(unreadable))
    return Look(vault.looked_at, _loaded_files(vault), harm, folder=mark_of(vault.root))


def _newly_unreadable(vault: Vault, last: Look) -> tuple[str, ...]:
    """Of the files that were loaded at the last look. A file that the user has protected is not meant to be read."""
    return tuple(path for path in last.loaded if vault.listing.is_unread(path) and not vault.protection.protects(path))


def _loaded_files(vault: Vault) -> tuple[str, ...]:
    return tuple(path for path, document in vault.documents.items() if document.role is Role.LOADED)


def _recent_losses(vault: Vault, log: AlertLog) -> dict[int, Change]:
    """The recent losses that could be news, now or at the next look, by the ids of their entries."""
    steps, role = vault.history.log.steps, cache(vault.layout.role)
    since = min(log.oldest_news, int(vault.looked_at) - OLDEST_NEWS_SECONDS)
    lately = vault.change_log.after(-1, only=lambda step: steps[step].timestamp >= since or steps[step].id == WORKTREE)
    lost = vault.lost_among(vault.forgotten(lately))
    last = log.last_look
    is_emptied_or_replaced = not vault.documents or last.folder not in (None, mark_of(vault.root))
    wiped = _wiped_folders({change.file for change in lost.values() if role(change.file) in REMEMBERED}, vault)

    def matters(change: Change) -> bool:
        if role(change.file) is Role.LOADED or change.file in last.loaded:
            return True
        is_since_last_look = _time_of(vault, change) >= last.time - _SLACK_SECONDS
        is_wiped = is_emptied_or_replaced or _top_folder(change.file) in wiped
        return is_wiped and is_since_last_look and role(change.file) is not Role.GENERATED

    return {entry: change for entry, change in lost.items() if matters(change)}


def _wiped_folders(with_losses: set[str], vault: Vault) -> set[str]:
    """The top folders in which several notes have lost text, and no note is left."""
    notes = Counter(map(_top_folder, with_losses))
    several = {folder for folder, number in notes.items() if folder and number > 1}
    return several.difference(map(_top_folder, vault.documents)) if several else set()


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _new_losses(vault: Vault, lost: dict[int, Change], log: AlertLog) -> dict[int, str]:
    last, oldest = log.last_look, max(log.oldest_news, vault.own_preferences.seen_time)
    known = last.harm.lost.keys() | vault.repaired_entries(since=last.time - _SLACK_SECONDS)
    fresh = {entry: it for entry, it in lost.items() if entry not in known and not _was_met(it, log)}
    news = {entry: it for entry, it in fresh.items() if _time_of(vault, it) >= oldest}
    # An agent that read a file before a restore, and saved it whole afterwards, has lost the same text again.
    restored = {entry for entry, when in vault.entries_put_in().items() if when >= last.time}
    return dict(_without_churn(vault, news | {entry: lost[entry] for entry in restored & lost.keys()}))


def _was_met(change: Change, log: AlertLog) -> bool:
    return _is_committed(change) and change.id in log.committed


def _is_committed(change: Change) -> bool:
    return change.revision.is_in_git and change.revision.id != WORKTREE


def _time_of(vault: Vault, change: Change) -> float:
    """Uncommitted work is dated by the saves of its files, and a file that was deleted has none."""
    is_undated = change.revision.id == WORKTREE and change.file not in vault.documents
    return vault.looked_at if is_undated else change.revision.timestamp


def _without_churn(vault: Vault, lost: dict[int, Change]) -> Iterator[tuple[int, str]]:
    @cache
    def replaced(path: str, delta: int) -> set[Lead]:
        step, document = vault.history.deltas.entries(delta), vault.documents.get(path)
        return replaced_leads(step.removed, step.added, document.entries if document else ())

    for entry, change in lost.items():
        old, before = change.old_entry, change.record.before
        if old and before and not is_churn(change.file, old, vault.layout.agent, replaced(change.file, before.delta)):
            yield entry, change.file


def _agent_saved_last(vault: Vault, last: Look) -> bool:
    """Whether a loaded file has been saved since a look, and the latest such save is no repair of the user's."""
    saves = ((vault.listing.files[path].stamp.changed_ns / 10**9, path) for path in _loaded_files(vault))
    saved, path = max(saves, default=(0, ""))
    for summary in vault.undo_log.summaries():
        with suppress(PmmError):
            edits = vault.undo_log.record(summary.write.number).edits if path in summary.paths else ()
            if any(edit.path == path and edit.after == vault.tree.read(path) for edit in edits):
                return False
    return saved >= last.time - _SLACK_SECONDS
