"""The memory graph of an open vault, today or at an earlier step."""

from functools import partial

from pmm_desktop.files.documents import Document, blob_id, make_document
from pmm_desktop.graph.builder import GraphBuilder
from pmm_desktop.graph.model import Graph
from pmm_desktop.graph.subjects import stated_nodes
from pmm_desktop.history.presence import NOW
from pmm_desktop.problems import Stage
from pmm_desktop.subjects.of_vault import last_subjects
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.declared_names import names_of
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault


@cached(Stage.HISTORY)
def memory_graph(vault: Vault) -> Graph:
    """Today's graph. Once history is loaded, it also has the nodes and edges that are gone."""
    return _builder(vault).build(vault.documents, vault.history.log)


def graph_at(vault: Vault, step: int) -> tuple[Graph, dict[str, Document]]:
    """The graph as it was at a step, and the notes that it was built from."""
    if step == NOW:
        return memory_graph(vault), vault.documents
    documents = _documents_at(vault, step)
    return GraphBuilder(vault.layout).build(documents, vault.history.log, step), documents


def nodes_of_subjects(vault: Vault) -> dict[str, str]:
    """For each subject that the vault itself records as a node, that node's id, by the subject's id."""
    return {subject: node.id for subject, node in stated_nodes(memory_graph(vault), last_subjects(vault)).items()}


@cached()
def _builder(vault: Vault) -> GraphBuilder:
    return GraphBuilder(vault.layout)


def _documents_at(vault: Vault, step: int) -> dict[str, Document]:
    layout, history, documents = vault.layout, vault.history, {}
    for path in sorted(history.log.paths):
        if history.log.blob_at(path, step) and (data := history.read(path, history.log.steps[step].id)) is not None:
            entries = parse(to_text(data), layout.agent.dialect(path))
            read = partial(_given, entries)
            documents[path] = make_document(layout, path, blob_id(data), len(data), names_of(entries), read)
    return documents


def _given(entries: list[Entry], _path: str, _blob: str) -> list[Entry]:
    return entries
