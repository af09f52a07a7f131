"""Support for the Codex agent, which loads `memory_summary.md` at start-up, searches `MEMORY.md`, and writes both."""

from pathlib import Path

from pmm_desktop.agents.agent import CHECKED, Agent, Fit, deepest_first
from pmm_desktop.agents.folder import Folder, folder_of, from_environment
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.text.parsing.entry import Entry


class Codex(Agent, frozen=True):
    id = "codex"
    path_variables = ("CODEX_HOME",)
    name = "Codex"
    default_profile = LoadProfile(name, CHECKED, ("memory_summary.md",))
    generated = ("raw_memories.md", "rollout_summaries/*", "phase2_workspace_diff.md")
    resets_git = True
    root_marks = ("memory_summary.md",)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if cls.memory_folders(folder) or folder.is_inside(".codex", "memories") else Fit.NONE

    @classmethod
    def memory_folders(cls, folder: Folder) -> tuple[str, ...]:
        """Return the usual Codex folders, such as `memories/`, that hold memory_summary.md or raw_memories.md."""
        own = (path for name in ("memory_summary.md", "raw_memories.md") for path in folder.named(name) if name in path)
        return deepest_first({folder_of(path) for path in own} & {"", "memories/", ".codex/memories/"})

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        return [from_environment("CODEX_HOME", home / ".codex") / "memories"]

    def is_temporary(self, path: str, entry: Entry) -> bool:
        """Return whether `path` is memory_summary.md, all of whose text is temporary since Codex often rewrites it."""
        return self.inside(path) == "memory_summary.md"

    @property
    def file_for_facts(self) -> str:
        return f"{self.folders[-1]}MEMORY.md"

    def work_folder(self, root: Path) -> Path | None:
        return None
