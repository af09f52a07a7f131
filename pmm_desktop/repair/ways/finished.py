"""Finished plans: ticked items, and sections and index lines that are marked as done. They go to the archive."""

import re
from collections.abc import Iterator

from pmm_desktop.agents.folder import folder_of
from pmm_desktop.repair.repairs import ArchiveLines, ArchiveNote
from pmm_desktop.repair.rule_lines import rules_in
from pmm_desktop.repair.ways.loaded import LoadedFile, Way, note_behind, repairable
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import STRUCK_OUT, is_finished_task, without_marker
from pmm_desktop.text.parsing.entry import Dialect, Entry
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import fold, words
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.vault import Vault

#: Signs and numbers, which set a mark such as "(done)" or "SHIPPED 2026-03-01" off from the words around it.
_AROUND_A_MARK = re.compile(r"[^\w\s'-]|\s-+\s|\d[\d-]*")


def finished_plans(vault: Vault, files: list[LoadedFile]) -> Iterator[Way]:
    for file in files:
        if file.now.dialect is not Dialect.NOTE:
            continue
        lines: list[int] = []
        plans, notes = 0, list[ArchiveNote]()
        for at in range(len(file.now.entries)):
            whole = file.now.outline.whole(at)
            is_under_a_claim = not file.claimed.isdisjoint(file.now.outline.ancestors(at))
            if is_under_a_claim or not (file.may_leave(whole) and _is_finished(file, at)):
                continue
            if not any(file.is_index_line(each) for each in whole):
                lines += whole
                plans += 1
            elif len(whole) == 1 and (note := _note_to_archive(vault, files, file, at)):
                notes.append(ArchiveNote(note))
            else:
                continue
            file.claimed.update(whole)
        if lines:
            yield Way(f"Archive {count(plans, 'finished item')}", file.path, (ArchiveLines(file.places(lines)),))
        if notes:
            yield Way(f"Archive {count(len(notes), 'note')} on finished work", file.path, tuple(notes))


def _is_finished(file: LoadedFile, at: int) -> bool:
    outline, entry = file.now.outline, file.now.entries[at]
    texts = [file.now.entries[each].text for each in outline.whole(at)]
    if at == outline.title or any(_is_unfinished(text) for text in texts[1:]):
        return False
    if is_finished_task(entry):
        # Words after the struck-out ones are as often a correction, which still holds.
        rest = STRUCK_OUT.sub("", without_marker(entry.text))
        if not without_marker(entry.text).startswith("~~") or not words(rest) or _is_marked_done(rest):
            return True
    is_plan = (outline.blocks[at].is_section and len(texts) > 1) or (file.is_index and file.is_index_line(at))
    return is_plan and _is_marked_done(entry.text)


def _is_marked_done(text: str) -> bool:
    """Whether "done" stands by itself as a mark. In "Definition of done" it doesn't."""
    parts = _AROUND_A_MARK.split(fold(plain_text(text)))
    return any(any_language_pattern(Cue.DONE).fullmatch(part.strip()) for part in parts) and not _is_unfinished(text)


def _is_unfinished(text: str) -> bool:
    return bool(any_language_pattern(Cue.UNDONE, Cue.TASKS).search(fold(text)))


def _note_to_archive(vault: Vault, files: list[LoadedFile], index: LoadedFile, at: int) -> str:
    """The note behind an index line, if it has no rule and no other loaded line leads to it. Otherwise ""."""
    agent, path = vault.layout.agent, note_behind(vault, index, at)
    if not (path and index.is_index and path.startswith(folder_of(index.path))) or agent.is_archived(path):
        return ""
    linking = [entry for file in files for entry in file.now.entries if path in _targets(vault, file.path, entry)]
    if len(linking) > 1 or _targets(vault, index.path, index.now.entries[at]) != {path}:
        return ""
    if not (note := repairable(vault, path)):
        return ""
    # The agent may reach other notes only through this one.
    listed = {target for entry in index.now.entries for target in _targets(vault, index.path, entry)}
    leads_on = any(_targets(vault, path, entry) - listed for entry in note.entries)
    return "" if leads_on or rules_in(note, agent) else path


def _targets(vault: Vault, source: str, entry: Entry) -> set[str]:
    return set(filter(None, (todays_resolver(vault).resolve(link, source) for link in entry.links)))
