"""The commands that change a vault's notes."""

from argparse import Namespace

from pmm_desktop.cli import terminal
from pmm_desktop.cli.loading import load
from pmm_desktop.credentials.mask import UNMASKED
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.preview import patch_of
from pmm_desktop.repair.repairs import Choice, Restore
from pmm_desktop.text.decoding import display_name
from pmm_desktop.workspace import Workspace


def restore(workspace: Workspace, options: Namespace) -> None:
    load(workspace, changes=True)
    answers = tuple(key.strip().lower() for key in options.choose)
    plan = workspace.plan(Restore(tuple(options.ids), answers))
    if unknown := sorted(set(answers) - {choice.key for choice in plan.choices}):
        raise PmmError(f"This restore has no choice {unknown[0]!r}. Its --dry-run lists them.")
    outcome = None if options.dry_run else workspace.apply(plan)
    terminal.say(patch_of(plan.edits))
    for choice in plan.choices:
        terminal.say(_choice_text(choice))
    if plan.warning:
        terminal.warn(plan.warning)
    terminal.say(f"{outcome.message} pmm undo takes that back." if outcome else "Nothing was written.")


def undo(workspace: Workspace, _options: Namespace) -> int:
    if all(write.is_undone for write in workspace.writes()):
        terminal.warn("There is nothing to undo in this vault.", mask=UNMASKED)  # That needs no search of the vault.
        return 2
    load(workspace, history=False)
    terminal.say(workspace.undo().message, mask=workspace.last_mask())  # It was worded when the write was planned.
    return 0


def forget(workspace: Workspace, options: Namespace) -> None:
    load(workspace, changes=True)
    forgetting = workspace.plan_forgetting(display_name(options.text))
    places = [f"  {place}" for place in forgetting.places]
    found = [f"“{forgetting.quote}” is in", *places, patch_of(forgetting.plan.edits)]
    # Before it is purged, since the mask knows a credential only until then.
    terminal.say("\n".join(found) if places else f"“{forgetting.quote}” is in no note.")
    terminal.say("Nothing was written or purged." if options.dry_run else workspace.forget(forgetting))
    terminal.say("\n".join(forgetting.remains))


def _choice_text(choice: Choice) -> str:
    taken, left = (choice.other, choice.usual) if choice.is_other_chosen else (choice.usual, choice.other)
    way = f"{'without' if choice.is_other_chosen else 'with'} --choose {choice.key}"
    return f"The place in {choice.path} is unsure.\n  Here: {taken}\n  Or, {way}: {left}"
