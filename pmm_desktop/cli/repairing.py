"""Show a planned repair on the terminal, and write it."""

from pmm_desktop.cli import terminal
from pmm_desktop.repair.planning import as_shown
from pmm_desktop.repair.preview import patch_of
from pmm_desktop.repair.repairs import Choice, Plan
from pmm_desktop.repair.writing import apply
from pmm_desktop.vault.loader import Loader


def carry_out(loader: Loader, plan: Plan, *, dry_run: bool, can_choose: bool) -> None:
    """Apply a repair plan, unless `dry_run`, and print its diff. `can_choose` says whether the command has --choose."""
    outcome = None if dry_run else loader.run(apply, plan)
    terminal.say(patch_of(loader.run(as_shown, plan.edits)))
    for choice in plan.choices:
        terminal.say(_choice_text(choice, can_choose=can_choose))
    if plan.warning:
        terminal.warn(plan.warning)
    terminal.say(f"{outcome.message} pmm undo takes that back." if outcome else "Nothing was written.")


def _choice_text(choice: Choice, *, can_choose: bool) -> str:
    taken, left = (choice.other, choice.usual) if choice.is_other_chosen else (choice.usual, choice.other)
    way = f"{'without' if choice.is_other_chosen else 'with'} --choose {choice.key}" if can_choose else "in the window"
    return f"The place in {choice.path} is unsure.\n  Here: {taken}\n  Or, {way}: {left}"
