"""The window's Inbox: the findings of the checks, and the text that the agent's own memory has lost lately."""

from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.change_list import place_of
from pmm_desktop.changes.events import Event, grouped
from pmm_desktop.changes.history_list import with_index_lines
from pmm_desktop.changes.periods import WEEK_SECONDS, changes_after
from pmm_desktop.changes.removals import Fates, Removal, changes_of
from pmm_desktop.changes.rewording import said_by
from pmm_desktop.changes.sorting import losses
from pmm_desktop.findings.checks.lost import lost
from pmm_desktop.findings.finding import Checkup, Finding
from pmm_desktop.findings.of_vault import checkup
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS, restore_fix
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.entry import CAPTIONS
from pmm_desktop.text.phrasing import count, day_text, first_and_others, shorten
from pmm_desktop.vault.cache import stored
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs

_LONGEST_QUOTE = 120
#: A loss of more lines than this can't be undone in the app, only with git.
_MOST_RESTORED = 10_000


def inbox(vault: Vault) -> Checkup:
    """Return all that needs a decision, gravest first and with credentials masked. Dismissed rows are included."""
    vault.need(Stage.CHANGES)
    checked = checkup(vault)
    rules = {rule.id: rule for rule in sorted([*checked.rules.values(), lost.rule], key=lambda rule: rule.order)}
    findings = sorted([*checked.findings, *_recent_losses(vault)], key=lambda finding: rules[finding.rule].order)
    return replace(checked, findings=findings, rules=rules)


def first_launch(vault: Vault) -> int:
    return vault.preferences.first_launch


@stored(*RESTORE_FIX_NEEDS, repairs, first_launch)
def _recent_losses(vault: Vault) -> list[Finding]:
    """One finding for each file and revision that lost text, in the loaded files first and then newest first.

    They go back a week from the vault's last change, or from the app's first launch if that is earlier. So old history
    stays out, and a loss waits however long its owner is away.
    """
    if not (latest := vault.latest_work()):
        return []
    recent = changes_after(vault, min(latest.timestamp, first_launch(vault) or latest.timestamp) - WEEK_SECONDS)
    judge = Fates(vault, recent)
    events = [event for event in _loss_events(vault, recent, judge) if event.role in (Role.LOADED, Role.MEMORY)]
    events.sort(key=lambda event: (event.role is not Role.LOADED, -event.changes[0].revision.timestamp))
    return list(filter(None, (_finding(vault, event, judge) for event in events)))


def _loss_events(vault: Vault, recent: list[Change], judge: Fates) -> Iterator[Event]:
    """Yield the agent's last removal of each text that is gone, with the headings that went along."""
    removals = [change for change in recent if change.kind is ChangeKind.REMOVED and not change.expected]
    by_agent = [judge.of(change) for change in removals if not own_writes(vault).made(change)]
    last = {removal.entry_id: removal.change.revision.id for removal in by_agent}

    def is_gone(removal: Removal) -> bool:
        is_last = removal.entry_id in judge.last_removals and last[removal.entry_id] == removal.change.revision.id
        return (is_last and not removal.is_yours) or removal.change.record.entry_kind in CAPTIONS

    for removed in grouped(changes_of(filter(is_gone, by_agent)), lambda change: change.revision.id).values():
        yield from with_index_lines(vault, list(losses(removed, judge, [])))


def _finding(vault: Vault, event: Event, judge: Fates) -> Finding | None:
    """Describe a loss, leaving out the text that a newer value replaced. None if that is all of it."""
    gone = [change for change in event.said if not judge.was_replaced(change)]
    if not gone or gone[0].record.entry_kind in CAPTIONS:
        return None
    is_lost, deleted = set(map(id, gone)), event.whole_files(came=False) - vault.documents.keys()
    changes = [c for c in event.changes if id(c) in is_lost or c.record.entry_kind in CAPTIONS or c.file in deleted]
    mask, revision, files = mask_for(vault), gone[0].revision, list(dict.fromkeys(change.file for change in gone))
    quote = f"“{shorten(said_by(replace(gone[0].entry, text=mask.text(gone[0].entry.text))), _LONGEST_QUOTE)}”"
    if deleted:
        headline = f"Deleted: {event.note or first_and_others(*sorted(deleted))}"
    else:
        headline = f"Lost: {quote}" if len(gone) == 1 else f"Lost {len(gone):,} lines: {quote}"
    message = (
        f"{count(len(gone), 'line')} left {first_and_others(*files)} on {day_text(revision.day)} ({revision.name}), "
        f"and no note has {'it' if len(gone) == 1 else 'them'} now."
    )
    return Finding(
        replace(place_of(gone[0]), text=""),
        mask.text(message),
        headline=mask.text(headline),
        fixes=restore_fix(vault, "Restore", changes) if len(changes) <= _MOST_RESTORED else (),
        changes=tuple(change.id for change in changes[:_MOST_RESTORED]),
        step=revision.id,
        time=revision.timestamp,
        rule=lost.rule.id,
        id=event.keys[0],
    )
