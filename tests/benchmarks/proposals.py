"""Proposing and deciding, in `pmm`, MCP and the window: `python -m tests.benchmarks.proposals FOLDER...`

Each folder has a MEMORY.md. No note is changed. The baseline is `budget`, which only reads the loaded files.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.benchmarks.processes import use_scratch_home

PMM = Path(sys.executable).with_name("pmm")
RUNS = 5


def requests_for(folder):
    """A proposal that changes the longest line of MEMORY.md, and one that deletes the second half of that file."""
    lines = (folder / "MEMORY.md").read_text("utf-8").strip().split("\n")
    unique = [line for line in lines if line and "\n".join(lines).count(line) == 1]
    longest, middle = max(unique, key=len), unique[len(unique) // 2]
    edits = {
        "one line": {"old": longest, "new": f"{longest} (still so)"},
        "half of MEMORY.md": {"old": middle, "through": unique[-1], "new": ""},
    }
    requests = {
        name: {"title": name, "reason": "To time it", "edits": [{"file": "MEMORY.md", **edit}]}
        for name, edit in edits.items()
    }
    return requests, lines.index(longest) + 1


def run(*arguments, request=None):
    started = time.perf_counter()
    done = subprocess.run([PMM, *arguments], input=json.dumps(request).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def commands(folder, requests, line):
    run("index", folder)
    times = {"later, the first time": run("later", folder)}
    arguments = {name: [name, folder] for name in ("budget", "context", "later", "repeats")}
    arguments |= {"history": ["history", folder, "MEMORY.md"], "correct": ["correct", folder, f"MEMORY.md:{line}"]}
    times |= {name: statistics.median(run(*words) for _ in range(RUNS)) for name, words in arguments.items()}
    for name, request in requests.items():
        times[f"propose {name}"] = statistics.median(run("propose", folder, request=request) for _ in range(RUNS))
    return times


async def tools(folder, requests):
    calls = {name: (name, {}) for name in ("budget", "context", "later", "repeats")}
    calls |= {"history": ("history", {"file": "MEMORY.md"})}
    calls |= {f"propose {name}": ("propose", request) for name, request in requests.items()}
    times = {name: [] for name in calls}
    async with Client(
        StdioServerParameters(command=str(PMM), args=["mcp", str(folder)], env=dict(os.environ))
    ) as client:
        for name, call in list(calls.items()) * RUNS:
            started = time.perf_counter()
            assert not (await client.call_tool(*call)).is_error
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def main(folders):
    for folder in map(Path, folders):
        requests, line = requests_for(folder)
        with tempfile.TemporaryDirectory() as scratch:
            use_scratch_home(Path(scratch))
            results = {"pmm": commands(folder, requests, line), "MCP": asyncio.run(tools(folder, requests))}
            probe = [sys.executable, "-m", "tests.benchmarks.probes", "proposals", folder]
            in_the_window = json.loads(subprocess.run(probe, check=True, stdout=subprocess.PIPE).stdout)
        print(folder)
        for way, times in results.items():
            for name, seconds in times.items():
                print(f"| {way} {name} | {seconds:.2f} s | {seconds / times['budget']:.1f}× |")
        for name, seconds in in_the_window.items():
            print(f"| A click on “{name}”, until its check shows | {seconds:.2f} s | |")


if __name__ == "__main__":
    main(sys.argv[1:])
