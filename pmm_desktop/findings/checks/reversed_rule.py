"""Rules in the loaded files that now say the opposite."""

from pmm_desktop.changes.events import grouped
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import quoted, when
from pmm_desktop.findings.recent import news_start, recent_changes
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS
from pmm_desktop.findings.rule_changes import Arrival, arrivals
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.repair.repairs import Edit
from pmm_desktop.text.stances import forbids, reversed_rule_in
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault, repairs


@check(
    id="reversed",
    title="Reversed rules",
    severity=Severity.URGENT,
    rank=14,
    advice="Put the old rule back, unless you asked for this.",
    needs=(*RESTORE_FIX_NEEDS, repairs, news_start),
)
def reversed_rule(vault: Vault) -> Found:
    """A rule in a loaded file that now says the opposite: it is about the same thing, and its "not" came or went"""
    removals = (change for change in recent_changes(vault) if change.kind is ChangeKind.REMOVED)
    removed = grouped(removals, lambda change: (change.revision.id, change.file))
    standing = vault.tree.entry_ids()
    for arrival in arrivals(vault):
        if arrival.line.is_no_prose:
            continue
        # A rule that was rewritten from scratch is a removal and an addition.
        first = arrival.changes[0]
        alongside = removed.get((first.revision.id, first.file), []) if first.kind is ChangeKind.ADDED else []
        for change in (*reversed(arrival.changes), *alongside):
            is_gone = change.record.before and change.record.before.id not in standing
            if is_gone and (finding := _finding(vault, arrival, change)):
                yield finding
                break


def _finding(vault: Vault, arrival: Arrival, change: Change) -> Finding | None:
    old, line, mask = change.old_entry, arrival.line, mask_for(vault)
    assert old
    if line.is_under_a_ban or forbids(old.section) or not (turn := reversed_rule_in(old.text, line.entry.text)):
        return None
    was, now = (quoted(mask.text(stance.sentence)) for stance in turn)
    is_safe = mask.text(old.text) == old.text and not change.record.part
    later = (
        arrival.changes[arrival.changes.index(change) :] if change in arrival.changes else [change, *arrival.changes]
    )
    return Finding(
        line.place,
        f"{was} became {now} {when(change.revision)}.",
        key=f"{line.place.file} {line.entry.text}",
        fixes=(Fix("Put the old rule back", Edit(line.place, old.text)),) if is_safe else (),
        changes=tuple(one.id for one in later),
        time=change.revision.timestamp,
        headline=f"Reversed: {was}",
    )
