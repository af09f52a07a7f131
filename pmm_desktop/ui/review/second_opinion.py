"""The button that has the user's own model judge what seems out of date, and its verdicts."""

from html import escape

from PySide6.QtCore import QObject, Signal

from pmm_desktop.health.finding import Finding, Verdict
from pmm_desktop.parsing.words import count
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import flat_button

_ASK = "Ask the model"
#: Findings that the model confirms come first, and those that it rejects last.
_RANKS = {True: 0, None: 1, False: 2}


class SecondOpinion(QObject):
    """Verdicts last until the vault is closed. They order the findings, and dismiss none."""

    arrived = Signal()

    def __init__(self, state: WindowState, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._candidates: list[Finding] = []
        self._verdicts: dict[str, Verdict] = {}
        self.button = flat_button(_ASK, "", self.ask)

    def reset(self) -> None:
        self._take([])

    def offer_for(self, candidates: list[Finding]) -> None:
        self._candidates, url = candidates, self._state.preferences.endpoint.url
        self.button.setVisible(bool(url and candidates))
        self.button.setToolTip(escape(f"Send the {count(len(candidates), 'pair')} under Out of date to {url}"))

    def ask(self) -> None:
        self._wait(is_waiting=True)
        endpoint = self._state.preferences.endpoint
        self._state.connection.judge(self._candidates, endpoint, then=self._take, otherwise=self._fail)

    def rank(self, finding: Finding) -> int:
        verdict = self._verdicts.get(finding.key)
        return _RANKS[verdict.is_outdated if verdict else None]

    def html(self, finding: Finding) -> str:
        """A line to add to its row, if the model has been asked about it."""
        if not (verdict := self._verdicts.get(finding.key)):
            return ""
        opening = {True: span("warning", "The model agrees."), False: span("added", "The model disagrees."), None: ""}
        return f"<br>{opening[verdict.is_outdated]} {span('quiet', verdict.reason)}"

    def _take(self, verdicts: list[Verdict]) -> None:
        self._verdicts = {verdict.key: verdict for verdict in verdicts}
        self._wait(is_waiting=False)
        self.arrived.emit()

    def _fail(self, reason: str) -> None:
        self._wait(is_waiting=False)
        self._state.complain(reason)

    def _wait(self, *, is_waiting: bool) -> None:
        self.button.setEnabled(not is_waiting)
        self.button.setText("Asking…" if is_waiting else _ASK)
