"""Export the graph as JSON, GraphML or an HTML page, with credentials masked."""

from collections.abc import Callable
from contextlib import closing
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.agents.notes import Notes
from pmm_desktop.credentials.mask import Encoded
from pmm_desktop.files.documents import Document
from pmm_desktop.graph.attention.of_vault import attention_json, attention_problems
from pmm_desktop.graph.graphml import graphml
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.of_vault import graph_at, memory_graph
from pmm_desktop.graph.page import standalone_page
from pmm_desktop.graph.regions import with_subjects
from pmm_desktop.graph.report import graph_report, time_now
from pmm_desktop.graph.scene.of_vault import scene
from pmm_desktop.graph.scene.shapes import Scene
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.graph.scopes import within
from pmm_desktop.history.presence import NOW
from pmm_desktop.history.trees import build_trees
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.subjects.model import Subjects
from pmm_desktop.subjects.of_vault import find_subjects
from pmm_desktop.vault.cache import stored
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.paths import relative_paths
from pmm_desktop.vault.transcripts import TranscriptChoice
from pmm_desktop.vault.vault import Vault

_EMPTY_TIME = b'"generated":""'


class PageData(Struct, frozen=True):
    """The data inside an exported page, which `web/host.js` reads."""

    name: str
    #: The agent's name, or empty for a plain folder of notes.
    agent: str
    #: The day of the latest change, and not of the export, so that an unchanged vault gives the same page.
    day: str
    scenes: list[Scene]
    #: The scene that the page opens on, counted from 1.
    first: int


def graph_json(vault: Vault, scope: Scope, revision: str = "") -> Encoded:
    """Return the JSON of `pmm graph`, for today or for a revision."""
    if revision:
        vault.need(Stage.HISTORY)
        report = _undated_json(vault, scope, vault.history.step_of(revision))
    elif Stage.HISTORY in vault.loader.wanted:
        report = _todays_json(vault, scope)
    else:
        vault.need(Stage.FILES)
        report = _undated_json(vault, scope, NOW)
    head, _, tail = report.rpartition(_EMPTY_TIME)  # The metadata comes last, after all vault text.
    return Encoded(b'%b"generated":"%b"%b' % (head, time_now().encode(), tail))


def export_json(vault: Vault, view: AnyView) -> Encoded:
    if isinstance(view, MemoryView):
        return _without_transcripts(vault, view, lambda plain: graph_json(plain, view.scope))
    return _without_transcripts(vault, view, lambda plain: attention_json(plain, AttentionView("", view.sources)))


def export_graphml(vault: Vault, scope: Scope) -> Encoded:
    def make(plain: Vault) -> Encoded:
        graph = with_subjects(memory_graph(plain), _subjects_as_clusters(plain, scope))
        return graphml(within(graph, scope), mask_for(plain))

    return _without_transcripts(vault, MemoryView(scope), make)


def export_page(vault: Vault, view: AnyView) -> Encoded:
    """Return a view of the graph as one self-contained HTML page, with credentials masked."""

    def make(plain: Vault) -> Encoded:
        mask, data = mask_for(plain), _page_data(plain, view)
        scope = view.scope if isinstance(view, MemoryView) else Scope.FULL
        heading = f"<!-- pmm-cache: {_tree_hash(plain, plain.documents)} {scope} -->\n"
        return standalone_page(heading, mask.text(data.name), mask.json(data))

    return _without_transcripts(vault, view, make)


def page_path(vault: Vault, scope: Scope) -> Path:
    """Return where to write an exported HTML page in the cache folder. The file is deleted with the vault's index."""
    return vault.index.extra_file(f"{scope}.html")


@stored(Stage.HISTORY, lambda vault: mask_for(vault).fingerprint)
def _todays_json(vault: Vault, scope: Scope) -> bytes:
    return _undated_json(vault, scope, NOW)


def _undated_json(vault: Vault, scope: Scope, step: int) -> bytes:
    mask, subjects = mask_for(vault), _subjects_as_clusters(vault, scope)
    graph, documents = graph_at(vault, step)
    graph = within(with_subjects(graph, subjects, step), scope)
    report = graph_report(graph, vault.history.log.steps, step, scope, _tree_hash(vault, documents))
    about_the_vault = {"agent": vault.layout.agent.id, "name": vault.layout.name, "generated": ""}
    report["metadata"] = about_the_vault | report["metadata"]
    return bytes(mask.json(report))


def _subjects_as_clusters(vault: Vault, scope: Scope) -> Subjects:
    """Return the subjects to export as node groups (clusters). Empty if `scope` omits clusters or the graph has any."""
    if scope not in (Scope.FULL, Scope.CLUSTERS) or memory_graph(vault).clusters:
        return Subjects()
    return find_subjects(vault)


def _without_transcripts(vault: Vault, view: AnyView, make: Callable[[Vault], Encoded]) -> Encoded:
    """Run `make` on the vault, reopened without its transcripts if it has any, since those are never exported.

    Nor is the absolute path of a source.
    """
    vault.need_wanted_history()
    if not vault.transcripts.kept.accesses:
        made = make(vault)
        return Encoded(relative_paths(vault).in_text(made.decode()).encode()) if vault.layout.outside else made
    mask = mask_for(vault)  # A transcript may have the only label of a key.
    with closing(vault.loader.another(TranscriptChoice(are_used=False))) as loader:
        loader.given_mask = mask
        if isinstance(view, AttentionView) and loader.run(attention_problems, AttentionView("", view.sources)) is None:
            raise PmmError("This map is drawn from transcripts, and nothing of those is ever exported.")
        return loader.run(_without_transcripts, view, make)


def _page_data(vault: Vault, view: AnyView) -> PageData:
    wanted = scene(vault, view)
    scenes, first = [wanted], 1
    if isinstance(view, AttentionView):  # A session's summary is the body of a note.
        scenes = [replace(wanted, steps=[replace(step, message="") for step in wanted.steps])]
    elif view.scope is Scope.FULL:
        other = scene(vault, replace(view, by_subject=not view.by_subject))
        if other.arrangement != wanted.arrangement:
            scenes, first = ([wanted, other], 1) if view.by_subject else ([other, wanted], 2)
    agent = "" if isinstance(vault.layout.agent, Notes) else vault.layout.agent.name
    return PageData(vault.layout.name, agent, _last_day(vault), scenes, first)


def _last_day(vault: Vault) -> str:
    if steps := vault.history.log.steps:
        return steps[-1].day
    saved = [file.stamp.modified_ns for file in vault.listing.files.values()]
    return date.fromtimestamp(max(saved) / 1e9).isoformat() if saved else ""


def _tree_hash(vault: Vault, documents: dict[str, Document]) -> str:
    """Return the hash that git would give a folder of `documents`. In a code project, that folder is `memory/`."""
    is_in_memory = vault.layout.is_code_project
    blobs = {
        path.partition("/")[2] if is_in_memory else path: note.blob
        for path, note in documents.items()
        if not (is_in_memory and is_outside(path))
    }
    return build_trees(blobs)[0]
