"""The check for contradictions that the agent has itself recorded in its notes, as `contradicts` relations."""

import re
from collections.abc import Iterator

from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.findings.notes import in_each_note
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.entry import Relation
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault

_CONTRADICTS = re.compile(r"contradicts|contradicted[ _-]by", re.IGNORECASE)


@check(
    id="contradiction",
    title="Contradictions",
    severity=Severity.WARNING,
    rank=40,
    advice="Decide which of the two holds, and record that decision.",
    needs=(Stage.FILES,),
)
def contradiction(vault: Vault) -> Found:
    """A `contradicts` edge"""
    return in_each_note(vault, _contradictions)


def _contradictions(_vault: Vault, note: Document) -> Iterator[Finding]:
    for entry in note.entries if note.dialect else ():
        if isinstance(edge := entry.fact, Relation) and _CONTRADICTS.fullmatch(edge.label):
            yield Finding(
                Passage(note.path, entry.line), f"{edge.source or 'It'} {edge.label} {', '.join(edge.targets)}."
            )
