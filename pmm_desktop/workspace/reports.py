"""The results that are worth keeping between runs: the graph's JSON and its scene."""

from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from pmm_desktop.graph.builder import GraphBuilder
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.report import graph_report
from pmm_desktop.graph.scopes import within
from pmm_desktop.history.presence import NOW
from pmm_desktop.history.trees import build_trees
from pmm_desktop.problems import Problem
from pmm_desktop.storage.cache import Shelf
from pmm_desktop.vault.documents import Document
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.loading import Vault

_GENERATED = b'"generated":""'


class Kept(Struct, frozen=True):
    fingerprint: str
    data: bytes
    problems: list[Problem]


def recall(vault: Vault, name: str) -> Kept | None:
    """What was kept under a name, if the vault has not changed since."""
    kept = Shelf(vault.cache, "results", Kept).get(name)
    return kept if kept and kept.fingerprint == vault.fingerprint else None


def keep(vault: Vault, name: str, data: bytes) -> None:
    if fingerprint := vault.fingerprint:
        in_files = [problem for problem in vault.problems if problem.file]
        Shelf(vault.cache, "results", Kept).put({name: Kept(fingerprint, data, in_files)})


def graph_json(derived: Derived, scope: Scope, revision: str) -> bytes:
    vault = derived.vault
    step = vault.history.step_of(revision) if revision else NOW
    if step == NOW:
        documents, graph = vault.documents, derived.graph()
    else:
        documents = derived.documents_at(step)
        graph = GraphBuilder(vault.layout).build(documents, vault.history.ledger, step)
    report = graph_report(within(graph, scope), vault.history.ledger.steps, step, scope, tree_hash(vault, documents))
    report["metadata"] = {"generated": "", **report["metadata"]}
    return msgspec.json.encode(report)


def dated(report: bytes) -> bytes:
    """A graph report with the time filled in. Its metadata comes last, after all vault text."""
    head, _, tail = report.rpartition(_GENERATED)
    return b'%b"generated":"%b"%b' % (head, now().encode(), tail)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def tree_hash(vault: Vault, documents: dict[str, Document]) -> str:
    """The id that git would give a tree of these files. In a code project that tree is `memory/`."""
    paths = {path.partition("/")[2] if vault.layout.memory_only else path: d.blob for path, d in documents.items()}
    return build_trees(paths)[0]
