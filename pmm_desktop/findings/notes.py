"""Helpers for the checks that look at notes one by one."""

from collections.abc import Callable, Iterable

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found
from pmm_desktop.findings.conflict_copies import conflict_copies
from pmm_desktop.findings.finding import Finding
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.vault.cache import cached, cached_per_note
from pmm_desktop.vault.vault import Vault

_LONGEST_QUOTE = 90
CHECKING = Progress("Checking")


@cached(Stage.FILES)
def checked_notes(vault: Vault) -> dict[str, Document]:
    """Return the notes to check, by path: all except generated files and sync tools' conflict copies.

    A program will write a generated file again, and what is wrong in a conflict copy is wrong in its original.
    """
    copies = conflict_copies(vault)
    notes = vault.documents.items()
    return {path: note for path, note in notes if note.role is not Role.GENERATED and path not in copies}


def in_each_note(vault: Vault, find: Callable[[Vault, Document], Iterable[Finding]]) -> Found:
    """Yield what `find` reports for each of `checked_notes`, with a `Progress` after each note.

    The results are cached per note, so `find` must not depend on any other note.
    """
    findings_in = vault.results.get(find, None, cached_per_note, lambda vault, note: tuple(find(vault, note)))
    for note in checked_notes(vault).values():
        yield from findings_in(vault, note)
        yield CHECKING


def quoted(text: str) -> str:
    """Return the first line of `text` for a message: without markup, shortened, and in quotation marks."""
    first_line = text.partition("\n")[0]
    return f"“{shorten(plain_text(first_line), _LONGEST_QUOTE)}”"
