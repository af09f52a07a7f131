"""Make an edit to a file that another program may have changed since the edit was planned."""

from msgspec.structs import replace

from pmm_desktop.parsing.alignment import differences, matching
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.lines import Lines, Splice, bare
from pmm_desktop.repair.repairs import FileEdit
from pmm_desktop.storage.redaction import Redaction


def merged(edit: FileEdit, found: bytes | None, redaction: Redaction) -> bytes | None:
    """The file as it is `found`, with the edit. Raises PmmError if both changed the same lines.

    An edit has no forgotten text, which the file may still have.
    """
    if found == edit.before:
        return edit.after
    if found is None:
        raise PmmError(f"{edit.path} has gone meanwhile, so nothing was changed.")
    if edit.before is None:
        raise PmmError(f"{edit.path} has been created meanwhile, so nothing was changed.")
    base, ours, theirs = map(Lines.of, (edit.before, edit.after or b"", found))
    old = list(map(bare, base.all))
    where = matching(old, [redaction.apply(bare(line)) for line in theirs.all])
    splices = []
    for gone, came in differences(old, list(map(bare, ours.all))):
        if any(line not in where for line in gone):
            raise PmmError(f"The same lines of {edit.path} have been changed meanwhile, so nothing was changed.")
        start = where[gone.start] if gone else _place_between(gone.start, where)
        splices.append(Splice(start, start, theirs.taken_from(ours, came.start, came.stop)))
        splices += [Splice(where[line], where[line] + 1) for line in gone]
    result = theirs.spliced(splices)
    if edit.after is None and not b"".join(result.all).strip():
        return None
    has_our_end = where.get(len(old) - 1) == len(theirs.all) - 1 and theirs.ends_open == base.ends_open
    return replace(result, ends_open=ours.ends_open if has_our_end else theirs.ends_open).data


def _place_between(line: int, where: dict[int, int]) -> int:
    """Where lines go that were to come before an old one: after the line above, or else before that one."""
    if line - 1 not in where and line in where:
        return where[line]
    return next((where[above] + 1 for above in reversed(range(line)) if above in where), 0)
