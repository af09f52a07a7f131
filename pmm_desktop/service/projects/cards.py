"""Make and store a vault's card: its name, its agent and its Inbox."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path

import msgspec

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.layout import Layout
from pmm_desktop.findings.inbox import inbox
from pmm_desktop.findings.recent import news_start, week_start
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.search.of_vault import model_at_hand, present_index
from pmm_desktop.service.projects.card import FILE_NAME, Card, seat_of, stored_card
from pmm_desktop.service.projects.same_rules import OwnRule, key_of
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.index import digest
from pmm_desktop.subjects.of_vault import find_subjects
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.parsing.outline import indent_of
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.rules import is_rule
from pmm_desktop.vault.masking import mask_for, scanner_version
from pmm_desktop.vault.vault import Vault, git_index, proposals, repairs

#: A project's usual instruction files, and the file that git adds to at each commit of its code.
_USUAL_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".claude/rules", ".git/logs/HEAD")


def card(vault: Vault, *, is_thorough: bool = False) -> Card:
    """Return a vault's card. If the stored card is out of date, make and store a new one.

    With `is_thorough`, the vault's subjects and its search index are brought up to date too.
    """
    if (kept := _current_card(vault)) and (kept.is_thorough or not is_thorough):
        return kept
    vault.need(Stage.CHANGES)
    if is_thorough:
        find_subjects(vault)
        present_index(vault)
    return new_card(vault, is_thorough=is_thorough)


def new_card(vault: Vault, *, is_thorough: bool = False) -> Card:
    """Run the checks that are out of date, and store the result as the vault's card."""
    found, layout = inbox(vault), vault.layout
    made = Card(
        uri=vault.root.as_uri(),
        name=layout.name,
        agent=layout.agent.name,
        seat=seat_of(type(layout.agent), vault.root, layout.project),
        files=len(vault.tree.recorded),
        inbox=found,
        basis=_basis(vault),
        is_thorough=is_thorough,
        outside=(*_outside(layout), str(vault.proposals.path)),
        has_only_sources=layout.has_only_sources,
        is_global=(shared := layout.agent.global_vault(Path.home())) is not None and shared.resolve() == vault.root,
        rules=list(_own_rules(vault)),
    )
    if not vault.index.was_replaced:  # It may have been erased for the sake of a name that this card has.
        with suppress(PmmError):  # It is made again the next time.
            write_atomically(vault.index.extra_file(FILE_NAME), msgspec.msgpack.encode(made))
    return made


def _outside(layout: Layout) -> tuple[str, ...]:
    usual = (str(layout.project / name) for name in _USUAL_FILES if layout.project)
    return (*(path for path, source in layout.outside.items() if not source.keeper), *usual)


def _own_rules(vault: Vault) -> Iterator[OwnRule]:
    """Yield the rules in the project's own start-up files, and the notes that open with a rule."""
    agent, mask = vault.layout.agent, mask_for(vault)
    if not (vault.layout.project and agent.global_file(Path.home())) or agent.is_subagent(vault.root):
        return
    for note in vault.tree.recorded.values():
        is_topic = note.role is Role.MEMORY and bool(agent.inside(note.path)) and not agent.is_archived(note.path)
        if not is_topic and not (note.role is Role.LOADED and agent.is_loaded(note.path)):
            continue
        prose = [entry for entry in note.entries if entry.kind in (Kind.PARAGRAPH, Kind.ITEM)]
        for entry, following in islice(zip_longest(prose, prose[1:]), 1 if is_topic else None):
            # A line that has others inside it, lies inside one or leads somewhere means more than its own words.
            stands_alone = not (entry.links or indent_of(entry) or (following and indent_of(following)))
            if (
                stands_alone
                and mask.text(entry.text) == entry.text
                and (key := key_of(entry.text))
                and is_rule(entry.text)
            ):
                yield OwnRule(key, Passage(note.path, entry.line, text=entry.text), is_topic)


def _current_card(vault: Vault) -> Card | None:
    with suppress(PmmError):
        kept = stored_card(vault.index.extra_file(FILE_NAME))
        return kept if kept and kept.basis and kept.basis == _basis(vault) else None
    return None


def _basis(vault: Vault) -> str:
    stamp = vault.stamp_of(Stage.CHANGES)
    inputs = (repairs, proposals, news_start, week_start, scanner_version, git_index, model_at_hand)
    return stamp and digest((stamp, [state_of(vault) for state_of in inputs]))
