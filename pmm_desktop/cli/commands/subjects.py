"""`pmm subjects` lists the vault's projects, people, tools and topics."""

from typing import TYPE_CHECKING, Annotated

from pmm_desktop.cli.command import Json, Option, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import MOST_FILES_OF_A_ROW, MOST_QUOTES, bounded
from pmm_desktop.cli.options import AsJson
from pmm_desktop.problems import Stage
from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.phrasing import count

if TYPE_CHECKING:
    from pmm_desktop.reader.subject_page import SubjectPage
    from pmm_desktop.subjects.model import Quote, Subject

_FOR_AGENTS = "Sum up a subject in cited quotes: what memory says of it `now`, its `story` by day, and what was `lost`."


def _for_agents(result: Json, arguments: Json) -> Json:
    if arguments["name"]:
        return bounded(result["subjects"][0], MOST_QUOTES)
    return {"subjects": [{**row, "files": row["files"][:MOST_FILES_OF_A_ROW]} for row in result["subjects"]]}


@report(tool=Tool("subject", _FOR_AGENTS, _for_agents))
def subjects(
    vault: Vault,
    name: Annotated[str, Option("a project, person, tool or topic to say all about (default: list all)", "NAME")] = "",
    *,
    json: AsJson = False,
) -> Output:
    """List the projects, people, tools and topics that the vault is about."""
    from pmm_desktop.reader.by_subject import subject_page, subjects_json
    from pmm_desktop.subjects.of_vault import all_subjects

    name = display_name(name)
    if json:
        return Output(subjects_json(vault, name))
    if not name:
        return Output(_list_text(all_subjects(vault)))
    vault.need(Stage.CHANGES)
    return Output(_page_text(subject_page(vault, name)))


def _list_text(found: list["Subject"]) -> str:
    lines = (
        f"{subject.kind:<7} {len(subject.files):>5} notes {len(subject.days):>4} days  "
        f"{subject.name}{_also(subject.aliases)}"
        for subject in found
    )
    return "\n".join(lines) or "No subject was found. A subject is a name that several notes, days or commits share."


def _page_text(page: "SubjectPage") -> str:
    subject = page.subject
    days = f", {count(subject.days, 'day')} from {page.first_day} to {subject.last_day}" if subject.days else ""
    sections = {
        "Loaded at every start": list(map(_cited, page.loaded)),
        "In other notes": list(map(_cited, page.noted)),
        "Its story": [f"{quote.date}  {_cited(quote)}" for quote in page.story],
        f"Lost ({page.lost_count:,})": [f"{quote.date}  {_cited(quote)}" for quote in page.lost or ()],
        "Related": [other.name for other in page.related],
        "Its notes": list(subject.files),
    }
    lines = [f"{subject.name}{_also(page.aliases)}", f"{subject.kind}, {count(len(subject.files), 'note')}{days}"]
    for title, rows in sections.items():
        lines += ["", title, *(f"  {line}" for line in rows)] if rows else []
    return "\n".join(lines)


def _also(aliases: tuple[str, ...]) -> str:
    return f" (also {', '.join(aliases)})" if aliases else ""


def _cited(quote: "Quote") -> str:
    return f"{quote.text} [{quote.citation}]"
