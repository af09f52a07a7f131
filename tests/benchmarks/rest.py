"""Measure the installed pmm-desktop at rest, from outside. Linux only. It needs a display with a window manager.

    python -m tests.benchmarks.rest [--vault FOLDER ...] [--program PATH]

The sidebar lists copies of the vaults that are given, or one synthetic year. The first of them is then opened.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil
from msgspec.structs import replace

from pmm_desktop.storage.preferences import update_preferences
from tests.benchmarks.processes import percent_of_a_core, use_scratch_home, wait_for_rest

#: A program that is still at work after this long is measured as it is.
LOADING_SECONDS = 150
#: The page collects its garbage in the first quiet seconds.
SETTLING_SECONDS = 30
REST_SECONDS = 60
INSTALLED = Path(sysconfig.get_path("scripts"), "pmm-desktop")


def percent_at_rest(command):
    """The CPU time of the program and all its processes, as a share of one core."""
    with psutil.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            wait_for_rest(process, LOADING_SECONDS)
            time.sleep(SETTLING_SECONDS)
            percent = percent_of_a_core(process, REST_SECONDS)
            assert process.poll() is None, f"{command} ended by itself"
            return percent
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--vault", type=Path, nargs="*", default=[])
    parser.add_argument("--program", type=Path, default=INSTALLED, help="default: that of this Python")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        use_scratch_home(scratch := Path(folder).resolve())
        update_preferences(lambda stored: replace(stored, transcripts=False))  # Or it opens on the first launch's step.
        first = scratch / "user/.openclaw/workspace-0"
        for number, source in enumerate(options.vault):
            shutil.copytree(source, first.with_name(f"workspace-{number}"), symlinks=True)
        if not options.vault:
            first.parent.mkdir(parents=True)
            subprocess.run([sys.executable, Path(__file__).with_name("make_vault.py"), first], check=True)
        print("\n| At rest | Share of a core |\n|---|--:|")
        print(f"| On the Inbox of all projects | {percent_at_rest([options.program]):.2f}% |", flush=True)
        print(f"| With a vault open | {percent_at_rest([options.program, first]):.2f}% |", flush=True)


if __name__ == "__main__":
    main()
