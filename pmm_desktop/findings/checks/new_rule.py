"""The rules that came into the loaded files this week. They are no faults, so only the window lists them."""

from pmm_desktop.changes.events import grouped
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import NEW_RULE, Finding, Fix, Severity
from pmm_desktop.findings.notes import quoted, when
from pmm_desktop.findings.recent import news_start, week_start
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS
from pmm_desktop.findings.rule_changes import Arrival, arrivals
from pmm_desktop.history.changes import Change
from pmm_desktop.repair.repairs import Delete, DeleteNote, Edit, SingleRepair, Together
from pmm_desktop.text.markup import bare_words
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault, repairs

#: More rules than this that one revision put into one file are one row.
_MOST_SINGLE_ROWS = 6


@check(
    id=NEW_RULE,
    title="New and changed rules",
    severity=Severity.NOTE,
    advice="The agent follows it from now on.",
    needs=(*RESTORE_FIX_NEEDS, repairs, news_start, week_start),
    is_listed=False,
)
def new_rule(vault: Vault) -> Found:
    """A rule that came into a loaded file, or changed there, in the last seven days"""
    news = []
    for arrival in arrivals(vault):
        changes = [change for change in arrival.changes if change.revision.timestamp >= week_start(vault)]
        if changes and _is_a_new_rule(arrival := Arrival(arrival.line, changes)):
            news.append(arrival)
    news.sort(key=lambda arrival: -arrival.last.revision.timestamp)
    for together in grouped(news, lambda arrival: (arrival.last.revision.id, arrival.last.file)).values():
        for row in [together] if len(together) > _MOST_SINGLE_ROWS else [[arrival] for arrival in together]:
            yield _finding(vault, row)


def _is_a_new_rule(arrival: Arrival) -> bool:
    old, line = arrival.changes[0].old_entry, arrival.line
    if old and bare_words(old.text) == bare_words(line.entry.text):
        return False
    return line.is_rule or bool(old and is_instruction(old.text) and not line.is_no_prose)


def _finding(vault: Vault, rules: list[Arrival]) -> Finding:
    first, place = rules[0], rules[0].line.place
    quote, is_changed = quoted(mask_for(vault).text(place.text)), bool(first.changes[0].record.before)
    what = (
        f"{len(rules):,} rules were written" if rules[1:] else f"This rule was {'changed' if is_changed else 'written'}"
    )
    author = first.last.author
    rejections = [_rejection(vault, rule) for rule in rules]
    return Finding(
        place,
        f"{what} {when(first.last.revision)}.",
        key=" ".join([place.file, *(rule.line.entry.text for rule in rules)]),
        related=tuple(rule.line.place for rule in rules[1:]),
        fixes=(Fix("Reject", Together(tuple(filter(None, rejections)))),) if any(rejections) else (),
        changes=tuple(change.id for rule in rules for change in rule.changes),
        request=quoted(mask_for(vault).text(author.request)) if author and author.request else "",
        time=first.last.revision.timestamp,
        headline=f"{len(rules):,} rules: {quote}" if rules[1:] else f"Changed: {quote}" if is_changed else quote,
    )


def _rejection(vault: Vault, rule: Arrival) -> SingleRepair | None:
    """Put the old text back unless it had a credential, or take the line out with any note that came along with it."""
    first, place = rule.changes[0], rule.line.place
    if old := first.old_entry:
        return Edit(place, old.text) if mask_for(vault).text(old.text) == old.text else None
    note = _note_that_came_with(vault, first, rule)
    return DeleteNote(note) if note else Delete((place,), with_children=False)


def _note_that_came_with(vault: Vault, addition: Change, rule: Arrival) -> str:
    links = rule.line.entry.links
    if len(links) != 1 or not vault.layout.agent.is_index(addition.file):
        return ""
    path = todays_resolver(vault).resolve(links[0], addition.file) or ""
    return path if any(delta.path == path and not delta.old for delta in addition.revision.deltas) else ""
