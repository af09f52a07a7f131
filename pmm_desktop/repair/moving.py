"""Plan the moving of a section, or of some entries, out of a file and into a new note."""

import posixpath
from collections.abc import Sequence

from pmm_desktop.agents.agent import ARCHIVE
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.editing import positions_of, with_emptied_captions, without
from pmm_desktop.repair.indexing import add_to_index, index_above, new_path, pointer_to
from pmm_desktop.repair.lines import Lines, Splice
from pmm_desktop.repair.links import moved_lines
from pmm_desktop.repair.outline import LISTED
from pmm_desktop.repair.repairs import MoveSection
from pmm_desktop.repair.rule_lines import LONGEST_QUOTED, rules_in
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.parsing.outline import end_of, level_of
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.rules import obliges
from pmm_desktop.vault.vault import Vault

#: The title of a note whose text had no heading, or only its file's title.
UNTITLED = "Reference"
_THE_REST = "the rest of this section"


def move_section(vault: Vault, draft: Draft, repair: MoveSection) -> str:
    """Move a section, or a part of one, to a new note, leaving its heading and a link behind. Return a report."""
    agent, now = vault.layout.agent, draft.version(repair.heading.file)
    heading = None if repair.only and not repair.heading.line else positions_of(draft, now, [repair.heading])[0]
    if heading is not None and not level_of(now.entries[heading]):
        raise PmmError("Only a section can be moved. Choose its heading.")
    folder = agent.folder_for_notes(now.path) if repair.folder is None else repair.folder
    if heading is None or repair.only:
        path = _move_part(vault, draft, now, heading, positions_of(draft, now, repair.only), folder)
    else:
        path = _move_whole(vault, draft, now, heading, folder)
        if agent.is_loaded(now.path):
            _warn_of_rules(draft, now, rules_in(now, agent).intersection(now.outline.inside(heading)))
    # The link that is left leads the agent there only from a note that the same index leads to.
    index = index_above(vault, path) if agent.follows_index else ""
    if index and (index != index_above(vault, now.path) or (agent.is_loaded(now.path) and now.path != index)):
        add_to_index(draft, path, index, must_load=True)
    return f"Moved a section of {now.path} to {path}"


def archive_lines(vault: Vault, draft: Draft, places: Sequence[Passage]) -> str:
    """Move entries to a new note in the archive, under copies of their headings. Return a report."""
    now = draft.version(places[0].file)
    moved, everything = positions_of(draft, now, places), range(len(now.entries))
    name = posixpath.splitext(posixpath.basename(now.path))[0]
    path = new_path(vault, draft, f"finished {name}", f"{vault.layout.agent.folder_for_notes(now.path)}{ARCHIVE}/")
    _copy(draft, now, moved, everything, path)
    draft.put(now.path, now.lines.spliced(without(now, with_emptied_captions(now, moved, everything))).data)
    return f"Moved {count(len(moved), 'line')} of {now.path} to {path}"


def _warn_of_rules(draft: Draft, now: FileVersion, rules: set[int]) -> None:
    if texts := [now.entries[at].text for at in sorted(rules) if not now.outline.blocks[at].is_caption]:
        surest = shorten(plain_text(max(texts, key=obliges)), LONGEST_QUOTED)
        which = "1 line may be a rule:" if len(texts) == 1 else f"{len(texts):,} lines may be rules, such as"
        draft.warnings.append(f"{which} “{surest}”. The agent would no longer be given that at the start.")


def _move_whole(vault: Vault, draft: Draft, now: FileVersion, at: int, folder: str) -> str:
    first, last = now.entries[at], end_of(now.entries, at) - 1
    whole, title = now.span(at, last), first.headings[-1].title
    body = now.entries[at + 1].line - 1 if first.kind is Kind.HEADING and last > at else first.line
    if body >= whole.stop:
        raise PmmError(f"“{title}” has nothing under it to move.")
    path = new_path(vault, draft, title, folder)
    _write_note(draft, now, path, moved_lines(draft.root, now, whole, path))
    pointer = pointer_to(draft.root, title, path, now.path, _topics(now, range(at + 1, last + 1)))
    draft.put(now.path, now.lines.spliced([Splice(body, whole.stop, now.lines.written([pointer]))]).data)
    return path


def _move_part(vault: Vault, draft: Draft, now: FileVersion, heading: int | None, moved: list[int], folder: str) -> str:
    """Move some entries under `heading`. The link goes straight below it, where no lead-in gives it another meaning."""
    body = range(len(now.entries)) if heading is None else now.outline.inside(heading)
    title = UNTITLED if heading is None or heading == now.outline.title else now.entries[heading].headings[-1].title
    path = new_path(vault, draft, title, folder)
    copied = _copy(draft, now, moved, body if heading is None else now.outline.whole(heading), path)
    hint = _topics(now, [at for at in copied if at != heading])
    # What stays may be part of a list or a table, and must not pass for all of it.
    is_split = any(
        at not in moved and now.outline.parents[at] in copied for at in body if now.entries[at].kind in LISTED
    )
    lines = [pointer_to(draft.root, title, path, now.path, ": ".join(filter(None, (_THE_REST * is_split, hint))))]
    rest = now.changed_to(now.lines.spliced(without(now, with_emptied_captions(now, moved, body))).data)
    first = body.start + (now.entries[body.start].kind is Kind.FRONT_MATTER)
    gap, below = rest.gap_before(first), rest.entries[first : first + 1]
    if first and now.gap_before(first):
        lines.insert(0, "")
    if not gap and below and below[0].kind not in (Kind.ITEM, Kind.HEADING):
        lines.append("")
    draft.put(now.path, rest.lines.spliced([Splice(gap.start, gap.start, now.lines.written(lines))]).data)
    return path


def _copy(draft: Draft, now: FileVersion, moved: Sequence[int], within: range, path: str) -> list[int]:
    """Write entries to a new note, with what they stand under `within` a section. Return the positions of them all."""
    copied = {*moved, *(above for at in moved for above in now.outline.ancestors(at) if above in within)}
    others = without(now, set(range(len(now.entries))) - copied)
    margins = [Splice(gap.start, gap.stop) for gap in (now.gap_before(0), now.gap_before(len(now.entries)))]
    lines = Lines(moved_lines(draft.root, now, range(len(now.lines.all)), path))
    _write_note(draft, now, path, lines.spliced([*others, *margins]).all)
    return sorted(copied)


def _write_note(draft: Draft, origin: FileVersion, path: str, lines: list[bytes]) -> None:
    draft.put(path, Lines(lines, origin.lines.line_end, origin.lines.byte_order_mark).data)
    draft.origins[path] = origin.path


def _topics(now: FileVersion, positions: Sequence[int]) -> str:
    """A link's hint lists only the inner headings. Anything more would be a statement out of its context."""
    return ", ".join(now.entries[at].headings[-1].title for at in positions if level_of(now.entries[at]))
