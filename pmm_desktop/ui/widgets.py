"""Shorthands for building layouts. Labels are plain text, so nothing from a vault can become markup."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from pmm_desktop.ui.icons import icon
from pmm_desktop.ui.theme import SIZES, current_theme, font

_ROOM_FOR_A_KEY = "\u2003\u2009"
#: Passed to `row` or `column`, adds empty space that grows.
STRETCH = None
Part = QWidget | QLayout | None
W = TypeVar("W", bound=QWidget)


class ElidedLabel(QLabel):
    """A one-line label that replaces the middle of its text with an ellipsis when it is too narrow."""

    def __init__(self, text: str, style: str = "", *, is_at_the_end: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        if is_at_the_end:
            self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setProperty("class", style)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(40)

    def paintEvent(self, _event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class KeyButton(QPushButton):
    """A button that shows the key that does the same, dimmed, after its text."""

    def __init__(self, text: str, key: str = "", *, is_primary: bool = False) -> None:
        super().__init__(literal(text) + _ROOM_FOR_A_KEY * bool(key), autoDefault=True)
        self._key, self._is_primary = key, is_primary
        self.setProperty("class", "primary" if is_primary else "")
        self.setAccessibleName(text)
        self.setAccessibleDescription(key and f"Key: {key}")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setOpacity(0.8 if self.isEnabled() else 0.4)
            painter.setFont(font(SIZES.small - 1))
            painter.setPen(current_theme().color("ground" if self._is_primary and self.isEnabled() else "quiet"))
            side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect().adjusted(0, 1, -12, 0), side, self._key)


class Switch(QWidget):
    """A row of flat buttons, of which one is chosen."""

    #: Carries the number of the button that the user chose.
    switched = Signal(int)

    def __init__(self, name: str, *titles: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._group = QButtonGroup(self)
        self.buttons = [flat_button(title, "", lambda: None) for title in titles]
        for number, made in enumerate(self.buttons):
            made.setCheckable(True)
            self._group.addButton(made, number)
        self.setLayout(row(*self.buttons, spacing=2))
        self._group.idClicked.connect(self.switched)
        self.choose(0)

    @property
    def chosen(self) -> int:
        return self._group.checkedId()

    def choose(self, number: int) -> None:
        """Choose a button, without emitting `switched`."""
        self.buttons[number].setChecked(True)


def named(name: str, widget: W) -> W:
    """Give a widget its name for screen readers, and return the widget."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", style: str = "", *, wraps: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    made.setProperty("class", style)
    if wraps:
        made.setMinimumWidth(40)  # Or one long path would widen its whole panel.
    return made


def button(text: str, on_click: Callable[[], object], style: str = "") -> QPushButton:
    # Outside a dialog, only a button that may be the default one takes Enter. Those in dialogs have no style.
    made = QPushButton(text, autoDefault=bool(style))
    made.setProperty("class", style)
    made.clicked.connect(lambda: on_click())
    return made


def flat_button(text: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    made = named(name, QToolButton(autoRaise=True))
    made.setText(text)
    made.setToolTip(name)
    made.clicked.connect(lambda: on_click())
    return made


def icon_button(icon_name: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    made = flat_button("", name, on_click)
    made.setIcon(icon(icon_name))
    return made


def check_box(text: str, is_checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(is_checked)
    return made


def line_edit(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    return named(name, QLineEdit(text, placeholderText=placeholder))


def search_box(name: str) -> QLineEdit:
    made = named(name, QLineEdit(placeholderText=name))
    made.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition).setText(name)
    on_key(made, QKeySequence.StandardKey.Cancel, made.clear)
    return made


def form(fields: dict[str, QWidget]) -> QFormLayout:
    made = QFormLayout()
    for title, field in fields.items():
        made.addRow(title, field)
    return made


def on_key(widget: QWidget, key: Qt.Key | QKeySequence.StandardKey, action: Callable[[], object]) -> None:
    """Run `action` when the key is pressed while the widget, or one inside it, has the focus."""
    QShortcut(key, widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut).activated.connect(action)


def below(widget: QWidget) -> QPoint:
    """Return the point on the screen at which a button's menu should open."""
    return widget.mapToGlobal(widget.rect().bottomLeft())


def copy_text(text: str) -> None:
    QGuiApplication.clipboard().setText(text)


def typed_text(box: QPlainTextEdit) -> str:
    # `toPlainText` would turn a no-break space into a space.
    return box.document().toRawText().replace("\u2029", "\n")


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
    """Double each `&` in a text for a menu, button or tab, where Qt would take a single `&` to mark a shortcut key."""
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
