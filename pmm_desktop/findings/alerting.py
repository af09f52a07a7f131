"""Alerts: notices of new harm, mostly to the files that the agent loads, such as lost text or an unreadable file."""

from collections import Counter

from msgspec.structs import replace

from pmm_desktop.agents.agent import REMEMBERED, Role, is_outside
from pmm_desktop.findings.check import identified
from pmm_desktop.findings.checks.lost import lost, lost_since
from pmm_desktop.findings.checks.not_loaded import not_loaded
from pmm_desktop.findings.checks.unreadable import unreadable
from pmm_desktop.findings.finding import Finding, still_open
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import Stage
from pmm_desktop.storage.alert_log import (
    OLDEST_NEWS_SECONDS,
    Alert,
    AlertBaseline,
    AlertLog,
    Harm,
    load_alert_log,
    save_alert_log,
    stored_alert,
)
from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.vault.vault import Vault

#: A look is timed when its files have been listed, and a save may have come while they were.
_SLACK_SECONDS = 2


def fresh_losses(vault: Vault) -> list[Finding]:
    """Return the findings of recently lost text in any note, unless dismissed or muted, for the window's banner."""
    vault.need(Stage.CHANGES)
    return still_open(lost.find(vault), vault.own_preferences)


def alert_numbered(vault: Vault, number: int) -> Alert | None:
    return stored_alert(vault.id, number)


def begin_alerts(vault: Vault) -> AlertLog:
    """Return the vault's alert log, creating it on first use so that faults which already exist raise no alert."""
    if not (log := load_alert_log(vault.id)):
        baseline = _baseline(vault, [], ())
        save_alert_log(vault.id, log := AlertLog(baseline, int(baseline.time)))
    return log


def next_alert(vault: Vault) -> Alert | None:
    """Return an alert about harm that is new since the last call, or None, and update the stored alert log.

    Harm is lost text, or a file that the agent loads becoming unreadable or being cut off by the agent's size limit.
    """
    if _is_unchanged(vault):
        return None
    vault.need(Stage.CHANGES)
    log = begin_alerts(vault)
    if vault.listing.files and not vault.root.exists():  # It left while it was being read, and only seems empty.
        return None
    last, losses = log.baseline, _losses_that_matter(vault, log)
    now = replace(_baseline(vault, losses, last.loaded), stamp=vault.stamp_of(Stage.CHANGES))
    newly_cut = tuple(path for path in now.harm.cut if path not in last.harm.cut)
    news = Harm(
        lost=_by_entry(_new_losses(vault, losses, log)),
        cut=newly_cut if newly_cut and _agent_saved_last(vault, last) else (),
        unreadable=tuple(path for path in now.harm.unreadable if path in last.loaded),
    )
    committed = {loss.changes[0]: loss.time for loss in losses if _is_committed(vault, loss)}
    save_alert_log(vault.id, log := log.after(now, news, committed))
    return log.alerts[-1] if news else None


def _is_unchanged(vault: Vault) -> bool:
    """Return whether the vault is unmounted or unchanged since `next_alert` last ran, without reading any note."""
    if not (log := load_alert_log(vault.id)):
        return False
    stamp = vault.stamp_of(Stage.CHANGES)
    return vault.listing.is_unmounted or (bool(stamp) and stamp == log.baseline.stamp)


def _baseline(vault: Vault, losses: list[Finding], loaded_before: tuple[str, ...]) -> AlertBaseline:
    preferences = vault.own_preferences

    def own_files(findings: list[Finding]) -> list[str]:
        """A shared file is announced by the project that records it."""
        return [one.file for one in still_open(findings, preferences) if not vault.layout.keeper_of(one.file)]

    cut, refused = tuple(own_files(not_loaded.find(vault))), own_files(unreadable.find(vault))
    # An unreadable folder is one finding, and an alert names the loaded files in it.
    inside = [path for path in loaded_before if any(path.startswith(f"{other.rstrip('/')}/") for other in refused)]
    harm = Harm(_by_entry(losses), cut, tuple(dict.fromkeys([*refused, *inside])))
    return AlertBaseline(vault.looked_at, _loaded_files(vault), harm, folder=mark_of(vault.root))


def _by_entry(losses: list[Finding]) -> dict[int, str]:
    return {int(loss.key): loss.file for loss in losses}


def _loaded_files(vault: Vault) -> tuple[str, ...]:
    return tuple(path for path, note in vault.documents.items() if note.role is Role.LOADED)


def _losses_that_matter(vault: Vault, log: AlertLog) -> list[Finding]:
    """Return the recent losses worth an alert: those in files that the agent loads, or in a folder just wiped."""
    since, last = min(log.oldest_news, int(vault.looked_at) - OLDEST_NEWS_SECONDS), log.baseline
    losses = still_open(identified(lost.rule.id, lost_since(vault, since)), vault.own_preferences)
    is_emptied = not vault.layout.has_only_sources and all(map(is_outside, vault.documents))
    is_emptied_or_replaced = is_emptied or last.folder not in (None, mark_of(vault.root))
    wiped = _wiped_folders({loss.file for loss in losses if vault.role(loss.file) in REMEMBERED}, vault)

    def matters(loss: Finding) -> bool:
        path = loss.file
        if vault.role(path) is Role.LOADED or path in last.loaded:
            return True
        is_since_last_look = _time_of(vault, loss) >= last.time - _SLACK_SECONDS
        is_wiped = is_emptied_or_replaced or _top_folder(path) in wiped
        return is_wiped and is_since_last_look and vault.role(path) is not Role.GENERATED

    return list(filter(matters, losses))


def _wiped_folders(with_losses: set[str], vault: Vault) -> set[str]:
    notes = Counter(map(_top_folder, with_losses))
    several = {folder for folder, number in notes.items() if folder and number > 1}
    return several.difference(map(_top_folder, vault.documents)) if several else set()


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _new_losses(vault: Vault, losses: list[Finding], log: AlertLog) -> list[Finding]:
    last, oldest = log.baseline, max(log.oldest_news, vault.own_preferences.seen_time)
    # An agent that read a file before a restore, and saved it whole afterwards, has lost the same text again.
    restored = {entry for entry, when in vault.entries_put_in().items() if when >= last.time}

    def is_new(loss: Finding) -> bool:
        was_met = int(loss.key) in last.harm.lost or (_is_committed(vault, loss) and loss.changes[0] in log.committed)
        return int(loss.key) in restored or (not was_met and _time_of(vault, loss) >= oldest)

    return list(filter(is_new, losses))


def _is_committed(vault: Vault, loss: Finding) -> bool:
    return loss.step in vault.history.log.step_at and any(loss.step in git.stored for git in vault.history.gits)


def _time_of(vault: Vault, loss: Finding) -> float:
    """Return when text was lost. An uncommitted deletion of a file has no time, so the last scan's time is used."""
    is_undated = loss.step == WORKTREE and loss.file not in vault.documents
    return vault.looked_at if is_undated else loss.time


def _agent_saved_last(vault: Vault, last: AlertBaseline) -> bool:
    """Return whether the newest save of an agent's start-up file came after the baseline, and not from this app."""
    saves = ((vault.listing.files[path].stamp.changed_ns / 10**9, path) for path in _loaded_files(vault))
    saved, path = max(saves, default=(0, ""))
    return saved >= last.time - _SLACK_SECONDS and not vault.are_as_repaired({path})
