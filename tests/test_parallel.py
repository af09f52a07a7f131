import operator
import os
import sys

import psutil
import pytest

from pmm_desktop.parallel import Helper, batches, in_parallel
from tests.desktop import until


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


def test_a_helper_takes_a_share(tmp_path):
    leave_mark = f"open({str(tmp_path)!r} + '/%d.pid' % __import__('os').getpid(), 'w').close()"
    process_ids = []
    for process_id in in_parallel(eval, [f"{leave_mark} or __import__('os').getpid()"] * 12):
        process_ids.append(process_id)
        until(lambda: any(mark.stem != str(os.getpid()) for mark in tmp_path.glob("*.pid")))
    assert (len(process_ids), len(set(process_ids))) == (12, 2)


@pytest.mark.parametrize("program", ["/nowhere/python", "/bin/false"])
def test_all_is_done_where_no_helper_can_run(monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program)
    assert sorted(in_parallel(abs, range(-30, 0))) == list(range(1, 31))


def test_a_job_that_fails_raises_its_own_error():
    with pytest.raises(ValueError, match="invalid literal"):
        list(in_parallel(int, ["x", *"123456789"]))


def test_batches():
    assert batches([1, 9, 2, 3, 2], cost=int, budget=5) == [[9], [3, 2], [2, 1]]


def test_a_helper_serves_a_burst_with_one_process_and_ends_when_idle():
    helper = Helper(idle_seconds=0.5)

    def process_id():
        return next(filter(None, helper.map(operator.call, [os.getpid])))

    first = process_id()
    assert process_id() == first != os.getpid()
    until(lambda: not psutil.pid_exists(first))
    assert process_id() != first
