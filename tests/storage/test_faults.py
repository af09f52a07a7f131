import os
import subprocess
import sys

import pytest
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.preferences import load_preferences, preferences_path, update_preferences

PMM = "from pmm_desktop.cli.main import main; status = main(sys.argv[1:])"
DARKEN = "from pmm_desktop.storage.preferences import *; update_preferences(lambda p: replace(p, theme='dark'))"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))"


def python(*statements, arguments=()):
    return subprocess.run(
        [sys.executable, "-B", "-c", "\n".join(["import os, sys", *statements]), *arguments],
        capture_output=True,
        text=True,
    )


def undated(graph):
    return graph | {"metadata": graph["metadata"] | {"generated": ""}}


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 999, lambda data: data[: len(data) // 2], lambda data: data.replace(b"Kiln", b"Kxln")],
    ids=["overwritten", "cut short", "changed inside"],
)
def test_a_corrupt_cache_is_rebuilt(pmm, pottery, home, damage):
    pottery.commit()
    right = undated(pmm.json("graph", pottery.age()))
    [cache] = home.rglob("*.sqlite")
    cache.write_bytes(damage(cache.read_bytes()))
    assert undated(pmm.json("graph", pottery)) == right


def test_a_kill_while_writing_the_cache_loses_nothing(pmm, pottery):
    pottery.commit()
    die = "import zlib, itertools; n, crc = itertools.count(), zlib.crc32"
    die_midway = "zlib.crc32 = lambda *a: os.kill(os.getpid(), 9) if next(n) == 5 else crc(*a)"
    assert python(die, die_midway, PMM, arguments=["graph", pottery]).returncode == -9
    assert pmm.json("graph", pottery)["metadata"]["nodeCount"] == 15


def test_a_kill_while_writing_preferences_keeps_the_old_ones():
    update_preferences(lambda preferences: replace(preferences, theme="light"))
    assert python("os.fsync = lambda _: os.kill(os.getpid(), 9)", DARKEN).returncode == -9
    assert load_preferences().theme == "light"
    assert update_preferences(lambda preferences: replace(preferences, theme="dark")) == load_preferences()


@pytest.mark.slow
def test_a_full_disk_gives_right_results_and_clear_messages(pottery):
    update_preferences(lambda preferences: replace(preferences, theme="light"))
    graph = python(FULL_DISK, PMM, arguments=["graph", pottery])
    assert '"nodeCount":15' in graph.stdout
    assert "The cache can't be used" in graph.stderr
    snapshot = python(FULL_DISK, PMM, "sys.exit(status)", arguments=["snapshot", pottery])
    assert (snapshot.returncode, "snapshots" in snapshot.stderr) == (2, True)
    assert "Can't write" in python(FULL_DISK, DARKEN).stderr
    assert load_preferences().theme == "light"
    assert "Recorded" in python(PMM, arguments=["snapshot", pottery]).stdout


@pytest.mark.parametrize("text", ['{"theme": ', '{"version": 99}'])
def test_preferences_that_cant_be_read_are_left_alone(text):
    os.makedirs(preferences_path().parent)
    preferences_path().write_text(text)
    with pytest.raises(PmmError, match="left as it is"):
        update_preferences(lambda preferences: preferences)
    assert preferences_path().read_text() == text
