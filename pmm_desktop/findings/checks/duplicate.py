"""The same entry or section twice in a loaded file, where it costs tokens at every start."""

from collections.abc import Iterator

from pmm_desktop.agents.agent import Role
from pmm_desktop.context.duplicates import duplicates
from pmm_desktop.context.given import unloaded_lines
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import checked_notes, quoted
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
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
    """The same line twice under one heading, or the same section twice, in a loaded file. Not a step with another
    number, nor a line with other items under it
    """
    for note in checked_notes(vault).values():
        yield from _duplicates_in(vault, note)


def _duplicates_in(vault: Vault, note: Document) -> Iterator[Finding]:
    cut = unloaded_lines(vault).get(note.path)
    repeats = duplicates(note, vault.layout.agent) if note.role is Role.LOADED else ()
    if not (found := [one for one in repeats if not (cut and cut.first <= one.copy.line <= cut.last)]):
        return
    copies = [Passage(note.path, one.copy.line, text=one.copy.text) for one in found]
    first = found[0]
    quote = f"The section {quoted(first.copy.text)}" if first.copy.kind is Kind.HEADING else quoted(first.copy.text)
    others = f", and the file has {count(len(found) - 1, 'more repeat')}" * (len(found) > 1)
    yield Finding(
        copies[0],
        f"{quote} repeats line {first.first_line}{others}.",
        key=f"{note.path} {' '.join(str(one.key) for one in found)}",
        related=(Passage(note.path, first.first_line, text=first.copy.text), *copies[1:]),
        fixes=(Fix(f"Remove the duplicate{'s' * (len(found) > 1)}", Delete(tuple(copies))),),
        headline=f"{len(found):,} lines are written twice"
        if found[1:]
        else f"Written twice: {quoted(first.copy.text)}",
    )
