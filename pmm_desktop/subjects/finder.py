"""A vault's subjects, kept in its index and found again when what they come from has changed."""

from collections.abc import Generator, Mapping

from msgspec import Struct

from pmm_desktop.files.documents import Document
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.settings import Correction
from pmm_desktop.history.work import Work, without_stock_prefixes
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import CacheTable, Index, digest
from pmm_desktop.subjects.corrections import corrected
from pmm_desktop.subjects.discovery import discover
from pmm_desktop.subjects.locating import locate
from pmm_desktop.subjects.model import Name, Subjects


class _Discovered(Struct, frozen=True):
    """The names before the user's corrections. They are the slower half, and a correction leaves them as they are."""

    basis: str
    names: list[Name]


class SubjectFinder:
    def __init__(self, index: Index) -> None:
        self._discovered = CacheTable(index, "subject names", _Discovered)
        self._stored = CacheTable(index, "subjects", Subjects)
        #: As they were last found, by any process. They have no basis if they never were.
        self.latest = self._stored.get("") or Subjects()

    def update(
        self, documents: Mapping[str, Document], work: list[Work], layout: Layout, corrections: list[Correction]
    ) -> Generator[Progress, None, None]:
        files = [(path, note.blob, note.role) for path, note in documents.items()]
        names_basis = digest((files, [done.id for done in work], layout.name, layout.agent.id))
        if (basis := digest((names_basis, corrections))) == self.latest.basis:
            return
        discovered, work = self._discovered.get(""), without_stock_prefixes(work)
        if not discovered or discovered.basis != names_basis:
            discovered = _Discovered(names_basis, (yield from discover(documents, work, layout)))
            self._discovered.put("", discovered)
        self.latest = Subjects((yield from locate(corrected(discovered.names, corrections), documents, work)), basis)
        self._stored.put("", self.latest)
