"""`pmm later` gives each loaded statement with the later passages on the same matter."""

from typing import Annotated

from pmm_desktop.cli.command import Option, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import masked_page_of
from pmm_desktop.cli.options import Page

_FOR_AGENTS = """Find what may be out of date. Gives each statement of the loaded files, or of `file`, with the `later`
passages on the same matter, likeliest first. They only share words: you judge whether one outdates it. A `date` is a
journal's day, or the day on which the line was last saved."""


@report(tool=Tool("later", _FOR_AGENTS, is_paged=True))
def later(
    vault: Vault, file: Annotated[str, Option("a note (default: the loaded files)", "FILE")] = "", *, page: Page = 1
) -> Output:
    """Print each loaded statement with the later passages on its matter, as a page of JSON."""
    from pmm_desktop.proposals.reading import statement_json, statements_in
    from pmm_desktop.vault.masking import mask_for

    return Output(masked_page_of("statements", statements_in(vault, file), page, statement_json, mask_for(vault)))
