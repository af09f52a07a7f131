"""Changes to `.pmm-desktop.toml`, with Undo."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from pmm_desktop.ui.desk import Desk, Notice
from pmm_desktop.vault.settings import FILE_NAME, Settings
from pmm_desktop.workspace import Workspace


class SettingsEditor(QObject):
    changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        #: The settings before and after each change.
        self._done: list[tuple[Settings, Settings]] = []
        desk.vault_changed.connect(self._done.clear)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    def change(
        self,
        report: str,
        method: Callable[..., tuple[Settings, Settings]],
        *arguments: object,
        then: Callable[[], object] = lambda: None,
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        def done(change: tuple[Settings, Settings]) -> None:
            self._done.append(change)
            self._desk.noticed.emit(Notice(report, "Undo", self.undo))
            self.changed.emit()
            then()

        self._desk.write(method, *arguments, then=done, otherwise=otherwise)

    def undo(self) -> None:
        if self._done:
            before, after = self._done.pop()
            self._desk.write(
                Workspace.replace_settings,
                after,
                before,
                then=lambda _: self._desk.noticed.emit(Notice(f"{FILE_NAME} is as it was before.")),
            )
            self.changed.emit()
