"""Update the app's record of a vault: which notes were renamed to secret files, and whether to read all its files."""

from msgspec.structs import replace

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.history.earlier_names import renamed_in_history, renamed_on_disk
from pmm_desktop.history.rename_guesses import LastLook, gone_from_disk, guessed_on_disk
from pmm_desktop.problems import Problem
from pmm_desktop.storage.index import CacheTable
from pmm_desktop.storage.vaults import EarlierName, VaultRecord
from pmm_desktop.vault.vault import Vault


def after_looking(record: VaultRecord, vault: Vault) -> VaultRecord:
    """Return `record` plus the renames of notes to protected (secret) files that the latest folder scan suggests."""
    found = list(renamed_on_disk(vault.tree.states, vault.listing))
    found += _guesses(vault, found)
    fresh = [name for name in found if not _is_known(name, record) and name.path not in record.not_renamed]
    only_sources = vault.layout.has_only_sources
    return replace(record, earlier_names=(*record.earlier_names, *fresh), has_only_sources=only_sources)


def after_reading_commits(record: VaultRecord, vault: Vault) -> VaultRecord:
    """Return `record` updated with the renames of notes to protected (secret) files that the git history shows.

    In a code project only the agent's memory folder is read. If its history has journals, or notes elsewhere, this
    also sets `reads_everything`, so that all its markdown is read from then on.
    """
    readers, layout, protection = vault.history.readers, vault.layout, vault.protection
    paths = (
        file.path for reader in readers for commit in reader.line for file in commit.files if not is_outside(file.path)
    )
    was_more = layout.is_code_project and any(
        not layout.is_own(path) or layout.journal_date(path) for path in set(paths)
    )
    known = tuple(
        n for n in record.earlier_names if protection.protects(n.renamed_to) or n.renamed_to in vault.listing.protected
    )
    names = renamed_in_history(known, readers, vault.listing, protection, _deleted(vault))
    return replace(
        record,
        reads_everything=record.reads_everything or was_more,
        earlier_names=tuple(name for name in names if name.path not in record.not_renamed),
    )


def earlier_name_problems(record: VaultRecord) -> list[Problem]:
    advice = (
        "To erase them from the snapshots too, use Preferences > History or pmm snapshot --purge-protected. "
        "If it was only deleted, name it to pmm snapshot --not-renamed."
    )
    return [
        Problem(
            f"It seems to have been renamed to {name.renamed_to}, so its old versions are not read. {advice}", name.path
        )
        for name in record.earlier_names
        if not name.is_confirmed
    ]


def _guesses(vault: Vault, certain: list[EarlierName]) -> list[EarlierName]:
    """Guess which vanished notes were renamed to protected (secret) files, by comparing two scans of the folder.

    `certain` holds the renames already found. With no guess, the latest scan is saved as the next call's baseline.
    """
    last, listing = _looks(vault).get(""), vault.listing
    protected = {path: file.stamp for path, file in listing.protected.items()}
    guesses, deleted = [], frozenset[str]()
    if last:
        taken = last.deleted | {name.path for name in certain}
        gone = [note for note in gone_from_disk(vault.tree.states, listing) if note.path not in taken]
        # A file that was read before it became protected is no new one.
        explained = vault.tree.states.keys() | {name.renamed_to for name in certain if _is_untouched(name, vault)}
        unexplained = {path: stamp for path, stamp in protected.items() if path not in explained}
        guesses = list(guessed_on_disk(gone, last.protected, unexplained))
        deleted = last.deleted.union(note.path for note in gone).difference(listing.files)
    if not guesses and (look := LastLook(protected, deleted)) != last:
        _looks(vault).put("", look)
    return guesses


def _is_untouched(name: EarlierName, vault: Vault) -> bool:
    """Return whether a file kept its modification time across a rename. If not, its inode may just have been reused."""
    return vault.tree.states[name.path].stamp.modified_ns == vault.listing.protected[name.renamed_to].stamp.modified_ns


def _deleted(vault: Vault) -> frozenset[str]:
    return last.deleted if (last := _looks(vault).get("")) else frozenset()


def _looks(vault: Vault) -> CacheTable[LastLook]:
    return CacheTable(vault.index, "last look", LastLook)


def _is_known(name: EarlierName, record: VaultRecord) -> bool:
    return any(known.path == name.path and name.versions[0] in known.versions for known in record.earlier_names)
