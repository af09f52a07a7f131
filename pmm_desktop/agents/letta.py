"""Letta Code: a git repository whose `system/` is in the agent's prompt, and whose other files it reads on demand."""

from pathlib import Path

from pmm_desktop.agents.agent import CHECKED, Agent, Fit
from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.naming import stated_name
from pmm_desktop.storage.preferences import LoadProfile

_OWN_NAME = (r"^[-* ]*name\**:(.+)", r"\bmy name is (.+)", r"\b(?:I am|I'm) \*\*(.+?)\*\*")


class Letta(Agent, frozen=True):
    id = "letta"
    name = "Letta Code"
    default_profile = LoadProfile(name, CHECKED, ("system/*",))

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        has_blocks = any(path.lower().startswith(("system/persona", "system/human")) for path in folder.paths)
        is_own = has_blocks or folder.is_inside(".letta", "agents") or (folder.has(".letta") and folder.has("system"))
        return Fit.SURE if is_own else Fit.NONE

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        return sorted(home.glob(".letta/agents/*/memory"))

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        return stated_name(folder.read("system/persona.md"), *_OWN_NAME) or super().vault_name(folder)

    @property
    def file_for_facts(self) -> str:
        return "system/human.md"

    def work_folder(self, root: Path) -> Path | None:
        return None

    def is_memory(self, path: str) -> bool:
        return path.lower() != "readme.md"
