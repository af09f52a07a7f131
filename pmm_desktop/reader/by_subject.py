"""All that a vault says about one subject: its page, and the JSON of `pmm subjects`."""

from typing import Any

from pmm_desktop.problems import Stage
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.reader.subject_pages import PageMaker
from pmm_desktop.subjects.model import Quote, Subject
from pmm_desktop.subjects.of_vault import all_subjects, subject_named
from pmm_desktop.vault.vault import Vault


def subject_page(vault: Vault, name: str) -> SubjectPage:
    """The page of the subject with this name or alias. It lists lost text only if changes are loaded."""
    return PageMaker(subject_named(vault, name), vault).page(with_losses=Stage.CHANGES in vault.loader.reached)


def subjects_json(vault: Vault, name: str = "") -> dict[str, Any]:
    """Everything on the subject with this name or, with no name, every subject in brief."""
    if not name:
        return {"subjects": list(map(_subject_json, all_subjects(vault)))}
    vault.need(Stage.CHANGES)
    page = subject_page(vault, name)
    sections = {"now": page.loaded + page.noted, "story": page.story, "lost": page.lost or []}
    report = {
        **_subject_json(subject_named(vault, name)),
        **{key: list(map(_quote_json, quotes)) for key, quotes in sections.items()},
        "related": [other.name for other in page.related],
    }
    return {"subjects": [report]}


def _subject_json(subject: Subject) -> dict[str, Any]:
    return {
        "name": subject.name,
        "kind": subject.kind,
        "aliases": subject.aliases,
        "files": subject.files,
        "days": len(subject.days),
        "first": subject.days[0] if subject.days else None,
        "last": subject.days[-1] if subject.days else None,
    }


def _quote_json(quote: Quote) -> dict[str, Any]:
    return {
        "file": quote.file,
        "line": quote.line,
        "text": quote.text,
        "date": quote.date or None,
        "commit": quote.revision or None,
    }
