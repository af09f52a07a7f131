"""All that a vault says about one subject: its page, and the JSON of `pmm subjects`."""

from typing import Any

from pmm_desktop.changes.removals import gone
from pmm_desktop.graph.of_vault import nodes_of_subjects
from pmm_desktop.problems import Stage
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.reader.subject_pages import PageMaker
from pmm_desktop.subjects.model import Subject
from pmm_desktop.subjects.of_vault import all_subjects, commits_on_notes, last_subjects, subject_named
from pmm_desktop.subjects.report import quote_report, subject_report
from pmm_desktop.vault.vault import Vault


def subject_page(vault: Vault, name: str) -> SubjectPage:
    """The page of the subject with this name or alias. It lists lost text only if changes are loaded."""
    return page_of(vault, subject_named(vault, name), with_losses=Stage.CHANGES in vault.loader.reached)


def page_of(vault: Vault, subject: Subject, *, with_losses: bool) -> SubjectPage:
    maker = PageMaker(subject, last_subjects(vault), vault.documents, vault.layout)
    removals = [removal.change for removal in gone(vault)] if with_losses else None
    return maker.page(commits_on_notes(vault), removals, nodes_of_subjects(vault))


def subjects_json(vault: Vault, name: str = "") -> dict[str, Any]:
    """Everything on the subject with this name or, with no name, every subject in brief."""
    if not name:
        return {"subjects": list(map(subject_report, all_subjects(vault)))}
    vault.need(Stage.CHANGES)
    page = subject_page(vault, name)
    sections = {"now": page.loaded + page.noted, "story": page.story, "lost": page.lost or []}
    report = {
        **subject_report(subject_named(vault, name)),
        **{key: list(map(quote_report, quotes)) for key, quotes in sections.items()},
        "related": [other.name for other in page.related],
    }
    return {"subjects": [report]}
