"""What a vault knows, by subject: the Overview, a subject's page, and their JSON."""

from difflib import get_close_matches
from typing import Any

from msgspec.structs import replace

from pmm_desktop.graph.subjects import stated_nodes
from pmm_desktop.probing import glanced
from pmm_desktop.problems import PmmError
from pmm_desktop.reader.overview import Concerns, Overview, concerns_of, overview_of
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.reader.subject_pages import PageMaker
from pmm_desktop.subjects.model import Subject
from pmm_desktop.subjects.report import quote_report, subject_report
from pmm_desktop.workspace.derived import Derived


def subject_named(derived: Derived, name: str) -> Subject:
    if subject := derived.subjects.named(name):
        return subject
    names = {subject.name.lower(): subject.name for subject in derived.subjects.all}
    near = [known for known in names if name.lower() in known] or get_close_matches(name.lower(), names)
    raise PmmError(f"No subject is called “{name}”." + (f" Did you mean “{names[near[0]]}”?" if near else ""))


def overview(derived: Derived) -> Overview:
    found = overview_of(derived.vault.documents, derived.unloaded(), derived.subjects, _own_nodes(derived))
    return replace(found, use=derived.use())


def concerns(derived: Derived) -> Concerns:
    vault, lost = derived.vault, list(derived.losses().values())
    found = concerns_of(derived.checkup(), lost, vault.latest_work(), vault.role_of_loss)
    return replace(found, stranding=glanced(vault.layout.agent.stranding, vault.root))


def subject_page(derived: Derived, name: str, *, with_losses: bool) -> SubjectPage:
    maker = PageMaker(subject_named(derived, name), derived.subjects, derived.vault.documents, derived.vault.layout)
    return maker.page(derived.work(), derived.forgotten() if with_losses else None, _own_nodes(derived))


def subjects_report(derived: Derived, name: str) -> dict[str, Any]:
    """The JSON of `pmm subjects`: all on one subject or, with no name, all of them in brief."""
    return {"subjects": [_page_report(derived, name)] if name else list(map(subject_report, derived.subjects.all))}


def _page_report(derived: Derived, name: str) -> dict[str, Any]:
    page = subject_page(derived, name, with_losses=True)
    quotes = {"now": page.loaded + page.noted, "story": page.story, "lost": page.lost or []}
    return {
        **subject_report(subject_named(derived, name)),
        **{key: list(map(quote_report, its)) for key, its in quotes.items()},
        "related": [other.name for other in page.related],
    }


def _own_nodes(derived: Derived) -> dict[str, str]:
    return {id_: node.id for id_, node in stated_nodes(derived.graph(), derived.subjects).items()}
