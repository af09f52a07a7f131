"""Subjects as plain text."""

from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.subjects.model import Quote, Subject
from pmm_desktop.text.words import count


def list_text(subjects: list[Subject]) -> str:
    lines = (
        f"{its.kind:<7} {len(its.files):>5} notes {len(its.days):>4} days  {its.name}{_also(its.aliases)}"
        for its in subjects
    )
    return "\n".join(lines) or "No subject was found. A subject is a name that several notes, days or commits share."


def page_text(page: SubjectPage) -> str:
    subject = page.subject
    days = f", {count(subject.days, 'day')} from {page.first_day} to {subject.last_day}" if subject.days else ""
    sections = {
        "Loaded at every start": list(map(_cited, page.loaded)),
        "In other notes": list(map(_cited, page.noted)),
        "Its story": [f"{quote.day}  {_cited(quote)}" for quote in page.story],
        f"Lost ({page.lost_count:,})": [f"{quote.day}  {_cited(quote)}" for quote in page.lost or ()],
        "Related": [other.name for other in page.related],
        "Its notes": list(subject.files),
    }
    lines = [f"{subject.name}{_also(page.aliases)}", f"{subject.kind}, {count(len(subject.files), 'note')}{days}"]
    for title, its in sections.items():
        lines += ["", title, *(f"  {line}" for line in its)] if its else []
    return "\n".join(lines)


def _also(aliases: tuple[str, ...]) -> str:
    return f" (also {', '.join(aliases)})" if aliases else ""


def _cited(quote: Quote) -> str:
    return f"{quote.text} [{quote.citation}]"
