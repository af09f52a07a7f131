"""The rules for which of a vault's files the app reads, and each one's role. Today's rules apply to history too."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent, Role, is_stock
from pmm_desktop.agents.journals import TOP_FOLDERS, Journals
from pmm_desktop.agents.notes import Notes
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.resolve import Resolver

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
    #: Whether the vault is a code project, of which only the agent's own folder is read.
    is_code_project: bool = False
    #: The vault's display name: its agent's own name, or its project's.
    name: str = ""
    journals: Journals = Journals()
    #: The forgotten text, which is removed from every version of every file as it is read.
    redaction: Redaction = Redaction()

    def enters(self, folder: str) -> bool:
        """Return whether the scan goes into `folder`, given that it has reached the folder's parent."""
        if self.is_code_project and not self.is_own(f"{folder}/") and folder.lower() not in TOP_FOLDERS:
            return False
        return not is_skipped(folder) and folder.count("/") < MAX_DEPTH

    def lists(self, path: str) -> bool:
        """Return whether a file counts as a note, even if it is protected. Assumes that its folder is not skipped."""
        is_markdown = path[-3:].lower() == ".md" and not path.rpartition("/")[2].startswith(("._", ".#"))
        if not is_markdown or not self.is_code_project:
            return is_markdown
        # A journal shows that the folder is more than a code project.
        return self.is_own(path) or ("/" in path and bool(self.journal_date(path)))

    def covers(self, path: str) -> bool:
        """Return whether a scan would list `path` as a note: neither the file nor any folder above it is skipped."""
        above = (path[:at] for at, character in enumerate(path) if character == "/")
        return self.lists(path) and all(map(self.enters, above))

    def is_own(self, path: str) -> bool:
        """Return whether `path` is inside the agent's own folder, such as the `memory/` of a code project."""
        return path.lower().startswith(f"{self.agent.own_folder}/")

    def role(self, path: str) -> Role:
        if self._is_generated(path):
            return Role.GENERATED
        if self.agent.is_loaded(path):
            return Role.LOADED
        if self.journals.day_of(path):
            return Role.JOURNAL
        return Role.MEMORY if self.agent.is_memory(path) and not is_stock(path) else Role.REFERENCE

    def journal_date(self, path: str) -> str:
        """Return the ISO date of a journal (a daily note), or "" if the file is no journal or is generated."""
        day = self.journals.day_of(path)
        return "" if day and self._is_generated(path) else day

    def resolver(self, names: Mapping[str, Names]) -> Resolver:
        """Return a resolver that finds the targets of links among the files in `names`."""
        return Resolver(names, display_name(self.root.name), agents.VAULT_FOLDER)

    def _is_generated(self, path: str) -> bool:
        return not agents.GENERATED_FOLDERS.isdisjoint(path.lower().split("/")) or self.agent.is_generated(path)


def is_skipped(folder: str) -> bool:
    """Return whether the app skips `folder` because it belongs to a tool, as `.git` and `node_modules` do."""
    lower = f"/{folder.lower()}"
    return lower.endswith(_SKIPPED_ENDINGS) or lower.rpartition("/")[2].startswith(".trash-")
