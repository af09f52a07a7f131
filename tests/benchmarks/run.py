"""Measure the app against baselines in the same run, and print a markdown table. Linux only.

    python -m tests.benchmarks.run [--scale 1 10] [--vault FOLDER ...] [--model NAME]

A vault that is given is copied first, because a note is saved in it. With a model, only search is measured.
"""

import argparse
import compileall
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

PMM = [sys.executable, "-c", "import sys; from pmm_desktop.cli.main import main; sys.exit(main())"]
APP = [sys.executable, "-m", "pmm_desktop", "--smoke-test"]
PROBE = [sys.executable, "-m", "tests.benchmarks.probes"]
MOVEMENTS = {
    "zoom by subject": "Pan and zoom, by subject",
    "scrub by subject": "Scrubbing the slider, by subject",
    "zoom": "Pan and zoom, by links",
    "scrub": "Scrubbing the slider, by links",
    "reorbit": "Reorbit",
}


def until_first_line(command):
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline(), command
        return time.perf_counter() - started


def seconds(command):
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def median(measure, *arguments):
    return statistics.median(measure(*arguments) for _ in range(3))


def in_turns(baseline, figure):
    """The median of three of each. A machine's speed drifts within minutes, so they are taken by turns."""
    return map(statistics.median, zip(*[(baseline(), figure()) for _ in range(3)], strict=True))


def probe(*arguments):
    """Run a probe. Return its result, and its peak megabytes before its first line and before its second."""
    peaks, said = [0, 0], Path(os.environ["PMM_DESKTOP_HOME"]).with_name("said")
    command = [*PROBE, *arguments]
    with said.open("w") as output, psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and (lines := said.read_text().count("\n")) < len(peaks):
            with suppress(psutil.Error):
                size = sum(p.memory_full_info().pss for p in (process, *process.children(recursive=True)))
                peaks[lines] = max(peaks[lines], size / 2**20)
            time.sleep(0.5)
    return json.loads(said.read_text().splitlines()[-1]), peaks


def measure(vault, scratch):
    """Yields a name, a unit, the baseline and the figure."""

    def start_afresh():
        os.environ["PMM_DESKTOP_HOME"] = tempfile.mkdtemp(dir=scratch)

    def afresh(work):
        start_afresh()
        return work()

    empty, launch = partial(until_first_line, [*PROBE, "empty"]), partial(until_first_line, [*APP, vault])
    log = partial(seconds, ["git", "-C", vault, "log", "-p", "--first-parent", "--", "*.md"])
    graph = partial(seconds, [*PMM, "graph", vault, "--scope", "graph"])
    start_afresh()
    _, empty_memory = probe("empty")
    yield "Launch to drawn graph, first time", "s", *in_turns(empty, partial(afresh, launch))
    yield "`pmm graph --scope graph`, no cache", "s", *in_turns(log, partial(afresh, graph))
    yield "The same, cached", "s", *in_turns(log, graph)
    yield "`pmm subjects`, with the graph cached", "s", log(), seconds([*PMM, "subjects", vault])
    yield from commands_after_a_save(vault, log)
    rebuild = median(afresh, lambda: probe("rebuild", vault)[0])
    start_afresh()
    found, memory = probe("session", vault)
    yield "Launch to drawn graph, cached", "s", *in_turns(empty, launch)
    for key, name in MOVEMENTS.items():
        if found[key]:
            yield name, "fps", found["svg"], found[key]
    yield "Layout from nothing to settled", "s", found["stock"]["seconds"], found["layout"]["seconds"]
    yield "Layout: neighbours among the nearest", "%", found["stock"]["kept"], found["layout"]["kept"]
    yield "Layout: edge length against any distance", "%", found["stock"]["length"], found["layout"]["length"]
    grep = median(timed_grep, vault)
    yield "Query, 95th percentile", "s", grep, found["query"]
    for place in ("Notes", "History", "Inbox"):
        yield f"{place}, the first visit", "s", grep, found[place]
    yield "Saving a journal to seeing it", "s", rebuild, found["save"]
    yield "Peak memory: opened, with all history", "MB", max(empty_memory), memory[0]
    yield "Peak memory: after every place and view", "MB", max(empty_memory), max(memory)
    yield "Longest stall of the UI thread", "s", None, found["stall"]


def measure_meaning(vault, scratch, model):
    os.environ["PMM_DESKTOP_HOME"] = tempfile.mkdtemp(dir=scratch)
    seconds([*PMM, "index", vault])
    by_words, memory_without = probe("queries", vault)
    yield "Query with no model, 95th percentile", "s", median(timed_grep, vault), by_words
    seconds([*PMM, "model", "download", "--name", model])
    yield "Encoding, on every core", "s", None, seconds([*PMM, "index", vault])
    by_meaning, memory = probe("queries", vault)
    yield "Query with the model, 95th percentile", "s", median(timed_grep, vault), by_meaning
    yield "Peak memory, against that with no model", "MB", max(memory_without), max(memory)


def commands_after_a_save(vault, log):
    """Time commands, each in a new process, on an index that was up to date until one note was saved."""
    seconds([*PMM, "index", vault])
    notes = sorted(path for path in vault.rglob("*.md") if ".git" not in path.parts)
    original, words = notes[-1].read_bytes(), " ".join(re.findall(r"\w{4,}", notes[len(notes) // 2].read_text())[5:8])
    commands = {
        "query": ["query", vault, words, "--limit", "10"],
        "query --history": ["query", vault, words, "--limit", "10", "--history"],
        "changes --since HEAD~5": ["changes", vault, "--since", "HEAD~5"],
    }
    peaks = []

    def after_a_save(arguments):
        with notes[-1].open("a") as file:
            file.write(f"\n- Saved {len(peaks)} times.\n")
        started = time.perf_counter()
        with subprocess.Popen([*PMM, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        peaks.append(usage.ru_maxrss / 1024)
        return time.perf_counter() - started

    for name, arguments in commands.items():
        yield f"`pmm {name}` after one save", "s", *in_turns(log, partial(after_a_save, arguments))
    yield "Peak memory of those three", "MB", None, max(peaks)
    notes[-1].write_bytes(original)


def timed_grep(vault):
    """Time grep on the vault. It writes to a pipe, since it stops at the first match if its output is discarded."""
    started = time.perf_counter()
    subprocess.run(["grep", "-ric", "--exclude-dir=.git", "memory", vault], capture_output=True)
    return time.perf_counter() - started


def table_row(name, unit, baseline, figure):
    if baseline is None:
        return f"| {name} | | {figure:.3g} {unit} | |"
    if unit == "MB":
        return f"| {name} | {baseline:.0f} MB | {figure:.0f} MB | {figure - baseline:+.0f} MB |"
    return f"| {name} | {baseline:.3g} {unit} | {figure:.3g} {unit} | {figure / baseline:.3g}× |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--vault", type=Path, nargs="*", default=[])
    parser.add_argument("--model", help="its name on Hugging Face")
    options = parser.parse_args()
    compileall.compile_dir("pmm_desktop", quiet=1)  # As installing does.
    for source in (*options.scale, *options.vault):
        with tempfile.TemporaryDirectory() as scratch:
            vault = Path(scratch, "vault")
            if isinstance(source, Path):
                shutil.copytree(source, vault, symlinks=True)
            else:
                subprocess.run(
                    [sys.executable, Path(__file__).with_name("make_vault.py"), vault, f"--scale={source}"], check=True
                )
            time.sleep(3)  # Until then the files are too fresh to be cached.
            title = source.name if isinstance(source, Path) else f"Scale {source}"
            print(f"\n| {title} | Baseline | PMM Desktop | Ratio |\n|---|--:|--:|--:|")
            for row in measure_meaning(vault, scratch, options.model) if options.model else measure(vault, scratch):
                print(table_row(*row), flush=True)


if __name__ == "__main__":
    main()
