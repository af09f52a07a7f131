"""`pmm repeats` lists the notes that are alike."""

from pmm_desktop.cli.command import Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import page_of
from pmm_desktop.cli.options import Page

_FOR_AGENTS = "List groups of notes that share many rare words, most alike first. You judge whether they repeat."


@report(tool=Tool("repeats", _FOR_AGENTS, is_paged=True))
def repeats(vault: Vault, *, page: Page = 1) -> Output:
    """Print the groups of notes that are alike, as a page of JSON."""
    from pmm_desktop.proposals.repeats import repeated_notes

    return Output(page_of("groups", repeated_notes(vault), page))
