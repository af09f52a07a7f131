"""Paths in the notes that the project's code no longer has."""

import re
from collections.abc import Iterator
from datetime import date
from os.path import commonprefix

from msgspec import Struct

from pmm_desktop.changes.events import grouped
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.code_mentions import Mention, is_about_the_present, mentions_in
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import CHECKING, by_cause, checked_notes
from pmm_desktop.findings.project_code import Gone, ProjectCode, code_state, project_code
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Edit, Together
from pmm_desktop.text.phrasing import count, day_text, shorten
from pmm_desktop.vault.vault import Vault

_LONGEST_SUBJECT = 70
_MOST_NAMED = 4


class _Stale(Struct, frozen=True):
    mention: Mention
    gone: Gone


@check(
    id="stale-reference",
    title="Paths that are gone from the code",
    severity=Severity.WARNING,
    rank=55,
    advice="Correct the note, or the agent will look in the wrong place.",
    needs=(Stage.HISTORY, code_state),
)
def stale_reference(vault: Vault) -> Found:
    """A file or folder that an instruction file or a note about the present names, and that
    [a commit has moved or removed](#paths-that-are-gone)
    """
    if not (code := project_code(vault)):
        return
    stale = []
    for note in checked_notes(vault).values():
        if is_about_the_present(vault, note):
            near = (vault.root / note.path).parent, vault.root, vault.layout.project or vault.root
            missing = (mention for mention in mentions_in(vault, note) if not code.has(mention.name, *near))
            stale += [_Stale(one, gone) for one in missing if (gone := code.gone(one.name))]
            yield CHECKING
    # A link to a note that is gone is a broken link.
    stale = [one for one in stale if not code.is_a_note(one.gone) and not _still_reads_right(one)]
    for cause, alike in by_cause(stale, lambda one: one.gone.commit, lambda one: one.mention.place.file):
        if live := [one for one in alike if not _is_in_passing(one, alike)]:
            yield _finding(vault, code, cause, live)


def _is_in_passing(stale: _Stale, alike: list[_Stale]) -> bool:
    """Whether a story names a deleted file on one line, as it well may. A file that moved is worth correcting."""
    is_one_note = len({one.mention.place.file for one in alike}) == 1
    lines = {one.mention.place for one in alike if one.gone == stale.gone}
    return stale.mention.is_in_a_story and not stale.gone.now_at and is_one_note and len(lines) == 1


def _still_reads_right(stale: _Stale) -> bool:
    """Whether the line has the new path too, or a shorthand that still fits it.

    A removed folder that goes by a short name, such as `interfaces/`, is as often a kind of folder.
    """
    name, gone = stale.mention.name, stale.gone
    is_shorthand = name.rstrip("/") != gone.path.rstrip("/")
    if not gone.now_at:
        return gone.path.endswith("/") and (is_shorthand or "/" not in name.rstrip("/"))
    new_parts = iter(gone.now_at.split("/"))
    still_fits = is_shorthand and all(part in new_parts for part in name.rstrip("/").split("/"))
    return still_fits or _new_name(stale) in stale.mention.place.text.replace(name, " ")


def _finding(vault: Vault, code: ProjectCode, cause: str, stale: list[_Stale]) -> Finding:
    place, *related = dict.fromkeys(one.mention.place for one in stale)
    names = list(dict.fromkeys(one.mention.name for one in stale))
    notes = list(dict.fromkeys(one.mention.place.file for one in stale))
    who = f"{vault.layout.short_name(notes[0])} points" if len(notes) == 1 else f"{count(len(notes), 'note')} point"
    by_commit = grouped(dict.fromkeys(one.gone for one in stale), lambda gone: gone.commit)
    sentences = [_what_happened(code, commit, gone) for commit, gone in by_commit.items()]
    edits = tuple(_corrections(stale))
    return Finding(
        place,
        " ".join(sentences[:_MOST_NAMED]),
        key=f"{cause} {sorted(names)}",
        related=tuple(related),
        fixes=(Fix("Use the new path" + "s" * (len(names) > 1), Together(edits)),) if edits else (),
        headline=f"{who} {_where_to([gone for some in by_commit.values() for gone in some])}",
        names=tuple(names),
    )


def _where_to(gone: list[Gone]) -> str:
    if len(gone) == 1:
        return f"to {gone[0].path}, {f'now {gone[0].now_at}' if gone[0].now_at else 'which is gone'}"
    if move := _folder_move(gone):
        return f"into {move[0]}, now {move[1]}"
    return f"to {len(gone):,} paths that {'have moved' if all(one.now_at for one in gone) else 'are gone'}"


def _folder_move(gone: list[Gone]) -> tuple[str, str] | None:
    """The old and new folder, if most of several paths only moved from the one to the other."""
    moves = []
    for one in gone:
        old, new = one.path.split("/"), one.now_at.split("/")
        same_end = len(commonprefix([old[::-1], new[::-1]])) if one.now_at else 0  # noqa: RUF071 - of lists of parts.
        if same_end:
            same_end = min(same_end, len(old) - 1, len(new) - 1) or 1
            moves.append(tuple("".join(f"{part}/" for part in side[:-same_end]) for side in (old, new)))
    commonest = max(set(moves), key=moves.count, default=("", ""))
    is_most = 2 * moves.count(commonest) > len(gone) > 1
    return (commonest[0], commonest[1]) if is_most and all(commonest) else None


def _what_happened(code: ProjectCode, commit: str, gone: list[Gone]) -> str:
    if move := _folder_move(gone):
        deeds = [f"moved {move[0]} to {move[1]}", *(f"removed {one.path}" for one in gone if not one.now_at)]
    else:
        deeds = [f"moved {one.path} to {one.now_at}" if one.now_at else f"removed {one.path}" for one in gone]
    listed = ", ".join(deeds[:_MOST_NAMED]) + (f" and {len(deeds) - _MOST_NAMED:,} more" * (len(deeds) > _MOST_NAMED))
    if not commit:
        return f"A change that is not committed yet {listed}."
    made = code.repository.describe(commit)
    day = day_text(date.fromtimestamp(made.timestamp).isoformat())
    return f"Commit {commit[:7]} of {day} (“{shorten(made.subject, _LONGEST_SUBJECT)}”) {listed}."


def _corrections(stale: list[_Stale]) -> Iterator[Edit]:
    for place, on_the_line in grouped(stale, lambda one: one.mention.place).items():
        new = {one.mention.name: _new_name(one) for one in on_the_line if one.gone.now_at}
        if new:
            names = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
            yield Edit(place, re.sub(rf"(?<![\w.-])({names})(?![\w/-])", lambda old: new[old[0]], place.text))  # noqa: B023


def _new_name(stale: _Stale) -> str:
    """Today's path, shortened as the note shortened the old one."""
    name, gone = stale.mention.name, stale.gone
    left_out = gone.path.rstrip("/").removesuffix(name.rstrip("/"))
    new = gone.now_at.removeprefix(left_out)
    return new if name.endswith("/") else new.rstrip("/")
