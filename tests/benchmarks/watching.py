"""Measure watching twenty vaults, and switching between them. Linux only, and it needs a display with a tray.

    python -m tests.benchmarks.watching [--vault FOLDER ...]

The vaults are copies of those given, or of one synthetic year. The dead mount needs bindfs, and is left out without.
"""

import argparse
import compileall
import itertools
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
from msgspec.structs import replace

from pmm_desktop.service.projects.programs import tray_command
from pmm_desktop.service.watching.vault_watch import QUIET_SECONDS, SWEEP_SECONDS
from pmm_desktop.storage.alert_log import load_alert_log
from pmm_desktop.storage.folders import indexes_folder, snapshots_folder
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.vaults import path_id
from tests.benchmarks.processes import family, percent_of_a_core, processor_seconds, use_scratch_home, wait_for_rest
from tests.benchmarks.run import PROBE, probe, table_row, until_first_line

VAULTS = 20
REST_SECONDS = 120
_saves = itertools.count()


def make_vault(folder, scale):
    subprocess.run([sys.executable, Path(__file__).with_name("make_vault.py"), folder, f"--scale={scale}"], check=True)
    return folder


def until(condition, interval=0.005):
    deadline = time.monotonic() + 900
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(interval)


def megabytes(process):
    total = 0
    for member in family(process):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss / 2**20
    return total


@contextmanager
def peak_of(process):
    sizes, done = [], threading.Event()

    def sample():
        while not done.wait(0.1):
            sizes.append(megabytes(process))

    threading.Thread(target=sample).start()
    try:
        yield lambda: max(sizes)
    finally:
        done.set()


@contextmanager
def tray():
    with psutil.Popen(tray_command(), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def last_snapshot(vault):
    with suppress(OSError):
        return (snapshots_folder() / f"{path_id(vault)}.git/refs/heads/main").read_text()


def is_judged(vault):
    """Whether the watcher has read the vault's history, and checked it for alerts."""
    log = load_alert_log(path_id(vault))
    return bool(log and log.baseline.stamp)


def save_to_snapshot(vault):
    before, started = last_snapshot(vault), time.perf_counter()
    with min(vault.glob("**/*.md"), key=lambda path: (len(path.parts), path)).open("a") as file:
        file.write(f"\n- Saved {next(_saves)} times.\n")
    until(lambda: last_snapshot(vault) != before)
    return time.perf_counter() - started


def saves(vaults):
    """Save to each of ten vaults, a second apart, and return the median and longest time to a snapshot."""
    times = [(save_to_snapshot(vault), time.sleep(1))[0] for vault in vaults[:10]]
    return statistics.median(times), max(times)


@contextmanager
def mounted(source, place):
    """Mount a folder with bindfs, and yield that process. Stopping it hangs every call, as a dead server does."""
    place.mkdir()
    with subprocess.Popen(["bindfs", "-f", "--no-allow-other", source, place]) as server:
        try:
            until(place.is_mount)
            yield server
        finally:
            server.send_signal(signal.SIGCONT)
            subprocess.run(["fusermount", "-uz", place], check=True)
            server.terminate()


def measure_rest(vaults, empty_memory):
    with tray() as process:
        with peak_of(process) as peak:
            until(lambda: all(map(is_judged, vaults)), 1)
            wait_for_rest(process)
        yield "Peak memory, reading all twenty for the first time", "MB", empty_memory, peak()
        yield "Memory at rest", "MB", empty_memory, megabytes(process)
        yield "Share of a core at rest", "%", None, percent_of_a_core(process, REST_SECONDS)
    with tray() as process:
        wait_for_rest(process)
        yield (
            "The hourly look at all, as a share of a core",
            "%",
            None,
            processor_seconds(process) / SWEEP_SECONDS * 100,
        )
        with peak_of(process) as peak:
            for vault in vaults:
                save_to_snapshot(vault)
                time.sleep(QUIET_SECONDS + 2)
        yield "Peak memory over a save to each", "MB", empty_memory, peak()
        yield "Memory at rest after those", "MB", empty_memory, megabytes(process)
        engines = [child for child in family(process) if any("WebEngine" in area.path for area in child.memory_maps())]
        yield "Processes with a web engine", "", None, len(engines)


def measure_troubles(vaults, scratch):
    places, huge = vaults[0].parent, make_vault(scratch / "huge", 10)
    with ExitStack() as stack:
        has_bindfs = shutil.which("bindfs")
        server = has_bindfs and stack.enter_context(mounted(make_vault(scratch / "far", 1), places / "workspace-far"))
        wait_for_rest(process := stack.enter_context(tray()))
        usual = saves(vaults)

        def compared(trouble):
            for name, baseline, figure in zip(("median", "longest"), usual, saves(vaults), strict=True):
                yield f"Save to snapshot, {name}: {trouble}", "s", baseline, figure

        wait_for_rest(process)
        shutil.rmtree(vaults[-1])
        yield from compared("one vault has vanished")
        wait_for_rest(process)
        if server:
            (places / "workspace-far/late.md").write_text("- Its look begins as the server dies.\n")
            time.sleep(0.13)
            server.send_signal(signal.SIGSTOP)
            yield from compared("one is on a dead mount")
            started, late = time.perf_counter(), places / "workspace-late"
            late.mkdir()
            (late / "MEMORY.md").write_text("- A new agent's first note.\n")
            until(lambda: last_snapshot(late))
            yield (
                "A new vault to its first snapshot, with the mount still dead",
                "s",
                None,
                time.perf_counter() - started,
            )
        huge = huge.rename(places / "workspace-huge")
        until(lambda: any(indexes_folder().glob(f"{path_id(huge)}/*")))
        yield from compared("ten years are being read for the first time")
        assert not is_judged(huge)


def measure_switching(vaults):
    empty = partial(until_first_line, [*PROBE, "empty"])
    update_preferences(lambda stored: replace(stored, watching=False))
    found, _ = probe("switching", *vaults)
    baseline = statistics.median(empty() for _ in range(5))
    for name, times in found.items():
        yield f"{name}, median", "s", baseline, statistics.median(times)
        yield f"{name}, longest", "s", baseline, max(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--vault", type=Path, nargs="*", default=[])
    parser.add_argument("--only", choices=("rest", "troubles", "switching"))
    options = parser.parse_args()
    compileall.compile_dir("pmm_desktop", quiet=1)  # As installing does.
    with tempfile.TemporaryDirectory() as folder:
        use_scratch_home(scratch := Path(folder).resolve())
        sources = options.vault or [make_vault(scratch / "year", 1)]
        vaults = [
            Path(shutil.copytree(source, scratch / f"user/.openclaw/workspace-{number}", symlinks=True))
            for number, source in zip(range(VAULTS), itertools.cycle(sources))
        ]
        update_preferences(lambda stored: replace(stored, watching=True))
        parts = {
            "rest": lambda: measure_rest(vaults, max(probe("empty")[1])),
            "troubles": lambda: measure_troubles(vaults, scratch),
            "switching": lambda: measure_switching(vaults[: max(3, min(len(sources), VAULTS - 1))]),
        }
        print("\n| Twenty vaults | Baseline | PMM Desktop | Ratio |\n|---|--:|--:|--:|")
        for name in [options.only] if options.only else parts:
            for row in parts[name]():
                print(table_row(*row), flush=True)


if __name__ == "__main__":
    main()
