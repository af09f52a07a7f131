"""Files that a merge, a sync tool or a shell has left in a state that nobody meant."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pmm_desktop.files.documents import Document
from pmm_desktop.files.scan import read_bytes
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.findings.finding import Finding, Rule
from pmm_desktop.text.decoding import from_utf16, is_binary
from pmm_desktop.text.line_numbers import may_have_line_numbers, without_line_numbers
from pmm_desktop.text.markup import CODE_SPAN
from pmm_desktop.text.mending import without_appended_utf16
from pmm_desktop.text.mojibake import may_have_mojibake, without_mojibake
from pmm_desktop.text.parsing.entry import Entry, Kind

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


def misencoded(tree: WorkingTree) -> Iterator[Finding]:
    """The files that are binary, in UTF-16, or not valid UTF-8."""
    for problem in tree.problems:
        if problem.is_damage:
            is_mendable = _has_utf16(tree.listing.files[problem.file].location)
            yield Finding(Rule.DAMAGED, problem.file, problem.line or 1, problem.message, is_mendable=is_mendable)


def garbled(document: Document, tree: WorkingTree) -> Iterator[Finding]:
    """Line numbers and mojibake. The file is read only if its entries have a sign of either."""
    parsed = "\n".join([entry.text for entry in document.entries])
    if not (may_have_line_numbers(parsed) or may_have_mojibake(parsed)):
        return
    text = (tree.read(document.path) or b"").decode("utf-8-sig", "surrogateescape")
    for mend, message in (
        (without_line_numbers, "It was saved with the line numbers that a tool showed it with."),
        (without_mojibake, "It was read in another encoding and saved again, which garbled its characters."),
    ):
        pairs = zip(text.split("\n"), mend(text).split("\n"), strict=True)
        if line := next((number for number, (old, new) in enumerate(pairs, 1) if old != new), 0):
            yield Finding(Rule.DAMAGED, document.path, line, message, is_mendable=True)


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


def _has_utf16(location: str) -> bool:
    with suppress(OSError):
        data = read_bytes(location)
        return not is_binary(converted := from_utf16(data)) and without_appended_utf16(converted) != data
    return False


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
