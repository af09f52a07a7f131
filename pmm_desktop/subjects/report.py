"""A subject as the JSON of `pmm subjects`."""

from typing import Any

from pmm_desktop.subjects.model import Quote, Subject


def subject_report(subject: Subject) -> dict[str, Any]:
    return {
        "name": subject.name,
        "kind": subject.kind,
        "aliases": subject.aliases,
        "files": subject.files,
        "days": len(subject.days),
        "first": subject.days[0] if subject.days else None,
        "last": subject.days[-1] if subject.days else None,
    }


def quote_report(quote: Quote) -> dict[str, Any]:
    return {
        "file": quote.file,
        "line": quote.line,
        "text": quote.text,
        "date": quote.date or None,
        "commit": quote.revision or None,
    }
