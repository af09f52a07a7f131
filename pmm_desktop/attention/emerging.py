"""The projects that a vault has, and that the user has yet to confirm."""

from collections.abc import Iterator, Mapping

from pmm_desktop.attention.candidates import Recurring
from pmm_desktop.attention.promotion import is_taken
from pmm_desktop.subjects.activity import activity_of
from pmm_desktop.subjects.model import SubjectKind, Subjects
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.settings import Settings


def emerging_projects(subjects: Subjects, documents: Mapping[str, Document], settings: Settings) -> Iterator[Recurring]:
    """Weightiest first."""
    span = subjects.span
    for subject in subjects.all:
        is_lasting = subject.kind is SubjectKind.PROJECT and len(subject.days) >= settings.emerging.min_days
        if is_lasting and not is_taken(subject.name, settings):
            journals = sorted(path for path in subject.mentioned_in if path in documents and documents[path].date)
            yield Recurring(subject.name, journals, list(subject.days), activity_of(subject.days, span).bars)
