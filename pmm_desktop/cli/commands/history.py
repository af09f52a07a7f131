"""`pmm history` lists the changes to one note."""

from typing import Annotated

from pmm_desktop.cli.command import Option, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import masked_page_of
from pmm_desktop.cli.options import NoteName, Page

_FOR_AGENTS = "List the lines that were added, edited, moved and removed in one note, newest first. It may be deleted."
_Words = Annotated[str, Option("only the changes to lines that have these words", "WORDS")]


@report(tool=Tool("history", _FOR_AGENTS, is_paged=True))
def history(vault: Vault, file: NoteName, *, containing: _Words = "", page: Page = 1) -> Output:
    """Print a note's changes, newest first, as a page of JSON."""
    from pmm_desktop.proposals.reading import change_json, history_of, note_named
    from pmm_desktop.vault.masking import mask_for

    path = note_named(vault, file, may_be_gone=True)
    changes = history_of(vault, path, containing)
    return Output({"file": path, **masked_page_of("changes", changes, page, change_json, mask_for(vault))})
