"""The projects that a vault has, and that the user has yet to confirm."""

from collections.abc import Iterator, Mapping

from pmm_desktop.files.documents import Document
from pmm_desktop.files.settings import Settings
from pmm_desktop.graph.attention.candidates import Recurring
from pmm_desktop.graph.attention.promotion import is_taken
from pmm_desktop.subjects.activity import activity_of
from pmm_desktop.subjects.model import Subject, SubjectKind, Subjects, names_first


def emerging_projects(subjects: Subjects, documents: Mapping[str, Document], settings: Settings) -> Iterator[Recurring]:
    """Weightiest first."""
    span = subjects.span
    lasting = [subject for subject in subjects.all if _is_lasting(subject, documents, settings.emerging.min_days)]
    for subject in names_first([subject for subject in lasting if not is_taken(subject.name, settings)]):
        journals = sorted(path for path in subject.mentioned_in if path in documents and documents[path].date)
        yield Recurring(subject.name, journals, list(subject.days), activity_of(subject.days, span).bars)


def _is_lasting(subject: Subject, documents: Mapping[str, Document], least: int) -> bool:
    """Its own notes count like days: a vault with few commits and journals dates little of its work."""
    notes = sum(path in documents and not documents[path].date for path in subject.files)
    return subject.kind is SubjectKind.PROJECT and max(len(subject.days), notes) >= least
