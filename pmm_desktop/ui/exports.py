"""File > Export."""

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.desk import Desk
from pmm_desktop.ui.graph_view.view import GraphView
from pmm_desktop.ui.saving import choose_file, save_as, write
from pmm_desktop.vault.layout import display_name
from pmm_desktop.workspace import Workspace


def page(parent: QWidget, desk: Desk) -> None:
    save_as(parent, desk, _name(desk, "html"), "Web page (*.html)", Workspace.standalone_page, desk.view)


def json(parent: QWidget, desk: Desk) -> None:
    if desk.view.is_attention:
        save_as(parent, desk, _name(desk, "json"), "JSON (*.json)", Workspace.attention_json, desk.view.sources)
    else:
        save_as(parent, desk, _name(desk, "json"), "JSON (*.json)", Workspace.graph_json, desk.view.scope)


def graphml(parent: QWidget, desk: Desk) -> None:
    save_as(parent, desk, _name(desk, "graphml"), "GraphML (*.graphml)", Workspace.graphml, desk.view.scope)


def picture(graph: GraphView, desk: Desk) -> None:
    buffer = QBuffer()
    graph.web.grab().save(buffer, "PNG")
    choose_file(
        graph, _name(desk, "png"), "Picture (*.png)", lambda path: write(desk, path, bytes(buffer.data().data()))
    )


def _name(desk: Desk, suffix: str) -> str:
    return f"{display_name(desk.root.name).lstrip('.') if desk.root else 'graph'}.{suffix}"
