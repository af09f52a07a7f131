"""`pmm graph` prints the memory graph as JSON."""

from typing import Annotated

from pmm_desktop.cli.command import Option, Output, Vault, report
from pmm_desktop.cli.options import ScopeName


@report()
def graph(
    vault: Vault,
    *,
    scope: ScopeName = "full",
    at: Annotated[str, Option("as it was at a commit or snapshot", "REV")] = "",
) -> Output:
    """Print the memory graph as JSON."""
    from pmm_desktop.graph.exporting import graph_json
    from pmm_desktop.graph.model import Scope
    from pmm_desktop.vault.reading_problems import reading_problems

    data, warnings = graph_json(vault, Scope(scope), at), reading_problems(vault)
    if data.startswith(b'{"nodes":[]'):
        cause = "nothing is in this scope yet" if vault.listing.files else "there are no .md files"
        return Output(data, [*warnings, f"The graph is empty: {cause}."])
    return Output(data, [*warnings])
