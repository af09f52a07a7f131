"""The memory graph of an open vault, today or at an earlier revision."""

from pmm_desktop.files.documents import Document, blob_id, make_document
from pmm_desktop.graph.builder import GraphBuilder
from pmm_desktop.graph.model import Graph
from pmm_desktop.graph.regions import stated_nodes
from pmm_desktop.history.presence import NOW
from pmm_desktop.problems import Stage
from pmm_desktop.subjects.of_vault import last_subjects
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.declared_names import names_of
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault


@cached(Stage.HISTORY)
def memory_graph(vault: Vault) -> Graph:
    """Return today's graph. Once history is loaded, the graph also has the nodes and edges that are gone."""
    return _builder(vault).build(vault.tree.recorded, vault.history.log)


def graph_at(vault: Vault, step: int) -> tuple[Graph, dict[str, Document]]:
    """Return the graph as it was at the revision number `step`, and the notes that it was built from."""
    if step == NOW:
        return memory_graph(vault), vault.tree.recorded
    paths = sorted(vault.history.log.paths)
    documents = {path: document for path in paths if (document := _document_at(vault, path, step))}
    return GraphBuilder(vault.layout).build(documents, vault.history.log, step), documents


def nodes_of_subjects(vault: Vault) -> dict[str, str]:
    """Map subject id to graph node id, for each detected person or tool that already has a node in the graph."""
    return {subject: node.id for subject, node in stated_nodes(memory_graph(vault), last_subjects(vault)).items()}


@cached()
def _builder(vault: Vault) -> GraphBuilder:
    return GraphBuilder(vault.layout)


def _document_at(vault: Vault, path: str, step: int) -> Document | None:
    layout, history = vault.layout, vault.history
    if not history.log.blob_at(path, step) or (data := history.read(path, history.log.steps[step].id)) is None:
        return None
    entries = parse(to_text(data), layout.agent.dialect(path))
    return make_document(layout, path, blob_id(data), len(data), names_of(entries), lambda _path, _blob: entries)
