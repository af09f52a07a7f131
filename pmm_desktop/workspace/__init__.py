"""An open vault: the one API that the window's worker and the command line call."""

from pmm_desktop.workspace.erasing import erase_stores, erasing_if_removed, remove_vault
from pmm_desktop.workspace.loading import StageNeededError
from pmm_desktop.workspace.workspace import Workspace

__all__ = ["StageNeededError", "Workspace", "erase_stores", "erasing_if_removed", "remove_vault"]
