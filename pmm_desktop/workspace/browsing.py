"""For the Reader: the place of a node, the text at a place, and what was said later on its matter."""

from msgspec.structs import replace

from pmm_desktop.findings.finding import Statement
from pmm_desktop.graph.model import EdgeType, Occurrence
from pmm_desktop.history.presence import NOW, holds
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import PmmError
from pmm_desktop.reader.extract import Extract
from pmm_desktop.reader.extracting import ExtractInputs, file_node, make_extract
from pmm_desktop.search.later_statements import LaterWord
from pmm_desktop.search.sentences import Sentence
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Entry
from pmm_desktop.text.place import Place
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault


def place_of(derived: Derived, name: str, step: int | None) -> Place:
    """Where a node is defined at a step. One that isn't there then is shown as it last was."""
    vault, node = derived.vault, derived.graph().nodes.get(name)
    if not node:
        if name in vault.documents:
            return Place(name, revision=revision_at(derived, step))
        raise PmmError(f"“{name}” is no longer in the graph.")
    if not holds(node.presence, NOW if step is None else step) and node.presence:
        ends = [end for end in node.presence[1::2] if step is None or end <= step]
        step = ends[-1] - 1 if ends else node.presence[0]
    occurrence = next((s for s in node.occurrences if holds(s.presence, NOW if step is None else step)), None)
    log = vault.history.log
    is_file = node.path in vault.documents if step is None else holds(log.file_presence(node.path), step)
    if is_file or not occurrence:
        return Place(node.path, revision=revision_at(derived, step))
    return Place(occurrence.path, occurrence.entry.line, revision_at(derived, step), occurrence.entry.text)


def revision_at(derived: Derived, step: int | None) -> str:
    steps = derived.vault.history.log.steps
    return "" if step is None or step >= len(steps) - 1 else steps[step].id


def step_at(vault: Vault, revision: str) -> int | None:
    log = vault.history.log
    return len(log.steps) - 1 if revision == WORKTREE else log.step_at.get(revision)


def extract_at(derived: Derived, place: Place, node: str) -> Extract:
    vault = derived.vault
    log, dialect = vault.history.log, vault.layout.agent.dialect(place.path)
    if place.revision == WORKTREE or (log.steps and place.revision == log.steps[-1].id):
        place = replace(place, revision="")
    if vault.protection.protects(place.path):
        return Extract(place, notice="This file is protected, so it is never read.")
    as_of = ""
    if place.revision:
        revision = vault.history.describe(place.revision)
        as_of = f"As of {revision.day}, {revision.name}" if revision else "As of a revision that is gone"
        if vault.history.woven.is_unconfirmed(place.path, place.revision):
            as_of += ". Rebuilt from the agent's edits, and no copy confirms it"
    if not (entries := vault.entries_at(place.path, place.revision)):
        missing = (
            "This file didn't exist then." if as_of else "This file no longer exists. Move the slider back to read it."
        )
        return Extract(place, as_of, notice=missing if entries is None else "This file is empty.")
    step = log.step_at.get(place.revision)
    around = ExtractInputs(derived.graph(), derived.resolver(step), vault.change_log, NOW if step is None else step)
    extract = make_extract(place, entries, node, around, is_pmm=dialect in PMM_DIALECTS)
    use = counter.of_note(place.path, vault.history.woven.weave) if (counter := derived.use_counter()) else None
    return replace(extract, as_of=as_of, unloaded=None if as_of else derived.unloaded().get(place.path), use=use)


def nodes_at(derived: Derived, place: Place) -> list[str]:
    """The nodes that the entry at a place defines or names, and its file."""
    graph, lines = derived.graph(), f"\n{place.text}\n"

    def is_there(occurrence: Occurrence) -> bool:
        """A result may be several items of a list."""
        return occurrence.path == place.path and f"\n{occurrence.entry.text}\n" in lines

    own = [node.id for node in graph.nodes.values() if any(map(is_there, node.occurrences))]
    named = [
        edge.target
        for edge in graph.edges
        if (edge.type is EdgeType.MENTION and edge.source in own) or (edge.occurrence and is_there(edge.occurrence))
    ]
    return list(dict.fromkeys([*own, *named, file_node(graph, place.path) or place.path, place.path]))


def location(vault: Vault, path: str) -> str:
    if path not in vault.documents:
        raise PmmError(f"{path} is no longer in the vault.")
    return vault.tree.listing.files[path].location


def content(vault: Vault, place: Place) -> bytes:
    if (data := vault.history.read(place.path, place.revision or WORKTREE)) is None:
        raise PmmError(f"That version of {place.path} is no longer to be had.")
    return data


def later_word(derived: Derived, place: Place) -> list[Statement]:
    vault, revision = derived.vault, "" if place.revision == WORKTREE else place.revision
    entries = None if vault.protection.protects(place.path) else vault.entries_at(place.path, revision)
    if not (entry := _entry_at(entries or [], place)):
        return []
    index, dating = derived.present(), derived.dating()
    then = dating.of(Sentence(place.path, entry, 0, entry.text), revision)
    with index.reading():
        return LaterWord(index, vault.documents, dating, vault.tree.read).on(entry, then)


def _entry_at(entries: list[Entry], place: Place) -> Entry | None:
    at_line = [its for its in entries if its.line <= place.line <= its.last_line]
    return next((its for its in (*at_line, *entries) if its.text == place.text), at_line[0] if at_line else None)
