"""Suggest projects found in the notes, and save ("promote") one in the settings as a project and a file category."""

import glob
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from pmm_desktop.files.documents import Document
from pmm_desktop.files.settings import Pocket, Project, Settings
from pmm_desktop.graph.attention.candidates import Candidate, Recurring
from pmm_desktop.graph.attention.pockets import DEFAULT_POCKETS, PALETTE, Pockets, slug
from pmm_desktop.problems import PmmError
from pmm_desktop.subjects.activity import activity_of
from pmm_desktop.subjects.model import Subject, SubjectKind, Subjects, names_first
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.text.words import words

#: A candidate's files include this many of the notes that its latest journals link to.
_MOST_MENTIONED = 8
_JOURNALS_READ = 20


def _is_taken(phrase: str, settings: Settings) -> bool:
    names = [pocket.name for pocket in settings.pockets]
    names += [name for project in settings.projects if project.keywords for name in (project.name, *project.keywords)]
    text = _spaced(phrase)
    if text in map(_spaced, settings.emerging.dismissed):
        return True
    return any(name.strip() and (name in text or text in name) for name in map(_spaced, names))


class Proposer:
    def __init__(
        self, documents: Mapping[str, Document], settings: Settings, resolver: Resolver, subjects: Subjects
    ) -> None:
        self._subjects = subjects
        self._documents = documents
        self._resolver = resolver
        self._pockets = Pockets(settings.pockets)
        self._notes = {path: _spaced(path[:-3]) for path, document in documents.items() if not document.date}
        used = {group.color for group in self._pockets.groups}
        self._color = next((color for color in PALETTE if color not in used), PALETTE[len(used) % len(PALETTE)])

    def propose(self, recurring: Recurring) -> Candidate:
        spaced = _spaced(recurring.phrase)
        spellings = spaced, f" {spaced.replace(' ', '')} "
        named = [path for path, text in self._notes.items() if spellings[0] in text or spellings[1] in text]
        subject = self._subjects.named(recurring.phrase)
        counts = Counter(self._mentioned(recurring, spaced))
        others = [*(subject.files if subject else ()), *(path for path, _ in counts.most_common(_MOST_MENTIONED))]
        mentioned = [path for path in dict.fromkeys(others) if path in self._notes and path not in named]
        patterns = [_shortest_pattern(path, spellings) for path in named] or map(glob.escape, mentioned)
        pocket = Pocket(recurring.phrase, self._color, tuple(dict.fromkeys(patterns)))
        return Candidate(recurring, named + mentioned, pocket)

    def find(self, phrase: str) -> Recurring:
        """Return the journals (daily notes) that contain a phrase, and their dates. A blank phrase raises PmmError."""
        spaced = _spaced(phrase)
        if not spaced.strip():
            raise PmmError("Give a phrase with at least one word in it.")
        journals = [
            document
            for document in self._documents.values()
            if document.date and any(spaced in _spaced(entry.text) for entry in document.entries)
        ]
        return Recurring(phrase.strip(), [j.path for j in journals], sorted({j.date for j in journals}), [])

    def _mentioned(self, recurring: Recurring, spaced: str) -> Iterator[str]:
        for journal in recurring.journals[-_JOURNALS_READ:]:
            linking = [entry for entry in self._documents[journal].entries if entry.links]
            near = [e for e in linking if spaced in _spaced(" ".join([*(h.title for h in e.headings), e.text]))]
            listed = [entry for entry in linking if "accessed" in entry.section.lower()]
            paths = (self._resolver.resolve(link, journal) for entry in near or listed for link in entry.links)
            # Core files turn up beside everything.
            yield from (p for p in dict.fromkeys(paths) if p and p in self._notes and self._pockets.of(p) != "core")


def promoted(settings: Settings, phrase: str, pocket: Pocket) -> Settings:
    """Return `settings` with a new file category, `pocket`, and a project named after it whose keyword is `phrase`."""
    if not pocket.name.strip():
        raise PmmError("A pocket needs a name.")
    if slug(pocket.name) in {slug(other.name) for other in (*settings.pockets, *DEFAULT_POCKETS.values())}:
        raise PmmError(f"There is already a pocket named “{pocket.name}”. Choose another name.")
    others = [project for project in settings.projects if slug(project.name) != slug(pocket.name)]
    keywords = [keyword for project in settings.projects if project not in others for keyword in project.keywords]
    project = Project(pocket.name, pocket.color, (*dict.fromkeys([*keywords, phrase]),))
    return replace(settings, pockets=(*settings.pockets, pocket), projects=(*others, project))


def dismissed(settings: Settings, phrase: str) -> Settings:
    return replace(settings, emerging=replace(settings.emerging, dismissed=(*settings.emerging.dismissed, phrase)))


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _shortest_pattern(path: str, spellings: tuple[str, str]) -> str:
    folders = (path[: at + 1] for at, character in enumerate(path) if character == "/")
    return glob.escape(next((f for f in folders if any(spelling in _spaced(f) for spelling in spellings)), path))


def emerging_projects(subjects: Subjects, documents: Mapping[str, Document], settings: Settings) -> Iterator[Recurring]:
    """Yield the sizeable projects found in the notes that the user has neither accepted nor dismissed, best first."""
    lasting = [subject for subject in subjects.all if _is_lasting(subject, documents, settings.emerging.min_days)]
    for subject in names_first([subject for subject in lasting if not _is_taken(subject.name, settings)]):
        journals = sorted(path for path in subject.mentioned_in if path in documents and documents[path].date)
        yield Recurring(subject.name, journals, list(subject.days), activity_of(subject.days, subjects.span).bars)


def _is_lasting(subject: Subject, documents: Mapping[str, Document], least: int) -> bool:
    notes = sum(path in documents and not documents[path].date for path in subject.files)
    return subject.kind is SubjectKind.PROJECT and max(len(subject.days), notes) >= least
