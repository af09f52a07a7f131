"""Alerts: notices of the urgent findings that are new, such as a lost rule or a new credential."""

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.findings.alerted_losses import SLACK_SECONDS, LostLine, is_committed, losses_that_matter, new_losses
from pmm_desktop.findings.check import all_checks
from pmm_desktop.findings.checks.not_loaded import not_loaded
from pmm_desktop.findings.checks.unreadable import unreadable
from pmm_desktop.findings.finding import Finding, still_open
from pmm_desktop.problems import Stage
from pmm_desktop.storage.alert_log import (
    ANNOUNCED_RULES,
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
    last, losses = log.baseline, losses_that_matter(vault, log)
    now = _baseline(vault, losses, last.loaded)
    harm = replace(now.harm, flagged=_flagged(vault))
    now = replace(now, harm=harm, stamp=vault.stamp_of(Stage.CHANGES), is_complete=True)
    newly_lost = _by_entry(new_losses(vault, losses, log))
    newly_cut = tuple(path for path in now.harm.cut if path not in last.harm.cut)
    news = Harm(
        lost=newly_lost,
        deleted=tuple(sorted(set(newly_lost.values()) - vault.documents.keys())),
        flagged={id_: one for id_, one in harm.flagged.items() if _is_newly_flagged(vault, id_, one, last)},
        cut=newly_cut if newly_cut and _agent_saved_last(vault, last) else (),
        unreadable=tuple(path for path in now.harm.unreadable if path in last.loaded),
    )
    committed = {loss.change: loss.time for loss in losses if is_committed(vault, loss)}
    save_alert_log(vault.id, log := log.after(now, news, committed))
    return log.alerts[-1] if news else None


def _is_unchanged(vault: Vault) -> bool:
    """Return whether the vault is unmounted or unchanged since `next_alert` last ran, without reading any note."""
    if not (log := load_alert_log(vault.id)):
        return False
    stamp = vault.stamp_of(Stage.CHANGES)
    return vault.listing.is_unmounted or (bool(stamp) and stamp == log.baseline.stamp)


def _baseline(vault: Vault, losses: list[LostLine], loaded_before: tuple[str, ...]) -> AlertBaseline:
    preferences = vault.own_preferences

    def own_files(findings: list[Finding]) -> list[str]:
        """A shared file is announced by the project that records it."""
        return [one.file for one in still_open(findings, preferences) if not vault.layout.keeper_of(one.file)]

    cut, refused = tuple(own_files(not_loaded.find(vault))), own_files(unreadable.find(vault))
    # An unreadable folder is one finding, and an alert names the loaded files in it.
    inside = [path for path in loaded_before if any(path.startswith(f"{other.rstrip('/')}/") for other in refused)]
    harm = Harm(_by_entry(losses), cut, tuple(dict.fromkeys([*refused, *inside])))
    return AlertBaseline(vault.looked_at, _loaded_files(vault), harm, folder=mark_of(vault.root))


def _by_entry(losses: list[LostLine]) -> dict[int, str]:
    return {loss.entry: loss.file for loss in losses}


def _loaded_files(vault: Vault) -> tuple[str, ...]:
    return tuple(path for path, note in vault.documents.items() if note.role is Role.LOADED)


def _flagged(vault: Vault) -> dict[str, Flagged]:
    """The open findings of the other urgent checks. A shared file is announced by the project that records it."""
    checks = (check for check in all_checks() if check.rule.id in ANNOUNCED_RULES)
    findings = still_open((finding for check in checks for finding in check.find(vault)), vault.own_preferences)
    return {one.id: Flagged(one.rule, one.file, one.time) for one in findings if not vault.layout.keeper_of(one.file)}


def _is_newly_flagged(vault: Vault, id_: str, flagged: Flagged, last: AlertBaseline) -> bool:
    """A finding in a file that nobody has saved, or that the user's own repair brought, is no news."""
    if id_ in last.harm.flagged or vault.are_as_repaired({flagged.file}):
        return False
    if not last.is_complete:  # Only its own time tells whether it was there when watching began.
        return flagged.time > last.time
    file = vault.listing.files.get(flagged.file)
    return not file or file.stamp.changed_ns / 10**9 > last.time - SLACK_SECONDS


def _agent_saved_last(vault: Vault, last: AlertBaseline) -> bool:
    """Return whether the newest save of an agent's start-up file came after the baseline, and not from this app."""
    saves = ((vault.listing.files[path].stamp.changed_ns / 10**9, path) for path in _loaded_files(vault))
    saved, path = max(saves, default=(0, ""))
    return saved >= last.time - SLACK_SECONDS and not vault.are_as_repaired({path})
