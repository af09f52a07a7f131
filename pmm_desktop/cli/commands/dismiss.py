"""`pmm dismiss` hides findings until their text changes, or shows them again."""

from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.options import FindingIds
from pmm_desktop.text.phrasing import count


@action()
def dismiss(loader: Loader, ids: FindingIds, *, undo: Annotated[bool, Option("show them again")] = False) -> None:
    """Hide findings until their text changes."""
    from pmm_desktop.findings import of_vault

    number = loader.run(of_vault.dismiss, ids, is_dismissed=not undo)
    if undo:
        terminal.say(f"{count(number, 'finding')} no longer dismissed.")
    else:
        terminal.say(f"Dismissed {count(number, 'finding')}. The same command with --undo takes that back.")
