"""`pmm propose` stores an agent's proposal for the Inbox. The MCP `propose` tool is here too."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Json, Loader, Option, Vault, action
from pmm_desktop.cli.mcp_server.bounds import VAULT_NAME, page_of
from pmm_desktop.cli.running import work_out
from pmm_desktop.files.relative_paths import RelativePaths
from pmm_desktop.problems import PmmError
from pmm_desktop.proposals.request import Edit, Evidence, Naming, Request, request_from
from pmm_desktop.service.calls import Call

if TYPE_CHECKING:
    from pmm_desktop.cli.mcp_server.vaults import ServedVaults


def _propose(
    vaults: "ServedVaults",
    title: Annotated[str, Option("one line, for the owner's Inbox")],
    reason: Annotated[str, Option("why, in a few sentences")],
    edits: Annotated[list[Edit] | None, Option("the changes to notes")] = None,
    evidence: Annotated[list[Evidence] | None, Option("quotes that show that the edits are right")] = None,
    subjects: Annotated[list[Naming] | None, Option("changes to subjects, beside or in place of edits")] = None,
    replaces: Annotated[str, Option("the id of a waiting proposal that this one improves on")] = "",
    dry_run: Annotated[bool, Option("only check it, and store nothing")] = False,
    vault: Annotated[str, VAULT_NAME] = "",
) -> Json:
    """Propose a change to memory. It waits in the owner's Inbox, and no note is written until they accept it.

    The reply has the app's check: `remarks` names the facts and rules that would be lost, the rules that would be new,
    reversed or risky, and the links that would break. `tokens` and `limits` show the size before and after.
    """
    served = vaults.named(vault)
    reply = vaults.ask(served, Call(reply_to, Request(title, reason, edits, evidence, subjects, replaces, dry_run)))
    return {"vault": served.name, **RelativePaths(served.root, served.root).in_json(reply)}


@action(tool=_propose, tool_stores=True)
def propose(loader: Loader, *, dry_run: Annotated[bool, Option("only check it, and store nothing")] = False) -> None:
    """Propose a change for the owner to approve, as JSON on standard input."""
    if sys.stdin.isatty():
        raise PmmError("Give the proposal as JSON on standard input, as in: pmm propose FOLDER < proposal.json")
    request = request_from(sys.stdin.buffer.read())
    terminal.write_json(work_out(loader, reply_to, replace(request, dry_run=dry_run or request.dry_run)))


def reply_to(vault: Vault, request: Request) -> Json:
    from pmm_desktop.proposals import of_vault

    proposal, review = of_vault.propose(vault, request)
    first = page_of("remarks", list(map(of_vault.remark_json, review.remarks)), 1)["remarks"]
    message = "Nothing was stored." if request.dry_run else "It waits in the owner's Inbox. No note has changed."
    if omitted := len(review.remarks) - len(first):
        message += " Once it is stored, `proposals` with its id has the other remarks."
    overlapping = of_vault.overlapping(vault, proposal.id, proposal.edits)
    if others := [other.id for other in overlapping if other.id != request.replaces]:
        message += f" It changes the same text as {', '.join(others)}, so accepting one puts the other out of date."
    return {
        "id": None if request.dry_run else proposal.id,
        "message": message,
        **of_vault.review_json(review),
        "remarks": first,
        **({"remarks_omitted": omitted} if omitted else {}),
    }
