"""File > Export."""

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QWidget

from pmm_desktop.parsing.text import display_name
from pmm_desktop.scene.views import AttentionView, MemoryView
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.saving import choose_file, save_as, write
from pmm_desktop.ui.state import WindowState


def page(parent: QWidget, state: WindowState) -> None:
    save_as(parent, state, _name(state, "html"), "Web page (*.html)", lambda w: w.standalone_page(state.view))


def json(parent: QWidget, state: WindowState) -> None:
    name, kind = _name(state, "json"), "JSON (*.json)"
    match state.view:
        case MemoryView(scope):
            save_as(parent, state, name, kind, lambda w: w.graph_json(scope))
        case AttentionView(sources=sources):
            save_as(parent, state, name, kind, lambda w: w.attention_json(sources))


def graphml(parent: QWidget, state: WindowState) -> None:
    save_as(parent, state, _name(state, "graphml"), "GraphML (*.graphml)", lambda w: w.graphml(state.memory_view.scope))


def picture(graph: GraphView, state: WindowState) -> None:
    def save(shows_a_credential: bool) -> None:
        if shows_a_credential:
            state.complain("A name in this graph has a credential, which a picture would show. Health can remove it.")
        else:
            choose_file(graph, _name(state, "png"), "Picture (*.png)", lambda path: write(state, path, data))

    buffer = QBuffer()
    graph.web.grab().save(buffer, "PNG")
    data = bytes(buffer.data().data())
    state.connection.ask("picture", lambda w: w.shows_a_credential(state.view, state.selection.step), then=save)


def _name(state: WindowState, suffix: str) -> str:
    return f"{display_name(state.root.name).lstrip('.') if state.root else 'graph'}.{suffix}"
