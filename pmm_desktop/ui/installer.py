"""Installs a model for search by meaning, in a process of its own so that Cancel works at once."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from pmm_desktop.models.catalog import discard_draft, remove_model
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.service.messages import Install, Installed
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.ui.client import Client


class Installer(QObject):
    progressed = Signal()
    #: A model was installed or removed, or an attempt failed.
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        #: None unless an installation is under way.
        self.progress: Progress | None = None
        #: Why the last attempt failed.
        self.problem = ""
        self._client: Client | None = None

    def install(self, source: str | Path) -> None:
        """Start installing a model, given its name on Hugging Face or a local folder."""
        self.cancel()
        try:
            self._client = Client(WorkerProcess(Install(source)), self)
        except OSError as error:
            self._finish(f"The process that installs a model can't be started: {error.strerror}.")
            return
        self._client.reported.connect(self._receive)
        self._client.died.connect(lambda: self._abandon("The process that installs the model has stopped."))
        self.problem = ""
        self._receive(Progress("Looking for the model"))

    def cancel(self) -> None:
        if self._client:
            self._abandon("")

    def remove(self) -> None:
        try:
            remove_model()
        except PmmError as error:
            self._finish(str(error))
        else:
            self._finish("")

    def _receive(self, report: Progress | Installed) -> None:
        if isinstance(report, Installed):
            self._finish(report.problem)
        else:
            self.progress = report
            self.progressed.emit()

    def _abandon(self, problem: str) -> None:
        self._finish(problem)
        discard_draft()

    def _finish(self, problem: str) -> None:
        if self._client:
            self._client.close()
        self._client, self.progress, self.problem = None, None, problem
        self.finished.emit()
