"""Measures the CPU use of a running program and all its children, from outside."""

import os
import time
from contextlib import suppress

import psutil

from pmm_desktop.service.watching.vault_watch import QUIET_SECONDS

AGENT_VARIABLES = ("OPENCLAW", "CLAUDE", "CODEX", "HERMES", "GEMINI", "LETTA", "SERENA", "WORKSPACE_DIR")


def use_scratch_home(scratch):
    """Point HOME at a scratch folder, so that started programs see none of the user's own vaults."""
    for name in [name for name in os.environ if name.startswith(AGENT_VARIABLES)]:
        del os.environ[name]
    os.environ |= {"HOME": str(scratch / "user"), "PMM_DESKTOP_HOME": str(scratch / "state")}
    os.environ["PMM_DESKTOP_SYSTEM_ROOT"] = str(scratch)


def family(process):
    return [process, *process.children(recursive=True)]


def processor_seconds(process):
    """Return the CPU seconds of a process and its children, including children that have ended."""
    total = 0
    for member in family(process):
        with suppress(psutil.Error):
            total += sum(member.cpu_times()[:4])
    return total


def percent_of_a_core(process, seconds):
    used = processor_seconds(process)
    time.sleep(seconds)
    return (processor_seconds(process) - used) / seconds * 100


def wait_for_rest(process, most_seconds=900):
    """Wait until the process has been nearly idle for longer than a watcher waits, or the time is up."""
    deadline = time.monotonic() + most_seconds
    while percent_of_a_core(process, QUIET_SECONDS + 1) > 1.5 and time.monotonic() < deadline:
        pass
