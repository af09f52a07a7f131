"""Files that suddenly shrank or grew."""

from itertools import pairwise

from pmm_desktop.agents.agent import Retention, Role
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.findings.notes import checked_notes
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS, restore_fix
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import day_text
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs

#: A file shrank if it is smaller by this factor, and by at least this many bytes.
_SHRINKING = 2
_LEAST_LOSS = 400
#: A file ballooned if it is larger by this factor, and by at least this many bytes.
_GROWTH = 5
_LEAST_GAIN = 20_000
#: The share of the missing bytes that must have left memory, and not just have moved to another file.
_LEAST_SHARE_LOST = 1 / 3
#: How many of a file's last versions are looked at.
_RECENT_VERSIONS = 10
#: After this long with no complaint, the new size is taken to be meant.
_SUDDEN_SECONDS = 14 * 86400


@check(
    id="size-change",
    title="Sudden change of size",
    severity=Severity.WARNING,
    rank=20,
    advice="Restore what should not have gone.",
    needs=(*RESTORE_FIX_NEEDS, repairs),
)
def size_change(vault: Vault) -> Found:
    """A file that, in one commit or save of the last 14 days of history, lost half its size (400 bytes or more, and not
    by moving text), or grew fivefold and by 20 KB
    """
    if latest := vault.latest_work():
        for note in checked_notes(vault).values():
            if finding := _last_sudden_change(vault, note, since=latest.timestamp - _SUDDEN_SECONDS):
                yield finding


def _last_sudden_change(vault: Vault, note: Document, since: int) -> Finding | None:
    log, path = vault.history.log, note.path
    for (_, earlier), (number, delta) in reversed(list(pairwise(log.deltas(path)[-_RECENT_VERSIONS:]))):
        step, before, after = log.steps[number], earlier.size, delta.size
        if step.timestamp < since or vault.layout.agent.retention(path) is Retention.REPLACED:
            return None
        has_shrunk = max(after, note.size) * _SHRINKING <= before and before - after >= _LEAST_LOSS
        if not (has_shrunk or _has_ballooned(vault, note, before, after)):
            continue
        changes = [change for change in vault.change_log.at(number) if change.origin == path]
        if changes and all(map(own_writes(vault).made, changes)):
            return None
        if has_shrunk and _bytes_lost(changes) < (before - after) * _LEAST_SHARE_LOST:
            continue
        removals = [change for change in changes if change.kind is ChangeKind.REMOVED]
        verb = "shrank" if has_shrunk else "ballooned"
        return Finding(
            Passage(path, 1),
            f"It {verb} from {before:,} to {after:,} bytes on {day_text(step.day)} ({step.name}).",
            key=f"{path} {delta.old} {delta.new}",
            fixes=restore_fix(vault, "Restore what went", removals),
            step=step.id,
            time=step.timestamp,
        )
    return None


def _has_ballooned(vault: Vault, note: Document, before: int, after: int) -> bool:
    if note.date or (vault.layout.agent.is_index(note.path) and note.role is not Role.LOADED):
        return False
    return before > 0 and min(after, note.size) >= max(before * _GROWTH, before + _LEAST_GAIN)


def _bytes_lost(changes: list[Change]) -> int:
    return sum(
        _size(change.old_entry) - _size(change.new_entry)
        for change in changes
        if change.record.before and not (change.kind is ChangeKind.MOVED or change.expected or change.record.part)
    )


def _size(entry: Entry | None) -> int:
    return len(entry.text.encode()) if entry else 0
