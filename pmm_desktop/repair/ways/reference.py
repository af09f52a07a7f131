"""Reference prose, such as tables, listings and changelogs. It moves to a note, and the rules around it stay."""

import re
from collections.abc import Iterator

from pmm_desktop.repair.outline import TOP, is_step
from pmm_desktop.repair.repairs import MoveSection
from pmm_desktop.repair.ways.loaded import LoadedFile, Way
from pmm_desktop.text.parsing.entry import Dialect, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten

#: In tokens. A link costs about 20, and the agent has to open the note, so less is not worth moving.
_WORTH_MOVING = 120
#: For each file, the largest are suggested. A longer list would not be read.
_MOST_SUGGESTIONS = 12
_LONGEST_TITLE = 50
#: An agent may be given one of these by an import or a link, and people still need all of it.
_FOR_PEOPLE = re.compile(r"(?i)readme|contributing|changelog|security|code.of.conduct")

#: The positions of entries that move together or not at all.
_Unit = range


def reference_prose(files: list[LoadedFile]) -> Iterator[Way]:
    for file in (file for file in files if file.now.dialect is Dialect.NOTE and not _FOR_PEOPLE.match(file.name)):
        half = file.tokens(range(len(file.now.entries))) // 2
        parts = sorted(_parts(file, TOP, half), key=lambda part: -file.tokens(part[1]))
        for heading, positions in parts[:_MOST_SUGGESTIONS]:
            if file.tokens(positions) >= _WORTH_MOVING:
                place = Passage(file.path) if heading == TOP else file.now.place(heading)
                yield Way(
                    _text(file, heading, positions), file.path, (MoveSection(place, only=file.places(positions)),)
                )


def _parts(file: LoadedFile, heading: int, most: int) -> Iterator[tuple[int, list[int]]]:
    """Yield what can move out of each section, with its heading. A section with more than `most` tokens is divided."""
    outline = file.now.outline
    positions = [at for unit in _units(file, heading) for at in unit]
    if heading not in (TOP, outline.title) and file.tokens(positions) <= most:
        yield heading, positions
        return
    part: list[int] = []
    size = 0
    for unit in _own_units(file, heading):
        if size + (tokens := file.tokens(unit)) <= most:
            part, size = [*part, *unit], size + tokens
    yield heading, part
    for child in outline.children[heading]:
        if outline.blocks[child].is_heading:
            yield from _parts(file, child, most)


def _units(file: LoadedFile, heading: int) -> Iterator[_Unit]:
    yield from _own_units(file, heading)
    for child in file.now.outline.children[heading]:
        if file.now.outline.blocks[child].is_heading:
            yield from _units(file, child)


def _own_units(file: LoadedFile, heading: int) -> list[_Unit]:
    """What can move out of a section, apart from its subsections."""
    outline = file.now.outline
    children = [at for at in outline.children[heading] if not outline.blocks[at].is_heading]
    body = [at for child in children for at in outline.whole(child) if not outline.blocks[at].is_caption]
    # Among so many rules, the rest explains them. Among so many links, it is part of an index.
    if 2 * sum(at in file.rules or file.is_index_line(at) for at in body) > len(body):
        return []
    return list(_movable(file, children))


def _movable(file: LoadedFile, siblings: list[int]) -> Iterator[_Unit]:
    now = file.now

    def is_free(at: int) -> bool:
        whole = now.outline.whole(at)
        return file.may_leave(whole) and not any(map(file.is_index_line, whole))

    # The steps of a procedure make sense only together.
    steps = [at for at in siblings if is_step(now.entries[at])]
    held = set() if all(map(is_free, steps)) else set(steps)
    for at in (at for at in siblings if at not in held):
        if is_free(at):
            yield now.outline.whole(at)
        elif now.entries[at].kind is not Kind.ITEM and file.may_leave([at]):
            yield from _movable(file, now.outline.children[at])


def _text(file: LoadedFile, heading: int, positions: list[int]) -> str:
    if heading in (TOP, file.now.outline.title):
        return f"Move reference text at the top of {file.name} to a note"
    title = shorten(file.now.entries[heading].headings[-1].title, _LONGEST_TITLE)
    staying = set(file.now.outline.inside(heading)) - set(positions)
    if all(file.now.outline.blocks[at].is_caption for at in staying):
        return f"Move “{title}” to a note"
    return (
        f"Move “{title}” to a note, except its rules" if staying & file.rules else f"Move part of “{title}” to a note"
    )
