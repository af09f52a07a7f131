"""An open vault: the one API that the window and the command line call."""

from pmm_desktop.workspace.workspace import Workspace

__all__ = ["Workspace"]
