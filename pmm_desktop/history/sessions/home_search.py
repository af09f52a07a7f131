"""Find the homes of a vault whose own path no transcript has. Every agent has a MEMORY.md, so each needs proof."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.tool_calls import Touch
from pmm_desktop.agents.transcripts import READERS
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.history.sessions import likeness
from pmm_desktop.history.sessions.homes import canonical, home_of
from pmm_desktop.text.decoding import to_text


class _Evidence(Struct):
    """What transcripts show of one possible home. Lines are hashes."""

    #: The vault's files that were touched there.
    files: set[str] = set()
    #: Whether any of their text is shown, and whether any of that is in the vault, be it a template's.
    has_text: bool = False
    shares_any_line: bool = False
    #: The lines in those files that are no template's: as they were there, and as they are in the vault.
    lines_there: set[int] = set()
    lines_here: set[int] = set()

    @property
    def shared(self) -> int:
        return len(self.lines_there & self.lines_here)

    @property
    def overlap(self) -> float:
        """The share of the smaller set of lines that is in the other too."""
        return self.shared and self.shared / min(len(self.lines_there), len(self.lines_here))


class HomeSearch:
    def __init__(self, root: Path, tree: WorkingTree) -> None:
        self._vault, self._root, self._tree, self._paths = root, home_of(root), tree, tree.documents
        self._end = next(filter(None, (reader.identifying_end(self._root) for reader in READERS)), "")
        self._evidence: dict[str, _Evidence] = defaultdict(_Evidence)
        #: By folder.
        self._transcripts: dict[str, set[str]] = defaultdict(set)
        self._lines_of = cache(self._read_lines)

    def note(self, touch: Touch, transcript: str) -> None:
        written = canonical(touch.path)
        self._transcripts[written.rpartition("/")[0] + "/"].add(transcript)
        for home, path in self._splits(written):
            evidence, effect = self._evidence[home], touch.effect
            if path not in self._paths:
                continue
            evidence.files.add(path)
            if effect and (lines := likeness.all_lines_of(effect)):
                here, boilerplate = self._lines_of(path)
                there = likeness.own_lines_of(effect, path) - boilerplate
                evidence.has_text = True
                evidence.shares_any_line |= not here.isdisjoint(lines)
                evidence.lines_there |= there
                evidence.lines_here |= here & there if likeness.is_template(path) else here - boilerplate

    def likely_homes(self, folder: Path, *, was_named: bool) -> list[str]:
        """The vault's own path is among them if a call that was noted has it."""
        own = [self._root] if self._evidence.pop(self._root, None) else []
        is_beside = lies_beside(folder, self._vault)
        possible = [
            home
            for home in self._evidence
            if home.endswith(self._end) and not self._is_neighbours(home, is_beside=is_beside)
        ]
        alike = [home for home in possible if self._common_end(home)]

        def is_likely(home: str) -> bool:
            evidence = self._evidence[home]
            # Transcripts that were moved or copied with the vault are its own, if they have its name.
            came_along = is_beside and home in alike
            is_same_project = home in alike and "/projects/" in self._end
            if is_same_project and (is_beside or not os.path.isdir(home)):
                return True
            if likeness.has_any(home, evidence.files):
                return not own and (was_named or is_beside) and self._is_copy_of(home, came_along=came_along)
            if evidence.shared:
                if home in alike:
                    return came_along or evidence.overlap >= 0.5
                return was_named and (evidence.overlap > 0.5 or evidence.shared >= likeness.MANY_LINES)
            if evidence.has_text:
                return came_along and evidence.shares_any_line and not evidence.lines_there
            # With no text to compare, only the user's word counts, and only for a folder that has no rival.
            has_no_rival = alike == [home] or (not alike and (len(evidence.files) > 1 or possible == [home]))
            return was_named and has_no_rival and not os.path.isdir(home)

        def proof(home: str) -> tuple[int, ...]:
            evidence, end = self._evidence[home], self._common_end(home)
            return evidence.shared > 0, evidence.shares_any_line, end > 0, evidence.shared, end, len(evidence.files)

        likely = sorted(filter(is_likely, possible), key=proof, reverse=True)
        others = [home for home in likely[1:] if self._common_end(home) > 1 and self._evidence[home].shared]
        return own + likely[:1] + others

    def transcripts_in(self, homes: list[str]) -> set[str]:
        """Those that touched any file there."""
        below = tuple(f"{home.lower()}/" for home in homes)
        found = (names for folder, names in self._transcripts.items() if folder.lower().startswith(below))
        return set[str]().union(*found)

    def _is_copy_of(self, home: str, *, came_along: bool) -> bool:
        """For a folder that is still there. An old backup has little in common with it but the transcripts."""
        evidence = self._evidence[home]
        if came_along and evidence.overlap > 0.5:
            return True
        if not evidence.shares_any_line:
            return False
        there = likeness.own_lines_in(Path(home))
        return likeness.are_copies(self._own_lines, there) or (came_along and not (self._own_lines or there))

    @cached_property
    def _own_lines(self) -> set[int]:
        return likeness.own_lines_in(self._vault)

    def _is_neighbours(self, home: str, *, is_beside: bool) -> bool:
        """Whether it is like a vault next to this one, as OpenClaw's workspaces are.

        The vault may be a copy of its neighbour, unless the transcripts lie beside both and so are those of both.
        """
        name, vault = home.rpartition("/")[2], self._vault
        beside = home_of(vault.parent / name)
        is_compared = beside == home and not is_beside
        return name != vault.name and not is_compared and likeness.has_any(beside, self._evidence[home].files)

    def _splits(self, written: str) -> Iterator[tuple[str, str]]:
        """Each way to take a path as a home and a file, where the vault has that file or the home its name."""
        name = self._root[self._root.rfind("/") :]
        for at in (at for at, character in enumerate(written) if character == "/" and at):
            if written[at + 1 :] in self._paths or written[:at].endswith(name):
                yield written[:at], written[at + 1 :]

    def _common_end(self, home: str) -> int:
        pairs = zip(reversed(home.split("/")), reversed(self._root.split("/")), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    def _read_lines(self, path: str) -> tuple[set[int], set[int]]:
        """All those of one of the vault's files, and those of them that are boilerplate."""
        text = to_text(self._tree.read(path) or b"")
        return likeness.lines_in([text]), likeness.boilerplate_in(text, self._paths[path].dialect)


def lies_beside(transcripts: Path, vault: Path) -> bool:
    return transcripts.parent == vault.parent or vault.is_relative_to(transcripts)
