"""`pmm read` gives a note's text, with credentials masked."""

from pmm_desktop.cli.command import Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import page_of
from pmm_desktop.cli.options import NoteName, Page

_FOR_AGENTS = "Read a note. `parts` has its exact text, each from its `line` on."


@report(tool=Tool("read", _FOR_AGENTS, is_paged=True))
def read(vault: Vault, file: NoteName, *, page: Page = 1) -> Output:
    """Print a note with its tokens, as a page of JSON."""
    from pmm_desktop.proposals.reading import note_named, parts_of, size_json

    path = note_named(vault, file)
    return Output({**size_json(vault, path), **page_of("parts", list(parts_of(vault, path)), page)})
