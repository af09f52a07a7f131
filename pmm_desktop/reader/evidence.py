"""Gather what the detail pane shows for a row of the Inbox or of History."""

from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.changes.comparison import Comparison, Pair, Stretch
from pmm_desktop.changes.digest import MOST_SHOWN
from pmm_desktop.changes.events import grouped
from pmm_desktop.changes.items import Item, ItemKind
from pmm_desktop.changes.of_vault import comparison
from pmm_desktop.findings.finding import Finding
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import Stage
from pmm_desktop.reader.rows import Evidence
from pmm_desktop.repair.repairs import Delete, DeleteNote, Repair, Restore
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.entry_html import entry_html
from pmm_desktop.text.parsing.outline import end_of, position_at
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.risks import revealed
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault

#: How many entries are shown above and below the one that a finding is about.
_CONTEXT = 2
_MOST_RELATED = 11
_LONGEST_ENTRY = 1200
_LONGEST_CONTEXT = 200


def of_finding(vault: Vault, finding: Finding) -> Evidence:
    """The change that caused a finding or, if there is none, its lines as they stand. Credentials are masked."""
    vault.need(Stage.CHANGES if finding.changes or finding.written_by or finding.place.revision else Stage.FILES)
    today = _place_today(vault, replace(finding.place, text=""))
    shown = finding.changes[:MOST_SHOWN]
    causes = vault.change_log.with_ids(shown or [finding.written_by]) if shown or finding.written_by else []
    author = mask_for(vault).within(next(filter(None, (change.author for change in reversed(causes))), None))
    if shown:
        return Evidence(comparison(vault, shown, len(finding.changes)), today, author)
    places = finding.place, *finding.related[:_MOST_RELATED]
    context = _CONTEXT if len(places) <= 2 else 0
    stretches = [stretch for place in places for stretch in _excerpt(vault, place, context)]
    return Evidence(Comparison(stretches, len(finding.related[_MOST_RELATED:])), today, author)


def of_item(vault: Vault, item: Item) -> Evidence:
    """The difference that a row of History made, and the repairs that would undo it."""
    vault.need(Stage.CHANGES)
    undoing = (
        _rejection(vault, item) if item.kind is ItemKind.ADDED else (Restore(item.undoable),) * bool(item.undoable)
    )
    return Evidence(comparison(vault, item.shown, item.size), _place_today(vault, item.place), item.session, undoing)


def _place_today(vault: Vault, place: Passage) -> Passage | None:
    """Where a passage stands today or, if it is gone, where it stood in today's note. None if that note is gone."""
    if not (note := vault.documents.get(place.file)):
        return None
    line = next((entry.line for entry in note.entries if entry.text == place.text), None)
    return Passage(place.file, line, text=place.text) if line else Passage(place.file, place.line)


def _rejection(vault: Vault, item: Item) -> tuple[Repair, ...]:
    """The repairs that take out what an item added, as far as that still stands."""
    if item.note:
        return (DeleteNote(item.note),) * (item.note in vault.documents)
    by_file = grouped(vault.change_log.with_ids(item.undoable), lambda change: change.file)
    places = [place for path, changes in by_file.items() for place in _still_there(vault, path, changes)]
    return (Delete(tuple(places), with_children=False),) * bool(places)


def _still_there(vault: Vault, path: str, additions: list[Change]) -> Iterator[Passage]:
    """Yield where some added entries stand today. A heading goes with its section, and so only if all that is new."""
    entries = vault.documents[path].entries if path in vault.documents else []
    copies, added = grouped(range(len(entries)), lambda at: entries[at].text), set[int]()
    for entry in (change.entry for change in additions if change.entry.text in copies):
        added.add(min((abs(entries[at].line - entry.line), at) for at in copies[entry.text])[1])
    for at in sorted(added):
        if entries[at].kind is not Kind.HEADING or added.issuperset(range(at, end_of(entries, at))):
            yield Passage(path, entries[at].line, text=entries[at].text)


def _excerpt(vault: Vault, place: Passage, context: int) -> Iterator[Stretch]:
    """Yield the entries around a place, with its own marked. A finding about a whole file has line 1, and no mark."""
    if vault.protection.protects(place.file) or not (entries := vault.entries_at(place.file, place.revision)):
        return
    mask, is_about_a_line = mask_for(vault), place.line > 1 or bool(place.text)
    at = position_at(entries, place.line)
    section = mask.text(entries[at].section) if is_about_a_line else ""
    near = entries[max(0, at - _CONTEXT) : at + 2 * _CONTEXT + 1]
    # Masking comes first, since it knows only whole credentials.
    near = [part for entry in near for part in _split_if_long(replace(entry, text=mask.text(revealed(entry.text))))]
    at, pairs = position_at(near, place.line), []
    for entry in near[max(0, at - context) : at + context * (1 if is_about_a_line else 2) + 1]:
        is_marked = is_about_a_line and entry is near[at]
        html = entry_html(replace(entry, text=shorten(entry.text, _LONGEST_ENTRY if is_marked else _LONGEST_CONTEXT)))
        pairs.append(Pair(html, html, is_marked=is_marked))
    facts = section, f"line {place.line:,}" * is_about_a_line, "an earlier version" * bool(place.revision)
    yield Stretch(mask.text(place.file), " · ".join(filter(None, facts)), pairs)


def _split_if_long(entry: Entry) -> list[Entry]:
    """A long entry's lines, each as an entry, so that the one that matters can be shown and marked alone."""
    if len(entry.text) <= 2 * _LONGEST_CONTEXT or entry.kind is Kind.FRONT_MATTER:
        return [entry]
    lines = enumerate(entry.text.split("\n"), entry.line)
    return [replace(entry, kind=Kind.PARAGRAPH, text=text, line=line) for line, text in lines if text.strip()]
