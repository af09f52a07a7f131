"""Shorthands for building layouts. Labels are plain text, so nothing from a vault can become markup."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

#: In a row or column, space that grows.
STRETCH = None
Part = QWidget | QLayout | None


class ElidedLabel(QLabel):
    """One line, which loses its middle where there is no room for it."""

    def __init__(self, text: str, style: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("class", style)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(40)

    def paintEvent(self, _event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def label(text: str = "", style: str = "", *, wraps: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    made.setProperty("class", style)
    if wraps:
        made.setMinimumWidth(40)  # Or one long path would widen its whole panel.
    return made


def button(text: str, on_click: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: on_click())
    return made


def flat_button(text: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.clicked.connect(lambda: on_click())
    return made


def line_edit(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=placeholder)
    made.setAccessibleName(name)
    return made


def on_key(widget: QWidget, key: Qt.Key | QKeySequence.StandardKey, action: Callable[[], object]) -> None:
    """While the keyboard is in the widget, or in one inside it."""
    QShortcut(key, widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut).activated.connect(action)


def lines_of(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(line.strip() for line in box.toPlainText().splitlines() if line.strip())


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing)


def holder(layout: QLayout, style: str = "") -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    widget.setProperty("class", style)
    return widget


def literal(text: str) -> str:
    """For menus, buttons and tabs, where an ampersand marks a shortcut."""
    return text.replace("&", "&&")


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    is_row = direction is QBoxLayout.Direction.LeftToRight
    for part in parts:
        if isinstance(part, QWidget):
            policy = part.sizePolicy().horizontalPolicy() if is_row else part.sizePolicy().verticalPolicy()
            grows = policy is QSizePolicy.Policy.Expanding or (is_row and isinstance(part, QLabel) and part.wordWrap())
            box.addWidget(part, int(grows))
        elif part is STRETCH:
            box.addStretch(1)
        else:
            box.addLayout(part)
    return box
