"""`pmm context` gives the text that the agent is given at the start, with its tokens."""

from pmm_desktop.cli.command import Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import MOST_ROWS, page_of
from pmm_desktop.cli.options import Page

_FOR_AGENTS = """Read the files that load at the start, as they are now. `tokens` is the total that the agent is given.
`files` has each one's limit and its tokens, lines past the cut included. `parts` has their exact text, each from its
`line` on."""


@report(tool=Tool("context", _FOR_AGENTS, is_paged=True))
def context(vault: Vault, *, page: Page = 1) -> Output:
    """Print the loaded files with their tokens, as a page of JSON."""
    from pmm_desktop.context.of_vault import at_the_start
    from pmm_desktop.proposals.reading import loaded_paths, parts_of, size_json

    paths = loaded_paths(vault)
    largest = sorted((size_json(vault, path) for path in paths), key=lambda size: -size["tokens"])[:MOST_ROWS]
    parts = page_of("parts", [part for path in paths for part in parts_of(vault, path)], page)
    tokens = sum(given.tokens for given in at_the_start(vault))
    return Output({"tokens": tokens, **({"files": largest} if page == 1 else {}), **parts})
