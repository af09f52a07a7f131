"""Measure how a proposal would change the size of what the agent is given at the start."""

from collections.abc import Iterator

from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.agents.references import imports_in
from pmm_desktop.context.given import agent_with_id
from pmm_desktop.context.measuring import given_texts, tokens_of
from pmm_desktop.context.of_vault import at_the_start
from pmm_desktop.proposals.outcome import Notes
from pmm_desktop.proposals.review import Effect, Remark, Size
from pmm_desktop.text.passage import Passage


def changed_imports(before: Notes, after: Notes) -> Iterator[Remark]:
    for path in after.texts.keys() & {*before.given, *after.given} if before.vault.layout.agent.is_coding_agent else ():
        old, new = ({one.name: one.line for one in imports_in(notes.text_of(path))} for notes in (before, after))
        for name in sorted(old.keys() ^ new.keys()):
            if "." in name or "/" in name:  # Or it is someone's handle.
                place = Passage(path, new.get(name) or old[name], text=f"@{name}")
                yield Remark(Effect.IMPORT, place, "would load at every start" if name in new else "would not load")


def tokens_at_start(notes: Notes) -> int:
    agent = agent_with_id(notes.vault, "")
    known = {given.source.path for given in at_the_start(notes.vault) if not given.source.listing}
    paths = (path for path in notes.given if path in known or (path in notes.texts and agent.is_loaded(path)))
    return sum(tokens_of(agent, text) for text in given_texts(agent, {p: notes.text_of(p) for p in paths}).values())


def sizes(before: Notes, after: Notes) -> Iterator[Size]:
    layout = before.vault.layout
    old, new = (layout.allowances(notes.paths, notes.text_of) for notes in (before, after))
    for path, allowance in new.items():
        if path in old and allowance.usage.limit is not None:
            cuts = _lines_in(old[path].unloaded), _lines_in(allowance.unloaded)
            size = Size(path, old[path].usage, allowance.usage, *cuts)
            if size.before.used != size.after.used or size.cut_before != size.cut_after:
                yield size


def _lines_in(cut: Unloaded | None) -> int:
    return cut.last - cut.first + 1 if cut else 0
