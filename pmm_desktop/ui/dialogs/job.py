"""The dialog that shows what a task would send to the model, and then runs it. The window stays usable meanwhile."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from pmm_desktop.problems import Progress
from pmm_desktop.proposals.tasks import Task
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.jobs.job import Job
from pmm_desktop.service.messages import JobDone, RunJob
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.client import Client
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.dialogs.repair import SIZE
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.widgets import label, named


class JobDialog(Dialog):
    """The requests are made by a process of their own, so that Cancel works at once."""

    def __init__(self, parent: QWidget, state: WindowState, task: Task, argument: str) -> None:
        super().__init__(parent, task.title)
        assert state.root
        self._state, self._root, self._endpoint = state, state.root, state.preferences.endpoint
        self._job: Job | None = None
        self._client: Client | None = None
        self.note = label("Choosing what the model must see…")
        self.sent = named("What will be sent", QPlainTextEdit(readOnly=True, tabChangesFocus=True))
        self.progress = named("Progress", QProgressBar(textVisible=False))
        self.lay_out(self.note, self.sent, self.progress, confirm="Send", size=SIZE)
        self.progress.hide()
        self.confirm.setEnabled(False)
        self.finished.connect(self._stop)
        state.leaving.connect(self._close_unless_prepared)
        call = Call(features.service.jobs.questions.job_for, task, argument)
        state.connection.ask("job", call, then=self.while_open(self._show), otherwise=self.while_open(self._refuse_all))

    def submit(self) -> None:
        if not self._job or self._client:
            return
        try:
            self._client = Client(WorkerProcess(RunJob(self._root, self._job, self._endpoint)), self)
        except OSError as error:
            self.refuse(f"The process that asks the model can't be started: {error.strerror}.")
            return
        self._client.reported.connect(self._receive)
        self._client.died.connect(lambda: self._receive(JobDone("The process that asks the model has stopped.")))
        self.confirm.setEnabled(False)
        self.error.hide()
        self.progress.show()
        self._receive(Progress("Asking the model", 0, len(self._job.questions)))

    def _show(self, job: Job) -> None:
        self._job, requests = job, count(len(job.questions), "request")
        about = f"It holds {job.about}. Credentials are masked, and nothing else is sent."
        self.note.setText(f"This will be sent to {self._endpoint.url}, in {requests}. {about}")
        self.sent.setPlainText(job.sent_text)
        self.confirm.setEnabled(True)

    def _refuse_all(self, reason: str) -> None:
        self.note.setText(reason)

    def _close_unless_prepared(self) -> None:
        if not self._job:
            self.reject()

    def _receive(self, report: Progress | JobDone) -> None:
        if isinstance(report, Progress):
            self.note.setText(
                f"{report.task}: request {report.done + 1:,} of {report.total:,}. You can work meanwhile."
            )
            self.progress.setRange(0, report.total)
            self.progress.setValue(report.done)
        elif report.proposal:
            self._state.tell(report.message, "Show", partial(_show_inbox, self._state, self._root))
            self.accept()
        else:
            assert self._job
            self._stop()
            self._show(self._job)
            self.progress.hide()
            self.refuse(report.message)

    def _stop(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def _show_inbox(state: WindowState, root: Path) -> None:
    state.go(Place.INBOX) if state.root == root else state.open(root, place=Place.INBOX)
