"""Cline and Roo: agents whose rules tell them to read the fixed files of `memory-bank/` before every task."""

from collections import Counter
from pathlib import Path

from pmm_desktop.agents.agent import CHECKED, Agent, Concern, Fit, deepest_first
from pmm_desktop.agents.folder import Folder, folder_of
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Entry

_STEMS = "projectbrief", "productContext", "activeContext", "systemPatterns", "techContext", "decisionLog", "progress"
_FILES = tuple(f"{stem}.md" for stem in _STEMS)
_FILES_FOR = {Concern.DECISIONS: ("decisionlog",), Concern.RECENT_WORK: ("activecontext",)}


class Cline(Agent, frozen=True):
    id = "cline"
    name = "Cline"
    has_notes_on_code = True
    default_profile = LoadProfile(name, CHECKED, _FILES)
    root_marks = ("memory-bank",)
    files_for = _FILES_FOR

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if cls.memory_folders(folder) or folder.root.name == "memory-bank" else Fit.NONE

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return `memory-bank/` if it has any of Cline's standard files, and the root ("") if it has two or more."""
        found = Counter(folder_of(path) for name in _FILES for path in folder.named(name))
        return deepest_first([at for at, n in found.items() if at.lower() == "memory-bank/" or (not at and n > 1)])

    @classmethod
    def places_in(cls, project: Path) -> list[Path]:
        return [project / "memory-bank"]

    @classmethod
    def memory_of(cls, project: Path) -> Path | None:
        return next(filter(Path.is_dir, cls.places_in(project)), None)

    def is_temporary(self, path: str, entry: Entry) -> bool:
        return self.inside(path) in ("activecontext.md", "progress.md")

    @property
    def file_for_facts(self) -> str:
        return f"{self.folders[-1]}projectbrief.md"

    def work_folder(self, root: Path) -> Path | None:
        return root if self.folders != ("",) else root.parent
