"""What each recent revision lost, sorted so that one cause is one finding of `lost`, `deleted` or `size-change`."""

from collections import Counter
from collections.abc import Container, Iterable, Set

from msgspec import Struct

from pmm_desktop.agents.agent import REMEMBERED, Retention, Role
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.changes.churn import names_a_status
from pmm_desktop.changes.events import grouped
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.removals import Fates, Removal
from pmm_desktop.findings.loss_bar import lost_lines, was_reviewed
from pmm_desktop.findings.notes import CHECKING
from pmm_desktop.findings.recent import news_start, recent_changes
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.revision import Revision
from pmm_desktop.search.of_vault import model_at_hand
from pmm_desktop.text.parsing.entry import APPENDED, CAPTIONS, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.cache import Slices, cached
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs

#: The `needs` of a check that reads `recent_losses`.
LOSS_NEEDS = (*RESTORE_FIX_NEEDS, repairs, news_start, model_at_hand)
#: This many notes deleted at once is a deletion in bulk.
_BULK = 3
#: Deleted notes were merged if new notes came with this share of their size.
_SHARE_MERGED = 0.25
_ROUTINE_TIMES = 3
_MOST_JUDGED = 8
#: A note was emptied if it lost two thirds of its size and this many bytes.
_LEAST_EMPTIED_BYTES = 400


class Loss(Struct, frozen=True):
    """What one revision took out of memory."""

    revision: Revision
    #: All that it removed from memory, whatever its fate.
    removals: list[Change]
    #: The lost lines of loaded files: rules first, then facts about the user.
    lines: list[Removal]
    #: The notes that were deleted in bulk, and those that were emptied. Most of the text of each is lost.
    deleted: list[str]
    emptied: list[str]

    def changes_to(self, paths: Container[str]) -> list[Change]:
        return [change for change in self.removals if change.file in paths]

    def places_of(self, paths: Iterable[str]) -> list[Passage]:
        return [Passage(path, 1, self.revision.base) for path in paths]

    def notes_named_by(self, line: Change) -> list[str]:
        """The notes that went along with a line that led to them, as a line of an index does."""
        names = {link.target.rpartition("/")[2].removesuffix(".md") for link in line.entry.links}
        return [path for path in _deleted_by(self.revision) if path.rpartition("/")[2].removesuffix(".md") in names]


@cached(*LOSS_NEEDS)
def recent_losses(vault: Vault) -> Slices[list[Loss]]:
    """Return the loss of each recent revision, newest first. Text that went twice counts the last time."""
    recent, own = recent_changes(vault), own_writes(vault)
    judge = Fates(vault, recent)
    by_agent = [change for change in recent if _is_from_memory(vault, change) and not own.made(change)]
    last = {judge.of(change).entry_id: change.revision.id for change in by_agent}
    losses, routine = [], _routine_folders(by_agent)
    for revision, changes in reversed(grouped(by_agent, lambda change: change.revision.id).items()):
        if not was_reviewed(changes[0].revision):
            removals = [removal for removal in map(judge.of, changes) if last[removal.entry_id] == revision]
            losses.append(_loss_of(vault, removals, changes, routine))
        yield CHECKING
    return losses


def _is_from_memory(vault: Vault, change: Change) -> bool:
    if change.kind is ChangeKind.EDITED:
        return _is_edit_of_a_loaded_line(vault, change)
    if change.kind is not ChangeKind.REMOVED or change.expected:
        return False
    # The check `append-only` reports what leaves such a file.
    is_append_only = (
        vault.layout.agent.retention(change.file) is Retention.APPEND_ONLY and change.record.entry_kind in APPENDED
    )
    return vault.role(change.file) in REMEMBERED and not is_append_only


def _is_edit_of_a_loaded_line(vault: Vault, change: Change) -> bool:
    agent, path = vault.layout.agent, change.origin
    is_lasting = vault.role(path) is Role.LOADED and agent.retention(path) is Retention.EDITABLE
    return is_lasting and change.record.entry_kind is not Kind.CODE and not agent.is_temporary(path, change.entry)


def _loss_of(vault: Vault, removals: list[Removal], changes: list[Change], routine: Set[str]) -> Loss:
    revision = changes[0].revision
    said = [one for one in removals if one.change.record.entry_kind not in CAPTIONS]
    # An edit that plainly cut text is a removal too, and is judged as that.
    cut = {one.entry_id for one in said if one.change.record.part}
    said = [one for one in said if one.change.kind is ChangeKind.REMOVED or one.entry_id not in cut]
    by_file = grouped((one for one in said if one.change.kind is ChangeKind.REMOVED), lambda one: one.change.file)
    deleted = _deleted_in_bulk(vault, revision, by_file, routine)
    if deleted:  # A loaded file that went along with them has the same cause.
        others = by_file.keys() - vault.documents.keys() - set(deleted)
        deleted += sorted(path for path in others if vault.role(path) is Role.LOADED)
    emptied = [path for path, own in by_file.items() if _is_emptied(vault, path, own)]
    loaded = [one for one in said if vault.role(one.change.origin) is Role.LOADED and one.change.origin not in deleted]
    removed = [change for change in changes if change.kind is ChangeKind.REMOVED]
    return Loss(revision, removed, lost_lines(vault, loaded), deleted, emptied)


def _deleted_by(revision: Revision) -> list[str]:
    return [delta.path for delta in revision.deltas if not delta.new]


def _deleted_in_bulk(
    vault: Vault, revision: Revision, by_file: dict[str, list[Removal]], routine: Set[str]
) -> list[str]:
    gone = [path for path in _deleted_by(revision) if path in by_file and path not in vault.documents]
    left = sum(note.role in REMEMBERED for note in vault.documents.values()) if gone else 0
    if len(gone) < left:  # Or most of memory went, which nothing excuses.
        new = (delta.size for delta in revision.deltas if not delta.old and vault.role(delta.path) is Role.MEMORY)
        were_merged = sum(new) > _SHARE_MERGED * sum(_size(by_file[path]) for path in gone)
        gone = [] if were_merged else [path for path in gone if folder_of(path) not in routine]
    least = _BULK if left else 1
    lost = [path for path in gone if _is_mostly_lost(by_file[path])] if len(gone) >= least else []
    return lost if len(lost) >= least else []


def _routine_folders(changes: list[Change]) -> set[str]:
    """The folders from which notes are deleted in bulk again and again, as a rolling log's are."""
    times = Counter[str]()
    for revision in {change.revision.id: change.revision for change in changes}.values():
        times.update(
            folder for folder, notes in Counter(map(folder_of, _deleted_by(revision))).items() if notes >= _BULK
        )
    return {folder for folder, number in times.items() if number >= _ROUTINE_TIMES}


def _size(removals: Iterable[Removal]) -> int:
    return sum(len(one.change.entry.text.encode()) for one in removals)


def _is_mostly_lost(removals: list[Removal]) -> bool:
    """A long note is judged by a sample of its lines."""
    sample = removals[:: 1 + len(removals) // _MOST_JUDGED]
    return 2 * _size(one for one in sample if one.fate is Fate.LOST) > _size(sample)


def _is_emptied(vault: Vault, path: str, removals: list[Removal]) -> bool:
    note = vault.documents.get(path)
    if not note or note.role is not Role.MEMORY or names_a_status(path.replace("-", " ").replace("_", " ")):
        return False
    return _size(removals) >= max(_LEAST_EMPTIED_BYTES, 2 * note.size) and _is_mostly_lost(removals)
