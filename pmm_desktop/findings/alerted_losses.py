"""Choose the lost lines that an alert tells of: those that matter, and that no earlier look has met."""

from collections import Counter

from msgspec import Struct

from pmm_desktop.agents.agent import REMEMBERED, Role, is_outside
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.removals import Fates, Removal
from pmm_desktop.findings.checks.append_only import append_only
from pmm_desktop.findings.checks.deleted import deleted
from pmm_desktop.findings.checks.lost import lost
from pmm_desktop.findings.finding import still_open
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.storage.alert_log import (
    OLDEST_NEWS_SECONDS,
    AlertLog,
)
from pmm_desktop.storage.folder_mark import mark_of
from pmm_desktop.vault.vault import Vault

#: A look is timed when its files have been listed, and a save may have come while they were.
SLACK_SECONDS = 2


class LostLine(Struct, frozen=True):
    entry: int
    file: str
    change: str
    revision: str
    time: int


def losses_that_matter(vault: Vault, log: AlertLog) -> list[LostLine]:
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

    def matters(loss: LostLine) -> bool:
        path = loss.file
        if loss.change in urgent:
            return True
        # A vault whose index is deleted may no longer show its agent, and so has no loaded files.
        is_wiped = (
            is_emptied_or_replaced
            or _top_folder(path) in wiped
            or (path in last.loaded and path not in vault.documents)
        )
        is_since_last_look = _time_of(vault, loss) >= last.time - SLACK_SECONDS
        is_wanted = lost.rule.id not in preferences.muted_rules and vault.role(path) is not Role.GENERATED
        return is_wiped and is_since_last_look and is_wanted

    edits = [judge.of(change) for change in recent if change.kind is ChangeKind.EDITED and change.id in urgent]
    lines = ((one, _line_of(one)) for one in (*gone, *edits))
    return [line for removal, line in lines if matters(line) and removal.fate is Fate.LOST]


def new_losses(vault: Vault, losses: list[LostLine], log: AlertLog) -> list[LostLine]:
    last, oldest = log.baseline, max(log.oldest_news, vault.own_preferences.seen_time)
    # An agent that read a file before a restore, and saved it whole afterwards, has lost the same text again.
    restored = {entry for entry, when in vault.entries_put_in().items() if when >= last.time}

    def is_new(loss: LostLine) -> bool:
        was_met = loss.entry in last.harm.lost or (is_committed(vault, loss) and loss.change in log.committed)
        return loss.entry in restored or (not was_met and _time_of(vault, loss) >= oldest)

    return list(filter(is_new, losses))


def is_committed(vault: Vault, loss: LostLine) -> bool:
    return loss.revision in vault.history.log.step_at and any(loss.revision in git.stored for git in vault.history.gits)


def _line_of(removal: Removal) -> LostLine:
    change = removal.change
    return LostLine(removal.entry_id, change.origin, change.id, change.revision.id, change.revision.timestamp)


def _wiped_folders(with_losses: set[str], vault: Vault) -> set[str]:
    notes = Counter(map(_top_folder, with_losses))
    several = {folder for folder, number in notes.items() if folder and number > 1}
    return several.difference(map(_top_folder, vault.documents)) if several else set()


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _time_of(vault: Vault, loss: LostLine) -> float:
    """Return when text was lost. An uncommitted deletion of a file has no time, so the last scan's time is used."""
    is_undated = loss.revision == WORKTREE and loss.file not in vault.documents
    return vault.looked_at if is_undated else loss.time
