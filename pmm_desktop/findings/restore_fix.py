"""The fix that puts removed or rewritten text back, for the checks that read history."""

from collections.abc import Sequence

from pmm_desktop.findings.finding import Fix
from pmm_desktop.history.changes import Change
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.vault.masking import mask_for, scanner_version
from pmm_desktop.vault.vault import Vault, every_branch

#: What the result of `restore_fix` depends on, for the `needs` of a check that calls it.
RESTORE_FIX_NEEDS = (Stage.CHANGES, every_branch, scanner_version)


def restore_fix(vault: Vault, title: str, changes: Sequence[Change]) -> tuple[Fix, ...]:
    """Return one fix that undoes `changes`, or none if there are no changes or their old text has a credential.

    Fixes are applied many at a time, and must not bring back a key that was taken out. The user can still restore
    such text by choosing its change.
    """
    old_text = "\n".join(entry.text for change in changes if (entry := change.old_entry))
    if not changes or mask_for(vault).text(old_text) != old_text:
        return ()
    return (Fix(title, Restore(tuple(change.id for change in changes))),)
