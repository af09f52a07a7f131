"""The pane beside a list: what the chosen row is, what can be done about it, and its evidence."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from pmm_desktop.agents.naming import from_home
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.panels.linked_text import LinkedText, Links
from pmm_desktop.ui.panels.rows import Choice, menu_of
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import STRETCH, KeyButton, below, column, icon_button, label, row

#: Accept, fix, keep, edit, and restore, reject or read.
_KEYS = "AFKER"
_LONGEST_TITLE = 150
_LONGEST_NOTE = 400


class Detail(Struct, frozen=True):
    title: str = ""
    note: str = ""
    choices: list[Choice] = []
    body: Callable[[Links], str] = lambda _: ""


class ChoiceBar(QWidget):
    """A button for each choice, and a menu for the rare ones."""

    def __init__(self) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self.buttons: dict[str, QPushButton] = {}
        #: What the buttons were made from.
        self._looks: object = None
        self.more = icon_button("ellipsis", "More to do with this", self._show_rare)
        self._row = row(self.more, STRETCH, spacing=SIZES.gap)
        self._row.setContentsMargins(0, SIZES.gap, 0, SIZES.gap)
        self.setLayout(self._row)
        self.more.hide()

    def listen_in(self, widget: QWidget) -> None:
        """Have the choices' keys work while `widget`, or one inside it, has the keyboard."""
        for key in _KEYS:
            shortcut = QShortcut(QKeySequence(key), widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(partial(self.run, key))

    def run(self, title_or_key: str) -> None:
        meant = (choice for choice in self.choices if title_or_key in (choice.title, choice.key) and choice.is_enabled)
        if choice := next(meant, None):
            choice.run()

    def show_choices(self, choices: list[Choice]) -> None:
        """Where the last choices looked the same, their buttons stay, and keep the keyboard."""
        self.choices, usual = choices, [choice for choice in choices if not choice.is_rare]
        if (looks := [(choice.title, choice.key, choice.is_primary) for choice in usual]) != self._looks:
            self._looks = looks
            self._make_buttons(usual)
        for choice in usual:
            self.buttons[choice.title].setEnabled(choice.is_enabled)
        self.more.setVisible(len(usual) < len(choices))

    def _make_buttons(self, choices: list[Choice]) -> None:
        old, self.buttons = self.buttons, {}
        for at, choice in enumerate(choices):
            made = self.buttons[choice.title] = KeyButton(choice.title, choice.key, is_primary=choice.is_primary)
            made.clicked.connect(lambda _=False, title=choice.title: self.run(title))
            self._row.insertWidget(at, made)
            # Qt puts a new widget last in the order of the Tab key, and can only put one after another.
            QWidget.setTabOrder(self.more, made)
            QWidget.setTabOrder(made, self.more)
            made.show()
        for gone in old.values():
            if gone.hasFocus():
                next(iter(self.buttons.values()), self.more).setFocus()
            self._row.removeWidget(gone)
            gone.hide()
            gone.deleteLater()

    def _show_rare(self) -> None:
        menu = menu_of([choice for choice in self.choices if choice.is_rare], self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(below(self.more))


class DetailPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.detail = Detail()
        self.title, self.note, self.choices = label("", "headline"), label("", "quiet"), ChoiceBar()
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text = LinkedText("Evidence", margin=SIZES.margin, size=SIZES.prose)
        head = column(self.title, self.note, self.choices)
        head.setContentsMargins(SIZES.margin, SIZES.margin - 4, SIZES.margin, SIZES.gap)
        self.setLayout(column(head, self.text, spacing=0))
        self.setAccessibleName("The chosen row")
        self.setMinimumWidth(340)
        self.choices.listen_in(self)

    def show_detail(self, detail: Detail, *, in_place: bool = False) -> None:
        """`in_place` keeps the scroll position, for an update of the same row."""
        self.detail = detail
        self.title.setText(shorten(from_home(detail.title), _LONGEST_TITLE))
        self.note.setText(shorten(from_home(detail.note), _LONGEST_NOTE))
        self.note.setVisible(bool(detail.note))
        self.choices.show_choices(detail.choices)
        self.text.show_page(detail.body, in_place=in_place)

    def restyle(self) -> None:
        self.show_detail(self.detail, in_place=True)
