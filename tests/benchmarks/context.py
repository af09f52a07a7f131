"""Context in a repository of 50,000 files, against one of 50: `python -m tests.benchmarks.context`"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.check import seconds
from tests.benchmarks.processes import use_scratch_home
from tests.desktop import claude_memory

RUNS = 7
FILES_IN_A_FOLDER = 10
FILES_IN_A_COMMIT = 10
INSTRUCTIONS = {
    "CLAUDE.md": "# Shop\n\n" + "".join(f"- Never change table {number} without asking.\n" for number in range(150)),
    "packages/p0/CLAUDE.md": "- Run this package's tests first.\n",
    ".claude/rules/api.md": "---\npaths: packages/**/*.py\n---\n- Always check the input.\n",
    # To know that it fits no file, every name must be tried.
    ".claude/rules/rust.md": "---\npaths: '**/*.rs'\n---\n- Never unwrap.\n",
}
MEMORY = {f"note{number}.md": f"Fact {number} is true.\n" for number in range(30)}


def make_project(files):
    """A repository with a commit for every few files, and its memory."""
    project, stream = Path.home() / f"shop{files}", []
    folders = (number // FILES_IN_A_FOLDER for number in range(files))
    code = [(f"packages/p{at // 100}/m{at % 100}/f{number}.py", f"A = {number}\n") for number, at in enumerate(folders)]
    batches = [INSTRUCTIONS.items(), *(code[at : at + FILES_IN_A_COMMIT] for at in range(0, files, FILES_IN_A_COMMIT))]
    for number, batch in enumerate(batches):
        stream.append(f"commit refs/heads/main\ncommitter A <a@example.com> {1_700_000_000 + number} +0000\ndata 0\n")
        stream += (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in batch)
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream), text=True, cwd=project, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=project, check=True)
    claude_memory(project.name, MEMORY | {"MEMORY.md": "".join(f"- [{name}]({name})\n" for name in MEMORY)})
    return project


def in_the_window(project):
    probe = [sys.executable, "-m", "tests.benchmarks.probes", "context", project]
    return json.loads(subprocess.run(probe, check=True, stdout=subprocess.PIPE).stdout)


def report(name, small, large):
    print(f"| {name} | {small:.3f} s | {large:.3f} s | {large / small:.2f}× |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        use_scratch_home(Path(scratch))
        projects = make_project(50), make_project(50_000)
        time.sleep(3)  # Files that were just saved are compared by content.
        small, large = map(in_the_window, projects)
        report("Opening the project on Context, the first time", small["opening"], large["opening"])
        runs = [list(map(in_the_window, projects)) for _ in range(RUNS)]
        for key, name in {"opening": "The same, later", "click": "A click on Context"}.items():
            report(name, *(statistics.median(run[at][key] for run in runs) for at in range(2)))
        runs = [[seconds("budget", project, os.environ) for project in projects] for _ in range(RUNS)]
        report("`pmm budget`", *map(statistics.median, zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
