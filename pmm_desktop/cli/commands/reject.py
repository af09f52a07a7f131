"""`pmm reject` turns a proposal down."""

from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.text.decoding import display_name


@action()
def reject(
    loader: Loader,
    id: Annotated[str, Option("a proposal's id, from pmm proposals", "ID")],
    reason: Annotated[str, Option("why, for the agent to read next time", "REASON")] = "",
    *,
    undo: Annotated[bool, Option("have it wait again")] = False,
) -> None:
    """Reject a proposal, with a reason for the agent."""
    from pmm_desktop.proposals import of_vault

    title = loader.run(of_vault.reject, id, None if undo else display_name(reason)).title
    terminal.say(f"“{title}” waits again." if undo else f"Rejected “{title}”. The same with --undo takes that back.")
