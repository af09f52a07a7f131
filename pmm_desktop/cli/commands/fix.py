"""`pmm fix` applies the fixes of findings as one repair."""

from pmm_desktop.cli.command import Loader, action
from pmm_desktop.cli.options import DryRun, FindingIds
from pmm_desktop.cli.running import work_out


@action()
def fix(loader: Loader, ids: FindingIds, *, dry_run: DryRun = False) -> None:
    """Apply the first fix of each finding, as one repair that pmm undo takes back."""
    from pmm_desktop.cli.repairing import carry_out
    from pmm_desktop.findings.of_vault import plan_fixes

    carry_out(loader, work_out(loader, plan_fixes, ids), dry_run=dry_run, can_choose=False)
