"""Update a vault's record with what a scan or history shows: files renamed to protected ones, and how much to read."""

from msgspec.structs import replace

from pmm_desktop.history.earlier_names import renamed_in_history, renamed_on_disk
from pmm_desktop.problems import Problem
from pmm_desktop.storage.vaults import EarlierName, VaultRecord
from pmm_desktop.workspace.vault import Vault


def after_looking(record: VaultRecord, vault: Vault) -> VaultRecord:
    """The record with the files that were renamed to protected ones since they were last read."""
    fresh = [name for name in renamed_on_disk(vault.tree.states, vault.listing) if not _is_known(name, record)]
    return replace(record, earlier_names=(*record.earlier_names, *fresh))


def after_reading_commits(record: VaultRecord, vault: Vault) -> VaultRecord:
    """The record with the earlier names that history has, and with whether it was ever more than a code project."""
    readers, layout, protection = vault.history.readers, vault.layout, vault.protection
    paths = (file.path for reader in readers for commit in reader.line for file in commit.files)
    was_more = layout.is_code_project and any(
        not layout.is_own(path) or layout.journal_date(path) for path in set(paths)
    )
    known = tuple(
        n for n in record.earlier_names if protection.protects(n.renamed_to) or n.renamed_to in vault.listing.protected
    )
    return replace(
        record,
        reads_everything=record.reads_everything or was_more,
        earlier_names=renamed_in_history(known, readers, vault.listing, protection),
    )


def earlier_name_problems(record: VaultRecord) -> list[Problem]:
    advice = "To erase them from the snapshots too, use Preferences > History or pmm snapshot --purge-protected."
    return [
        Problem(
            f"It seems to have been renamed to {name.renamed_to}, so its old versions are not read. {advice}", name.path
        )
        for name in record.earlier_names
        if not name.is_confirmed
    ]


def _is_known(name: EarlierName, record: VaultRecord) -> bool:
    return any(known.path == name.path and name.versions[0] in known.versions for known in record.earlier_names)
