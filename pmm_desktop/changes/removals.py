"""Find text removed from notes, and classify its fate: lost, kept elsewhere, replaced or removed on purpose."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.churn import Lead, is_churn, replaced_leads
from pmm_desktop.history.changes import Change
from pmm_desktop.memo import Memo
from pmm_desktop.problems import Stage
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs


class Fate(StrEnum):
    #: No note has the text, and nothing took its place.
    LOST = "lost"
    #: The same text stands in a note today.
    KEPT = "kept"
    #: A newer value, wording or heading took its place, or it was a finished task or a passing status.
    REPLACED = "replaced"
    #: The agent drops such text on purpose, as when it trims a rolling log.
    TRIMMED = "trimmed"
    #: The user took it out through the app.
    YOURS = "yours"


class Removal(Struct, frozen=True, eq=False):
    """A change that took an entry, or part of one, out of a note."""

    change: Change
    fates: "Fates"

    @property
    def entry_id(self) -> int:
        assert self.change.record.before
        return self.change.record.before.id

    @property
    def fate(self) -> Fate:
        if self.change.expected:
            return Fate.TRIMMED
        if self.is_yours:
            return Fate.YOURS
        if self.entry_id not in self.fates.last_removals:
            return Fate.KEPT if self.where else Fate.REPLACED
        return Fate.REPLACED if self.fates.was_replaced(self.change) else Fate.LOST

    @property
    def is_yours(self) -> bool:
        own = own_writes(self.fates.vault)
        # Undoing a restore takes the text out again, but doesn't make the agent's earlier removal the user's.
        is_earlier = self.entry_id in own.undone and not own.made(self.change)
        return self.fates.was_taken_out_by_user(self.entry_id) and not is_earlier

    @property
    def is_final(self) -> bool:
        """Whether the text is in no note today, and this is the last time that it was removed."""
        last = self.fates.last_removals.get(self.entry_id)
        return last is not None and last.revision.id == self.change.revision.id

    @property
    def counts_as_loss(self) -> bool:
        """Whether the text is in no note since this removal, and neither the user nor routine trimming removed it."""
        return self.is_final and not self.change.expected and not self.is_yours

    @property
    def where(self) -> Passage | None:
        """The file and line where the removed text can still be found today, or None."""
        return self.fates.place_today(self.change)

    @property
    def role(self) -> Role:
        """The `Role` of the file that lost the text. Text that the agent loads but often rewrites gets `REFERENCE`."""
        vault, change = self.fates.vault, self.change
        role = vault.role(change.file)
        old = change.old_entry if role is Role.LOADED else None
        return Role.REFERENCE if old and vault.layout.agent.is_temporary(change.file, old) else role


class Fates:
    """Works out what became of each removed text, such as lost or kept elsewhere. Data is looked up only on demand."""

    def __init__(self, vault: Vault, recent: list[Change] | None = None) -> None:
        """Prepare to classify removed text. Passing `recent` (all changes since a time) avoids a full history read."""
        self.vault, self._recent = vault, recent
        self._taken_out = vault.entries_taken_out()
        self._replaced_leads = Memo[int, set[Lead]]()

    @cached_property
    def last_removals(self) -> dict[int, Change]:
        """For each entry that is in no note today, its last removal, by the entry's id. Newest first."""
        vault = self.vault
        removed = vault.change_log.forgotten(vault.tree.entry_ids(), vault.documents, self._recent)
        return {change.record.before.id: change for change in removed if change.record.before}

    def of(self, change: Change) -> Removal:
        return Removal(change, self)

    def gone(self) -> list[Removal]:
        """The last removal of each text that is in no note today, newest first."""
        return list(map(self.of, self.last_removals.values()))

    def was_taken_out_by_user(self, entry: int) -> bool:
        """Whether the user removed this entry through the app, and the agent has not written it again since."""
        return entry in self._taken_out and self.vault.change_log.last_arrival(entry) <= self._taken_out[entry]

    def was_replaced(self, change: Change) -> bool:
        old, before = change.old_entry, change.record.before
        assert old
        assert before
        leads = self._replaced_leads.get(before.delta, None, self._find_replaced_leads, change, before.delta)
        return is_churn(change.file, old, self.vault.layout.agent, leads)

    def place_today(self, change: Change) -> Passage | None:
        before, part = change.record.before, change.record.part
        assert before
        if before.id in self.last_removals:
            return None
        note = self.vault.documents.get(change.file) if part else None
        holder = next((entry for entry in note.entries if part in entry.text), None) if note else None
        if holder:
            return Passage(change.file, holder.line)
        if not (path := self._paths.get(before.id)):
            return None
        ids = self._entry_ids[path]
        return Passage(path, self.vault.documents[path].entries[ids.index(before.id)].line)

    @cached_property
    def _entry_ids(self) -> dict[str, Sequence[int]]:
        return dict(self.vault.tree.entry_ids_by_path())

    @cached_property
    def _paths(self) -> dict[int, str]:
        roles = list(Role)
        paths = sorted(self._entry_ids, key=lambda path: (roles.index(self.vault.role(path)), path), reverse=True)
        return {entry: path for path in paths for entry in self._entry_ids[path]}

    def _find_replaced_leads(self, change: Change, delta: int) -> set[Lead]:
        vault = self.vault
        entries, today = vault.history.deltas.entries(delta), vault.entries_at(change.file, "")
        return replaced_leads(
            entries.removed, entries.added, lambda: vault.entries_at(change.file, change.revision.id) or [], today or []
        )


@cached(Stage.CHANGES, repairs)
def fates(vault: Vault) -> Fates:
    """Return the cached `Fates`, which tells what became of removed text. The vault's changes must be loaded first."""
    return Fates(vault)


def gone(vault: Vault) -> list[Removal]:
    """The last removal of each text that is in no note today, newest first."""
    return fates(vault).gone()


def changes_of(removals: Iterable[Removal]) -> list[Change]:
    return [removal.change for removal in removals]
