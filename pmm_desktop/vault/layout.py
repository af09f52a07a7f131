"""The rules by which one vault is read. They are decided from the working tree and hold for history too."""

import hashlib
import os
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from pmm_desktop import __version__
from pmm_desktop.parsing.dialect import NOTE, PARSER_VERSION

MAX_FILE_BYTES = 16 * 2**20
MAX_FILES = 100_000

PMM_NAMES = frozenset({
    "graph", "vectors", "assets", "timeline", "decisions", "processes", "lessons", "memory", "config",
    "standinginstructions", "preferences", "voices", "progress", "last", "summaries", "taxonomies", "bootstrap",
})  # fmt: skip
SKIPPED_FOLDERS = frozenset({
    ".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".pytest_cache",
    ".obsidian", ".vscode", ".idea", ".history", ".trash", ".trashes", ".stversions",
})  # fmt: skip
_SKIPPED_PATHS = ("logseq/bak", "logseq/.recycle", "logseq/version-files")


class Layout(Struct, frozen=True):
    root: Path
    is_pmm: bool = False
    #: Stems of files in `memory/` that have a PMM name but another tool's syntax.
    foreign: frozenset[str] = frozenset()
    #: A code project, of which only `memory/` is read.
    memory_only: bool = False
    protected: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return display_name(self.root.name) or str(self.root)

    @property
    def rules(self) -> str:
        """A digest of everything that decides what the same bytes parse to."""
        parts = __version__, PARSER_VERSION, self.is_pmm, sorted(self.foreign), self.memory_only, sorted(self.protected)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def enters(self, folder: str) -> bool:
        """Whether to look inside a folder whose parent is looked into."""
        lower = folder.lower()
        if self.memory_only and lower.partition("/")[0] != "memory":
            return False
        name = lower.rpartition("/")[2]
        return name not in SKIPPED_FOLDERS and not name.startswith(".trash-") and not lower.endswith(_SKIPPED_PATHS)

    def reads(self, path: str) -> bool:
        """Whether to read a file in a folder that is looked into."""
        is_markdown = path[-3:].lower() == ".md" and not path.rpartition("/")[2].startswith(("._", ".#"))
        return is_markdown and (not self.memory_only or "/" in path) and not self.protects(path)

    def protects(self, path: str) -> bool:
        lower = f"/{path.lower()}"
        return lower.endswith("/secrets.md") or any(
            lower.endswith(f"/{name}") or fnmatchcase(lower, f"*/{name}*" if name.endswith("/") else f"*/{name}")
            for name in self.protected
        )

    def dialect(self, path: str) -> str:
        name = pmm_name(path) if self.is_pmm else NOTE
        return NOTE if name in self.foreign else name


def pmm_name(path: str) -> str:
    """The stem of a path that PMM would use, or nothing."""
    folder, _, name = path.lower().partition("/")
    return name[:-3] if folder == "memory" and name[:-3] in PMM_NAMES else NOTE


def display_name(name: str | bytes) -> str:
    """A name from the disk or from git as text in NFC, whatever the locale. Bytes that aren't UTF-8 are escaped."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
