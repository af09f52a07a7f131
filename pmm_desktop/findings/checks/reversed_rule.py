"""Rules in the loaded files that now say the opposite."""

from collections import defaultdict

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import quoted, when
from pmm_desktop.findings.recent import news_start, recent_changes
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS
from pmm_desktop.findings.rule_changes import Arrival, arrivals
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.repair.repairs import Edit
from pmm_desktop.text.stances import forbids, reversed_rule_in, stances_in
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
    standing, opposites = vault.tree.entry_ids(), _removed_by_stance(vault)
    for arrival in arrivals(vault):
        line, first = arrival.line, arrival.changes[0]
        if line.is_no_prose:
            continue
        # A rule that was rewritten from scratch is a removal and an addition.
        stances = stances_in(line.entry.text) if first.kind is ChangeKind.ADDED and not line.is_under_a_ban else []
        keys = ((first.revision.id, first.file, stem, not one.is_against) for one in stances for stem in one.matter)
        alongside = {id(change): change for key in keys for change in opposites.get(key, ())}
        for change in (*reversed(arrival.changes), *sorted(alongside.values(), key=lambda one: one.record.line)):
            is_gone = change.record.before and change.record.before.id not in standing
            if is_gone and (finding := _finding(vault, arrival, change)):
                yield finding
                break


def _removed_by_stance(vault: Vault) -> dict[tuple[str, str, str, bool], list[Change]]:
    """Index the recent removals from the changed files by revision, file, stem, and whether they were against that."""
    files, found = {arrival.line.place.file for arrival in arrivals(vault)}, defaultdict(list)
    for change in recent_changes(vault):
        if change.kind is ChangeKind.REMOVED and change.file in files:
            for stance in stances_in(change.entry.text):
                for stem in stance.matter:
                    found[change.revision.id, change.file, stem, stance.is_against].append(change)
    return found


def _finding(vault: Vault, arrival: Arrival, change: Change) -> Finding | None:
    old, line = change.old_entry, arrival.line
    assert old
    # An item of a "Don't" list that moves out of it needs a "don't" of its own.
    has_left_a_ban = forbids(old.section) and old.section != line.entry.section
    if has_left_a_ban or not (turn := reversed_rule_in(old.text, line.entry.text)):
        return None
    mask = mask_for(vault)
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
