"""Lookups for the Reader pane: the text around a file's line, where a graph node is defined, and an entry's nodes."""

from msgspec.structs import replace

from pmm_desktop.context.given import loading_of, reason_for, source_at, unloaded_lines
from pmm_desktop.context.of_vault import use_counter
from pmm_desktop.graph.model import EdgeType, Occurrence
from pmm_desktop.graph.of_vault import memory_graph
from pmm_desktop.history.presence import NOW, holds
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.reader.extract import Extract
from pmm_desktop.reader.extracting import file_node, make_extract
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import day_text
from pmm_desktop.vault.vault import Vault


def read(vault: Vault, place: Passage, node: str = "") -> Extract:
    """Return what the Reader pane shows for a citation: the text around `place`, and the graph node `node`'s links.

    If the file is missing, empty or protected (off limits to the app), the result has only a notice that says so.
    """
    vault.need(Stage.CHANGES if place.revision else Stage.FILES)
    log = vault.history.log
    if place.revision == WORKTREE or (log.steps and place.revision == log.steps[-1].id):
        place = replace(place, revision="")
    if vault.protection.protects(place.file):
        return Extract(place, notice="This file is protected, so it is never read.")
    as_of = ""
    if place.revision:
        revision = vault.history.describe(place.revision)
        as_of = f"As of {day_text(revision.day)}, {revision.name}" if revision else "A version that is gone"
        if vault.history.woven.is_unconfirmed(place.file, place.revision):
            as_of += ". Rebuilt from the agent's edits, and no copy confirms it"
    role = note.role if (note := vault.documents.get(place.file)) else None
    if not (entries := vault.entries_at(place.file, place.revision)):
        if entries is not None:
            return Extract(place, as_of, notice="This note is empty.", role=role)
        missing = "didn't exist then." if as_of else "no longer exists. History has its text."
        return Extract(place, as_of, notice=f"This note {missing}", role=role)
    extract = make_extract(vault, place, entries, node)
    use = counter.of_note(place.file, vault.history.woven.weave) if (counter := use_counter(vault)) else None
    unloaded = None if as_of else unloaded_lines(vault).get(place.file)
    extract = replace(extract, as_of=as_of, unloaded=unloaded, use=use, role=role)
    if as_of or not (source := source_at(vault, place.file)):
        return extract
    line = extract.marked.line if extract.marked else 0
    loads = loading_of(vault, place.file, line)
    return replace(extract, loads=loads, reason=reason_for(vault, source, line), is_borrowed=bool(source.keeper))


def read_node(vault: Vault, node: str, step: int | None) -> Extract:
    """The text around a graph node's definition, in the revision numbered `step`, or today if `step` is None."""
    vault.need(Stage.FILES if step is None else Stage.HISTORY)
    return read(vault, _place_of(vault, node, step), node)


def read_at_step(vault: Vault, place: Passage, node: str, step: int | None) -> Extract:
    vault.need(Stage.HISTORY)
    return read(vault, replace(place, revision=_revision_at(vault, step)), node)


def _place_of(vault: Vault, name: str, step: int | None) -> Passage:
    """Return the passage that defines the graph node `name` in revision number `step`, or today if `step` is None.

    If that revision lacks the node, use the latest earlier revision that has it, or else the first later revision.
    """
    node = memory_graph(vault).nodes.get(name)
    if not node:
        if name in vault.documents:
            return Passage(name, revision=_revision_at(vault, step))
        raise PmmError(f"“{name}” is no longer in the graph.")
    if not holds(node.presence, NOW if step is None else step) and node.presence:
        ends = [end for end in node.presence[1::2] if step is None or end <= step]
        step = ends[-1] - 1 if ends else node.presence[0]
    occurrence = next((s for s in node.occurrences if holds(s.presence, NOW if step is None else step)), None)
    log = vault.history.log
    is_file = node.path in vault.documents if step is None else holds(log.file_presence(node.path), step)
    if is_file or not occurrence:
        return Passage(node.path, revision=_revision_at(vault, step))
    return occurrence.passage(_revision_at(vault, step))


def _revision_at(vault: Vault, step: int | None) -> str:
    steps = vault.history.log.steps
    return "" if step is None or step >= len(steps) - 1 else steps[step].id


def step_at(vault: Vault, revision: str) -> int | None:
    vault.need(Stage.HISTORY)
    log = vault.history.log
    return len(log.steps) - 1 if revision == WORKTREE else log.step_at.get(revision)


def nodes_at(vault: Vault, *places: Passage) -> list[str]:
    """The ids of the graph nodes that some passages define or mention, and then their files' node ids and paths."""
    vault.need(Stage.FILES)
    graph, texts = memory_graph(vault), dict[str, str]()
    for place in places:
        texts[place.file] = texts.get(place.file, "\n") + f"{place.text}\n"

    def is_there(occurrence: Occurrence) -> bool:
        return occurrence.path in texts and f"\n{occurrence.entry.text}\n" in texts[occurrence.path]

    own = [node.id for node in graph.nodes.values() if any(map(is_there, node.occurrences))]
    named = [
        edge.target
        for edge in graph.edges
        if (edge.type is EdgeType.MENTION and edge.source in own) or (edge.occurrence and is_there(edge.occurrence))
    ]
    return list(dict.fromkeys([*own, *named, *(file_node(graph, path) or path for path in texts), *texts]))


def location(vault: Vault, path: str) -> str:
    """The absolute path of a note, for an editor to open."""
    vault.need(Stage.FILES)
    if path not in vault.documents:
        raise PmmError(f"{path} is no longer there.")
    return vault.tree.listing.files[path].location


def content(vault: Vault, place: Passage) -> bytes:
    """The bytes of the whole file that `place` cites, in the revision that it cites."""
    vault.need(Stage.HISTORY if place.revision else Stage.FILES)
    if (data := vault.history.read(place.file, place.revision or WORKTREE)) is None:
        raise PmmError(f"That version of {place.file} is no longer to be had.")
    return data
