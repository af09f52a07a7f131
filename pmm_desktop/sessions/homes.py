"""Which paths in transcripts are the vault's.

A **home** is a folder under which the agent knew the vault. It is the vault's own, unless that was moved or copied, or
the agent runs in a container. Every project has a MEMORY.md, so another home must be shown to be this vault's.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from pmm_desktop.agents.tool_calls import Touch
from pmm_desktop.agents.tool_paths import absolute
from pmm_desktop.agents.transcripts import READERS
from pmm_desktop.parsing.text import display_name
from pmm_desktop.probing import glanced
from pmm_desktop.vault.working_tree import WorkingTree

#: A shorter line, or a heading, could be in anybody's notes.
_TELLING_LINE = 12
#: The disks of Windows and macOS, where an agent may write a name in any letter case.
_IGNORES_CASE = re.compile(r"[A-Z]:/|/Users/|/Volumes/|/mnt/[a-z]/")


def canonical(path: str) -> str:
    for reader in READERS:
        path = reader.canonical(path)
    return path


def _real_folder(folder: str) -> str:
    """People link the agent's folder to one that they keep elsewhere."""
    real = glanced(os.path.realpath, folder) if os.path.isabs(folder) else None
    return home_of(Path(real)) if real else folder


def home_of(root: Path) -> str:
    return canonical(absolute(display_name(root.as_posix()), ""))


class Homes:
    """Turns the absolute paths of transcripts into paths in the vault."""

    def __init__(self, root: Path, known: Iterable[str], paths: Iterable[str]) -> None:
        """`paths` are the vault's files."""
        self._homes = sorted({home_of(root), *known}, key=len, reverse=True)
        self._spelled = {path.lower(): path for path in paths}
        self._exact = set(paths)
        self._real = cache(_real_folder)
        #: The homes that a path has been found under.
        self.met: set[str] = set()

    def path_of(self, written: str) -> str:
        """From the vault's root. Empty for a path outside it."""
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


class HomeSearch:
    """Finds the homes of a vault whose own path no transcript has."""

    def __init__(self, root: Path, tree: WorkingTree) -> None:
        self._vault, self._root, self._tree, self._paths = root, home_of(root), tree, tree.documents
        self._end = next(filter(None, (reader.identifying_end(self._root) for reader in READERS)), "")
        #: By possible home: the vault's files that were touched there, and the lines that they share with the vault.
        self._files: dict[str, set[str]] = defaultdict(set)
        self._shared: dict[str, set[int]] = defaultdict(set)
        #: By folder.
        self._transcripts: dict[str, set[str]] = defaultdict(set)
        self._with_text: set[str] = set()
        self._lines: dict[str, set[int]] = {}

    def note(self, touch: Touch, transcript: str) -> None:
        written = canonical(touch.path)
        self._transcripts[written.rpartition("/")[0] + "/"].add(transcript)
        for home, path in self._splits(written):
            files = self._files[home]
            if path in self._paths:
                files.add(path)
                if lines := _lines_in(_texts_of(touch)):
                    self._with_text.add(home)
                    self._shared[home] |= self._lines_of(path) & lines

    def likely_homes(self, folder: Path, *, was_named: bool) -> list[str]:
        """Transcripts that the user named for this vault need less proof than those that are merely on the computer."""
        vault = self._vault
        is_beside = folder.parent == vault.parent or vault.is_relative_to(folder)
        possible = [home for home in self._files if home.endswith(self._end) and not self._is_neighbours(home)]
        alike = [home for home in possible if self._common_end(home)]

        def is_likely(home: str) -> bool:
            if was_named and self._shared[home]:
                return True
            # A folder that is still there is another copy, with a past of its own.
            if not is_beside and os.path.isdir(home):
                return False
            if was_named and not alike:
                has_other_text = home in self._with_text
                return (len(self._files[home]) > 1 or possible == [home]) and not has_other_text
            is_same_project, has_no_rival = "/projects/" in self._end, alike == [home]
            return home in alike and (bool(self._shared[home]) or is_same_project or (was_named and has_no_rival))

        def proof(home: str) -> tuple[int, ...]:
            end = self._common_end(home)
            return bool(self._shared[home]), end > 0, len(self._shared[home]), end, len(self._files[home])

        likely = sorted(filter(is_likely, possible), key=proof, reverse=True)
        return likely[:1] + [home for home in likely[1:] if self._common_end(home) > 1 and self._shared[home]]

    def transcripts_in(self, homes: list[str]) -> set[str]:
        """Those that touched any file there."""
        below = tuple(f"{home.lower()}/" for home in homes)
        return set[str]().union(*(its for folder, its in self._transcripts.items() if folder.lower().startswith(below)))

    def _is_neighbours(self, home: str) -> bool:
        """Whether it is like a vault next to this one, as OpenClaw's workspaces are."""
        name, vault = home.rpartition("/")[2], self._vault
        return name != vault.name and any(os.path.isfile(vault.parent / name / path) for path in self._files[home])

    def _splits(self, written: str) -> Iterator[tuple[str, str]]:
        """Each way to take a path as a home and a file, where the vault has that file or the home its name."""
        name = self._root[self._root.rfind("/") :]
        for at in (at for at, character in enumerate(written) if character == "/" and at):
            if written[at + 1 :] in self._paths or written[:at].endswith(name):
                yield written[:at], written[at + 1 :]

    def _common_end(self, home: str) -> int:
        pairs = zip(reversed(home.split("/")), reversed(self._root.split("/")), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    def _lines_of(self, path: str) -> set[int]:
        if path not in self._lines:
            self._lines[path] = _lines_in([(self._tree.read(path) or b"").decode(errors="replace")])
        return self._lines[path]


def _texts_of(touch: Touch) -> list[str]:
    if not (effect := touch.effect):
        return []
    return [effect.before or "", effect.after or "", effect.appended, *(edit.new for edit in effect.edits)]


def _lines_in(texts: Iterable[str]) -> set[int]:
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return {hash(line) for line in lines if len(line.encode()) >= _TELLING_LINE and not line.startswith("#")}
