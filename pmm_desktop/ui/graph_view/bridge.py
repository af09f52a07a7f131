"""The messages between Python and the graph's web page, over a Qt web channel. `web/host.js` is the other end."""

import json
from enum import StrEnum

import msgspec
from PySide6.QtCore import QObject, Signal, Slot

from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.graph.scene.views import FIRST_VIEW, MemoryView
from pmm_desktop.service.messages import Drawn, KeepPositions
from pmm_desktop.subjects.model import NODE_PREFIX
from pmm_desktop.text.passage import NodeName, Passage, SubjectName
from pmm_desktop.ui.graph_view.scenes import Scenes
from pmm_desktop.ui.state import Selection, WindowState
from pmm_desktop.ui.theme import current_theme
from pmm_desktop.ui.widgets import copy_text


class Command(StrEnum):
    FIT = "fit"
    ZOOM_IN = "zoomIn"
    ZOOM_OUT = "zoomOut"
    PLAY = "play"
    BACK = "back"
    FORWARD = "forward"
    NEXT_MATCH = "nextMatch"
    ARRANGE = "arrange"
    TAKE_KEYBOARD = "takeKeyboard"


class Bridge(QObject):
    updated = Signal(str)
    commanded = Signal(str)
    #: Carries the numbers of visible nodes, visible edges and matches of the find box.
    counted = Signal(int, int, int)

    def __init__(self, state: WindowState, scenes: Scenes, parent: QObject) -> None:
        super().__init__(parent)
        self.is_ready = False
        self.drawn_number = 0
        self._state, self.scenes = state, scenes
        self._memo = "{}"
        state.vault_changed.connect(self._clear)
        state.connection.scene_arrived.connect(self._present)
        state.selected.connect(self._pass_on)

    def send_preferences(self) -> None:
        preferences = self._state.preferences
        self._send(
            theme=current_theme().name,
            reduceMotion=preferences.reduce_motion,
            singleClickOpens=preferences.single_click_opens,
        )

    @Slot()
    def ready(self) -> None:
        """Send the page the whole state. The page calls this each time it loads, as after a renderer crash."""
        self.is_ready = True
        self.send_preferences()
        self._send_all()

    @Slot(str)
    def changed(self, patch: str) -> None:
        fields = json.loads(patch)
        self._memo = fields.pop("memo", self._memo)
        if fields:
            typed = msgspec.convert(fields, Selection)
            self._state.select(by_page=True, **{name: getattr(typed, name) for name in fields})

    @Slot(str)
    def openNode(self, node: str) -> None:
        if node.startswith(NODE_PREFIX) and self._state.view == FIRST_VIEW:
            self._state.read(SubjectName(node.removeprefix(NODE_PREFIX)))
        else:
            self._state.read(NodeName(node) if isinstance(self._state.view, MemoryView) else Passage(node))

    @Slot(str)
    def openFile(self, path: str) -> None:
        self._state.read(Passage(path))

    @Slot(int, str, str)
    def keepPositions(self, scene: int, key: str, positions: str) -> None:
        if self.scenes.is_of_this_vault(scene):
            self.scenes.positions[key] = positions.encode()
            self._state.connection.send(KeepPositions(key, self.scenes.positions[key]))

    @Slot(str)
    def copy(self, text: str) -> None:
        copy_text(text)

    @Slot(int, int, int, int)
    def drawn(self, scene: int, nodes: int, edges: int, matches: int) -> None:
        if self.scenes.is_of_this_vault(scene):
            if not self.drawn_number:
                self._state.connection.send(Drawn())
            self.drawn_number = scene
            self.counted.emit(nodes, edges, matches)

    def _clear(self) -> None:
        self.scenes.clear()
        self.drawn_number, self._memo = 0, "{}"
        self._send_all()

    def _present(self, update: SceneUpdate) -> None:
        if self.scenes.take(update, self._state.view.key):
            self._send(scene=self.scenes.number)

    def _pass_on(self, changes: dict[str, object], by_page: bool) -> None:
        if not by_page:
            self._send(**changes)

    def _send_all(self) -> None:
        self._send(scene=self.scenes.number, memo=self._memo, **msgspec.structs.asdict(self._state.selection))

    def _send(self, **patch: object) -> None:
        if self.is_ready:
            self.updated.emit(json.dumps(patch))
