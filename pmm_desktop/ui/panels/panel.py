"""What every panel does alike."""

from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.state import WindowState


class Panel(QWidget):
    """It asks the worker for its content only while it can be seen, and when that content may have changed."""

    title = ""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state, self.connection = state, state.connection
        #: A dock behind another's tab is "visible" to Qt. The window keeps this true to what the user sees.
        self.is_in_sight = False
        self._is_stale = False
        self.setAccessibleName(self.title)
        self.setMinimumWidth(300)
        state.vault_changed.connect(self.reset)
        state.connection.loaded.connect(self.invalidate)

    def reset(self) -> None:
        """Another vault, or none, is open."""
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
