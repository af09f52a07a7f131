"""Give the editor a note's text, and plan saving it, although the agent may have changed the note meanwhile."""

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.index_line import follow_edit
from pmm_desktop.repair.lines import Lines, Splice, bare, lines_of
from pmm_desktop.repair.merging import merged
from pmm_desktop.repair.repairs import Rewrite
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.alignment import differences, matching
from pmm_desktop.vault.vault import Vault

#: Qt's editor would begin a new line at each of these characters.
_NOT_EDITABLE = str.maketrans(dict.fromkeys("\u2029\ufdd0\ufdd1", "\ufffd"))


def editable_text(version: FileVersion) -> str:
    """A note's text for the editor: with plain line ends, and with `[forgotten]` in place of forgotten text."""
    lines = Lines.of(version.redaction.apply(version.lines.data)).all
    return "".join(f"{bare(line).decode(errors='replace')}\n" for line in lines).translate(_NOT_EDITABLE)


def rewrite(vault: Vault, draft: Draft, repair: Rewrite) -> str:
    """Apply the lines that the user changed to the note as it is now. The other lines keep their bytes."""
    path, base = repair.path, draft.parsed(repair.path, repair.base)
    ours = base.lines.rewritten(0, lines_of(editable_text(base)), lines_of(repair.text))
    if (found := draft.data(path)) is None:
        draft.put(path, ours.data)
        draft.warnings.append(f"{path} was deleted while you were editing it. Saving makes it again.")
        return f"Saved {path}"
    before = draft.version(path)
    try:
        draft.put(path, merged(FileEdit(path, repair.base, ours.data), found, draft.parsed))
    except PmmError:
        draft.put(path, _with_both(base.lines, ours, before.lines).data)
        draft.warnings.append("The agent changed the same lines while you were editing, so both versions are kept.")
    follow_edit(vault, draft, before)
    others = [edit.path for edit in draft.edits if edit.path != path]
    return f"Saved {path}, and its line in {others[0]}" if others else f"Saved {path}"


def _with_both(base: Lines, ours: Lines, theirs: Lines) -> Lines:
    """Make our changes to `base` in `theirs`. Where they changed the same lines, ours come first and theirs stay."""
    positions = matching(list(map(bare, base.all)), list(map(bare, theirs.all)))
    splices = []
    for gone, came in differences(base.all, ours.all):
        kept = [positions[at] for at in gone if at in positions]
        below_last_kept = next((positions[at] + 1 for at in reversed(range(gone.start)) if at in positions), 0)
        place = kept[0] if kept else below_last_kept
        splices.append(Splice(place, place, theirs.taken_from(ours, came.start, came.stop)))
        splices += [Splice(at, at + 1) for at in kept]
    return theirs.spliced(splices)
