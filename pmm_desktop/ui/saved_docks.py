"""Carry the layout of docks in the preferences (`window_state`) over to the widths of today's panes."""

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

#: The names of the panel beside the graph, and of the Reader beside the graph.
SIDE = "side"
READER = "reader"
_DOCKS = {"Overview": SIDE, "Query": SIDE, "Reader": READER}
#: Larger than any screen, so that no dock is squeezed.
_ROOM = 8000


def widths_from_docks(state: bytes) -> dict[str, int]:
    """Return the widths that the side panel and the Reader had. The side panel has 0 if it was hidden.

    Only Qt can read its format, so the state is restored into a window that is never on the screen.
    """
    if not state:
        return {}
    window, docks = QMainWindow(), {name: QDockWidget() for name in _DOCKS}
    window.setCentralWidget(QWidget())
    window.resize(_ROOM, _ROOM)
    for name, dock in docks.items():
        dock.setObjectName(name)
        window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
    for widget in (window, *docks.values()):
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widths: dict[str, int] = {}
    if window.restoreState(state):
        docks["Reader"].show()
        window.show()
        for name, dock in docks.items():
            is_saved = name.encode("utf-16-be") in state
            # A dock behind another's tab is moved out of the window, and has no size of its own.
            is_sized = dock.x() >= 0 and dock.width() > dock.minimumSizeHint().width()
            if is_saved and (dock.isHidden() or is_sized):
                widths[_DOCKS[name]] = max(widths.get(_DOCKS[name], 0), 0 if dock.isHidden() else dock.width())
    shiboken6.delete(window)
    return widths
