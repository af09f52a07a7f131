import os
import random
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from pmm_desktop.files.layout import MAX_FILE_BYTES
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.text.passage import Passage
from pmm_desktop.workspace import Workspace
from tests.desktop import FACT, MEMORY, claude_memory
from tests.support import SAVED, Folder, call, forgotten, inbox_losses, loaded, repair, stored_bytes

pytestmark = pytest.mark.usefixtures("installed_long_ago")
FULL = "".join(f"- Batch {number} came out well\n" for number in range(200))


def judged(vault, *saves):
    """What the watcher does for one burst."""
    for files in saves or [{}]:
        with closing(Workspace(vault.write(files).path)) as workspace:
            call(workspace, features.service.watching.errands.keep_up)
    with closing(Workspace(vault.path)) as workspace:
        return call(workspace, features.service.watching.errands.judge)


def said(vault, *texts, path="MEMORY.md"):
    alert = judged(vault, *({path: text} for text in texts))
    return alert and str(alert.harm)


def restore_from_inbox(vault):
    """Choose every loss in the Inbox, and fix them together."""
    with loaded(vault) as workspace:
        workspace.apply(workspace.plan(*(loss.repairs["Restore"] for loss in inbox_losses(workspace))))


@pytest.fixture(params=["with git", "without"])
def memory(request, vault):
    vault.write({"MEMORY.md": MEMORY, "note.md": "- The wheel squeaks when it is cold\n"})
    if request.param == "with git":
        vault.commit()
    assert judged(vault) is None
    return vault


def test_a_fact_that_comes_and_goes_is_told_once_and_restored_at_one_go(memory):
    other = "\n## Glazes\n\n- Celadon needs a reducing flame\n"
    alert = judged(memory, *({"MEMORY.md": text} for text in (MEMORY + FACT + other, MEMORY + other, MEMORY)))
    assert (str(alert.harm), judged(memory)) == ("MEMORY.md lost 2 lines.", None)
    restore_from_inbox(memory)
    assert (memory.text("MEMORY.md"), judged(memory)) == (MEMORY + FACT + other, None)
    with loaded(memory) as workspace:
        assert inbox_losses(workspace) == []
    assert said(memory, MEMORY + other) == "MEMORY.md lost 1 line."


@pytest.mark.parametrize("joint", [" ", "\n", "- "])
def test_so_is_a_fact_that_was_written_into_another_entry(memory, joint):
    kept = f"{MEMORY}\nThis file is short on purpose, and has only rules that last and pointers to other notes."
    grown = f"{kept}{joint}Bo has the spare key.\n"
    alert = judged(memory, *({"MEMORY.md": text} for text in (kept, grown, kept)))
    assert alert
    restore_from_inbox(memory)
    assert (memory.text("MEMORY.md").strip(), judged(memory)) == (grown.strip(), None)


def test_losses_soon_after_one_another_are_one_alert_and_a_later_one_is_another(memory, monkeypatch):
    first = judged(memory, {"MEMORY.md": MEMORY + FACT}, {"MEMORY.md": MEMORY})
    second = judged(memory, {"MEMORY.md": MEMORY.replace("- Ana is allergic to wasps\n", "")})
    assert (second.number, len(second.harm.lost)) == (first.number, 2)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 600)
    third = judged(memory, {"MEMORY.md": None})
    assert (third.number != first.number, len(third.harm.lost)) == (True, 1)


@pytest.mark.parametrize("save", SAVED)
def test_saving_in_another_way_is_no_loss_and_hides_none(memory, save):
    assert said(memory, SAVED[save](MEMORY)) is None
    assert said(memory, SAVED[save](MEMORY + FACT), SAVED[save](MEMORY)) == "MEMORY.md lost 1 line."


def test_none_for_text_that_is_back_or_has_moved_or_was_never_loaded(memory):
    assert said(memory, "", MEMORY) is None
    assert said(memory, None, MEMORY) is None
    assert judged(memory, {"MEMORY.md": "# Memory\n"}, {"other.md": MEMORY}) is None
    assert said(memory, None, path="note.md") is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Pots fired so far: 41\n", "- Pots fired so far: 42\n"),
        ("- [x] Order more stoneware clay\n", ""),
        ("- **Next firing:** waiting for the shelves to dry\n", "- **Next firing:** on Tuesday, with Bo's jugs\n"),
        ("- [Wheel](note.md) — it squeaks, ask for a repair\n", "- [The wheel](note.md) — greased, all is well now\n"),
        ("- **Status:** waiting for the kiln to cool before we unload it\n", "- **Status:** done\n"),
        ("- Tests: 14 passed, 2 failed, 3 skipped in 20 s\n", "- Tests: 19 passed\n"),
        ("- 状态：等待窑炉冷却之后再开门\n", "- 状态：订单已经全部发出\n"),
    ],
)
def test_none_for_routine_churn(vault, before, after):
    judged(vault, {"MEMORY.md": MEMORY + before})
    assert said(vault, MEMORY + after) is None
    assert said(vault, after) == "MEMORY.md lost 2 lines."


@pytest.mark.parametrize(
    ("agent", "path", "heading"),
    [
        ("cline", "activeContext.md", ""),
        ("codex", "memory_summary.md", ""),
        ("pmm", "memory/progress.md", ""),
        ("pmm", "memory/last.md", ""),
        ("openclaw", "MEMORY.md", "## Promoted From Short-Term Memory (2026-03-01)\n\n"),
    ],
)
def test_none_for_what_an_agent_writes_to_be_replaced(sample, agent, path, heading):
    vault = sample(agent)
    judged(vault, {path: f"{MEMORY}\n{heading}{FACT}"})
    assert said(vault, MEMORY, path=path) is None
    with loaded(vault) as workspace:
        assert "spare key" in workspace.changes_text()
        assert path in [file.path for file in workspace.budget().files]


def test_none_for_the_users_own_deletion_or_its_undoing(memory, pmm):
    repair(memory, Delete((Passage("MEMORY.md", 3, text="- Ana is allergic to wasps"),)))
    assert judged(memory) is None
    pmm("undo", memory)
    assert judged(memory) is None


def test_passing_the_limit_is_told_once_for_each_time():
    vault = claude_memory("pots", {"MEMORY.md": FULL})
    assert judged(vault) is None
    assert said(vault, FULL + FACT).startswith("MEMORY.md passed its limit")
    assert said(vault, FULL + FACT + "- One more\n") is None
    assert judged(vault, {"MEMORY.md": FULL, "key.md": FACT + "- One more\n"}) is None
    assert said(vault, FULL + "- The last straw\n").startswith("MEMORY.md passed its limit")


def test_none_when_the_users_own_restore_passes_the_limit(pmm):
    vault = claude_memory("pots", {"MEMORY.md": FACT})
    judged(vault, {}, {"MEMORY.md": FULL})
    [removal] = [change["id"] for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed"]
    pmm("restore", vault, removal)
    assert (judged(vault), bool(pmm.json("budget", vault)["files"][0]["unloaded"])) == (None, True)


def test_what_was_wrong_before_watching_began_is_no_news_and_a_loss_in_its_first_moments_is(vault):
    vault.commit({"MEMORY.md": FULL + MEMORY})
    vault.commit({"MEMORY.md": FULL + "- Over the limit\n"})
    kept = vault.text("MEMORY.md")
    assert said(vault, kept, kept + FACT, kept) == "MEMORY.md lost 1 line."


def test_a_checkout_of_another_branch_is_no_loss(vault):
    vault.commit({"MEMORY.md": MEMORY})
    vault.git("checkout", "-b", "keys")
    vault.commit({"MEMORY.md": MEMORY + FACT})
    judged(vault)
    vault.git("checkout", "main")
    assert judged(vault) is None


def test_a_loss_is_told_although_its_save_has_the_index_rebuilt(memory):
    assert judged(memory, {"MEMORY.md": "# Memory\n", "env/pyvenv.cfg": ""}).harm.lost


def test_with_snapshots_off_nothing_is_kept(vault, home):
    update_preferences(lambda stored: stored.with_vault(vault.path, snapshots=False))
    assert said(vault, MEMORY + FACT, MEMORY) is None
    assert not (home / "data").exists() or b"spare key" not in stored_bytes(home / "data")


@pytest.mark.parametrize("label", ["Decision:", "**Why**"])
def test_a_label_that_several_entries_share_excuses_none(memory, label):
    old = [
        f"- {label} {text}\n" for text in ("glaze only on dry days", "sell jugs at the market", "buy a second wheel")
    ]
    new = f"- {label} paint every shelf white\n"
    assert said(memory, MEMORY + "".join(old), MEMORY + old[0] + old[1] + new) == "MEMORY.md lost 1 line."
    assert said(memory, MEMORY + new) == "MEMORY.md lost 3 lines."


def test_what_the_user_once_deleted_can_be_lost_again(memory, home):
    without = MEMORY.replace("- Ana is allergic to wasps\n", "")
    repair(memory, Delete((Passage("MEMORY.md", 3, text="- Ana is allergic to wasps"),)))
    assert judged(memory) is None
    os.utime(next(home.glob("data/undo/*/1.json")), (time.time() - 60,) * 2)
    assert [said(memory, text) for text in (without, MEMORY, without)] == [None, None, "MEMORY.md lost 1 line."]


def test_a_committed_loss_is_not_told_again_after_each_checkout(vault):
    before = vault.commit({"MEMORY.md": MEMORY + FACT})
    judged(vault)
    vault.commit({"MEMORY.md": MEMORY}, when=f"{int(time.time())} +0000")
    assert judged(vault)
    for name in (before, "main"):
        vault.git("checkout", name)
        assert judged(vault) is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- **Allergies:** Ana reacts to nuts, shellfish and penicillin, and has a pen\n", "- **Allergies:** none\n"),
        ("- Diet: no nuts or gluten, and no shellfish of any kind\n", "- Diet: nothing has been recorded so far\n"),
        ("- Diet: no nuts, no shellfish, no gluten\n", "- Diet: see notes\n"),
        ("- [Wheel](note.md) — it squeaks when cold, so oil the bearing first\n", "- [Wheel](note.md) — notes\n"),
        ("- 过敏：安娜对坚果、贝类和青霉素过敏，随身带着注射笔\n", "- 过敏：无\n"),
    ],
)  # fmt: skip
def test_a_stub_with_the_same_label_is_a_loss(vault, before, after):
    judged(vault, {"MEMORY.md": MEMORY + before})
    assert said(vault, MEMORY + after) == "MEMORY.md lost 1 line."


JUNK = {
    "zeros": bytes(80),
    "noise": random.Random(1).randbytes(400),
    "other text in UTF-16": "- Only this\r\n".encode("utf-16"),
}


@pytest.mark.parametrize("junk", JUNK)
def test_a_wiped_file_has_lost_its_text_also_once_that_is_committed(memory, junk):
    assert said(memory, JUNK[junk]) == "There is new damage in MEMORY.md. MEMORY.md lost 2 lines."
    assert len(lost := forgotten(memory)) == 2
    if (memory.path / ".git").exists():
        commit = memory.commit()
        assert forgotten(memory) == lost
        with loaded(memory) as workspace:
            assert commit[:7] in workspace.changes_text()


def test_the_same_text_in_utf16_has_lost_nothing_and_later_losses_are_seen(memory):
    assert (said(memory, (MEMORY + FACT).encode("utf-16")), forgotten(memory)) == (
        "There is new damage in MEMORY.md.",
        [],
    )
    assert said(memory, MEMORY.encode("utf-16")).endswith("MEMORY.md lost 1 line.")


def test_a_loaded_file_that_can_no_longer_be_read_is_told_once(memory):
    os.truncate(memory.path / "MEMORY.md", MAX_FILE_BYTES + 1)
    assert (str(judged(memory).harm), judged(memory), forgotten(memory)) == (
        "MEMORY.md can no longer be read.",
        None,
        [],
    )


@pytest.mark.parametrize("path", ["MEMORY.md", "note.md"])
def test_an_older_copy_in_the_folders_place_has_lost_what_came_since(memory, tmp_path, path):
    backup = shutil.copytree(memory.path, tmp_path / "backup")
    judged(memory.append(path, FACT))
    memory.path.rename(tmp_path / "vault.bak")
    shutil.copytree(backup, memory.path)
    assert (str(judged(memory).harm), forgotten(memory)) == (f"{path} lost 1 line.", [FACT.strip()])


def test_a_judgement_that_was_waiting_while_the_vault_was_renamed_finds_no_loss(vault):
    judged(vault, {"MEMORY.md": MEMORY})
    with closing(Workspace(vault.path)) as opened_before:
        vault.path.rename(vault.path.with_name("away"))
        assert call(opened_before, features.service.watching.errands.judge) is None
    with pytest.raises(PmmError, match="Can't open"):
        Workspace(vault.path)


@pytest.mark.parametrize("path", ["MEMORY.md", "note.md"])
@pytest.mark.parametrize("how", ["its notes", "the folder", "the folder, and it is made again"])
def test_a_deleted_vault_has_lost_its_text(vault, pmm, path, how):
    judged(vault, {path: MEMORY})
    vault.write({path: None}) if how == "its notes" else shutil.rmtree(vault.path)
    if how.endswith("again"):
        vault.path.mkdir()
    alert = judged(vault)
    assert (str(alert.harm), judged(vault)) == (f"{path} was deleted.", None)
    assert [item["kind"] for item in pmm.json("digest", vault)["items"]] == ["lost"]
    with loaded(vault) as workspace:
        card = call(workspace, features.service.projects.cards.card)
    assert [finding.headline for finding in card.inbox.findings] == [f"Deleted: {path}"]
    restore_from_inbox(vault)
    assert vault.text(path) == MEMORY


def test_a_deleted_folder_of_notes_is_told_and_a_single_note_is_not(memory):
    names = ["memory/birds.md", "memory/clay.md", "memory/wood.md"]
    judged(memory, {name: f"- All that we know is in {name}\n" for name in names})
    assert said(memory, None, path=names[0]) is None
    assert set(judged(memory, dict.fromkeys(names[1:])).harm.lost.values()) >= set(names[1:])


@pytest.mark.parametrize("is_mount_point", [True, False])
def test_an_unmounted_disk_has_lost_nothing(tmp_path, monkeypatch, pmm, is_mount_point):
    disk = Folder(tmp_path / "disk")
    vault = disk if is_mount_point else Folder(disk.path / "memory")
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: Path(path) in (disk.path, Path(disk.path.anchor)))
        judged(vault, {"MEMORY.md": MEMORY})
    shutil.rmtree(disk.path)
    disk.path.mkdir()
    if is_mount_point:
        assert (judged(vault), forgotten(vault), "unmounted" in pmm("digest", vault).stderr) == (None, [], True)
    else:
        assert pmm("digest", vault).returncode == 2
