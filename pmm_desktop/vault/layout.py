"""The rules by which one vault is read. They are decided from the working tree and hold for history too."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent, Role
from pmm_desktop.agents.journals import TOP_FOLDERS
from pmm_desktop.agents.notes import Notes
from pmm_desktop.parsing.resolve import Resolver

MAX_FILE_BYTES = 16 * 2**20
MAX_FILES = 100_000
MAX_DEPTH = 100

_NEVER_READ = (
    ".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".pytest_cache",
    ".vscode", ".idea", ".history", ".trash", ".trashes", ".stversions",
)  # fmt: skip
_SKIPPED_ENDINGS = tuple(f"/{folder}" for folder in (*_NEVER_READ, *agents.SKIPPED_FOLDERS))


class Layout(Struct, frozen=True):
    root: Path
    agent: Agent = Notes()
    #: A code project, of which only the agent's own folder is read.
    is_code_project: bool = False

    @property
    def name(self) -> str:
        return display_name(self.root.name) or str(self.root)

    def enters(self, folder: str) -> bool:
        """Whether to look inside a folder whose parent is looked into."""
        if self.is_code_project and not self.is_own(f"{folder}/") and folder.lower() not in TOP_FOLDERS:
            return False
        return not is_skipped(folder) and folder.count("/") < MAX_DEPTH

    def lists(self, path: str) -> bool:
        """Whether a file in a folder that is looked into is one of the vault's, protected or not."""
        is_markdown = path[-3:].lower() == ".md" and not path.rpartition("/")[2].startswith(("._", ".#"))
        # A journal shows that the folder is more than a code project.
        return is_markdown and (
            not self.is_code_project or self.is_own(path) or ("/" in path and bool(agents.journal_date(path)))
        )

    def covers(self, path: str) -> bool:
        """Whether a file is listed, and all the folders above it are looked into."""
        above = (path[:at] for at, character in enumerate(path) if character == "/")
        return self.lists(path) and all(map(self.enters, above))

    def is_own(self, path: str) -> bool:
        """Whether it is below the agent's own folder."""
        return path.lower().startswith(f"{self.agent.own_folder}/")

    def role(self, path: str) -> Role:
        return agents.role_of(path, self.agent)

    def resolver(self, paths: Iterable[str]) -> Resolver:
        return Resolver(paths, self.name, agents.VAULT_FOLDER)


def is_skipped(folder: str) -> bool:
    """Whether it is one of the folders that tools keep for themselves."""
    lower = f"/{folder.lower()}"
    return lower.endswith(_SKIPPED_ENDINGS) or lower.rpartition("/")[2].startswith(".trash-")


def display_name(name: str | bytes) -> str:
    """A name from the disk or from git as text in NFC, whatever the locale. Bytes that aren't UTF-8 are escaped."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
