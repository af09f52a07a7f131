"""What the page can ask of Python, and Python of the page. `web/host.js` is the other end."""

import json

import msgspec
from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QGuiApplication

from pmm_desktop.reading.place import NodeName, Place
from pmm_desktop.ui.desk import Desk, Selection
from pmm_desktop.ui.theme import current_theme
from pmm_desktop.worker.messages import KeepPositions, SceneData


class Bridge(QObject):
    updated = Signal(str)
    commanded = Signal(str)
    #: The nodes and edges in sight, and the matches of the find box.
    counted = Signal(int, int, int)

    def __init__(self, desk: Desk, served: dict[str, bytes], parent: QObject) -> None:
        super().__init__(parent)
        self.is_ready = False
        self.scene_number = self.drawn_number = 0
        self._desk, self._served = desk, served
        #: Scenes so far, and how many of them were of earlier vaults. Late word of those is ignored.
        self._scenes = self._outdated = 0
        self._key = ""
        self._memo = "{}"
        self._positions: dict[str, bytes] = {}
        desk.vault_changed.connect(self._clear)
        desk.scene_arrived.connect(self._present)
        desk.selected.connect(self._pass_on)

    def send_looks(self) -> None:
        preferences = self._desk.preferences
        self._send(
            theme=current_theme().name,
            reduceMotion=preferences.reduce_motion,
            singleClickOpens=preferences.single_click_opens,
        )

    @Slot()
    def ready(self) -> None:
        """The page gets the whole state, which serves first load, reload and a crashed renderer alike."""
        self.is_ready = True
        self.send_looks()
        self._send_all()

    @Slot(str)
    def changed(self, patch: str) -> None:
        fields = json.loads(patch)
        self._memo = fields.pop("memo", self._memo)
        if fields:
            typed = msgspec.convert(fields, Selection)
            self._desk.select(by_page=True, **{name: getattr(typed, name) for name in fields})

    @Slot(str)
    def openNode(self, node: str) -> None:
        self._desk.read(Place(node) if self._desk.view.is_attention else NodeName(node))

    @Slot(str)
    def openFile(self, path: str) -> None:
        self._desk.read(Place(path))

    @Slot(str)
    def chooseProject(self, project: str) -> None:
        self._desk.show(project=project)

    @Slot(int, str, str)
    def keepPositions(self, scene: int, key: str, positions: str) -> None:
        if scene > self._outdated:
            self._positions[key] = positions.encode()
            self._served["positions"] = self._positions.get(self._key, b"{}")
            self._desk.send(KeepPositions(key, self._positions[key]))

    @Slot(str)
    def copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)

    @Slot(int, int, int, int)
    def drawn(self, scene: int, nodes: int, edges: int, matches: int) -> None:
        if scene > self._outdated:
            self.drawn_number = scene
            self.counted.emit(nodes, edges, matches)

    def _clear(self) -> None:
        self.scene_number = self.drawn_number = 0
        self._outdated, self._memo, self._positions = self._scenes, "{}", {}
        self._send_all()

    def _present(self, scene: SceneData) -> None:
        self._scenes += 1
        self.scene_number, self._key = self._scenes, scene.key
        self._served.update(scene=scene.data, positions=self._positions.setdefault(scene.key, scene.positions or b"{}"))
        self._send(scene=self.scene_number)

    def _pass_on(self, changes: dict[str, object], by_page: bool) -> None:
        if not by_page:
            self._send(**changes)

    def _send_all(self) -> None:
        self._send(scene=self.scene_number, memo=self._memo, **msgspec.structs.asdict(self._desk.selection))

    def _send(self, **patch: object) -> None:
        if self.is_ready:
            self.updated.emit(json.dumps(patch))
