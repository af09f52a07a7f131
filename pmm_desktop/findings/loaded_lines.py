"""The lines of the files that tell an agent how to behave, each with what it stands under."""

from functools import lru_cache

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.notes import checked_notes
from pmm_desktop.problems import Stage
from pmm_desktop.search.passages import leads_in
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.risks import Risk, risks_in
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.stances import forbids
from pmm_desktop.vault.cache import cached, cached_per_note
from pmm_desktop.vault.vault import Vault

_NO_PROSE = CAPTIONS | {Kind.CODE, Kind.FRONT_MATTER}
#: A save changes a line or two of a long file.
_RECENT_LINES = 5000
_is_instruction = lru_cache(_RECENT_LINES)(is_instruction)
_risks_of = lru_cache(_RECENT_LINES)(risks_in)
_CROSSES = ("❌", "🚫", "⛔", "✗")


class LoadedLine(Struct, frozen=True):
    entry: Entry
    place: Passage
    #: The line that introduces it or that it is nested in, or "".
    lead: str
    is_rule: bool
    risks: list[Risk]

    @property
    def is_no_prose(self) -> bool:
        return self.entry.kind in _NO_PROSE

    @property
    def caption(self) -> str:
        """Its nearest heading and its lead."""
        return f"{self.entry.headings[-1].title if self.entry.headings else ''}\n{self.lead}"

    @property
    def is_under_a_ban(self) -> bool:
        """Whether it names something not to do, as an item under "Never:" or after a cross does."""
        return forbids(self.caption) or any(cross in self.caption + self.entry.text[:6] for cross in _CROSSES)


@cached(Stage.FILES)
def loaded_lines(vault: Vault) -> list[LoadedLine]:
    """The lines of the files that load at the start, and of the rules that load with certain paths."""
    with_paths = {path for agent in vault.layout.agents for path, source in agent.source_at.items() if source.globs}
    notes = (note for note in checked_notes(vault).values() if note.role is Role.LOADED or note.path in with_paths)
    return [line for note in notes for line in _lines_of(vault, note)]


@cached_per_note
def _lines_of(_vault: Vault, note: Document) -> list[LoadedLine]:
    entries = note.entries
    return [
        LoadedLine(
            entry,
            Passage(note.path, entry.line, text=entry.text),
            entries[at - distance].text if distance else "",
            entry.kind is Kind.INSTRUCTION or (entry.kind not in _NO_PROSE and _is_instruction(entry.text)),
            _risks_of(entry.text),
        )
        for at, (entry, distance) in enumerate(zip(entries, leads_in(entries), strict=True))
        if entry.kind not in SCAFFOLDING
    ]
