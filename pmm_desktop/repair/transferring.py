"""Plan the moving of memory between projects. Each project's part is a repair of its own, and the adding goes first."""

import posixpath
from pathlib import Path

from pmm_desktop.agents.agent import Role, is_outside
from pmm_desktop.agents.gathering import folder_text
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import lines_at
from pmm_desktop.repair.indexing import add_to_index, is_free, new_path
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.notes import add_fact
from pmm_desktop.repair.repairs import Delete, DeleteNote, Leaving, NoteCopy, TakeNotes
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.vault.vault import Vault

_INDEX = "MEMORY.md"
_NOT_SAID = (Kind.HEADING, Kind.FRONT_MATTER)


def leaving(vault: Vault, place: Passage) -> Leaving:
    """Describe a memory that is to move: the line at `place` if its file is loaded, or else the whole note."""
    vault.need(Stage.FILES)
    now = Draft(vault.layout, writer_of(vault).read).version(place.file)
    if vault.role(place.file) is not Role.LOADED:
        said = [at for at, entry in enumerate(now.entries) if entry.kind is not Kind.FRONT_MATTER]
        copy = NoteCopy(posixpath.basename(place.file), vault.layout.redaction.apply(now.lines.data))
        return Leaving(_as_one_item(now, said), DeleteNote(place.file), copy)
    if not place.line or (at := now.position_of(lines_at(now, place).start + 1)) is None:
        raise PmmError("The agent is given this file at every start. Choose the line to move.")
    if vault.layout.agent.is_index(place.file) and now.entries[at].links:
        raise PmmError("That line leads to a note. Open the note, and move that.")
    return Leaving(_as_one_item(now, list(now.outline.whole(at))), Delete((now.place(at),)))


def all_notes(vault: Vault) -> TakeNotes:
    """Return the repair that copies all of this vault's own notes to another."""
    vault.need(Stage.FILES)
    paths = (path for path in vault.documents if not is_outside(path))
    return TakeNotes(tuple(NoteCopy(path, data) for path in paths if (data := vault.tree.read(path)) is not None))


def take_notes(vault: Vault, draft: Draft, notes: tuple[NoteCopy, ...]) -> str:
    """Add another project's notes to this one's memory. No note is overwritten, and two indexes become one."""
    agent = vault.layout.agent
    folder, renamed, added = agent.folder_for_new_notes, {}, []
    for note in (note for note in notes if note.path != _INDEX):
        path = folder + note.path
        if path in vault.documents and draft.data(path) == note.data:
            continue
        if not is_free(vault, draft, path):
            above, name = posixpath.split(path)
            path = new_path(vault, draft, name[:-3], above and f"{above}/")
            renamed[note.path] = path.removeprefix(folder)
        draft.put(path, note.data)
        added.append(path)
    index = folder + _INDEX
    if theirs := next((note.data for note in notes if note.path == _INDEX), None):
        for old, new in renamed.items():
            theirs = theirs.replace(f"]({old})".encode(), f"]({new})".encode())
        _join_indexes(draft, index, theirs)
    elif agent.follows_index:
        for path in added:
            draft.put(index, draft.data(index) or b"")
            add_to_index(draft, path, index, must_load=True)
    return f"Added {added[0] if len(notes) == len(added) == 1 else count(len(added), 'note')}"


def add_to_global(vault: Vault, draft: Draft, text: str) -> str:
    """Add a rule or fact to the file that the agent is given in every project, unless that has it already."""
    if not (file := vault.layout.agent.global_file(Path.home())):
        raise PmmError(f"{vault.layout.agent.name} has no file for every project.")
    real = file.resolve()
    path = folder_text(real.parent) + real.name
    if (inside := path.removeprefix(folder_text(vault.root))) != path and vault.layout.covers(inside):
        path = inside
    known = (plain_text(entry.text).casefold() for entry in draft.parsed(path, draft.data(path) or b"").entries)
    return f"{path} has that already" if plain_text(text).casefold() in known else add_fact(vault, draft, path, text)


def _as_one_item(now: FileVersion, positions: list[int]) -> str:
    """Join some entries as the text of one list item. A heading becomes a bold label, which ends with the item."""
    lines: list[str] = []
    for entry in (now.entries[at] for at in positions if now.entries[at].kind is not Kind.COMMENT):
        is_heading = entry.kind is Kind.HEADING
        lines += [f"**{plain_text(entry.text)}**"] if is_heading else entry.text.split("\n")
    if not lines:
        raise PmmError(f"{now.path} has no text to move.")
    first, *rest = lines
    margin = len(first) - len(without_marker(first))
    return "\n".join([without_marker(first), *(line.removeprefix(" " * margin) for line in rest)])


def _join_indexes(draft: Draft, index: str, theirs: bytes) -> None:
    """Append the lines of another index that this one lacks, with the headings that they stand under."""
    if not (draft.data(index) or b"").strip():
        draft.put(index, theirs)
        return
    now, other = draft.version(index), draft.parsed(index, theirs)
    known = {entry.text.strip() for entry in now.entries}
    new = [
        at for at, entry in enumerate(other.entries) if entry.text.strip() not in known and entry.kind not in _NOT_SAID
    ]
    above = {parent for at in new for parent in other.outline.ancestors(at) if parent != other.outline.title}
    lines: list[str] = []
    for at in sorted({*new, *above}):
        entry, follows_item = (
            other.entries[at],
            (lines[-1] if lines else now.entries[-1].text).lstrip()[:2] in ("- ", "* "),
        )
        lines += [*([] if follows_item and entry.kind is Kind.ITEM else [""]), *entry.text.split("\n")]
    end = now.entries[-1].last_line
    draft.put(index, now.lines.spliced([Splice(end, end, now.lines.written(lines))]).data)
