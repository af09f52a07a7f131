"""The dialog that previews and confirms "forgetting" a text: erasing it from the notes and from the app's copies."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from pmm_desktop.repair.repairs import Forgetting, ToForget
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.ui.connection import Connection
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.dialogs.repair import SIZE
from pmm_desktop.ui.panels.difference import difference
from pmm_desktop.ui.panels.linked_text import LinkedText
from pmm_desktop.ui.widgets import label

_LONGEST_QUOTE = 300
_MOST_PLACES = 12
_PURGE = "purged from the app's snapshots, sessions, index and undo log. This can't be undone."


class ForgetDialog(Dialog):
    """Previews, then erases a text from the notes and the app's copies. If that fails, it stays open and says why."""

    def __init__(
        self, parent: QWidget, connection: Connection, subject: ToForget, done: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Forget this text")
        self.forgetting: Forgetting | None = None
        self._connection, self._subject, self._done = connection, subject, done
        self.quote, self.note = label("", "title"), label("Looking for its copies…")
        self.difference, self.remains = LinkedText("Difference", margin=1), label("", "quiet")
        self.lay_out(self.quote, self.note, self.difference, self.remains, confirm="Forget", size=SIZE, is_final=True)
        self._look()

    def submit(self) -> None:
        def forgotten(message: str) -> None:
            self.accept_if_open()
            self._done(message)

        def refused(reason: str) -> None:
            self.refuse(reason)
            self._look()

        if forgetting := self.forgetting:
            self._hold(None)
            call = Call(features.repair.forgetting.forget, forgetting)
            self._connection.write(call, then=forgotten, otherwise=self.while_open(refused))

    def _look(self) -> None:
        self._hold(None)
        call = Call(features.repair.forgetting.plan_forgetting, self._subject)
        self._connection.ask("plan", call, then=self.while_open(self._show), otherwise=self.while_open(self._fail))

    def _hold(self, forgetting: Forgetting | None) -> None:
        self.forgetting = forgetting
        self.confirm.setEnabled(forgetting is not None)

    def _show(self, forgetting: Forgetting) -> None:
        self.quote.setText(f"“{shorten(' '.join(forgetting.quote.split()), _LONGEST_QUOTE)}”")
        if places := forgetting.places:
            more = f" and {len(places) - _MOST_PLACES:,} more" if places[_MOST_PLACES:] else ""
            found = f"Your notes have it in {count(len(places), 'place')}: {', '.join(places[:_MOST_PLACES])}{more}."
            self.note.setText(f"{found} It is taken out there, and {_PURGE}")
        else:
            self.note.setText(f"No note has it now. It is {_PURGE}")
        self.difference.setVisible(bool(places))
        self.difference.show_page(lambda links: difference(links, forgetting.plan.comparison), in_place=True)
        self.remains.setText("\n".join(forgetting.remains))
        self._hold(forgetting)
        if not places:
            self.resize(self.width(), self.heightForWidth(self.width()))

    def _fail(self, reason: str) -> None:
        self.note.clear()
        self.refuse(reason)
