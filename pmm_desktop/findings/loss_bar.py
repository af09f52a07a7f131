"""Decide which removals are worth the owner's time. History lists them all.

A removal's fate is judged by words, and about one verdict of `lost` in seven is wrong. That is rare where a line simply
went, and common where a file was rewritten. So a rewrite has a higher bar.
"""

import re

from pmm_desktop.agents.agent import Concern, Role
from pmm_desktop.changes.fate import Fate
from pmm_desktop.changes.removals import Removal
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.revision import WORKTREE, Revision
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.labels import bold_lead, link_lead
from pmm_desktop.text.markup import CODE_SPAN
from pmm_desktop.text.parsing.entry import CAPTIONS, Kind
from pmm_desktop.text.plain_text import plain_text, without_tags
from pmm_desktop.text.rules import is_firm_rule, is_instruction
from pmm_desktop.text.sentences import ASIDE
from pmm_desktop.text.words import fold, words
from pmm_desktop.vault.vault import Vault

_PULL_REQUEST = re.compile(r"^Merge pull request |\(#\d+\)$")
#: Claude Code gives a note on its owner, or on a correction by them, one of these types, and often names it so.
_PERSONAL_NOTE = re.compile(r"(?:^|/)(?:user|feedback)[-_]")
#: A line is lost whole if this share of it is missing. Less is the wear of rewording, unless the part is a firm rule.
_LEAST_MISSING = 0.7
#: In characters. A longer line is a story with a "never" in it.
_LONGEST_RULE = 240
_LONGEST_LINE = 480
#: A rewrite that loses this many rules has lost some for certain.
_MANY_RULES = 5
_MANY_FILES = 3
#: A revision that writes more lines than this into a file rewrites it.
_MOST_ADDED_BESIDE_A_REMOVAL = 2
#: In lines.
_NEAR = 10


def was_reviewed(revision: Revision) -> bool:
    return revision.is_in_git and bool(_PULL_REQUEST.search(revision.message))


def lost_lines(vault: Vault, removals: list[Removal]) -> list[Removal]:
    """Return the lost lines among one revision's removals, gravest first, or none if all are doubtful."""
    lines = sorted(filter(_is_plainly_lost, removals), key=lambda line: gravity(vault, line))
    has_a_sure_one = any(_is_surely_a_loss(vault, line) for line in lines[:1])  # Sure ones are sorted first.
    return lines if has_a_sure_one or sum(map(is_a_rule, lines)) >= _MANY_RULES else []


def is_a_rule(line: Removal) -> bool:
    return any(map(is_instruction, line.verdict.missing))


def gravity(vault: Vault, line: Removal) -> tuple[bool, ...]:
    """A sort key for lost lines: sure ones first and, among equals, rules and then facts about the user."""
    is_firm = any(map(_is_a_plain_rule, line.verdict.missing))
    marks = _is_surely_a_loss(vault, line), is_firm, is_a_rule(line), _is_about_the_user(vault, line.change)
    return tuple(not mark for mark in marks)


def _is_plainly_lost(removal: Removal) -> bool:
    if removal.fate is not Fate.LOST:
        return False
    return (removal.change.kind is ChangeKind.REMOVED and _is_whole(removal)) or any(
        map(_is_a_plain_rule, removal.verdict.missing)
    )


def _is_surely_a_loss(vault: Vault, line: Removal) -> bool:
    change, missing = line.change, line.verdict.missing
    if len(change.entry.text) > _LONGEST_LINE:
        return False
    is_personal = _is_about_the_user(vault, change)
    if link_lead(change.entry.text) and change.file in vault.documents and _leads_to_a_deleted_note(change):
        # An agent deletes its notes on finished work all the time, and merges the others.
        return (is_personal or is_a_rule(line)) and not _is_in_a_rewrite(vault, change)
    is_a_detail = change.record.entry_kind in (Kind.ROW, Kind.CODE) or bool(CODE_SPAN.search(change.entry.text))
    if not _is_in_a_rewrite(vault, change):
        is_a_plain_fact = not is_a_detail and (is_a_rule(line) or not _was_written_over(vault, change))
        return is_a_plain_fact or is_personal or (is_a_rule(line) and change.record.entry_kind is Kind.ITEM)
    weighty = [clause for clause in missing if _is_a_plain_rule(clause) or (is_personal and _is_whole(line))]
    return change.record.entry_kind is not Kind.ROW and not all(map(line.fates.judge.is_echoed, weighty))


def _leads_to_a_deleted_note(change: Change) -> bool:
    deleted = {delta.path.rpartition("/")[2] for delta in change.revision.deltas if not delta.new}
    return any(link.target.rpartition("/")[2] in deleted for link in change.entry.links[:1])


def _is_in_a_rewrite(vault: Vault, change: Change) -> bool:
    assert change.record.before
    if change.kind is ChangeKind.EDITED or _rewrites_many_files(vault, change.revision):
        return True
    entries = vault.history.deltas.entries(change.record.before.delta)
    added = [entry for entry in entries.added if entry.kind not in CAPTIONS]
    near = [one for one in added if one.section == change.entry.section or abs(one.line - change.record.line) <= _NEAR]
    if len(added) > _MOST_ADDED_BESIDE_A_REMOVAL:
        return bool(near) or len(entries.removed) > len(added)
    # A field that went as another came was updated, unless a stub with its own label came.
    own, *others = ((lead := bold_lead(entry.text)) and lead.label for entry in (change.entry, *near))
    return bool(own and others and own not in others)


def _was_written_over(vault: Vault, change: Change) -> bool:
    """Whether the file grew, with a new line just where this one stood."""
    assert change.record.before
    entries = vault.history.deltas.entries(change.record.before.delta)
    return len(entries.added) > len(entries.removed) and any(one.line == change.record.line for one in entries.added)


def _rewrites_many_files(vault: Vault, revision: Revision) -> bool:
    changed = (delta.path for delta in revision.deltas if delta.old and delta.new)
    return revision.id != WORKTREE and sum(vault.role(path) is Role.LOADED for path in changed) >= _MANY_FILES


def _is_a_plain_rule(text: str) -> bool:
    return len(text) <= _LONGEST_RULE and is_firm_rule(ASIDE.sub("", text))


def _is_whole(line: Removal) -> bool:
    return sum(map(len, line.verdict.missing)) >= _LEAST_MISSING * len(plain_text(without_tags(line.change.entry.text)))


def _is_about_the_user(vault: Vault, change: Change) -> bool:
    concerns = (Concern.PREFERENCES, Concern.PEOPLE_AND_TOOLS)
    files = {name for concern in concerns for name in vault.layout.agent.files_for.get(concern, ())} - {"tools"}
    if change.file.rpartition("/")[2].lower().removesuffix(".md") in files:
        return "you" not in words(change.entry.text)  # A template's own lines address the agent.
    if any(_PERSONAL_NOTE.search(link.target) for link in change.entry.links[:1]):
        return True
    about = fold(f"{change.entry.section} · {plain_text(without_tags(change.entry.text))}")
    return bool(any_language_pattern(Cue.PERSONAL).search(about))
