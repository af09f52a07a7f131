"""Judge whether two folders are copies of one vault, by the lines of text that they share, apart from boilerplate."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pmm_desktop.agents import TEMPLATE_FILES
from pmm_desktop.agents.agent import is_stock
from pmm_desktop.agents.tool_calls import Effect
from pmm_desktop.files.inspection import inspect
from pmm_desktop.files.scan import read_bytes
from pmm_desktop.probing import call_with_timeout
from pmm_desktop.problems import PmmError
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import CAPTIONS, SCAFFOLDING, Dialect, Kind
from pmm_desktop.text.parsing.parser import parse

#: A shorter line, or a heading, could be in anybody's notes.
_SHORTEST_LINE = 12
#: Two vaults do not share this many lines by accident.
MANY_LINES = 20
#: Entries that are the same in many vaults.
_BOILERPLATE = SCAFFOLDING | CAPTIONS | {Kind.FRONT_MATTER}


def is_template(path: str) -> bool:
    return path.lower() in TEMPLATE_FILES or is_stock(path)


def lines_in(texts: Iterable[str]) -> set[int]:
    """Return the hashes of the lines in `texts`, except headings and short lines, which any vault could have."""
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return {hash(line) for line in lines if len(line.encode()) >= _SHORTEST_LINE and not line.startswith("#")}


def all_lines_of(effect: Effect) -> set[int]:
    return lines_in([effect.before or "", effect.after or "", effect.appended, *(edit.new for edit in effect.edits)])


def own_lines_of(effect: Effect, path: str) -> set[int]:
    """Return hashes of the distinctive lines that a tool call read or wrote in the file at `path`.

    In a skill or a file that starts from a template, only added lines count, since other vaults have the rest.
    """
    if not is_template(path):
        return all_lines_of(effect)
    added = lines_in([effect.appended, *(edit.new for edit in effect.edits)])
    return added - lines_in(edit.old for edit in effect.edits)


def boilerplate_in(text: str, dialect: Dialect) -> set[int]:
    return lines_in(entry.text for entry in parse(text, dialect) if entry.kind in _BOILERPLATE)


def own_lines_in(folder: Path) -> set[int]:
    """Return hashes of the distinctive lines in a folder's notes, without templates, boilerplate and secret files."""
    lines = set[int]()
    with suppress(PmmError):
        found = inspect(folder)
        for path, file in found.listing.files.items():
            with suppress(OSError):
                text = "" if is_template(path) else to_text(read_bytes(file.location))
                lines |= lines_in([text]) - boilerplate_in(text, found.layout.agent.dialect(path))
    return lines


def are_copies(first: set[int], second: set[int]) -> bool:
    """Return whether two folders hold copies of the same notes, given the hashes of their lines.

    They must share over half of each folder's lines, and either at least `MANY_LINES` lines or all of one folder's.
    """
    shared = len(first & second)
    return 2 * shared > max(len(first), len(second)) and (shared >= MANY_LINES or first <= second or second <= first)


def has_any(folder: str, paths: Iterable[str]) -> bool:
    """Return whether a folder exists on this computer and has one of the files in `paths`."""
    return bool(call_with_timeout(os.path.isdir, folder)) and any(os.path.isfile(f"{folder}/{path}") for path in paths)
