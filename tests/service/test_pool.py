import os
from concurrent.futures import CancelledError
from contextlib import closing

import psutil
import pytest

from pmm_desktop.probing import map_with_timeout
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.pool import Pace, Pool
from tests.desktop import PATIENCE_SECONDS, until
from tests.support import PMM, Folder

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="A pipe stands in for a disk that never answers."),
]


@pytest.fixture
def hanging(tmp_path):
    """A vault whose opening never ends."""
    vault = Folder(tmp_path / "hanging")
    vault.commit({"a.md": "A"})
    (vault.path / ".git/config").unlink()
    os.mkfifo(vault.path / ".git/config")
    return vault


def workers():
    children = (child for child in psutil.process_iter(["ppid", "cmdline"]) if child.info["ppid"] == os.getpid())
    return [child for child in children if "pmm_desktop.service" in (child.info["cmdline"] or ())]


def test_a_vault_that_hangs_holds_up_no_other_and_keeps_one_worker(pottery, hanging):
    with closing(Pool(Pace(patience_seconds=0.1))) as pool:
        stuck = [pool.ask(hanging.path, Call(features.service.projects.cards.card)) for _ in range(3)]
        assert pool.ask(pottery.path, Call(features.service.projects.cards.card)).result(PATIENCE_SECONDS).files == len(
            PMM
        )
        until(lambda: len(workers()) == 1)
        assert [job.running() for job in stuck] == [True, False, False]
    until(lambda: not workers())
    with pytest.raises(CancelledError):
        stuck[0].result(0)


def test_a_worker_stays_ready_beside_one_that_hangs(hanging):
    with closing(Pool(Pace(patience_seconds=0.1, stays_ready=True))) as pool:
        stuck = pool.ask(hanging.path, Call(features.service.projects.cards.card))
        until(lambda: len(workers()) == 2)
        assert stuck.running()


def test_a_failure_and_a_dead_worker_are_told_and_the_next_errand_runs(pottery, hanging, tmp_path):
    with closing(Pool(Pace(patience_seconds=60))) as pool:
        with pytest.raises(PmmError, match="No such file"):
            pool.ask(tmp_path / "missing", Call(features.service.projects.cards.card)).result(PATIENCE_SECONDS)
        until(lambda: not workers())
        killed, after = (
            pool.ask(vault.path, Call(features.service.projects.cards.card)) for vault in (hanging, pottery)
        )
        until(workers)[0].kill()
        with pytest.raises(PmmError, match="has stopped"):
            killed.result(PATIENCE_SECONDS)
        assert after.result(PATIENCE_SECONDS).files == len(PMM)


def test_a_look_that_hangs_is_left_out_and_not_begun_again(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (note := tmp_path / "note").write_text("Here")
    begun = []

    def read(path):
        begun.append(path)
        return path.read_text()

    for _ in range(2):
        assert map_with_timeout(read, [pipe, tmp_path / "missing", note], 0.5) == {note: "Here"}
    assert begun.count(pipe) == 1
    pipe.write_text("")
