"""The graph as it leaves the app, and the results that are kept between runs: its JSON and its scene."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from pmm_desktop.credentials.mask import Encoded, Mask
from pmm_desktop.files.documents import Document
from pmm_desktop.graph.builder import GraphBuilder
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.report import graph_report
from pmm_desktop.graph.scene.views import AnyView
from pmm_desktop.graph.scopes import within
from pmm_desktop.graph.subjects import with_subjects
from pmm_desktop.history.presence import NOW
from pmm_desktop.history.trees import build_trees
from pmm_desktop.problems import Problem
from pmm_desktop.storage.index import CacheTable
from pmm_desktop.subjects.model import Subjects
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.vault import Vault

_GENERATED = b'"generated":""'


class CachedResult(Struct, frozen=True):
    fingerprint: str
    data: bytes
    #: Those of single files, which a run that reads none would not meet.
    problems: list[Problem]


def cached_result(derived: Derived, name: str, masked_by: str = "") -> CachedResult | None:
    """What was cached under a name, if the vault has not changed since. `masked_by` is a mask's `fingerprint`."""
    return _cached_as_of(derived, name, _state_of(derived, masked_by))


def last_result(derived: Derived, name: str) -> CachedResult | None:
    """What was cached, even if the vault has changed since. It goes with the index, so it has nothing protected."""
    return CacheTable(derived.vault.index, "results", CachedResult).get(name)


def cache_result(derived: Derived, name: str, make: Callable[[], bytes], masked_by: str = "") -> None:
    """Store what `make` gives, unless it is stored already, or a file is too fresh for its stamp to be trusted."""
    vault = derived.vault
    if (state := _state_of(derived, masked_by)) and not _cached_as_of(derived, name, state):
        in_files = [problem for problem in vault.problems if problem.file]
        CacheTable(vault.index, "results", CachedResult).put(name, CachedResult(state, make(), in_files))


def _cached_as_of(derived: Derived, name: str, state: str) -> CachedResult | None:
    cached = last_result(derived, name)
    return cached if cached and cached.fingerprint == state else None


def _state_of(derived: Derived, masked_by: str) -> str:
    """Empty where the vault's fingerprint is. That is a digest of every file's stamp, so it is taken once."""
    fingerprint = derived.vault.fingerprint
    return fingerprint and f"{fingerprint} {derived.subjects.basis} {masked_by}"


def graph_at(derived: Derived, scope: Scope, revision: str, subjects: Subjects) -> dict[str, Any]:
    vault = derived.vault
    step = vault.history.step_of(revision) if revision else NOW
    if step == NOW:
        documents, graph = vault.documents, derived.graph()
    else:
        documents = derived.documents_at(step)
        graph = GraphBuilder(vault.layout).build(documents, vault.history.log, step)
    report = graph_report(
        within(with_subjects(graph, subjects, step), scope),
        vault.history.log.steps,
        step,
        scope,
        tree_hash(vault, documents),
    )
    report["metadata"] = {
        "agent": vault.layout.agent.id,
        "name": vault.layout.name,
        "generated": "",
        **report["metadata"],
    }
    return report


def shows_a_credential(derived: Derived, view: AnyView, step: int | None, mask: Mask) -> bool:
    drawing = derived.drawing(view)
    steps = list(drawing.steps)[: None if step is None else step + 1]
    shown = [
        [(node.label, node.detail) for node in drawing.nodes],
        [edge.label for edge in drawing.edges],
        [(hull.name, hull.theme) for hull in drawing.hulls],
        [last.message for last in steps[-1:]],
        drawing.frame,
    ]
    return mask.within(shown) != shown


def dated(report: bytes) -> Encoded:
    """A graph report with the time filled in. Its metadata comes last, after all vault text."""
    head, _, tail = report.rpartition(_GENERATED)
    return Encoded(b'%b"generated":"%b"%b' % (head, now().encode(), tail))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def tree_hash(vault: Vault, documents: dict[str, Document]) -> str:
    """The id that git would give a tree of these files. In a code project that tree is `memory/`."""
    paths = {path.partition("/")[2] if vault.layout.is_code_project else path: d.blob for path, d in documents.items()}
    return build_trees(paths)[0]
