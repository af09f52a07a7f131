"""`pmm check` with nothing changed, against `pmm budget`: `python -m tests.benchmarks.check FOLDER...`"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PMM = Path(sys.executable).with_name("pmm")
RUNS = 7


def seconds(command, folder, environment):
    started = time.perf_counter()
    done = subprocess.run([PMM, command, folder, "--json"], env=environment, capture_output=True)
    assert done.returncode < 2, done.stderr
    return time.perf_counter() - started


def main(folders):
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"HOME": home, "PMM_DESKTOP_HOME": home}
        for folder in folders:
            first = seconds("check", folder, environment)
            pairs = [[seconds(command, folder, environment) for command in ("check", "budget")] for _ in range(RUNS)]
            check, budget = map(statistics.median, zip(*pairs, strict=True))
            print(f"{folder}: first {first:.2f} s, then {check:.2f} s; budget {budget:.2f} s; {check / budget:.2f}x")


if __name__ == "__main__":
    main(sys.argv[1:])
