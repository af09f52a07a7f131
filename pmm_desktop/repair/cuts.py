"""Suggest what to delete or move out of a file that the agent loads at start, to keep it within its size limit."""

from collections.abc import Iterator

from pmm_desktop.context.budget import FileBudget, Section
from pmm_desktop.context.budgeting import Meter
from pmm_desktop.context.duplicates import duplicates
from pmm_desktop.context.of_vault import allowance_of, budget
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.repairs import Delete, MoveSection, Suggestion
from pmm_desktop.text.markup import is_finished_task, plain
from pmm_desktop.text.parsing.entry import CAPTIONS, Entry
from pmm_desktop.text.parsing.outline import end_of
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, day_text, shorten
from pmm_desktop.vault.vault import Vault

#: A section is worth a note of its own from this share of its file.
_WORTH_MOVING = 0.05
#: How many of the largest sections are suggested, and how many of the oldest.
_MOST_SECTIONS = 2
_MOST_ENTRIES = 5
#: Dating an entry takes a look into the index, so a file with more entries gets no suggestions by age.
_MOST_DATED = 3000


def suggestions(vault: Vault, path: str) -> list[Suggestion]:
    """Suggest how to shrink a file that the agent loads at start. Duplicates and finished tasks are listed first."""
    vault.need(Stage.CHANGES)
    if not (file := next((file for file in budget(vault).files if file.path == path), None)):
        raise PmmError(f"{path} is no longer loaded.")
    entries, meter = vault.documents[path].entries, Meter(allowance_of(vault, path))
    has_sections = any(section.has_heading for section in file.sections)
    return [
        *_harmless_deletions(vault, path, meter),
        *(_largest_entries(file, entries, meter) if file.needs_a_look and not has_sections else ()),
        *_sections_to_move(vault, file, entries),
    ]


def _harmless_deletions(vault: Vault, path: str, meter: Meter) -> Iterator[Suggestion]:
    note = vault.documents[path]
    entries = note.entries
    position = {entry.line: at for at, entry in enumerate(entries)}
    copies = [position[duplicate.copy.line] for duplicate in duplicates(note, vault.layout.agent)]
    finished = [at for at, entry in enumerate(entries) if is_finished_task(entry) and end_of(entries, at) == at + 1]
    for positions, noun in ((copies, "duplicate"), (finished, "finished item")):
        if positions:
            saves = sum(meter.between(entries[at].line, entries[end_of(entries, at) - 1].last_line) for at in positions)
            places = tuple(Passage(path, entries[at].line, text=entries[at].text) for at in positions)
            yield Suggestion(f"Delete {count(len(places), noun)}", saves, Delete(places))


def _largest_entries(file: FileBudget, entries: list[Entry], meter: Meter) -> Iterator[Suggestion]:
    for entry in sorted(entries, key=lambda entry: -meter.between(entry.line, entry.last_line))[:_MOST_ENTRIES]:
        if (size := meter.between(entry.line, entry.last_line)) >= _WORTH_MOVING * file.usage.used:
            place = Passage(file.path, entry.line, text=entry.text)
            yield Suggestion(f"Delete “{shorten(plain(entry.text), 60)}”", size, Delete((place,), with_children=False))


def _sections_to_move(vault: Vault, file: FileBudget, entries: list[Entry]) -> Iterator[Suggestion]:
    def moving(section: Section, why: str) -> Suggestion:
        text = next(entry.text for entry in entries if entry.line == section.line)
        move = MoveSection(Passage(file.path, section.line, text=text))
        return Suggestion(f"Move out “{shorten(section.title, 50)}”, {why}", section.used, move)

    def last_changed(section: Section) -> str:
        inside = (entry for entry in entries if section.line <= entry.line <= section.last_line)
        return max(_last_changed(vault, file.path, entry) for entry in inside)

    least = _WORTH_MOVING * file.usage.used
    movable = [section for section in file.sections if section.has_heading and section.used >= least]
    largest = sorted(movable, key=lambda section: -section.used)[:_MOST_SECTIONS]
    yield from (moving(section, f"{section.used / file.usage.used:.0%} of the file") for section in largest)
    if len(entries) <= _MOST_DATED:
        days = {section: last_changed(section) for section in movable}
        old = [section for section in movable if "" < days[section] < max(days.values()) and section not in largest]
        old.sort(key=days.__getitem__)
        yield from (moving(section, f"unchanged since {day_text(days[section])}") for section in old[:_MOST_SECTIONS])


def _last_changed(vault: Vault, path: str, entry: Entry) -> str:
    life = [] if entry.kind in CAPTIONS else vault.change_log.life(path, entry)
    written = [change.revision.day for change in life if change.kind is not ChangeKind.MOVED]
    return written[-1] if written else entry.date
