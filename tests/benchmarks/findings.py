"""From a save to its row in the Inbox, against saving to seeing: `python -m tests.benchmarks.findings FOLDER...`

Each folder is an agent's workspace with an AGENTS.md. It is copied first, and the copy is edited.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.processes import use_scratch_home


def main(folders):
    for folder in map(Path, folders):
        with tempfile.TemporaryDirectory() as scratch:
            use_scratch_home(Path(scratch))
            copy = shutil.copytree(folder, Path(scratch, folder.name), symlinks=True)
            probe = [sys.executable, "-m", "tests.benchmarks.probes", "findings", copy]
            times = json.loads(subprocess.run(probe, check=True, stdout=subprocess.PIPE).stdout)
        seeing = times.pop("seeing")
        print(f"{folder.name}: saving to seeing {seeing:.2f} s")
        for rule, seconds in times.items():
            print(f"| {rule} | {seconds:.2f} s | {seconds / seeing:.2f}× |")


if __name__ == "__main__":
    main(sys.argv[1:])
