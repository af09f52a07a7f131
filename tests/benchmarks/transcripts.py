"""Measure the reading of a folder of transcripts against a bare `json.loads` of every line. Linux only.

python -m tests.benchmarks.transcripts VAULT TRANSCRIPTS

Each figure is from a process of its own, without the time that it takes to start.
"""

import compileall
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pmm_desktop.workspace import Workspace

RUNS = 5


def bare(_vault, folder):
    for path in folder.rglob("*.jsonl"):
        with path.open("rb") as lines:
            for line in lines:
                json.loads(line)


def read(vault, folder):
    list(Workspace(vault, transcripts=folder).load(changes=True))


def without(vault, _folder):
    list(Workspace(vault).load(changes=True))


def measured(work, state):
    """Run `work` in a new process, and return its seconds and peak megabytes."""
    command = [sys.executable, "-m", "tests.benchmarks.transcripts", *sys.argv[1:], work.__name__]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PMM_DESKTOP_HOME": state}))


def main():
    compileall.compile_dir("pmm_desktop", quiet=1)  # As installing does.
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as state, tempfile.TemporaryDirectory() as other:
            runs.append([measured(bare, state), measured(read, state), measured(read, state), measured(without, other)])
    print("| Reading | Seconds | Ratio | More memory |\n|---|--:|--:|--:|")
    for at, name in enumerate(("A bare json.loads", "The first time", "After that")):
        seconds, ratio, more = (
            statistics.median(figures)
            for figures in zip(
                *((run[at][0], run[at][0] / run[0][0], run[at][1] - run[3][1]) for run in runs), strict=True
            )
        )
        print(f"| {name} | {seconds:.2f} | {ratio:.3f}× | {f'{more:.0f} MB' if at else ''} |")


if __name__ == "__main__" and sys.argv[3:]:
    started = time.perf_counter()
    globals()[sys.argv[3]](*(Path(folder).resolve() for folder in sys.argv[1:3]))
    print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024])
elif __name__ == "__main__":
    main()
