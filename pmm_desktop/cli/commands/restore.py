"""`pmm restore` puts removed entries back, or reverts edits."""

from typing import Annotated

from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.options import DryRun
from pmm_desktop.cli.running import work_out
from pmm_desktop.problems import PmmError


@action()
def restore(
    loader: Loader,
    ids: Annotated[tuple[str, ...], Option("a change's id, from digest --json or changes", "ID")],
    *,
    dry_run: DryRun = False,
    choose: Annotated[tuple[str, ...], Option("where an entry has two likely places, take the other", "KEY")] = (),
) -> None:
    """Put removed entries back, or revert edits."""
    from pmm_desktop.cli.repairing import carry_out
    from pmm_desktop.repair.planning import plan
    from pmm_desktop.repair.repairs import Restore

    answers = tuple(key.strip().lower() for key in choose)
    planned = work_out(loader, plan, Restore(ids, answers))
    if unknown := sorted(set(answers) - {choice.key for choice in planned.choices}):
        raise PmmError(f"This restore has no choice {unknown[0]!r}. Its --dry-run lists them.")
    carry_out(loader, planned, dry_run=dry_run, can_choose=True)
