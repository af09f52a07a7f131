"""The check for lines that look like the syntax of PMM (a structured memory format) but don't parse."""

from collections.abc import Iterator

from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.findings.notes import in_each_note
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.entry import Fault
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault


@check(
    id="malformed",
    title="Lines that don't parse",
    severity=Severity.WARNING,
    rank=50,
    advice="Mend the line; until then it is missing from the graph.",
    needs=(Stage.FILES,),
)
def malformed(vault: Vault) -> Found:
    """A line that looks like PMM and doesn't parse"""
    return in_each_note(vault, _malformed_lines)


def _malformed_lines(_vault: Vault, note: Document) -> Iterator[Finding]:
    for entry in note.entries if note.dialect else ():
        if isinstance(entry.fact, Fault):
            yield Finding(Passage(note.path, entry.line), f"{entry.fact.reason}.", key=f"{note.path} {entry.text}")
