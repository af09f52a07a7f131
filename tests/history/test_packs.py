"""The snapshots in packs: their size, and what kills, damage, purges and other processes do to them."""

import itertools
import re
import shutil
import subprocess
import sys
import zlib
from contextlib import closing, suppress

import pytest

from pmm_desktop.storage.redaction import Redaction
from tests.isolation import isolate_from_the_user
from tests.snapshots import git, prose, record, removed, set_cap, snapshot_ids, store_of
from tests.support import Folder, forgotten_rows, loaded, problems_of

RULE = "- Quinces ripen late near our wall"
_KILLED_AT_A_STEP = """
import itertools, os, sys
from pathlib import Path
from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.history.packing import pack_loose
from pmm_desktop.storage.redaction import Redaction
store, steps = SnapshotStore(sys.argv[1], Path(sys.argv[2])), itertools.count()
def deadly(call):
    return lambda *a, **k: os.kill(os.getpid(), 9) if next(steps) == int(sys.argv[3]) else call(*a, **k)
os.replace, os.unlink, os.rmdir = map(deadly, (os.replace, os.unlink, os.rmdir))
"""
_PACK = "pack_loose(store._objects, store.open(), merges_all=True)"
_REDACT = f"store.redact(Redaction().including([{RULE!r}]).apply)"


def log(saves):
    return "".join(f"- {prose(number)}\n" for number in range(saves))


def appends(first, last):
    return ({"memory/log.md": log(number)} for number in range(first, last))


def inflated(folder):
    """Every file's bytes, and those of every zlib stream in it, whether or not git knows of the file."""
    found = []
    for data in (file.read_bytes() for file in folder.rglob("*") if file.is_file()):
        found.append(data)
        for start in re.finditer(b"\x78", data):
            with suppress(zlib.error):
                found.append(zlib.decompressobj().decompress(data[start.start() :]))
    return b"".join(found)


@pytest.fixture(scope="session")
def packed_original(tmp_path_factory):
    """The vault and the store that `packed` copies. They take a second to make."""
    folder = tmp_path_factory.mktemp("packed")
    vault = Folder(folder / "vault")
    first = {"MEMORY.md": f"- Alpha stays\n{RULE}\n", "memory/config.md": "## Active Files\n\n"}
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate_from_the_user(monkeypatch, folder)
        record(vault, [first, {"MEMORY.md": "- Alpha stays\n"}, *appends(1, 61)])
        store_of(vault).repair()
        return vault, store_of(vault).folder


@pytest.fixture
def packed(vault, packed_original):
    """MEMORY.md lost a rule in the second of 62 snapshots. They are in one pack."""
    original_vault, original_store = packed_original
    shutil.copytree(original_vault, vault, dirs_exist_ok=True)
    shutil.copytree(original_store, store_of(vault).folder)
    record(vault, [])  # A vault with snapshots has an index too.
    return vault


def pack_of(vault):
    [pack] = store_of(vault).folder.glob("objects/pack/*.pack")
    return pack


@pytest.mark.slow
def test_small_saves_take_little_disk_and_git_can_read_them_all(vault, monkeypatch):
    monkeypatch.setattr("pmm_desktop.history.packs._MAX_OBJECTS", 500)
    snapshots = record(vault, [{f"notes/{n}.md": prose(n, 200) for n in range(101)}, *appends(1, 400)])
    store = store_of(vault)
    on_disk = int(subprocess.check_output(["du", "-sB1", store.folder]).split()[0])
    assert store.size() == on_disk < 1.7 * 2**20
    assert len(list(store.folder.glob("objects/pack/*.pack"))) < 8
    assert snapshot_ids(vault) == snapshots
    assert git(vault, "fsck", "--strict", "--full") == ""
    assert git(vault, "show", f"{snapshots[300]}:memory/log.md") == log(300).strip()


def test_forgotten_text_and_protected_files_are_in_no_file_of_the_store(pmm, packed):
    record(packed, [{"memory/health.md": "- hunter2\n"}, *appends(61, 130)])
    folder = store_of(packed).folder
    (folder / "objects/pack/.pmm-left-by-a-kill.tmp").write_bytes(zlib.compress(RULE.encode()))
    assert (b"Quinces" in inflated(folder), b"hunter2" in inflated(folder)) == (True, True)
    store_of(packed).redact(Redaction().including([RULE]).apply)
    assert b"Quinces" not in inflated(folder)
    pmm("snapshot", packed.append("memory/config.md", "- health.md: protected\n"))
    assert b"hunter2" not in inflated(folder)
    assert git(packed, "show", "HEAD:memory/log.md") == log(129).strip()
    store_of(packed).erase()
    assert (store_of(packed).size(), inflated(folder.parent)) == (0, b"")


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("damages", "fewest_kept"),
    [
        pytest.param({".idx": None}, 62, id="no index"),
        pytest.param({".idx": lambda data: b""}, 62, id="an empty index"),
        pytest.param({".idx": lambda data: flipped(data, len(data) - 45)}, 62, id="a wrong offset"),
        pytest.param({".pack": lambda data: bytes(4096) + data[4096:]}, 62, id="the first sector"),
        pytest.param({".pack": lambda data: data[:-3000]}, 62, id="the end"),
        pytest.param({".pack": lambda data: data[:7000] + bytes(4096) + data[11096:]}, 62, id="across two sectors"),
        pytest.param({".pack": lambda data: data[: len(data) // 2]}, 28, id="half"),
        pytest.param({".pack": lambda data: flipped(data, len(data) // 2), ".parity": None}, 45, id="no parity"),
        pytest.param(dict.fromkeys((".pack", ".idx", ".parity"), lambda data: flipped(data, 5000)), 45, id="all three"),
    ],
)
def test_a_damaged_pack_keeps_what_is_sound(pmm, packed, damages, fewest_kept):
    for suffix, damage in damages.items():
        file = pack_of(packed).with_suffix(suffix)
        file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert "were damaged" in pmm("changes", packed).stderr
    assert len(snapshot_ids(packed)) >= fewest_kept
    pmm("snapshot", packed)
    assert (removed(pmm, packed), pmm("changes", packed).stderr) == ([RULE], "")
    assert git(packed, "show", "HEAD:memory/log.md") == log(60).strip()
    assert git(packed, "fsck", "--strict", "--full") == ""


def test_a_store_whose_branch_has_gone_is_found_again(pmm, packed):
    snapshots = snapshot_ids(packed)
    (store_of(packed).folder / "refs/heads/main").unlink()
    pmm("snapshot", packed)
    assert snapshot_ids(packed) == snapshots


@pytest.mark.slow
@pytest.mark.parametrize("work", [_PACK, _REDACT], ids=["packing", "rewriting"])
def test_a_kill_at_any_step_loses_nothing_and_leaves_nothing(pmm, packed, tmp_path, work):
    record(packed, appends(61, 62))
    store, snapshots = store_of(packed), snapshot_ids(packed)
    shutil.copytree(store.folder, tmp_path / "before")
    for step in itertools.count():
        shutil.rmtree(store.folder)
        shutil.copytree(tmp_path / "before", store.folder)
        command = [sys.executable, "-c", _KILLED_AT_A_STEP + work, store.folder.stem, packed.path, str(step)]
        if (status := subprocess.run(command).returncode) == 0:
            break
        assert status == -9
        assert len(snapshot_ids(packed)) == len(snapshots)
        done = pmm("snapshot", packed)
        assert (done.stdout, done.stderr) == ("Nothing has changed since the last snapshot.\n", "")
        assert git(packed, "fsck", "--strict", "--full") == ""
        assert (b"Quinces" in inflated(store.folder)) == (snapshot_ids(packed) == snapshots)
    assert step > 10


@pytest.mark.slow
def test_a_reader_misses_nothing_while_another_process_packs(packed):
    set_cap(2)  # So that it packs after every few saves.
    work = "import sys; from pathlib import Path; from tests.history.test_packs import *; from tests.support import *;"
    work += "record(Folder(Path(sys.argv[1])), appends(61, 200))"
    store, reads = store_of(packed), 0
    with subprocess.Popen([sys.executable, "-c", work, packed.path]) as writer, closing(store.open()) as lasting:
        first = snapshot_ids(packed)[0]
        while writer.poll() is None:
            with closing(store.open()) as fresh:
                for view in (lasting, fresh):
                    assert view.read(view.files(view.head())["memory/log.md"]).startswith(log(60).encode())
                    assert RULE.encode() in view.read(view.files(first)["MEMORY.md"])
            reads += 1
    assert (writer.returncode, store.problem, reads > 0) == (0, None, True)


def test_an_open_vault_reads_on_after_its_packs_were_replaced(packed):
    with loaded(packed) as workspace:
        record(packed, appends(61, 200))
        list(workspace.load(changes=True))
        assert [row.place.text for row in forgotten_rows(workspace)] == [RULE]
        assert not problems_of(workspace)
