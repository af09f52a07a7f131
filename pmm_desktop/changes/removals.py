"""Find text removed from notes, and classify its fate: lost, kept elsewhere, replaced or removed on purpose."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.fate import Fate, Verdict
from pmm_desktop.changes.judged_notes import JudgedNotes
from pmm_desktop.changes.judging import Judge
from pmm_desktop.files.documents import Document
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.problems import Stage
from pmm_desktop.search.of_vault import model_at_hand
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.cache import cached, cached_per_note
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs


class Removal(Struct, frozen=True, eq=False):
    """A change that took an entry, or part of one, out of a note. An edit can do that too."""

    change: Change
    fates: "Fates"

    @property
    def entry_id(self) -> int:
        assert self.change.record.before
        return self.change.record.before.id

    @property
    def verdict(self) -> Verdict:
        if self.change.expected:
            return Verdict(Fate.TRIMMED)
        if self.is_yours:
            return Verdict(Fate.YOURS)
        if self.change.kind is ChangeKind.EDITED or self.entry_id in self.fates.last_removals:
            return self.fates.verdict_on(self.change)
        place = self.fates.place_today(self.change)
        return Verdict(Fate.KEPT, (place,)) if place else Verdict(Fate.REPLACED)

    @property
    def fate(self) -> Fate:
        return self.verdict.fate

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
    def is_gone(self) -> bool:
        """Whether these words are in no note since this removal, which neither the user nor routine trimming made."""
        return self.is_final and not self.change.expected and not self.is_yours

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
        self.judge, self._verdicts = Judge(JudgedNotes(vault)), dict[str, Verdict]()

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

    def verdict_on(self, change: Change) -> Verdict:
        """Judge an edit, or the removal of words that no note has today."""
        if change.id not in self._verdicts:
            # Recent changes are judged after every save, so that must be quick. All of history is judged afresh.
            settled = {} if self._recent is None else _settled_verdicts(self.vault)
            verdict = settled.get(change.id)
            if not (verdict and all(map(self._stands, verdict.places))):
                is_edit = change.kind is ChangeKind.EDITED
                verdict = self.judge.verdict_on_edit(change) if is_edit else self.judge.verdict_on(change)
            if verdict.fate is not Fate.LOST:
                settled[change.id] = verdict
            self._verdicts[change.id] = verdict
        return self._verdicts[change.id]

    def place_today(self, change: Change) -> Passage | None:
        before, part = change.record.before, change.record.part
        assert before
        note = self.vault.documents.get(change.file) if part else None
        holder = next((entry for entry in note.entries if part in entry.text), None) if note else None
        if holder:
            return Passage(change.file, holder.line, text=holder.text)
        if not (path := self._paths.get(before.id)):
            return None
        entry = self.vault.documents[path].entries[self._entry_ids[path].index(before.id)]
        return Passage(path, entry.line, text=entry.text)

    def _stands(self, place: Passage) -> bool:
        lines = _lines_of(self.vault, note) if (note := self.vault.documents.get(place.file)) else {}
        return lines.get(place.line) == place.text.partition("\n")[0]

    @cached_property
    def _entry_ids(self) -> dict[str, Sequence[int]]:
        return dict(self.vault.tree.entry_ids_by_path())

    @cached_property
    def _paths(self) -> dict[int, str]:
        roles = list(Role)
        paths = sorted(self._entry_ids, key=lambda path: (roles.index(self.vault.role(path)), path), reverse=True)
        return {entry: path for path in paths for entry in self._entry_ids[path]}


@cached(Stage.CHANGES, repairs, model_at_hand)
def fates(vault: Vault) -> Fates:
    """Return the cached `Fates`, which tells what became of removed text. The vault's changes must be loaded first."""
    return Fates(vault)


@cached(model_at_hand)
def _settled_verdicts(_vault: Vault) -> dict[str, Verdict]:
    """By change id, the verdicts other than `lost`. They outlast a save, for as long as the lines they cite stand."""
    return {}


@cached_per_note
def _lines_of(_vault: Vault, note: Document) -> dict[int, str]:
    return dict(line for entry in note.entries for line in enumerate(entry.text.split("\n"), entry.line))


def gone(vault: Vault) -> list[Removal]:
    """The last removal of each text that is in no note today, newest first."""
    return fates(vault).gone()


def changes_of(removals: Iterable[Removal]) -> list[Change]:
    return [removal.change for removal in removals]
