"""Helpers for the checks that look at notes one by one."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.events import grouped
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found
from pmm_desktop.findings.conflict_copies import conflict_copies
from pmm_desktop.findings.finding import Finding
from pmm_desktop.history.revision import Revision
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.text.phrasing import day_text, first_and_others, shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.sentences import unwrapped
from pmm_desktop.vault.cache import cached, cached_per_note
from pmm_desktop.vault.vault import Vault

T = TypeVar("T")
_LONGEST_QUOTE = 90
_DATE_IN_A_NAME = re.compile(r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d")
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


def has_a_dated_name(note: Document) -> bool:
    """Whether a note speaks of one day, as a journal does."""
    return bool(note.date or _DATE_IN_A_NAME.search(note.path.rpartition("/")[2]))


def by_cause(
    faults: Iterable[T], cause_of: Callable[[T], str], note_of: Callable[[T], str]
) -> Iterator[tuple[str, list[T]]]:
    """Group faults into findings: a cause that touches several notes is one, and the rest are one for each note."""
    rest = []
    for cause, alike in grouped(faults, cause_of).items():
        if len(set(map(note_of, alike))) > 1:
            yield cause, alike
        else:
            rest += alike
    yield from grouped(rest, note_of).items()


def named(vault: Vault, paths: Iterable[str]) -> str:
    """Name the first of some files, as the user knows it, and count the others."""
    return first_and_others(*map(vault.layout.short_name, dict.fromkeys(paths)))


def when(revision: Revision) -> str:
    """Say when something happened, as in "on 3 Mar 2026 (commit 1a2b3c4)"."""
    return f"on {day_text(revision.day)} ({revision.name})"


def quoted(text: str) -> str:
    """Return the first line of `text` for a message: without markup, shortened, and in quotation marks."""
    first_line = unwrapped(text).partition("\n")[0]
    return f"“{shorten(plain_text(first_line), _LONGEST_QUOTE)}”"
