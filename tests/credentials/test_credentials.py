import pytest

from pmm_desktop.repair.repairs import ForgetCredential, RemoveCredential
from pmm_desktop.service.calls import features
from tests.support import KEY, call, findings_of, loaded, look, purge_leaving_notes, repair, stored_bytes

RANDOM = KEY.removeprefix("sk-")


def test_a_finding_says_whether_the_key_was_committed_even_after_it_has_gone(pmm, vault):
    vault.commit({"a.md": "- Nothing yet\n"})
    vault.write({"a.md": f"- Nothing yet\n- Key: {KEY}\n", "b.md": KEY, "secrets.md": f"{KEY}2", ".gitignore": "s*"})
    [fresh] = findings_of(pmm, vault, "credential")
    assert (fresh["file"], fresh["line"]) == ("a.md", 2)
    assert "as does 1 other file. No commit has that." in fresh["message"]
    leak = vault.commit()
    vault.commit({"a.md": "- Nothing yet\n", "b.md": None})
    [gone] = findings_of(pmm, vault, "credential")
    assert gone["message"].startswith("It had")
    assert f"committed on 1 Apr 2026 (commit {leak[:7]})" in gone["message"]


def test_a_key_in_the_last_file_of_a_large_import_is_traced_to_it(pmm, vault):
    notes = {f"{number:03}.md": f"- Firing {number}\n" for number in range(250)}
    leak = vault.commit({**notes, "z.md": f"- Key: {KEY}\n"})
    vault.commit({"z.md": None})
    [gone] = findings_of(pmm, vault, "credential")
    assert (gone["file"], f"commit {leak[:7]}" in gone["message"]) == ("z.md", True)


def key_of(workspace):
    return next(
        finding.key
        for finding in call(workspace, features.findings.of_vault.checkup).findings
        if finding.rule == "credential"
    )


def test_it_is_taken_out_of_every_file(vault):
    with loaded(vault.write({"a.md": f"- Key: `{KEY}`\r\n", "b.md": f"{KEY} and {KEY}"})) as workspace:
        key = key_of(workspace)
    repair(vault, RemoveCredential(key))
    assert (vault.data("a.md"), vault.data("b.md")) == (b"- Key: `[removed]`\r\n", b"[removed] and [removed]")


@pytest.mark.parametrize("in_files_too", [False, True])
@pytest.mark.parametrize("has_git", [False, True])
def test_forgetting_purges_it_from_all_that_the_app_stores_for_good(pmm, vault, home, has_git, in_files_too):
    files = {"MEMORY.md": f"- The weather key is {KEY}\n- Herons nest early\n"}
    vault.commit(files) if has_git else vault.write(files)
    with loaded(vault) as workspace:
        look(workspace)
        vault.edit("MEMORY.md", "- Herons nest early\n", "")
        look(workspace)
        pmm("query", vault, "weather", "--history")
        assert RANDOM.encode() in stored_bytes(home)
        key = key_of(workspace)
        if in_files_too:
            workspace.forget(workspace.plan_forgetting(ForgetCredential(key)))
        else:
            purge_leaving_notes(workspace, ForgetCredential(key))
        look(workspace)
    pmm("query", vault, "weather", "--history")
    assert RANDOM.lower().encode() not in stored_bytes(home).lower()
    assert (KEY in vault.text("MEMORY.md")) != in_files_too
    assert "- Herons nest early" in [change["text"] for change in pmm.json("changes", vault)["changes"]]


def test_a_repair_beside_forgotten_text_leaves_that_text_in_the_file(pmm, vault, home):
    vault.commit({"a.md": f"- Key: {KEY}\n- Herons nest early\n"})
    vault.commit({"a.md": f"- Key: {KEY}\n"})
    with loaded(vault) as workspace:
        purge_leaving_notes(workspace, KEY)
    pmm("restore", vault, pmm.json("changes", vault)["changes"][-1]["id"])
    assert vault.text("a.md") == f"- Key: {KEY}\n- Herons nest early\n"
    pmm("undo", vault)
    assert (vault.text("a.md"), RANDOM.encode() in stored_bytes(home)) == (f"- Key: {KEY}\n", False)
