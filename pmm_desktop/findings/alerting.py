"""Alerts: notices of the urgent findings that are new, such as a lost rule or a new credential."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import REMEMBERED, Role, is_outside
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.removals import Fates, Removal
from pmm_desktop.findings.check import all_checks
from pmm_desktop.findings.checks.append_only import append_only
from pmm_desktop.findings.checks.deleted import deleted
from pmm_desktop.findings.checks.lost import lost
from pmm_desktop.findings.checks.not_loaded import not_loaded
from pmm_desktop.findings.checks.unreadable import unreadable
from pmm_desktop.findings.finding import Finding, still_open
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import Stage
from pmm_desktop.storage.alert_log import (
    ANNOUNCED_RULES,
    OLDEST_NEWS_SECONDS,
    Alert,
    AlertBaseline,
    AlertLog,
    Flagged,
    Harm,
    load_alert_log,
    save_alert_log,
    stored_alert,
)
from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.vault.vault import Vault

#: A look is timed when its files have been listed, and a save may have come while they were.
_SLACK_SECONDS = 2


class _LostLine(Struct, frozen=True):
    entry: int
    file: str
    change: str
    revision: str
    time: int


def alert_numbered(vault: Vault, number: int) -> Alert | None:
    return stored_alert(vault.id, number)


def begin_alerts(vault: Vault) -> AlertLog:
    """Return the vault's alert log, creating it on first use so that faults which already exist raise no alert."""
    if not (log := load_alert_log(vault.id)):
        baseline = _baseline(vault, [], ())
        save_alert_log(vault.id, log := AlertLog(baseline, int(baseline.time)))
    return log


def next_alert(vault: Vault) -> Alert | None:
    """Return an alert about harm that is new since the last call, or None, and update the stored alert log."""
    if _is_unchanged(vault):
        return None
    vault.need(Stage.CHANGES)
    log = begin_alerts(vault)
    if vault.listing.files and not vault.root.exists():  # It left while it was being read, and only seems empty.
        return None
    last, losses = log.baseline, _losses_that_matter(vault, log)
    now = _baseline(vault, losses, last.loaded)
    harm = replace(now.harm, flagged=_flagged(vault))
    now = replace(now, harm=harm, stamp=vault.stamp_of(Stage.CHANGES), is_complete=True)
    newly_lost = _by_entry(_new_losses(vault, losses, log))
    newly_cut = tuple(path for path in now.harm.cut if path not in last.harm.cut)
    news = Harm(
        lost=newly_lost,
        deleted=tuple(sorted(set(newly_lost.values()) - vault.documents.keys())),
        flagged={id_: one for id_, one in harm.flagged.items() if _is_newly_flagged(vault, id_, one, last)},
        cut=newly_cut if newly_cut and _agent_saved_last(vault, last) else (),
        unreadable=tuple(path for path in now.harm.unreadable if path in last.loaded),
    )
    committed = {loss.change: loss.time for loss in losses if _is_committed(vault, loss)}
    save_alert_log(vault.id, log := log.after(now, news, committed))
    return log.alerts[-1] if news else None


def _is_unchanged(vault: Vault) -> bool:
    """Return whether the vault is unmounted or unchanged since `next_alert` last ran, without reading any note."""
    if not (log := load_alert_log(vault.id)):
        return False
    stamp = vault.stamp_of(Stage.CHANGES)
    return vault.listing.is_unmounted or (bool(stamp) and stamp == log.baseline.stamp)


def _baseline(vault: Vault, losses: list[_LostLine], loaded_before: tuple[str, ...]) -> AlertBaseline:
    preferences = vault.own_preferences

    def own_files(findings: list[Finding]) -> list[str]:
        """A shared file is announced by the project that records it."""
        return [one.file for one in still_open(findings, preferences) if not vault.layout.keeper_of(one.file)]

    cut, refused = tuple(own_files(not_loaded.find(vault))), own_files(unreadable.find(vault))
    # An unreadable folder is one finding, and an alert names the loaded files in it.
    inside = [path for path in loaded_before if any(path.startswith(f"{other.rstrip('/')}/") for other in refused)]
    harm = Harm(_by_entry(losses), cut, tuple(dict.fromkeys([*refused, *inside])))
    return AlertBaseline(vault.looked_at, _loaded_files(vault), harm, folder=mark_of(vault.root))


def _by_entry(losses: list[_LostLine]) -> dict[int, str]:
    return {loss.entry: loss.file for loss in losses}


def _loaded_files(vault: Vault) -> tuple[str, ...]:
    return tuple(path for path, note in vault.documents.items() if note.role is Role.LOADED)


def _losses_that_matter(vault: Vault, log: AlertLog) -> list[_LostLine]:
    """Return the recent losses worth an alert: those that are urgent findings, and all in a folder just wiped."""
    since, last = min(log.oldest_news, int(vault.looked_at) - OLDEST_NEWS_SECONDS), log.baseline
    steps, preferences = vault.history.log.steps, vault.own_preferences
    recent = vault.change_log.after(-1, only=lambda step: steps[step].timestamp >= since or steps[step].id == WORKTREE)
    judge = Fates(vault, recent)
    # Text that is missing again because the user undid its restoring is no news.
    gone = [one for one in judge.gone() if not judge.was_taken_out_by_user(one.entry_id)]
    findings = still_open([*lost.find(vault), *deleted.find(vault), *append_only.find(vault)], preferences)
    urgent = {change for finding in findings for change in finding.changes}
    is_emptied = not vault.layout.has_only_sources and all(map(is_outside, vault.documents))
    is_emptied_or_replaced = is_emptied or last.folder not in (None, mark_of(vault.root))
    wiped = _wiped_folders({one.change.file for one in gone if vault.role(one.change.file) in REMEMBERED}, vault)

    def matters(loss: _LostLine) -> bool:
        path = loss.file
        if loss.change in urgent:
            return True
        # A vault whose index is deleted may no longer show its agent, and so has no loaded files.
        is_wiped = (
            is_emptied_or_replaced
            or _top_folder(path) in wiped
            or (path in last.loaded and path not in vault.documents)
        )
        is_since_last_look = _time_of(vault, loss) >= last.time - _SLACK_SECONDS
        is_wanted = lost.rule.id not in preferences.muted_rules and vault.role(path) is not Role.GENERATED
        return is_wiped and is_since_last_look and is_wanted

    edits = [judge.of(change) for change in recent if change.kind is ChangeKind.EDITED and change.id in urgent]
    lines = ((one, _line_of(one)) for one in (*gone, *edits))
    return [line for removal, line in lines if matters(line) and removal.fate is Fate.LOST]


def _line_of(removal: Removal) -> _LostLine:
    change = removal.change
    return _LostLine(removal.entry_id, change.origin, change.id, change.revision.id, change.revision.timestamp)


def _flagged(vault: Vault) -> dict[str, Flagged]:
    """The open findings of the other urgent checks. A shared file is announced by the project that records it."""
    checks = (check for check in all_checks() if check.rule.id in ANNOUNCED_RULES)
    findings = still_open((finding for check in checks for finding in check.find(vault)), vault.own_preferences)
    return {one.id: Flagged(one.rule, one.file) for one in findings if not vault.layout.keeper_of(one.file)}


def _is_newly_flagged(vault: Vault, id_: str, flagged: Flagged, last: AlertBaseline) -> bool:
    """A finding in a file that nobody has saved, or that the user's own repair brought, is no news."""
    if id_ in last.harm.flagged or vault.are_as_repaired({flagged.file}):
        return False
    if not (file := vault.listing.files.get(flagged.file)):
        return last.is_complete
    return file.stamp.changed_ns / 10**9 > last.time - _SLACK_SECONDS * last.is_complete


def _wiped_folders(with_losses: set[str], vault: Vault) -> set[str]:
    notes = Counter(map(_top_folder, with_losses))
    several = {folder for folder, number in notes.items() if folder and number > 1}
    return several.difference(map(_top_folder, vault.documents)) if several else set()


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _new_losses(vault: Vault, losses: list[_LostLine], log: AlertLog) -> list[_LostLine]:
    last, oldest = log.baseline, max(log.oldest_news, vault.own_preferences.seen_time)
    # An agent that read a file before a restore, and saved it whole afterwards, has lost the same text again.
    restored = {entry for entry, when in vault.entries_put_in().items() if when >= last.time}

    def is_new(loss: _LostLine) -> bool:
        was_met = loss.entry in last.harm.lost or (_is_committed(vault, loss) and loss.change in log.committed)
        return loss.entry in restored or (not was_met and _time_of(vault, loss) >= oldest)

    return list(filter(is_new, losses))


def _is_committed(vault: Vault, loss: _LostLine) -> bool:
    return loss.revision in vault.history.log.step_at and any(loss.revision in git.stored for git in vault.history.gits)


def _time_of(vault: Vault, loss: _LostLine) -> float:
    """Return when text was lost. An uncommitted deletion of a file has no time, so the last scan's time is used."""
    is_undated = loss.revision == WORKTREE and loss.file not in vault.documents
    return vault.looked_at if is_undated else loss.time


def _agent_saved_last(vault: Vault, last: AlertBaseline) -> bool:
    """Return whether the newest save of an agent's start-up file came after the baseline, and not from this app."""
    saves = ((vault.listing.files[path].stamp.changed_ns / 10**9, path) for path in _loaded_files(vault))
    saved, path = max(saves, default=(0, ""))
    return saved >= last.time - _SLACK_SECONDS and not vault.are_as_repaired({path})
