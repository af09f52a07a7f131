"""The check for text that the user told the app to forget, but that is still in a note or has come back."""

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import CHECKING
from pmm_desktop.problems import Stage
from pmm_desktop.repair.forgotten_text import forgotten_in
from pmm_desktop.repair.repairs import ForgetAgain
from pmm_desktop.text.parsing.identity import short_id
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault


@check(
    id="forgotten",
    title="Forgotten, but still in a note",
    severity=Severity.URGENT,
    rank=30,
    advice="Take it out of the note. The agent still reads it.",
    needs=(Stage.FILES,),
)
def forgotten(vault: Vault) -> Found:
    """Text that you [had forgotten](#forget-a-text), and that a note has still or again"""
    redaction = vault.layout.redaction
    for path, note in vault.documents.items() if redaction.lines else ():
        for line in forgotten_in(path, vault.tree, redaction):
            place = Passage(path, line)
            # The key is stored, so it has only a short hash of the entry that holds the forgotten text.
            entry = next((entry.text for entry in note.entries if entry.line <= line <= entry.last_line), "")
            yield Finding(
                place,
                "Text that you had forgotten is still here, or here again.",
                key=f"{path} {short_id(entry)}",
                fixes=(Fix("Take it out", ForgetAgain(place)),),
            )
        yield CHECKING
