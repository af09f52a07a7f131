"""`pmm proposals` lists what agents have proposed and what became of it, or checks one proposal."""

from typing import TYPE_CHECKING, Annotated

from pmm_desktop.cli.command import Json, Option, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import page_of
from pmm_desktop.cli.options import AsJson, Page
from pmm_desktop.problems import Stage

if TYPE_CHECKING:
    from pmm_desktop.proposals.review import Review

ProposalId = Annotated[str, Option("a proposal to check against today's notes (default: list all)", "ID")]
_FOR_AGENTS = """List the proposals, newest first, with what the owner decided: `rejection` has their reason, and
`changed_by_owner` what they wrote instead. Read it before you propose. With `id`, check that one again."""


@report(tool=Tool("proposals", _FOR_AGENTS, is_paged=True))
def proposals(vault: Vault, id: ProposalId = "", *, page: Page = 1, json: AsJson = False) -> Output:
    """List what agents have proposed, or show the app's check of one proposal."""
    from pmm_desktop.proposals import of_vault

    vault.need(Stage.FILES)
    if not id:
        rows = of_vault.listing(vault)
        return Output(page_of("proposals", rows, page) if json else "\n".join(map(_line, rows)) or "There are none.")
    proposal = vault.proposals.with_id(id)
    state, review = of_vault.state_json(vault, proposal), of_vault.review_today(vault, proposal)
    if json:
        remarks = list(map(of_vault.remark_json, review.remarks))
        return Output({**state, **of_vault.review_json(review), **page_of("remarks", remarks, page)})
    words = [proposal.reason, *(f"{quote.file}: “{quote.quote}”" for quote in proposal.evidence)]
    indented = (f"  {line}" for text in words for line in text.split("\n"))
    return Output("\n".join([_line(state), "The app's check:", *_review_lines(review), "Its own words:", *indented]))


def _line(state: Json) -> str:
    reason = f"\n  Your reason: {state['rejection']}" if "rejection" in state else ""
    return f"{state['id']}  {state['date']}  {state['status']:<11}  {state['title']}{reason}"


def _review_lines(review: "Review") -> list[str]:
    lines = [review.summary, review.tokens_sentence, *(f"{size.file}: {size.sentence}" for size in review.sizes)]
    for remark in review.remarks:
        detail = f" ({remark.detail})" if remark.detail else ""
        lines.append(f"{remark.place.citation}: {remark.effect}: {remark.place.text}{detail}")
    return [f"  {line}" for line in lines]
