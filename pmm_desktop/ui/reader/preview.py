"""The difference that saving would make, shown below the editor as the user types."""

from PySide6.QtCore import QTimer

from pmm_desktop.repair.repairs import Plan
from pmm_desktop.service.calls import Call, features
from pmm_desktop.ui.connection import Connection
from pmm_desktop.ui.panels.difference import difference
from pmm_desktop.ui.panels.linked_text import LinkedText
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.reader.editor import Editor

_TYPING_PAUSE_MS = 200
_UNCHANGED = "What you change is shown here. Saving can be undone."


class Preview(LinkedText):
    def __init__(self, editor: Editor, connection: Connection) -> None:
        super().__init__("What saving changes", margin=1)
        #: The plan that is shown, if any.
        self.plan: Plan | None = None
        self._editor, self._connection = editor, connection
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._work_out)
        editor.textChanged.connect(lambda: self._pause.start() if editor.is_changed else self._say(_UNCHANGED))
        connection.loaded.connect(self._work_out)

    def _work_out(self) -> None:
        if self._editor.is_changed:
            call = Call(features.repair.planning.plan, self._editor.rewrite)
            self._connection.ask("typed", call, then=self._show, otherwise=self._say)

    def _show(self, plan: Plan) -> None:
        if self._editor.is_changed:
            self.plan = plan
            warning = f'<p class="quote">{span("warning", plan.warning)}</p>' if plan.warning else ""
            self.show_page(lambda links: warning + difference(links, plan.comparison), in_place=True)

    def _say(self, text: str) -> None:
        self.plan = None
        self.show_page(lambda _: span("quiet", text), in_place=False)
