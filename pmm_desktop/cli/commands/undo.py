"""`pmm undo` reverts the app's last write to the notes."""

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, action
from pmm_desktop.cli.running import load
from pmm_desktop.credentials.mask import UNMASKED
from pmm_desktop.problems import Stage


@action()
def undo(loader: Loader) -> int:
    """Take back the app's last write to the vault's notes."""
    from pmm_desktop.repair import writing
    from pmm_desktop.vault.masking import last_mask_for

    if all(write.is_undone for write in loader.run(writing.writes)):
        terminal.warn("There is nothing to undo in this vault.", mask=UNMASKED)  # That needs no search of the vault.
        return 2
    load(loader, Stage.FILES)
    # The message was worded when the write was planned, so an earlier mask will do.
    terminal.say(loader.run(writing.undo).message, mask=loader.run(last_mask_for))
    return 0
