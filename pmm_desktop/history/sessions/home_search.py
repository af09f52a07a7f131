"""Find the path ("home") that a vault has in transcripts when none uses its current path, as after a move.

Every agent has a MEMORY.md, so a matching file name is not enough: each candidate folder needs more evidence.
"""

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
    """The evidence in transcripts that one folder is the vault under another path. Lines are stored as hashes."""

    #: The vault's files whose names a tool call used in that folder.
    files: set[str] = set()
    #: Whether transcripts show any text of those files, and whether the vault has any line of it, even a template's.
    has_text: bool = False
    shares_any_line: bool = False
    #: The lines of those files, without template lines: as transcripts show them there, and as the vault has them.
    lines_there: set[int] = set()
    lines_here: set[int] = set()

    @property
    def shared(self) -> int:
        return len(self.lines_there & self.lines_here)

    @property
    def overlap(self) -> float:
        """The share of lines common to the candidate folder and the vault, out of the lines of whichever has fewer."""
        return self.shared and self.shared / min(len(self.lines_there), len(self.lines_here))


class HomeSearch:
    def __init__(self, root: Path, tree: WorkingTree) -> None:
        self._vault, self._root, self._tree, self._paths = root, home_of(root), tree, tree.documents
        self._required_suffix = next(filter(None, (reader.identifying_end(self._root) for reader in READERS)), "")
        self._evidence: dict[str, _Evidence] = defaultdict(_Evidence)
        #: By folder, the names of the transcripts that touched a file in it.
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
        """Return the paths that the vault probably had when the transcripts in `folder` were written, best first.

        First call `self.note` for each file access in those transcripts. `was_named` means the user chose `folder`.
        """
        own = [self._root] if self._evidence.pop(self._root, None) else []
        is_beside = lies_beside(folder, self._vault)
        possible = [
            home
            for home in self._evidence
            if home.endswith(self._required_suffix) and not self._is_sibling_vault(home, is_beside=is_beside)
        ]
        alike = [home for home in possible if self._common_suffix_length(home)]

        def is_likely(home: str) -> bool:
            evidence = self._evidence[home]
            # Transcripts that were moved or copied with the vault belong to it, if their folder has the vault's name.
            came_along = is_beside and home in alike
            is_same_project = home in alike and "/projects/" in self._required_suffix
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
            # With no text to compare, accept a folder only if the user chose these transcripts and no other fits.
            has_no_rival = alike == [home] or (not alike and (len(evidence.files) > 1 or possible == [home]))
            return was_named and has_no_rival and not os.path.isdir(home)

        def proof(home: str) -> tuple[int, ...]:
            evidence, end = self._evidence[home], self._common_suffix_length(home)
            return evidence.shared > 0, evidence.shares_any_line, end > 0, evidence.shared, end, len(evidence.files)

        likely = sorted(filter(is_likely, possible), key=proof, reverse=True)
        others = [home for home in likely[1:] if self._common_suffix_length(home) > 1 and self._evidence[home].shared]
        return own + likely[:1] + others

    def transcripts_in(self, homes: list[str]) -> set[str]:
        """Return the names of the transcripts, as passed to `note`, that touched a file under a folder in `homes`."""
        below = tuple(f"{home.lower()}/" for home in homes)
        found = (names for folder, names in self._transcripts.items() if folder.lower().startswith(below))
        return set[str]().union(*found)

    def _is_copy_of(self, home: str, *, came_along: bool) -> bool:
        """Return whether the vault is a copy of `home`, a folder that the transcripts name and that still exists."""
        evidence = self._evidence[home]
        # An old backup may share few lines with today's folder, so transcripts that were copied along count too.
        if came_along and evidence.overlap > 0.5:
            return True
        if not evidence.shares_any_line:
            return False
        there = likeness.own_lines_in(Path(home))
        return likeness.are_copies(self._own_lines, there) or (came_along and not (self._own_lines or there))

    @cached_property
    def _own_lines(self) -> set[int]:
        return likeness.own_lines_in(self._vault)

    def _is_sibling_vault(self, home: str, *, is_beside: bool) -> bool:
        """Return whether `home`, a folder path in transcripts, is another vault beside this one, not its old path.

        It is if the vault has a sibling folder of that name, with a file that the transcripts used in `home`. If the
        sibling is `home` itself, the vault may be its copy, so the transcripts must also be beside it (`is_beside`).
        """
        name, vault = home.rpartition("/")[2], self._vault
        beside = home_of(vault.parent / name)
        is_compared = beside == home and not is_beside
        return name != vault.name and not is_compared and likeness.has_any(beside, self._evidence[home].files)

    def _splits(self, written: str) -> Iterator[tuple[str, str]]:
        name = self._root[self._root.rfind("/") :]
        for at in (at for at, character in enumerate(written) if character == "/" and at):
            if written[at + 1 :] in self._paths or written[:at].endswith(name):
                yield written[:at], written[at + 1 :]

    def _common_suffix_length(self, home: str) -> int:
        pairs = zip(reversed(home.split("/")), reversed(self._root.split("/")), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    def _read_lines(self, path: str) -> tuple[set[int], set[int]]:
        text = to_text(self._tree.read(path) or b"")
        return likeness.lines_in([text]), likeness.boilerplate_in(text, self._paths[path].dialect)


def lies_beside(transcripts: Path, vault: Path) -> bool:
    return transcripts.parent == vault.parent or vault.is_relative_to(transcripts)
