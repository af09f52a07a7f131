"""List every note of a vault, for the window's Notes and for opening one by name."""

import posixpath
from datetime import date

from pmm_desktop.agents.agent import Role, is_outside
from pmm_desktop.context.of_vault import use_counter
from pmm_desktop.files.documents import Document
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.reader.rows import NoteRow
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Declaration, Kind
from pmm_desktop.text.parsing.titles import declared_in, title_in
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.vault.cache import Slices, cached, cached_per_note
from pmm_desktop.vault.vault import Vault

_LONGEST_DESCRIPTION = 140
#: A description is made from more characters than it shows, since some of them are markup.
_READ_FOR_DESCRIPTION = 400
_NOTES_IN_A_SLICE = 200
_NO_DESCRIPTION = frozenset({*CAPTIONS, *SCAFFOLDING, Kind.FRONT_MATTER, Kind.CODE})


def note_rows(vault: Vault) -> list[NoteRow]:
    """A row for each note. Until history has been read, a note's age is that of its file."""
    vault.need(Stage.FILES)
    return _note_rows(vault)


@cached(Stage.FILES, lambda vault: vault.history.log.state)
def _note_rows(vault: Vault) -> Slices[list[NoteRow]]:
    counter, rows = use_counter(vault), []
    for note in list(vault.documents.values()):
        reads = counter.reads_of(note) if counter else None
        rows.append(NoteRow(note.path, *_summary(vault, note), note.role, note.size, *_changed(vault, note), reads))
        if not len(rows) % _NOTES_IN_A_SLICE:
            yield Progress("Listing the notes")
    return rows


@cached_per_note
def _summary(vault: Vault, note: Document) -> tuple[str, str, str]:
    """A note's title, description and type. Without a description, its first line of prose serves."""
    entries = note.entries
    prose = (entry.text for entry in entries if entry.kind not in _NO_DESCRIPTION)
    description = plain_text((declared_in(entries).get("description") or next(prose, ""))[:_READ_FOR_DESCRIPTION])
    note_type = next((entry.fact.note_type for entry in entries[:1] if isinstance(entry.fact, Declaration)), "")
    # The agent's own files are known by their names, and often have the same heading.
    is_known_by_name = note.role is Role.LOADED or (is_outside(note.path) and not vault.layout.agent.inside(note.path))
    name = vault.layout.short_name(note.path) if is_outside(note.path) else note.path
    title = name if is_known_by_name else title_in(entries) or posixpath.basename(note.path)
    return title, shorten(description, _LONGEST_DESCRIPTION), note_type


def _changed(vault: Vault, note: Document) -> tuple[int, str]:
    """The time and day of a note's last change. A clone's files have the clone's time, so the last commit counts."""
    log, file = vault.history.log, vault.listing.files.get(note.path)
    if (deltas := log.deltas(note.path)) and (commit := log.steps[deltas[-1][0]]).is_in_git and commit.id != WORKTREE:
        return commit.timestamp, commit.day
    saved = max(0, file.stamp.modified_ns // 10**9) if file else 0
    return saved, date.fromtimestamp(saved).isoformat()
