"""Describe an event (a group of related changes to the notes) in one sentence."""

from collections import Counter
from collections.abc import Iterable, Set

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.events import Event, chief_folder, common_folder, grouped
from pmm_desktop.changes.items import ItemKind
from pmm_desktop.changes.rewording import Rewording, Sense
from pmm_desktop.history.changes import Change
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.phrasing import count, first_and_others, shorten
from pmm_desktop.text.rules import is_instruction

_LONGEST_QUOTE = 40
_LONGEST_RULE = 90
_END_OF_A_TITLE = 12
#: Only this many of an event's entries are read to say where in a file it happened.
_MOST_READ = 400
_NOUNS = {
    Role.LOADED: "loaded file",
    Role.JOURNAL: "journal",
    Role.REFERENCE: "document",
    Role.GENERATED: "generated file",
}
_OF_FACTS = (Role.LOADED, Role.MEMORY)
#: What was done to a whole file, and what to a part of one.
_DEEDS = {
    ItemKind.ADDED: ("written", "added to"),
    ItemKind.LOST: ("deleted", "shortened"),
    ItemKind.EDITED: ("edited", "edited"),
}


def sentence(event: Event, present: Set[str]) -> str:
    """Return a sentence that describes an event. `present` has the paths of today's files."""
    if event.summary:
        return event.summary
    if event.note:
        kept = f", whose text is still in {_destination(event)}" if event.holders else ""
        return f"New note: {event.note}" if event.kind is ItemKind.ADDED else f"Deleted note: {event.note}{kept}"
    files = event.files
    whose = files[0] if len(files) == 1 else _files(files, event)
    if event.kind in _DEEDS and event.role not in _OF_FACTS:
        return _of_files(event, whose)
    facts = _facts(event)
    match event.kind:
        case ItemKind.LOST:
            return _loss(event, whose, facts, present)
        case ItemKind.UNLOADED:
            return f"{whose} no longer loads {facts}{_where(event.said)}, now only in {_destination(event)}"
        case ItemKind.KEPT:
            return f"{facts} left {whose}, and {_verb(event, 'is', 'are')} still in {_destination(event)}"
        case ItemKind.REPLACED if event.whole_files(came=False) >= set(files):
            return f"{whose} {'was' if len(files) == 1 else 'were'} deleted, with nothing that was meant to last"
        case ItemKind.REPLACED:
            return f"{whose} dropped {count(len(event.said), 'outdated or passing line')}"
        case ItemKind.REVERSED:
            return f"{event.parts:,}{' more' * event.is_rest} statements were reversed in {whose}"
        case ItemKind.CHANGED:
            return f"{event.parts:,}{' more' * event.is_rest} values changed in {whose}"
        case ItemKind.EDITED:
            where = _where(event.said) if len(files) == 1 else ""
            return f"{facts} {_verb(event, 'was', 'were')} reworded in {whose}{where}"
        case ItemKind.ADDED:
            return _addition(event, whose, facts)
        case ItemKind.RETURNED:
            return _return(event)
        case ItemKind.RENAMED:
            return _renaming(event)
    return f"Text moved from {whose} to {_destination(event)}"


def reworded(found: Rewording, path: str, times: int) -> str:
    if found.sense is Sense.REVERSED:
        return f"{path} now says the opposite: {_quoted(found.new, _LONGEST_RULE)}"
    steps = f", in {times} edits" if times > 1 else ""
    return f"{_quoted(found.label)} changed from {_quoted(found.old)} to {_quoted(found.new)} in {path}{steps}"


def _facts(event: Event) -> str:
    """Count what an event is about. In a loaded file the rules are counted apart."""
    said = event.said
    rules = sum(is_instruction(change.entry.text) for change in said) if event.role is Role.LOADED else 0
    counts = ((rules, "rule"), (len(said) - rules, "fact"))
    return " and ".join(count(number, "more " * event.is_rest + noun) for number, noun in counts if number)


def _verb(event: Event, singular: str, plural: str) -> str:
    return singular if len(event.said) == 1 else plural


def _of_files(event: Event, whose: str) -> str:
    """Journals and documents are told of as files, since a count of their lines says nothing."""
    whole = len(event.whole_files(came=event.kind is ItemKind.ADDED)) if event.kind is not ItemKind.EDITED else 0
    wholly, partly = _DEEDS[event.kind]
    if whole in (0, len(event.files)):
        return f"{whose} {'was' if len(event.files) == 1 else 'were'} {wholly if whole else partly}"
    some = count(whole, _NOUNS.get(event.role, "note")) + _in_folder(event.files)
    return f"{some} {'was' if whole == 1 else 'were'} {wholly}, and {len(event.files) - whole:,} {partly}"


def _loss(event: Event, whose: str, facts: str, present: Set[str]) -> str:
    files, revisions = event.files, {change.revision.id for change in event.changes}
    if (deleted := len(event.whole_files(came=False))) == len(files):
        again = " and begun again" * (event.whole_files(came=False) <= present)
        return f"{whose} {'was' if deleted == 1 else 'were'} deleted{again}"
    if len(files) > 1:
        return _of_files(event, whose) if deleted else f"{whose} lost {facts}"
    if len(revisions) > 1:
        return f"{whose} lost {facts} in {count(len(revisions), 'edit')}"
    if titles := _sections(event.changes):
        return f"{whose} lost {_listed('its', titles)}"
    if all(change.record.part for change in event.said):
        facts = f"part of {facts}"
    return f"{whose} lost {facts}{_where(event.said)}"


def _addition(event: Event, whose: str, facts: str) -> str:
    """Many notes, or a new one, are told of as files. Only a loaded file or a single note has its facts counted."""
    is_new = bool(event.whole_files(came=True))
    if event.role is not Role.LOADED and (is_new or len(event.files) > 1):
        return _of_files(event, whose)
    if is_new and len(event.files) == 1:
        return f"{whose} is new, with {facts}"
    return f"{whose} gained {facts}{_where(event.said) if len(event.files) == 1 else ''}"


def _return(event: Event) -> str:
    gone = [change for change in event.said if change.record.before]
    files = Event(ItemKind.LOST, event.role, gone).files
    whose = files[0] if len(files) == 1 else count(len(files), "file")
    return f"{count(len(gone), 'line')} went from {whose} and came back"


def _renaming(event: Event) -> str:
    origins, files = list(grouped(event.changes, lambda change: change.origin)), event.files
    folder = common_folder(files)
    if len(origins) == 1:
        is_moved = origins[0].rpartition("/")[2] == files[0].rpartition("/")[2]
        return f"{origins[0]} moved to {folder or 'the top'}" if is_moved else f"{origins[0]} was renamed to {files[0]}"
    notes, source = count(len(origins), "other note" if event.is_rest else "note"), common_folder(origins)
    if folder == source or not folder:
        return f"{notes} were moved or renamed{folder and f' in {folder}'}"
    return f"{notes} moved{source and f' from {source}'} to {folder}"


def _files(files: list[str], event: Event) -> str:
    if len(files) == 2 and event.role is Role.LOADED:
        return " and ".join(files)
    noun = _NOUNS.get(event.role, "note")
    where = "" if event.role in (Role.LOADED, Role.JOURNAL) else _in_folder(files)
    return count(len(files), noun) + where


def _in_folder(files: list[str]) -> str:
    if (folder := chief_folder(files)) == common_folder(files):
        return folder and f" in {folder}"
    return f" (mostly in {folder})"


def _destination(event: Event) -> str:
    if event.holders:
        return first_and_others(*event.holders)
    files = list(dict.fromkeys(change.file for change in event.changes))
    return files[0] if len(files) == 1 else count(len(files), "note") + _in_folder(files)


def _sections(changes: list[Change]) -> list[str]:
    entries = [change.entry for change in changes[:_MOST_READ]]
    own = {entry.headings[-1] for entry in entries if entry.kind is Kind.HEADING and entry.headings}
    said = [entry for entry in entries if entry.kind is not Kind.HEADING]
    outermost = [next((top.title for top in entry.headings if top in own and top.level > 1), "") for entry in said]
    if outermost.count("") * 2 >= len(outermost):
        return []
    return [title for title, _ in Counter(filter(None, outermost)).most_common()]


def _where(changes: Iterable[Change]) -> str:
    sections = Counter(change.entry.section for change in list(changes)[:_MOST_READ])
    ((title, held),) = sections.most_common(1)
    if not title or held * 2 <= sections.total():
        return ""
    return f"{' ' if held == sections.total() else ', mostly '}under {_title(title)}"


def _listed(article: str, titles: list[str]) -> str:
    named = " and ".join(map(_title, titles[:2]))
    if len(titles) > 2:
        return f"{len(titles):,} sections, among them {named}"
    return f"{article} section{'s' * (len(titles) > 1)} {named}"


def _title(title: str) -> str:
    """Put a title in quotes. A long one is shortened in the middle, since its end may have an identifying date."""
    bare = title.strip("*_ ")
    head, end = shorten(bare, _LONGEST_QUOTE - _END_OF_A_TITLE), bare[-_END_OF_A_TITLE:].lstrip()
    return f"“{bare}”" if len(bare) <= _LONGEST_QUOTE + _END_OF_A_TITLE else f"“{head}{end}”"


def _quoted(text: str, most: int = _LONGEST_QUOTE) -> str:
    return f"“{shorten(text.strip('*_ '), most)}”"
