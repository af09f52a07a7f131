"""`pmm changes` lists the entries that were added, edited, moved and removed."""

from pmm_desktop.cli.command import Output, Vault, report
from pmm_desktop.cli.options import AsJson, Since
from pmm_desktop.cli.running import NO_HISTORY


@report(is_masked=False)
def changes(vault: Vault, *, since: Since = "", json: AsJson = False) -> Output:
    """List what was added, edited, moved and removed."""
    from pmm_desktop.changes.change_list import changes_text
    from pmm_desktop.changes.of_vault import changes_json
    from pmm_desktop.changes.periods import changes_since

    result = changes_json(vault, since) if json else changes_text(changes_since(vault, since)) or "Nothing changed."
    return Output(result, [] if vault.history.log.committed else [NO_HISTORY])
