import errno
import os
import shutil

import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.repair import file_access
from pmm_desktop.repair.journal import Journal, Pending, Phase
from pmm_desktop.repair.repairs import Delete, Edit, MoveSection, Plan
from pmm_desktop.repair.transaction import Transaction
from pmm_desktop.service.calls import features
from pmm_desktop.storage.undo_log import MAX_WRITES, FileEdit
from pmm_desktop.text.passage import Passage
from tests.repair.interrupting import at_each_system_call
from tests.support import (
    SAVED,
    announced_losses,
    appending,
    call,
    forgotten_rows,
    inbox_losses,
    loaded,
    repair,
    vault_of,
)

NOTE = "- Oil the mower\n- Sweep on Fridays\n- Ana has the key\n"
SWEEP = Passage("a.md", 2, text="- Sweep on Fridays")
MONDAYS = Edit(SWEEP, "- Sweep on Mondays")
IN_BOTH = Delete((SWEEP, Passage("b.md", 2, text=SWEEP.text)))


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
    assert (files_of(vault), call(workspace, features.repair.writing.writes)) == (before, [])


@pytest.mark.slow
@pytest.mark.parametrize(("save", "line_end"), [(SAVED["plain"], b"\n"), (SAVED["Windows"], b"\r\n")])
def test_no_line_is_lost_to_another_process_that_appends_all_the_while(vault, save, line_end):
    with loaded(vault.write({"a.md": save(NOTE)})) as workspace, appending(vault.path / "a.md", line_end) as written:
        workspace.apply(workspace.plan(MONDAYS))
        for _ in range(20):
            workspace.undo()
            call(workspace, features.repair.writing.redo)
    assert vault.data("a.md") == save(NOTE.replace("Fridays", "Mondays")) + written


@pytest.mark.parametrize(("name", "cause"), [("b.md", "It is read-only"), ("", "Its folder is read-only")])
def test_read_only(vault, workspace, name, cause):
    before = files_of(vault)
    (vault.path / name).chmod(0o555)
    with pytest.raises(PmmError, match=cause):
        workspace.apply(workspace.plan(IN_BOTH))
    assert (files_of(vault), call(workspace, features.repair.writing.writes)) == (before, [])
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
    assert (files_of(vault), call(workspace, features.repair.writing.writes)) == (before, [])


def test_a_file_that_is_held_open_for_writing_is_left_alone(vault, workspace):
    with (vault.path / "a.md").open("ab"), pytest.raises(PmmError, match=r"keeps a\.md open"):
        workspace.apply(workspace.plan(MONDAYS))
    assert vault.text("a.md") == NOTE


def test_a_file_keeps_its_mode(vault, workspace):
    (vault.path / "a.md").chmod(0o640)
    workspace.apply(workspace.plan(MONDAYS))
    assert (vault.path / "a.md").stat().st_mode & 0o777 == 0o640


def test_a_file_with_two_names_stays_one_file_and_keeps_its_attributes(vault, workspace, tmp_path):
    os.link(vault.path / "a.md", tmp_path / "shared.md")
    os.setxattr(vault.path / "b.md", "user.tag", b"red")
    workspace.apply(workspace.plan(IN_BOTH))
    assert (tmp_path / "shared.md").samefile(vault.path / "a.md")
    assert ("Sweep" in vault.text("a.md"), os.getxattr(vault.path / "b.md", "user.tag")) == (False, b"red")


@pytest.mark.parametrize("has_links", [True, False], ids=["with hard links", "with none"])
def test_a_system_that_can_neither_exchange_nor_lease_files(vault, workspace, monkeypatch, has_links):
    def refuse(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(file_access, "_renamed", lambda *_: False)
    monkeypatch.setattr(file_access, "_leased", lambda *_: True)
    monkeypatch.setattr(os, "link", os.link if has_links else refuse)
    workspace.apply(Plan("Wrote", (*workspace.plan(MONDAYS).edits, FileEdit("c.md", None, b"x"))))
    assert files_of(vault) == {"a.md": NOTE.replace("Fri", "Mon").encode(), "b.md": NOTE.encode(), "c.md": b"x"}


@pytest.mark.parametrize("written", [0, 512, 1024, 5000])
@pytest.mark.parametrize(
    ("old", "new"), [(b"o" * 1300, b"n" * 700), (b"o" * 700, b"n" * 1300)], ids=["shorter", "longer"]
)
def test_a_write_inside_a_file_that_was_cut_short_is_finished_at_the_next_start(pmm, vault, old, new, written):
    with loaded(vault.write({"a.md": old})) as workspace:
        journal, edit = Journal(vault_of(workspace).undo_log.folder), FileEdit("a.md", old, new)
    journal.begin(Pending(1, (edit,), (), None))
    journal.go_to(Phase.LANDING)
    journal.note_overwriting(edit)
    vault.write({"a.md": new[:written] + old[len(new[:written]) :] + b"- Appended\n"})
    pmm("budget", vault)
    assert (files_of(vault), journal.phase) == ({"a.md": new + b"- Appended\n"}, None)


def test_ctrl_c_on_the_way_leaves_nothing_half_done(vault, workspace):
    def interrupt(call):
        if call == 12:
            raise KeyboardInterrupt

    plan = workspace.plan(IN_BOTH)
    with pytest.raises(KeyboardInterrupt), at_each_system_call(interrupt, Transaction._land):
        workspace.apply(plan)
    assert (files_of(vault), len(call(workspace, features.repair.writing.writes))) == (
        {edit.path: edit.after for edit in plan.edits},
        1,
    )


@pytest.mark.parametrize(("mode", "has_snapshot"), [(0o600, True), (0o644, True), (0o640, False)])
def test_a_restored_note_is_as_private_as_it_was_or_as_those_beside_it(pmm, vault, mode, has_snapshot):
    vault.commit({"a.md": NOTE, "private/health.md": "- Ana takes lithium every evening\n"})
    (vault.path / ("private/health.md" if has_snapshot else "a.md")).chmod(mode)
    if has_snapshot:
        pmm("snapshot", vault)
    shutil.rmtree(vault.path / "private")
    pmm("restore", vault, pmm.json("changes", vault)["changes"][-1]["id"])
    assert (vault.path / "private/health.md").stat().st_mode & 0o777 == mode


def test_a_private_folder_comes_back_private(pmm, vault):
    (vault.write({"a.md": NOTE, "private/health.md": "- Ana takes lithium\n"}).path / "private").chmod(0o700)
    pmm("snapshot", vault)
    shutil.rmtree(vault.path / "private")
    pmm("restore", vault, pmm.json("changes", vault)["changes"][-1]["id"])
    assert (vault.path / "private").stat().st_mode & 0o777 == 0o700


def test_a_section_that_moves_out_of_a_private_note_stays_private(vault):
    (vault.write({"MEMORY.md": "## Health\n- Ana takes lithium\n"}).path / "MEMORY.md").chmod(0o600)
    repair(vault, MoveSection(Passage("MEMORY.md", 1)))
    with loaded(vault) as workspace:
        workspace.undo()
        call(workspace, features.repair.writing.redo)
    assert (vault.path / "health.md").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("path", ["secrets.md", "../outside.md", "link/outside.md", ".git/x.md", "run.sh"])
def test_only_the_vaults_own_notes_are_written(vault, workspace, path):
    (vault.path / "link").symlink_to(vault.path.parent)
    with pytest.raises(PmmError, match="never written"):
        workspace.apply(Plan("Wrote", (FileEdit(path, None, b"x"),)))
    assert not (vault.path / path).exists()


def test_a_new_write_ends_redo_and_only_the_last_writes_are_kept(vault, workspace):
    workspace.apply(workspace.plan(MONDAYS))
    workspace.undo()
    for number in range(MAX_WRITES + 2):
        workspace.apply(workspace.plan(Edit(Passage("a.md", 2), f"- Sweep {number} times")))
    with pytest.raises(PmmError, match="nothing to redo"):
        call(workspace, features.repair.writing.redo)
    assert len(call(workspace, features.repair.writing.writes)) == MAX_WRITES


def test_what_an_undo_took_out_is_no_loss_after_the_next_repair(vault):
    repair(vault.write({"a.md": NOTE}), Edit(SWEEP, f"{SWEEP.text}\n- Order more clay for the spring"))
    with loaded(vault) as workspace:
        workspace.undo()
    repair(vault, MONDAYS)
    with loaded(vault) as workspace:
        assert len(forgotten_rows(workspace, "clay")) == 1
        assert (announced_losses(workspace), len(call(workspace, features.repair.writing.writes))) == ([], 1)
        with pytest.raises(PmmError, match="can't be redone"):
            call(workspace, features.repair.writing.redo, 1)


def test_a_plan_warns_if_it_leaves_a_loaded_file_over_its_limit(vault):
    with loaded(vault.write({"MEMORY.md": "".join(f"- Pot {n}\n" for n in range(200))})) as workspace:
        first = Passage("MEMORY.md", 1, text="- Pot 0")
        assert workspace.plan(Edit(first, "- Jug")).warning == ""
        assert "201 of 200 lines" in workspace.plan(Edit(first, "- Jug\n- Mug")).warning


def test_what_the_user_deleted_is_no_loss_but_can_be_found_in_the_snapshots(pmm, vault):
    repair(vault.write({"a.md": NOTE}), Delete((SWEEP,)))
    with loaded(vault) as workspace:
        assert (announced_losses(workspace), inbox_losses(workspace)) == ([], [])
    assert [row["text"] for row in pmm.json("changes", vault)["changes"] if row["kind"] == "removed"] == [SWEEP.text]
