"""The same entry or section twice in one file."""

from collections.abc import Iterator

from pmm_desktop.context.duplicates import duplicates
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import in_each_note, quoted
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault


@check(
    id="duplicate",
    title="Duplicates",
    severity=Severity.NOTE,
    rank=20,
    advice="Keep one of them.",
    needs=(Stage.FILES,),
)
def duplicate(vault: Vault) -> Found:
    """The same line twice under one heading, or the same section twice, in a loaded or memory file. In a journal,
    only sections. In Obsidian, Logseq and plain notes, only journals and `memory/`. Not a step with another number, nor
    a line with other items under it
    """
    return in_each_note(vault, _duplicates_in)


def _duplicates_in(vault: Vault, note: Document) -> Iterator[Finding]:
    for found in duplicates(note, vault.layout.agent):
        copy, first = found.copy, found.first_line
        if copy.kind is Kind.HEADING:
            message = f"The section {quoted(copy.text)} repeats the one at line {first}."
        else:
            message = f"{quoted(copy.text)} repeats line {first}."
        place = Passage(note.path, copy.line, text=copy.text)
        yield Finding(
            place,
            message,
            key=f"{note.path} {found.key}",
            related=(Passage(note.path, first, text=copy.text),),
            fixes=(Fix("Remove the duplicate", Delete((place,))),),
            headline=f"Written twice: {quoted(copy.text)}",
        )
