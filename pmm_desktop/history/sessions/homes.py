"""Convert the paths in transcripts to paths in the vault.

A **home** is a path under which the agent knew the vault. It is the vault's own path, unless the vault was moved or
copied, or the agent runs in a container. `home_search.py` finds the homes in those cases.
"""

import os
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from pmm_desktop.agents.tool_paths import absolute
from pmm_desktop.agents.transcripts import READERS
from pmm_desktop.probing import call_with_timeout
from pmm_desktop.text.decoding import display_name

#: Matches paths on the disks of Windows and macOS, where an agent may write a name in any letter case.
_IGNORES_CASE = re.compile(r"[A-Z]:/|/Users/|/Volumes/|/mnt/[a-z]/")


def canonical(path: str) -> str:
    for reader in READERS:
        path = reader.canonical(path)
    return path


def _real_folder(folder: str) -> str:
    """Resolve the symbolic links in a folder's path, since people link the agent's folder to one kept elsewhere."""
    real = call_with_timeout(os.path.realpath, folder) if os.path.isabs(folder) else None
    return home_of(Path(real)) if real else folder


def home_of(root: Path) -> str:
    return canonical(absolute(display_name(root.as_posix()), ""))


class Homes:
    """Turns the absolute paths of transcripts into paths in the vault."""

    def __init__(self, root: Path, known: Iterable[str], paths: Collection[str]) -> None:
        """Prepare to map transcript paths to the vault's files, `paths`. `known` lists other locations of `root`."""
        self._homes = sorted({home_of(root), *known}, key=len, reverse=True)
        self._spelled = {path.lower(): path for path in paths}
        self._exact = set(paths)
        self._real = cache(_real_folder)
        #: The homes under which `path_of` has found a path so far.
        self.met: set[str] = set()

    def path_of(self, written: str) -> str:
        """Convert an absolute path from a transcript to one relative to the vault's root, or to "" if it is outside."""
        folder, _, name = written.rpartition("/")
        return self._below_a_home(canonical(written)) or self._below_a_home(f"{self._real(folder)}/{name}")

    def _below_a_home(self, written: str) -> str:
        for home in self._homes:
            if written[: len(home) + 1].lower() == f"{home.lower()}/":
                self.met.add(home)
                path = written[len(home) + 1 :]
                is_respelled = path not in self._exact and _IGNORES_CASE.match(home)
                return self._spelled.get(path.lower(), path) if is_respelled else path
        return ""
