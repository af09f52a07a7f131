"""Plan the repairs of a whole note. Each treats its file, its index line and the links to it as one thing."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from pmm_desktop.agents.agent import ARCHIVE, Role, is_outside
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.files.documents import names_by_path
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import without
from pmm_desktop.repair.indexing import add_to_index, index_above, is_free, new_path
from pmm_desktop.repair.lines import Lines, Splice
from pmm_desktop.repair.links import ChangeLink, Move, changed_links, links_in, moved_lines, unlinked, unlisted
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.declared_names import ENTRIES_AT_THE_TOP, names_of
from pmm_desktop.text.parsing.entry import ROWS, Dialect, Entry, Kind, Link
from pmm_desktop.text.parsing.front_matter import as_yaml
from pmm_desktop.text.parsing.titles import title_in
from pmm_desktop.text.phrasing import first_and_others
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import words
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.vault import Vault

#: A fact that gets a note of its own is its title. A longer one is named by its first words.
_TITLE_WORDS = 6
_LONGEST_TITLE = 80
#: The heading of the facts that the user added to a file with other sections.
_OWN_SECTION = "To remember"
#: Characters that a file name can't have on Windows, or that would end a link to it.
_NOT_IN_A_NAME = re.compile(r'[<>:"|?*#\[\]\x00-\x1f]')
#: What follows the link of an index line, and leads to its description.
_BEFORE_A_DESCRIPTION = re.compile(r"[*`]* *(?:[—–:|]|- )")


def add_note(vault: Vault, draft: Draft, title: str, text: str) -> str:
    """Make a note where the agent keeps them, in the agent's format, and list it in the index if the agent has one."""
    if not (title := " ".join(title.split())):
        raise PmmError("Give the note a title.")
    agent = vault.layout.agent
    path = new_path(vault, draft, title, agent.folder_for_new_notes)
    draft.put(path, agent.new_note(title, text.strip()).encode())
    if agent.follows_index and (index := index_above(vault, path) or f"{agent.folder_for_new_notes}MEMORY.md"):
        if draft.data(index) is None:
            draft.put(index, b"")
        add_to_index(draft, path, index, must_load=True)
    return f"Added {path}"


def remember(vault: Vault, draft: Draft, text: str) -> str:
    """Add a fact to the file in which the agent keeps facts or, if it has none, as a note of its own."""
    if not (text := text.strip()):
        raise PmmError("Type what the agent should remember.")
    agent = vault.layout.agent
    if not (wanted := agent.file_for_facts):
        title = plain_text(text)
        if len(title) > _LONGEST_TITLE:
            title = " ".join(title.split()[:_TITLE_WORDS])[:_LONGEST_TITLE].rstrip(".,;:")
        return add_note(vault, draft, title, text)
    return add_fact(vault, draft, next((p for p in vault.documents if p.lower() == wanted.lower()), wanted), text)


def add_fact(vault: Vault, draft: Draft, path: str, text: str) -> str:
    now = draft.parsed(path, draft.data(path) or b"")
    end = now.entries[-1].last_line if now.entries else len(now.lines.all)
    draft.put(path, now.lines.spliced([Splice(end, end, now.lines.written(_as_a_fact(vault, now, text)))]).data)
    return f"Added a fact to {path}"


def _as_a_fact(vault: Vault, now: FileVersion, text: str) -> list[str]:
    """The lines that add `text` to the end of a file."""
    if now.dialect is Dialect.SEPARATED:
        return [*(["§"] if now.entries else []), *text.splitlines()]
    first, *rest = text.splitlines()
    item, last = [f"- {without_marker(first)}", *(f"  {line}".rstrip() for line in rest)], now.entries[-1:]
    if not last or last[0].section == _OWN_SECTION:
        return [""] * any(entry.kind is not Kind.ITEM for entry in last) + item
    # Under another heading it would take on that heading's meaning, and the agent may drop that section.
    if last[0].section or vault.layout.agent.is_temporary(now.path, last[0]):
        return ["", f"## {_OWN_SECTION}", "", *item]
    return [""] * (last[0].kind is not Kind.ITEM) + item


def rename_note(vault: Vault, draft: Draft, path: str, name: str, title: str) -> str:
    """Give a note another file name, title or both, and correct every link to it.

    A `name` with a slash is a path from the top of the vault.
    """
    name = name.strip().replace("\\", "/")
    if not name.removesuffix(".md").strip("./ ") or _NOT_IN_A_NAME.search(name):
        raise PmmError('Type a name without any of < > : " | ? * # [ ].')
    new = posixpath.normpath(name.lstrip("/") if "/" in name and not is_outside(path) else folder_of(path) + name)
    new = new if new.lower().endswith(".md") else f"{new}.md"
    if new.startswith("../") or not vault.layout.covers(new):
        raise PmmError(f"{new} would be outside this project's notes.")
    if new != path and not is_free(vault, draft, new):
        raise PmmError(f"The name {new} is taken.")
    _move(vault, draft, path, new, title)
    return f"Renamed {path} to {f'“{title}”' if new == path else new}"


def archive_note(vault: Vault, draft: Draft, path: str) -> str:
    """Move a note to the archive folder, and take it out of the index, so that the agent is no longer led to it."""
    agent = vault.layout.agent
    if agent.is_archived(path):
        raise PmmError(f"{path} is in the archive already.")
    folder, name = f"{agent.folder_for_notes(path)}{ARCHIVE}/", posixpath.basename(path)
    new = folder + name if is_free(vault, draft, folder + name) else new_path(vault, draft, name[:-3], folder)
    for source in filter(agent.is_index, _linking_notes(vault, draft, path)):
        _remove_links(vault, draft, source, path)
    _move(vault, draft, path, new)
    return f"Archived {path}"


def delete_note(vault: Vault, draft: Draft, path: str) -> str:
    """Delete a note and its index line, and turn the other links to it into plain words."""
    _check_leaving(vault, draft, path)
    draft.put(path, None)
    # A journal speaks of its own day, on which the note was there.
    sources = [source for source in _linking_notes(vault, draft, path) if vault.role(source) is not Role.JOURNAL]
    if naming := [source for source in sources if _remove_links(vault, draft, source, path)]:
        draft.warnings.append(f"A sentence in {first_and_others(*naming)} still names it.")
    return f"Deleted {path}"


def _check_leaving(vault: Vault, draft: Draft, path: str, new: str = "") -> None:
    """Refuse to move or delete a note that is gone or is a symbolic link, and warn if the agent would miss it."""
    if draft.data(path) is None:
        raise PmmError(f"{path} is no longer there.")
    if (vault.root / path).is_symlink():
        raise PmmError(f"{path} is a link to another file. Move or delete it in your file manager.")
    if vault.role(path) is Role.LOADED and not (new and vault.role(new) is Role.LOADED):
        draft.warnings.append(f"The agent is given {path} at every start, and won't be afterwards.")


def _move(vault: Vault, draft: Draft, old: str, new: str, title: str = "") -> None:
    _check_leaving(vault, draft, old, new)
    old_title = _retitle(draft, old, title) if title else ""
    names = {path: names for path, names in names_by_path(vault.documents).items() if path != old}
    resolver = vault.layout.resolver(names | {new: names_of(draft.version(old).entries)})
    move = Move(vault.root, old, new, resolver, old_title, title)
    for source in _linking_notes(vault, draft, old):
        if draft.data(source) is not None:
            now, is_meant = draft.version(source), partial(_leads_to, vault, source, old)
            change = partial(move.relinked, source)
            splices = [splice for entry in now.entries for splice in changed_links(now, entry, is_meant, change)]
            draft.put(source, now.lines.spliced(splices).data)
    if new == old:
        return
    now = draft.version(old)
    lines = moved_lines(vault.root, now, range(len(now.lines.all)), new)
    draft.move(old, new, Lines(lines, now.lines.line_end, now.lines.byte_order_mark, now.lines.ends_open).data)


def _retitle(draft: Draft, path: str, title: str) -> str:
    """Write a new title wherever the top of a note has its old one. Return the old one, or "" if it has none."""
    now = draft.version(path)
    if (old := title_in(now.entries)) in ("", title):
        return ""
    splices = []
    for entry in now.entries[:ENTRIES_AT_THE_TOP]:
        for at, line in enumerate(entry.text.split("\n"), entry.line - 1):
            key, _, value = line.partition(":")
            if entry.kind is Kind.FRONT_MATTER and key in ("name", "title") and plain_text(value.strip(" \"'")) == old:
                splices.append(Splice(at, at + 1, now.lines.written([f"{key}: {as_yaml(title)}"])))
            elif entry.kind is Kind.HEADING and plain_text(line) == old:
                marks = line[: len(line) - len(line.lstrip("# "))]
                splices.append(Splice(at, at + 1, now.lines.written([marks + title])))
    draft.put(path, now.lines.spliced(splices).data)
    return old


def _linking_notes(vault: Vault, draft: Draft, path: str) -> list[str]:
    """The notes that link to `path` or name it. Generated files are left out, since their program writes them again."""
    notes = {note.path: note.entries for note in vault.documents.values() if note.role is not Role.GENERATED}
    # An earlier repair of the same plan may have moved a link to another note.
    notes |= {edit.path: draft.parsed(edit.path, edit.after).entries for edit in draft.edits if edit.after}
    return [
        source
        for source, entries in notes.items()
        if any(_leads_to(vault, source, path, link) for entry in entries for link in entry.links)
    ]


def _leads_to(vault: Vault, source: str, path: str, link: Link) -> bool:
    return link_resolver(vault, None).resolve(link, source) == path


def _remove_links(vault: Vault, draft: Draft, source: str, path: str) -> bool:
    """Take the links to `path` out of the note `source`. Return whether a sentence there still names that file."""
    if draft.data(source) is None:
        return False
    now, is_meant = draft.version(source), partial(_leads_to, vault, source, path)
    is_index = vault.layout.agent.is_index(source)
    change: ChangeLink = unlisted if is_index else unlinked
    pointers = set(_pointers(vault, now, path, is_index=is_index))
    others = (entry for at, entry in enumerate(now.entries) if at not in pointers)
    splices = [splice for entry in others for splice in changed_links(now, entry, is_meant, change)]
    draft.put(source, now.lines.spliced([*splices, *without(now, pointers)]).data)
    return any(is_meant(link) for entry in draft.version(source).entries for link in entry.links)


def _pointers(vault: Vault, now: FileVersion, path: str, *, is_index: bool) -> Iterator[int]:
    """Yield the positions of the items and rows that only point to `path`, and of the items inside them."""
    resolver = link_resolver(vault, None)

    def targets(entry: Entry) -> list[str]:
        return list(filter(None, (resolver.resolve(link, now.path) for link in entry.links)))

    for at, entry in enumerate(now.entries):
        if entry.kind not in (Kind.ITEM, *ROWS) or path not in targets(entry) or not (links := links_in(entry.text)):
            continue
        before, after = entry.text[: links[0].whole[0]], entry.text[links[0].whole[1] :]
        leads = resolver.resolve(links[0].link, now.path) == path and not words(without_marker(before))
        is_described = set(targets(entry)) == {path} or (leads and _BEFORE_A_DESCRIPTION.match(after))
        inside = list(now.outline.inside(at))
        leads_to_others = any(set(targets(now.entries[child])) - {path} for child in inside)
        if is_described if is_index else leads and not words(after) and not inside:
            yield from [at] if leads_to_others else [at, *inside]
