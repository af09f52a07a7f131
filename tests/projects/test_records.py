"""Instruction files are recorded, checked and repaired like memory, and a project's past stays with it."""

import json
import shutil
from contextlib import closing

from pmm_desktop.context.growth import growth
from pmm_desktop.files.inspection import inspect
from pmm_desktop.findings.alerting import begin_alerts, next_alert
from pmm_desktop.repair import transferring
from pmm_desktop.repair.repairs import AddToGlobal, Delete, MoveSection, Remember, TakeNotes
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.text.passage import Passage
from pmm_desktop.workspace import Workspace
from tests.desktop import claude_memory
from tests.support import Folder, call, findings_of, loaded, repair, stored_bytes

FRIDAY, KILN = "- Never deploy on a Friday\n", "- Always fire the kiln slowly\n"


def removed(pmm, folder):
    return {one["text"]: one for one in pmm.json("changes", folder)["changes"] if one["kind"] == "removed"}


def test_an_instruction_file_has_its_repositorys_history(pmm, shop, memory):
    commit = shop.commit({"CLAUDE.md": "# Shop\n"}, "Tidy")
    pmm("snapshot", memory)
    pmm("snapshot", memory.write({"seats.md": "Gone.\n\nAll new.\n", "MEMORY.md": ""}))
    changes = removed(pmm, shop)
    assert (changes[FRIDAY[:-1]]["file"], changes[FRIDAY[:-1]]["commit"]) == ("CLAUDE.md", commit)
    assert removed(pmm, memory)[FRIDAY[:-1]]["file"] == "../../../../code/shop/CLAUDE.md"
    assert removed(pmm, memory)["- [Seats](seats.md) — holds"]["file"] == "MEMORY.md"
    assert "+++ CLAUDE.md" in pmm("restore", shop, changes[FRIDAY[:-1]]["id"]).stdout
    assert shop.text("CLAUDE.md") == f"# Shop\n\n{FRIDAY}"
    pmm("undo", memory)
    assert shop.text("CLAUDE.md") == "# Shop\n"


def test_a_rule_that_was_never_committed_is_snapshotted_and_can_be_restored(pmm, shop, memory):
    pmm("snapshot", shop.write({".claude/rules/kiln.md": KILN}))
    shutil.rmtree(shop.path / ".claude")
    pmm("restore", memory, removed(pmm, memory)[KILN[:-1]]["id"])
    assert shop.text(".claude/rules/kiln.md") == KILN


def test_switching_branches_or_dropping_an_import_loses_nothing(pmm, shop, memory):
    shop.git("switch", "-c", "kiln")
    shop.commit({"CLAUDE.md": f"# Shop\n\n{FRIDAY}{KILN}\n@a.md\n", "a.md": "An imported fact.\n"})
    pmm("snapshot", shop)
    shop.git("switch", "main")
    pmm("snapshot", shop)
    assert removed(pmm, shop) == {}


def test_a_shared_file_is_recorded_and_reported_once(pmm, user, shop, memory):
    user.write({".claude/CLAUDE.md": f"{KILN}{KILN}\n- Use British spelling everywhere\n", "code/blog/a.py": ""})
    blog = claude_memory("code/blog", {"MEMORY.md": "- It is blue\n"})
    assert [one["file"] for one in findings_of(pmm, shop, "duplicate")] == ["../../.claude/CLAUDE.md"]
    [finding] = pmm.json("check")["findings"]
    assert (finding["vault"], finding["file"]) == (str(user.path / ".claude"), "CLAUDE.md")
    pmm("dismiss", blog, finding["id"])
    assert pmm.json("check")["findings"] == findings_of(pmm, shop, "duplicate") == []
    pmm("snapshot", shop)
    pmm("snapshot", blog)
    user.write({".claude/CLAUDE.md": KILN * 2})
    assert list(removed(pmm, user.path / ".claude")) == ["- Use British spelling everywhere"]
    assert removed(pmm, shop) == removed(pmm, blog) == {}


def test_the_users_edit_of_a_shared_file_is_no_loss_where_it_is_recorded(pmm, user, memory):
    shared = Folder(user.path / ".claude").write({"CLAUDE.md": f"{KILN}{FRIDAY}"})
    repair(memory, Delete((Passage(str(shared.path / "CLAUDE.md"), 1),)))
    assert removed(pmm, shared)[KILN[:-1]]["fate"] == "yours"


def test_a_loss_from_an_instruction_file_raises_an_alert(pmm, shop, memory):
    pmm("snapshot", shop.write({"CLAUDE.local.md": f"{KILN}- Keep it short\n"}))
    with loaded(memory) as workspace:
        call(workspace, begin_alerts)
        assert shop.path in call(workspace, lambda vault: vault.watched_folders()).configs
    pmm("snapshot", shop.write({"CLAUDE.local.md": "- Keep it short\n"}))
    with loaded(memory) as workspace:
        assert list(call(workspace, next_alert).harm.lost.values()) == [str(shop.path / "CLAUDE.local.md")]


def test_forgetting_reaches_the_vault_that_records_a_shared_file(pmm, home, user, shop, memory):
    user.write({".claude/CLAUDE.md": f"{FRIDAY}- The marzipan is under the sink\n"})
    pmm("snapshot", shop)
    pmm("forget", shop, "The marzipan is under the sink")
    assert user.text(".claude/CLAUDE.md") == FRIDAY
    assert b"marzipan" not in stored_bytes(home)


def test_history_and_preferences_follow_when_the_agent_first_keeps_memory(pmm, shop):
    pmm("snapshot", shop.write({"CLAUDE.local.md": f"{KILN}- Keep it short\n"}))
    pmm("snapshot", shop.write({"CLAUDE.local.md": "- Keep it short\n"}))
    update_preferences(lambda stored: stored.with_vault(shop.path, muted_rules=("duplicate",)))
    memory = claude_memory("code/shop", {"MEMORY.md": "- It is blue\n"})
    assert list(removed(pmm, memory)) == list(removed(pmm, shop)) == [KILN[:-1]]
    assert load_preferences().of(memory.path).muted_rules == ("duplicate",)
    assert [row["path"] for row in pmm.json("vaults")["vaults"]] == [str(memory.path)]


def test_a_repository_that_was_stored_with_all_its_notes_stays_whole(pmm, user):
    notes = Folder(user.path / "code/shop").write({"CLAUDE.md": FRIDAY, "plan.md": KILN})
    pmm("snapshot", notes)
    notes.write({"plan.md": "", "a.py": "", "b.py": ""})
    claude_memory("code/shop", {"MEMORY.md": "- It is blue\n"})
    assert list(removed(pmm, notes)) == [KILN[:-1]]


def test_stranded_memory_that_was_copied_is_stranded_no_more_and_its_history_follows(pmm, user, shop, memory):
    pmm("snapshot", memory.append("seats.md", f"\n{KILN}"))
    pmm("snapshot", memory.edit("seats.md", f"\n{KILN}", ""))
    shop.path.rename(user.path / "code/store")
    new = claude_memory("code/store", {"MEMORY.md": "- [Door](door.md)\n", "door.md": "Red.\n", "seats.md": "Other.\n"})
    assert [row["stranded"] for row in pmm.json("vaults")["vaults"]] == [True, False]
    with loaded(memory) as workspace:
        notes = call(workspace, transferring.all_notes)
    repair(new, notes)
    assert new.text("MEMORY.md") == "- [Door](door.md)\n- [Seats](seats-2.md) — holds\n"
    assert (new.text("seats.md"), new.text("seats-2.md")) == ("Other.\n", "A hold lasts.\n")
    assert not any(row["stranded"] for row in pmm.json("vaults")["vaults"])
    assert KILN[:-1] in removed(pmm, new)


def test_a_note_moves_to_another_project_with_an_index_line(user, shop, memory):
    blog = Folder(user.path / "code/blog")
    blog.commit({"CLAUDE.md": FRIDAY, "a.py": ""})
    with loaded(memory) as workspace:
        leaving = call(workspace, transferring.leaving, Passage("seats.md"))
    repair(blog, TakeNotes((leaving.note,)))
    repair(memory, leaving.removal)
    moved = claude_memory("code/blog")
    assert (moved.text("MEMORY.md"), moved.text("seats.md")) == (
        "- [seats](seats.md) — A hold lasts.\n",
        "A hold lasts.\n",
    )
    assert (memory.text("MEMORY.md"), (memory.path / "seats.md").exists()) == ("", False)


def test_a_rule_goes_to_the_global_file_once(user, memory):
    shared = Folder(user.path / ".claude")
    repair(shared, AddToGlobal(KILN[2:-1]))
    with loaded(shared) as workspace:
        assert workspace.plan(AddToGlobal("always fire the **kiln** slowly")).edits == ()
    assert shared.text("CLAUDE.md") == KILN


def test_a_fact_is_remembered_where_a_project_with_no_memory_will_find_it(user, shop):
    repair(shop, Remember("The door is red"))
    assert "The door is red" in claude_memory("code/shop").text("MEMORY.md")


def test_a_section_leaves_a_rule_file_for_a_folder_that_does_not_load(listed, shop, memory):
    shop.write({".claude/rules/x.md": "# Rules\n\nBe brief.\n\n## Map\n\nThe shed is behind the house.\n"})
    repair(memory, MoveSection(Passage(str(shop.path / ".claude/rules/x.md"), 5)))
    assert shop.text(".claude/rules/x.md").endswith("## Map\n\n- [Map](../../.agents/reference/map.md)\n")
    assert "code/shop/.agents/reference/map.md" in listed(shop, "on-demand")


def test_growth_follows_the_history_of_what_is_given(pmm, shop, memory):
    shop.commit({"CLAUDE.md": FRIDAY * 100}, when="2026-06-01T10:00:00+00:00")
    pmm("snapshot", memory)
    with loaded(memory) as workspace:
        totals = [total for _, total in call(workspace, growth).totals]
    assert totals == sorted(totals)
    assert (totals[0] < 40, totals[-2], totals[-1]) == (True, totals[-1], pmm.json("budget", shop)["tokens"])


def test_no_export_has_a_path_of_this_computer(pmm, user, shop, memory, tmp_path):
    pmm("viz", memory, "--output", tmp_path / "page.html", "--no-open")
    assert str(user.path) not in (tmp_path / "page.html").read_text() + pmm("graph", memory).stdout
    assert "CLAUDE.md" in [node["metadata"].get("path") for node in pmm.json("graph", shop)["nodes"]]


def test_a_script_gets_paths_from_its_own_folder(shop, memory):
    with closing(Workspace(shop.write({"CLAUDE.md": FRIDAY * 2}).path)) as workspace:
        assert [finding.file for finding in workspace.findings()] == ["CLAUDE.md"]
        assert workspace.ask("hold lasts").hits[0].file.startswith("../../.claude/projects/")
        assert "CLAUDE.md" in [file["file"] for file in json.loads(workspace.budget_json())["files"]]


def test_a_projects_other_markdown_is_not_read(shop, memory):
    shop.write({"docs/guide.md": "A guide.\n", "README.md": "Hello.\n"})
    assert list(inspect(memory.path).listing.files) == ["MEMORY.md", "seats.md", str(shop.path / "CLAUDE.md")]
