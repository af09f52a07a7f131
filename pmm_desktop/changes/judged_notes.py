"""The notes that a removal is judged against."""

from functools import cached_property

from pmm_desktop.changes.tracing import Tracer
from pmm_desktop.history.changes import Change
from pmm_desktop.history.versions import DeltaEntries
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.vault.vault import Vault


class JudgedNotes:
    """Today's notes, and the revisions that led to them. A subclass gives the notes as a proposal would leave them."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.vault)

    def entries(self, path: str) -> list[Entry]:
        return self.vault.entries_at(path, "") or []

    def entries_after(self, change: Change) -> list[Entry]:
        """The entries that a change's file had just after it."""
        return self.vault.entries_at(change.file, change.revision.id) or []

    def changed_entries(self, delta: int) -> DeltaEntries:
        return self.vault.history.deltas.entries(delta)

    def current_name(self, path: str) -> str:
        return self.vault.renames.current_name(path)
