"""Plan lines that point to a note: for one that its index lacks, and for a section that is moved out."""

import posixpath
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

from pmm_desktop.agents.folder import folder_of
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import lines_at
from pmm_desktop.repair.lines import Lines, Splice
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.markup import plain, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.front_matter import properties
from pmm_desktop.text.parsing.outline import end_of, level_of
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.tokens import UNBROKEN_WORD

#: An index is loaded at every start, so its lines are kept short.
_LONGEST_HINT, _LONGEST_NAME = 110, 48
_MOST_NAMESAKES = 100
_RELATIVE_LINK = re.compile(rb"(?<=\]\()(?![#/<~]|[A-Za-z][\w+.-]*:)(?=[^()\s])")
_UNSAFE_IN_A_LINK = re.compile(r"[\s()<>%#?]")


def add_to_index(draft: Draft, path: str, index: str) -> str:
    """Below the last item of the index that has a link, or else at its end."""
    now, note = draft.version(index), draft.version(path).entries
    declared = properties(note[0]) if note and note[0].kind is Kind.FRONT_MATTER else {}
    titles = (entry.headings[-1].title for entry in note if entry.kind is Kind.HEADING and entry.headings)
    title = declared.get("name") or declared.get("title") or next(titles, posixpath.basename(path)[:-3])
    line = _pointer(title, path, index, declared.get("description") or _first_words(note))
    items = [at for at, it in enumerate(now.entries) if it.kind is Kind.ITEM and it.links and not it.text[0].isspace()]
    last = end_of(now.entries, items[-1]) - 1 if items else len(now.entries) - 1
    at = now.entries[last].last_line if now.entries else len(now.lines.all)
    gap = [""] if now.entries and not items and now.entries[last].kind is not Kind.ITEM else []
    draft.put(index, now.lines.spliced([Splice(at, at, now.lines.written([*gap, line]))]).data)
    return f"Added {path} to {index}"


def move_section(draft: Draft, heading: Passage, folder: str, is_free: Callable[[str], bool]) -> str:
    """To a new note in a folder, under a path that `is_free`."""
    now = draft.version(heading.file)
    at = now.position_of(lines_at(now, heading).start + 1)
    if at is None or not level_of(now.entries[at]):
        raise PmmError("Only a section can be moved. Choose its heading.")
    first, last = now.entries[at], end_of(now.entries, at) - 1
    whole, title = now.span(at, last), first.headings[-1].title
    body = now.entries[at + 1].line - 1 if first.kind is Kind.HEADING and last > at else first.line
    if body >= whole.stop:
        raise PmmError(f"“{title}” has nothing under it to move.")
    path = next(filter(is_free, _paths_for(title, folder)))
    note = Lines(_relinked(now, whole, path), now.lines.line_end, now.lines.byte_order_mark)
    draft.put(path, note.data)
    pointer = _pointer(title, path, now.path, _topics(now.entries[at + 1 : last + 1]))
    draft.put(now.path, now.lines.spliced([Splice(body, whole.stop, now.lines.written([pointer]))]).data)
    return f"Moved a section of {now.path} to {path}"


def _pointer(title: str, path: str, source: str, hint: str) -> str:
    target = _UNSAFE_IN_A_LINK.sub(lambda found: quote(found[0]), posixpath.relpath(path, folder_of(source) or "."))
    link = f"- [{re.sub(r'[][]', '', plain(title))}]({target})"
    return f"{link} — {shorten(plain(hint), _LONGEST_HINT)}" if hint else link


def _first_words(entries: list[Entry]) -> str:
    return next((without_marker(it.text) for it in entries if it.kind in (Kind.PARAGRAPH, Kind.ITEM)), "")


def _topics(entries: list[Entry]) -> str:
    """Its inner headings. Anything more would be a statement out of its context."""
    return ", ".join(entry.headings[-1].title for entry in entries if level_of(entry))


def _paths_for(title: str, folder: str) -> Iterator[str]:
    """None begins with a digit, since a date there would make it a journal."""
    stem = "-".join(UNBROKEN_WORD.findall(title.lower()))[:_LONGEST_NAME].strip("-")
    stem = stem if stem[:1].isalpha() else f"notes-{stem}".strip("-")
    yield f"{folder}{stem}.md"
    yield from (f"{folder}{stem}-{number}.md" for number in range(2, _MOST_NAMESAKES))
    raise PmmError(f"No new note can be made in {folder or 'this vault'}.")


def _relinked(now: FileVersion, lines: range, path: str) -> list[bytes]:
    """Some lines, with their links leading from another file's folder to where they did."""
    way = posixpath.relpath(folder_of(now.path) or ".", folder_of(path) or ".")
    linking = {line - 1 for it in now.entries if it.links and way != "." for line in range(it.line, it.last_line + 1)}
    prefix = f"{way}/".encode()
    return [
        _RELATIVE_LINK.sub(lambda _: prefix, now.lines.all[at]) if at in linking else now.lines.all[at] for at in lines
    ]
