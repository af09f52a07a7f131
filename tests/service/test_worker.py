"""The order in which the real worker answers."""

import os
import queue
from pathlib import Path

import pytest

from pmm_desktop.graph.scene.views import MemoryView
from pmm_desktop.problems import Progress
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Ask, Cancel, Open, Reply, Status
from pmm_desktop.service.process import WorkerProcess
from pmm_desktop.vault.cache import cached
from tests.desktop import PATIENCE_SECONDS

pytestmark = pytest.mark.slow


def until_there(vault, marker):
    """Slow work that ends only when the test lets it."""
    return _waiting(vault, marker)


@cached()
def _waiting(_vault, marker):
    while not os.path.exists(marker):
        yield Progress("Waiting", 0, 1)
    return "done"


@pytest.fixture
def worker(pottery, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    process, reports = WorkerProcess(Open(pottery.path, MemoryView())), queue.SimpleQueue()
    process.listen(reports.put)
    process.next = lambda kind: next(
        report for report in iter(lambda: reports.get(timeout=PATIENCE_SECONDS), None) if isinstance(report, kind)
    )
    process.next(Status)
    yield process
    process.close(0)


def test_a_question_is_answered_while_slow_work_is_under_way(worker, tmp_path):
    worker.send(Ask("slow", Call(until_there, tmp_path / "go")))
    while worker.next(Progress).task != "Waiting":
        pass
    worker.send(Ask("query", Call(features.reader.answers.ask, "stoneware lid", 1, True)))
    first = worker.next(Reply)
    assert (first.channel, first.value.hits[0].file) == ("query", "memory/lessons.md")
    (tmp_path / "go").touch()
    assert worker.next(Reply) == Reply("slow", "done")
    assert not worker.next(Status).failure  # It takes the progress bar away.


def test_slow_work_can_be_stopped(worker, tmp_path):
    worker.send(Ask("slow", Call(until_there, tmp_path / "never")))
    while worker.next(Progress).task != "Waiting":
        pass
    worker.send(Cancel())
    assert "stopped" in worker.next(Reply).error
