"""Letta Code: a git repository of which a part is in the agent's prompt, and whose other files it reads on demand.

That part is `system/` or, if there is a MEMORY.md at the top, all the files at the top.
"""

from pathlib import Path
from typing import Self

from pmm_desktop.agents.agent import CHECKED, Agent, Fit
from pmm_desktop.agents.folder import Folder, from_environment
from pmm_desktop.agents.naming import stated_name
from pmm_desktop.storage.preferences import LoadProfile

_OWN_NAME = (r"^[-* ]*name\**:(.+)", r"\bmy name is (.+)", r"\b(?:I am|I'm) \*\*(.+?)\*\*")


class Letta(Agent, frozen=True):
    #: Whether the files at the top are loaded, in place of `system/`.
    is_flat: bool = False

    id = "letta"
    name = "Letta Code"
    default_profile = LoadProfile(name, CHECKED, ("system/*",))
    admits_others = False
    path_variables = ("LETTA_CONFIG_DIR", "LETTA_LOCAL_BACKEND_DIR")

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        has_blocks = any(path.lower().startswith(("system/persona", "system/human")) for path in folder.paths)
        is_in_place = folder.is_inside(".letta", "agents") or folder.is_inside("lc-local-backend", "memfs")
        is_marked = folder.has(".letta") and (folder.has("system") or folder.has("persona.md"))
        is_flat = all(map(folder.find, ("MEMORY.md", "persona.md", "human.md")))
        is_own = has_blocks or is_in_place or is_marked or is_flat or folder.root in cls.places(Path.home())
        return Fit.SURE if is_own else Fit.NONE

    @classmethod
    def at(cls, folder: Folder) -> Self:
        return cls(profile=cls.default_profile, is_flat=bool(folder.find("MEMORY.md")))

    @classmethod
    def places(cls, home: Path) -> list[Path]:
        own = from_environment("LETTA_CONFIG_DIR", home / ".letta")
        local = from_environment("LETTA_LOCAL_BACKEND_DIR", own / "lc-local-backend")
        return sorted([*own.glob("agents/*/memory"), *local.glob("memfs/*/memory")])

    @classmethod
    def vault_name(cls, folder: Folder) -> str:
        persona = folder.read("system/persona.md") or folder.read("persona.md")
        return stated_name(persona, *_OWN_NAME) or super().vault_name(folder)

    @property
    def file_for_facts(self) -> str:
        return "human.md" if self.is_flat else "system/human.md"

    def folder_for_notes(self, path: str) -> str:
        return "reference/" if self.is_flat else ""

    def load_order(self, path: str) -> int | None:
        if self.is_flat:
            return None if "/" in path else int(path.lower() != "memory.md")
        return super().load_order(path)

    def work_folder(self, root: Path) -> Path | None:
        return None

    def is_memory(self, path: str) -> bool:
        return path.lower() != "readme.md"
