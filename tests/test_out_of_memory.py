"""Real processes, with too little memory for a real file."""

import resource
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from pmm_desktop.out_of_memory import OUT_OF_MEMORY
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.pool import Pace, Pool
from tests.support import RUN

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")]
HUGE = {"MEMORY.md": "".join(f"- n{number}\n" for number in range(1_500_000))}


@pytest.mark.parametrize("megabytes", [100, 400])
def test_the_command_says_one_line(vault, megabytes):
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_AS, ({megabytes << 20},) * 2); {RUN}"
    done = subprocess.run([sys.executable, "-c", limited, "query", vault.write(HUGE), "n5"], capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (2, f"pmm: {OUT_OF_MEMORY}\n")


def test_a_worker_says_why_it_stopped_and_the_next_one_works(vault, caplog):
    before = set(psutil.Process().children())
    with closing(Pool(Pace(60, stays_ready=True))) as pool:
        pool.ask(vault.write({"MEMORY.md": "- One\n"}).path, Call(features.context.of_vault.budget)).result()
        for worker in set(psutil.Process().children()) - before:
            worker.rlimit(resource.RLIMIT_AS, (worker.memory_info().vms + (200 << 20),) * 2)
        with pytest.raises(PmmError, match="not enough memory"):
            pool.ask(vault.write(HUGE).path, Call(features.context.of_vault.budget)).result()
        assert (
            pool.ask(vault.write({"MEMORY.md": "- Two\n"}).path, Call(features.context.of_vault.budget)).result().files
        )
    assert "Traceback" not in caplog.text
