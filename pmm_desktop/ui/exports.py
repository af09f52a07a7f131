"""The commands under File > Export, which save the graph as a web page, a picture, JSON or GraphML."""

from PySide6.QtCore import QBuffer, QRect
from PySide6.QtWidgets import QWidget

from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.decoding import display_name
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.saving import choose_file, save_as, write
from pmm_desktop.ui.state import WindowState


def page(parent: QWidget, state: WindowState) -> None:
    call = Call(features.graph.exporting.export_page, state.view)
    save_as(parent, state, _name(state, "html"), "Web page (*.html)", call)


def json(parent: QWidget, state: WindowState) -> None:
    call = Call(features.graph.exporting.export_json, state.view)
    save_as(parent, state, _name(state, "json"), "JSON (*.json)", call)


def graphml(parent: QWidget, state: WindowState) -> None:
    name, scope = _name(state, "graphml"), state.memory_view.scope
    save_as(parent, state, name, "GraphML (*.graphml)", Call(features.graph.exporting.export_graphml, scope))


def picture(graph: GraphView, state: WindowState) -> None:
    """Save the graph as a PNG. Refuse if the picture would show a credential or data from the agent's transcripts.

    If only the time slider shows transcript data, the slider is cropped off.
    """
    transcripts, selection = state.connection.status.transcripts, state.selection
    if isinstance(state.view, AttentionView):
        shows_transcripts = bool(transcripts.sessions) and Source.TRANSCRIPTS in state.sources
    else:
        shows_transcripts = transcripts.are_steps and (selection.step is not None or selection.range is not None)
    if shows_transcripts:
        state.complain("This picture is drawn from transcripts, and nothing of those is ever exported.")
    elif transcripts.are_steps and isinstance(state.view, MemoryView):
        graph.measure_stage(lambda height: _save_picture(graph, state, height))
    else:
        _save_picture(graph, state, graph.web.height())


def _save_picture(graph: GraphView, state: WindowState, height: int) -> None:
    def save(shows_a_credential: bool) -> None:
        if shows_a_credential:
            state.complain(
                "A name in this graph has a credential, which a picture would show. The Inbox can remove it."
            )
        else:
            choose_file(graph, _name(state, "png"), "Picture (*.png)", lambda path: write(state, path, data))

    buffer = QBuffer()
    graph.web.grab(QRect(0, 0, graph.web.width(), height)).save(buffer, "PNG")
    data = bytes(buffer.data().data())
    call = Call(features.graph.scene.of_vault.shows_a_credential, state.view, state.selection.step)
    state.connection.ask("picture", call, then=save)


def _name(state: WindowState, suffix: str) -> str:
    return f"{display_name(state.root.name).lstrip('.') if state.root else 'graph'}.{suffix}"
