import errno
import os

import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.reading.place import Place
from pmm_desktop.repair.repairs import Delete, Edit, FileEdit, Plan
from pmm_desktop.repair.undo_log import MOST_WRITES
from tests.support import SAVED, appending, loaded, repair

NOTE = "- Oil the mower\n- Sweep on Fridays\n- Ana has the key\n"
SWEEP = Place("a.md", 2, text="- Sweep on Fridays")
MONDAYS = Edit(SWEEP, "- Sweep on Mondays")
IN_BOTH = Delete((SWEEP, Place("b.md", 2, text=SWEEP.text)))


@pytest.fixture
def workspace(vault):
    with loaded(vault.write({"a.md": NOTE, "b.md": NOTE})) as opened:
        yield opened


def files_of(vault):
    return {path.name: path.read_bytes() for path in vault.path.iterdir()}


def test_what_the_agent_wrote_meanwhile_survives_and_the_user_is_told(vault, workspace):
    plan = workspace.plan(MONDAYS)
    vault.write({"a.md": f"- First of all\n{NOTE}- And last\n"})
    assert "a.md had changed meanwhile" in workspace.apply(plan).message
    assert vault.text("a.md") == f"- First of all\n{NOTE.replace('Fridays', 'Mondays')}- And last\n"
    vault.edit("a.md", "mower", "gate")
    assert workspace.undo().merged == ("a.md",)
    assert vault.text("a.md") == f"- First of all\n{NOTE.replace('mower', 'gate')}- And last\n"


@pytest.mark.parametrize(
    ("meanwhile", "cause"), [(NOTE.replace("Fridays", "Sundays"), "same lines of b.md"), (None, "b.md has gone")]
)
def test_a_conflict_in_one_file_leaves_all_as_they_are(vault, workspace, meanwhile, cause):
    plan = workspace.plan(IN_BOTH)
    before = files_of(vault.write({"b.md": meanwhile}))
    with pytest.raises(PmmError, match=cause):
        workspace.apply(plan)
    assert (files_of(vault), workspace.writes()) == (before, [])


@pytest.mark.slow
@pytest.mark.parametrize(("save", "line_end"), [(SAVED["plain"], b"\n"), (SAVED["Windows"], b"\r\n")])
def test_no_line_is_lost_to_another_process_that_appends_all_the_while(vault, save, line_end):
    with loaded(vault.write({"a.md": save(NOTE)})) as workspace, appending(vault.path / "a.md", line_end) as written:
        workspace.apply(workspace.plan(MONDAYS))
        for _ in range(20):
            workspace.undo()
            workspace.redo()
    data, start = vault.data("a.md"), save(NOTE.replace("Fridays", "Mondays"))
    # A line that is written in the instant of the swap may come after the next one.
    assert (data[: len(start)], sorted(data[len(start) :].splitlines(True))) == (
        start,
        sorted(written.splitlines(True)),
    )


@pytest.mark.parametrize(("name", "cause"), [("b.md", "It is read-only"), ("", "Its folder is read-only")])
def test_read_only(vault, workspace, name, cause):
    before = files_of(vault)
    (vault.path / name).chmod(0o555)
    with pytest.raises(PmmError, match=cause):
        workspace.apply(workspace.plan(IN_BOTH))
    assert (files_of(vault), workspace.writes()) == (before, [])
    (vault.path / name).chmod(0o755)


@pytest.mark.parametrize("room", [0, 1, 2], ids=["for no file", "for one", "for both but not for their undoing"])
def test_a_full_disk(vault, workspace, monkeypatch, room):
    def fsync(_descriptor):
        if next(files) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    workspace.record_snapshot()
    before, plan, files = files_of(vault), workspace.plan(IN_BOTH), iter(range(99))
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(PmmError, match="No space left on device"):
        workspace.apply(plan)
    assert (files_of(vault), workspace.writes()) == (before, [])


def test_a_file_that_is_held_open_for_writing_is_left_alone(vault, workspace):
    with (vault.path / "a.md").open("ab"), pytest.raises(PmmError, match=r"keeps a\.md open"):
        workspace.apply(workspace.plan(MONDAYS))
    assert vault.text("a.md") == NOTE


def test_a_file_keeps_its_mode(vault, workspace):
    (vault.path / "a.md").chmod(0o640)
    workspace.apply(workspace.plan(MONDAYS))
    assert (vault.path / "a.md").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("path", ["secrets.md", "../outside.md", "link/outside.md", ".git/x.md", "run.sh"])
def test_only_the_vaults_own_notes_are_written(vault, workspace, path):
    (vault.path / "link").symlink_to(vault.path.parent)
    with pytest.raises(PmmError, match="never written"):
        workspace.apply(Plan("Wrote", (FileEdit(path, None, b"x"),)))
    assert not (vault.path / path).exists()


def test_a_new_write_ends_redo_and_only_the_last_writes_are_kept(vault, workspace):
    workspace.apply(workspace.plan(MONDAYS))
    workspace.undo()
    for number in range(MOST_WRITES + 2):
        workspace.apply(workspace.plan(Edit(Place("a.md", 2), f"- Sweep {number} times")))
    with pytest.raises(PmmError, match="nothing to redo"):
        workspace.redo()
    assert len(workspace.writes()) == MOST_WRITES


def test_what_an_undo_took_out_is_no_loss_after_the_next_repair(vault):
    repair(vault.write({"a.md": NOTE}), Edit(SWEEP, f"{SWEEP.text}\n- Order more clay for the spring"))
    with loaded(vault) as workspace:
        workspace.undo()
    repair(vault, MONDAYS)
    with loaded(vault) as workspace:
        assert workspace.forgotten("clay").counts == {"removed": 1}
        assert (workspace.lost_entries(), len(workspace.writes())) == ({}, 1)
        with pytest.raises(PmmError, match="can't be redone"):
            workspace.redo(1)


def test_a_plan_warns_if_it_leaves_a_loaded_file_over_its_limit(vault):
    with loaded(vault.write({"MEMORY.md": "".join(f"- Pot {n}\n" for n in range(200))})) as workspace:
        first = Place("MEMORY.md", 1, text="- Pot 0")
        assert workspace.plan(Edit(first, "- Jug")).warning == ""
        assert "201 of 200 lines" in workspace.plan(Edit(first, "- Jug\n- Mug")).warning


def test_what_the_user_deleted_is_no_loss_but_can_be_found_in_the_snapshots(pmm, vault):
    repair(vault.write({"a.md": NOTE}), Delete((SWEEP,)))
    with loaded(vault) as workspace:
        assert (workspace.lost_entries(), workspace.concerns().recent_losses) == ({}, 0)
    assert [it["text"] for it in pmm.json("changes", vault)["changes"] if it["kind"] == "removed"] == [SWEEP.text]
