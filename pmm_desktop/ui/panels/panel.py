"""The base class of the panel that each place has, and of the Reader."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

from pmm_desktop.ui.state import WindowState


class Panel(QWidget):
    """A panel that reloads its content when the vault changes or, if it is hidden then, when it is next shown."""

    title = ""
    #: `has_detail` has changed.
    room_changed = Signal()
    #: The user has chosen a row, whose detail needs the room that the Reader may have.
    detail_wanted = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state, self.connection = state, state.connection
        self.is_in_sight = False
        #: The part that gets the keyboard when the panel does. With a focus proxy, Tab would skip the parts above it.
        self.first_stop: QWidget | None = None
        self._is_stale = False
        self.setAccessibleName(self.title)
        state.vault_changed.connect(self.reset)
        state.connection.loaded.connect(self.invalidate)

    @property
    def has_detail(self) -> bool:
        """Whether there is a pane beside the panel. If not, the panel has all the room."""
        return True

    def focusInEvent(self, _event: QFocusEvent) -> None:
        if self.first_stop:
            self.first_stop.setFocus()

    def restyle(self) -> None:
        """Write again whatever has the colours of the last theme in it."""

    def reset(self) -> None:
        """Clear the panel, because another vault (or none) has been opened."""
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._is_stale = True
        self._catch_up()

    def set_in_sight(self, is_in_sight: bool) -> None:
        if is_in_sight != self.is_in_sight:
            self.is_in_sight = is_in_sight
            self.follow_sight()
            self._catch_up()

    def follow_sight(self) -> None:
        """React to the panel's coming into sight, or leaving it."""

    def _catch_up(self) -> None:
        if self.is_in_sight and self._is_stale and self.state.root:
            self._is_stale = False
            self.refresh()
