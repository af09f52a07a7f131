"""Files that a merge, a sync tool or a shell has damaged."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.events import grouped
from pmm_desktop.files.documents import Document
from pmm_desktop.files.scan import read_bytes
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.conflict_copies import conflict_copies
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import checked_notes, has_a_dated_name, in_each_note
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import MendText
from pmm_desktop.text.decoding import from_utf16, is_binary
from pmm_desktop.text.line_numbers import may_have_line_numbers, without_line_numbers
from pmm_desktop.text.markup import CODE_SPAN
from pmm_desktop.text.mending import without_appended_utf16
from pmm_desktop.text.mojibake import may_have_mojibake, without_mojibake
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: \S.*)?$", re.MULTILINE)
#: An escape where a blank line, a heading or an item should begin.
_ESCAPED_BLOCK = re.compile(r"\\n(?:\\r)?(?=\\n|#+ |[-*] |\d+\. )")
#: Before the first escape, these mark a quotation or a line of a log.
_QUOTE_OR_TIME = re.compile(r'"|\d\d:\d\d:\d\d')


@check(
    id="damaged",
    title="Damaged files",
    severity=Severity.URGENT,
    rank=40,
    advice="Mend it, or restore what it lost. The agent reads it just as it is.",
    needs=(Stage.FILES,),
)
def damaged(vault: Vault) -> Found:
    """Merge conflict markers, line breaks written as `\\n`, a sync tool's conflict copy, binary data, and text that
    isn't UTF-8. **Restore the text** mends line numbers, mojibake and UTF-16. Dated documents are exempt
    """
    for path, original in conflict_copies(vault).items():
        if vault.role(path) is not Role.GENERATED:
            message = f"It is a sync tool's second version of {original}, and may hold text that is nowhere else."
            yield Finding(Passage(path, 1), message, key=f"{path} {vault.documents[path].blob}")
    yield from _misencoded(vault)
    yield from in_each_note(vault, _damage_in)


def _damage_in(vault: Vault, note: Document) -> list[Finding]:
    if vault.layout.agent.is_archived(note.path) or _is_an_old_record(note):
        return []
    # What one tool did all over a file is one finding.
    alike = grouped([*_damaged_text(note), *_garbled(note, vault.tree)], lambda finding: finding.message)
    return [replace(finding, key=first.key) for first, *others in alike.values() for finding in (first, *others)]


def _is_an_old_record(note: Document) -> bool:
    """A dated document, such as a saved transcript, is full of pasted output."""
    return note.role is Role.REFERENCE and has_a_dated_name(note)


def _mending(path: str) -> tuple[Fix]:
    return (Fix("Restore the text", MendText(path)),)


def _misencoded(vault: Vault) -> Iterator[Finding]:
    for problem in vault.tree.problems:
        if problem.is_damage and (note := checked_notes(vault).get(problem.file)) and not _is_an_old_record(note):
            is_mendable = _has_utf16(vault.tree.listing.files[problem.file].location)
            fixes = _mending(problem.file) if is_mendable else ()
            key = f"{problem.file} {problem.message} {note.blob}"
            yield Finding(Passage(problem.file, problem.line or 1), problem.message, key, fixes=fixes)


def _garbled(document: Document, tree: WorkingTree) -> Iterator[Finding]:
    """Yield findings for a note that was saved with line numbers in it, or with mojibake ("Ã©" for "é")."""
    parsed = "\n".join([entry.text for entry in document.entries])
    if not (may_have_line_numbers(parsed) or may_have_mojibake(parsed)):
        return
    text = (tree.read(document.path) or b"").decode("utf-8-sig", "surrogateescape")
    for mend, message in (
        (without_line_numbers, "It was saved with the line numbers that a tool showed it with."),
        (without_mojibake, "It was read in another encoding and saved again, which garbled its characters."),
    ):
        pairs = zip(text.split("\n"), mend(text).split("\n"), strict=True)
        if garbled := {number: old.strip() for number, (old, new) in enumerate(pairs, 1) if old != new}:
            key = f"{document.path} {message} {list(garbled.values())!a}"
            yield Finding(Passage(document.path, min(garbled)), message, key, fixes=_mending(document.path))


def _damaged_text(document: Document) -> Iterator[Finding]:
    entries, is_in_conflict = document.entries, False
    for at, entry in enumerate(entries):
        if entry.kind is Kind.CODE or not any(mark in entry.text for mark in ("<<<<<<<", ">>>>>>>", "\\n")):
            continue
        text = _FENCED.sub(lambda code: "\n" * code[0].count("\n"), entry.text)
        for marker in _MARKER.finditer(text):
            if marker[0][0] == "<" or not is_in_conflict:
                line = entry.line + text.count("\n", 0, marker.start())
                message = "A merge left its conflict markers here."
                yield Finding(Passage(document.path, line), message, key=_conflict_key(document, at))
            is_in_conflict = marker[0][0] == "<"
        if line := _escaped_line(entry, text, is_alone=len(entries) == 1 and "\n" not in text):
            message = "Its line breaks were written as \\n, so all of this is one line."
            yield Finding(Passage(document.path, line), message, key=f"{document.path} {entry.text}")


def _conflict_key(document: Document, at: int) -> str:
    return " ".join([document.path, *(entry.text for entry in document.entries[max(0, at - 1) : at + 2])])


def _has_utf16(location: str) -> bool:
    with suppress(OSError):
        data = read_bytes(location)
        return not is_binary(converted := from_utf16(data)) and without_appended_utf16(converted) != data
    return False


def _escaped_line(entry: Entry, text: str, *, is_alone: bool) -> int:
    for number, line in enumerate(CODE_SPAN.sub("", text).split("\n"), entry.line):
        escapes = line.count("\\n") if is_alone else len(_ESCAPED_BLOCK.findall(line))
        if escapes > 1 and (is_alone or not _QUOTE_OR_TIME.search(line.partition("\\n")[0])):
            return number
    return 0
