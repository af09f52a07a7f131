"""Files that a merge, a sync tool or a shell has left in a state that nobody meant."""

import re
from collections.abc import Iterable, Iterator, Mapping

from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.markup import CODE_SPAN
from pmm_desktop.problems import Problem
from pmm_desktop.vault.documents import Document

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: \S.*)?$", re.MULTILINE)
#: An escape where a blank line, a heading or an item should begin.
_ESCAPED_BLOCK = re.compile(r"\\n(?:\\r)?(?=\\n|#+ |[-*] |\d+\. )")
#: The names that Syncthing, Dropbox, Nextcloud, Obsidian Sync, Seafile and git mergetool give, in several languages.
_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d.*|[-_.]conflict[-_]\d.*|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+"
    r"| ?[(\[（](?=.*(?:\d{4}|cop|kopie))[^()]*(?:conflict|konflikt|conflit|конфликт|冲突|競合)[^()]*[)\]）]",
    re.IGNORECASE,
)
#: Those of iCloud, Google Drive and OneDrive. People number notes too, so the text must show it.
_NUMBERED_COPY = re.compile(r"(?: \d| ?\(\d\)|-(?:DESKTOP|LAPTOP)-\w+|-[\w’']+[ -]MacBook.*)$")


def unreadable(problems: Iterable[Problem]) -> Iterator[Finding]:
    return (Finding(Rule.DAMAGED, p.file, p.line or 1, p.message) for p in problems if p.is_damage)


def damaged_text(document: Document) -> Iterator[Finding]:
    entries, is_in_conflict = document.entries, False
    for entry in entries:
        if entry.kind is Kind.CODE or not any(mark in entry.text for mark in ("<<<<<<<", ">>>>>>>", "\\n")):
            continue
        text = _FENCED.sub(lambda code: "\n" * code[0].count("\n"), entry.text)
        for marker in _MARKER.finditer(text):
            if marker[0][0] == "<" or not is_in_conflict:
                line = entry.line + text.count("\n", 0, marker.start())
                yield Finding(Rule.DAMAGED, document.path, line, "A merge left its conflict markers here.")
            is_in_conflict = marker[0][0] == "<"
        if line := _escaped_line(entry, text, is_alone=len(entries) == 1 and "\n" not in text):
            message = "Its line breaks were written as \\n, so all of this is one line."
            yield Finding(Rule.DAMAGED, document.path, line, message)


def conflict_copies(documents: Mapping[str, Document]) -> Iterator[Finding]:
    for path, document in documents.items():
        folder, slash, stem = path[:-3].rpartition("/")
        if not (mark := _CONFLICT_COPY.search(stem) or _NUMBERED_COPY.search(stem)):
            continue
        original = f"{folder}{slash}{stem[: mark.start()].removesuffix('.md')}.md"
        if mark.re is _CONFLICT_COPY or (original in documents and _is_copy(stem, document, documents[original])):
            message = f"It is a sync tool's second version of {original}, and may hold text that is nowhere else."
            yield Finding(Rule.DAMAGED, path, 1, message)


def _escaped_line(entry: Entry, text: str, *, is_alone: bool) -> int:
    """The number of the entry's first line that is many lines, or 0. A quoted string may have its escapes."""
    for number, line in enumerate(CODE_SPAN.sub("", text).split("\n"), entry.line):
        escapes = line.count("\\n") if is_alone else len(_ESCAPED_BLOCK.findall(line))
        if escapes > 1 and (is_alone or '"' not in line.partition("\\n")[0]):
            return number
    return 0


def _is_copy(stem: str, copy: Document, original: Document) -> bool:
    """Much of its text is the original's, and it never calls itself by its numbered name."""
    ours, theirs = ({entry.text for entry in document.entries} for document in (copy, original))
    return len(ours & theirs) * 2 > min(len(ours), len(theirs)) > 0 and not any(stem in text for text in ours)
