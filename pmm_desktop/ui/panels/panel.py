"""The base class of the docked panels and of Review's tabs."""

from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.state import WindowState


class Panel(QWidget):
    """A panel that reloads its content when the vault changes or, if it is hidden then, when it is next shown."""

    title = ""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state, self.connection = state, state.connection
        #: Whether the user can see the panel. Qt's `isVisible` is also true of a dock behind another's tab.
        self.is_in_sight = False
        self._is_stale = False
        self.setAccessibleName(self.title)
        self.setMinimumWidth(300)
        state.vault_changed.connect(self.reset)
        state.connection.loaded.connect(self.invalidate)

    def reset(self) -> None:
        """Clear the panel, because another vault (or none) has been opened."""
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._is_stale = True
        self.set_in_sight(self.is_in_sight)

    def set_in_sight(self, is_in_sight: bool) -> None:
        self.is_in_sight = is_in_sight
        if is_in_sight:
            self.catch_up()

    def catch_up(self) -> None:
        if self._is_stale and self.state.root:
            self._is_stale = False
            self.refresh()
