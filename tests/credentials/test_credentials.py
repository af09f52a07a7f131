import pytest

from pmm_desktop.credentials.scanner import secrets_in
from pmm_desktop.health.finding import Rule
from pmm_desktop.repair.repairs import RemoveCredential
from tests.support import KEY, findings_of, loaded, look, repair, stored_bytes

RANDOM = KEY.removeprefix("sk-")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (f"- The key is **{KEY}**.", KEY),
        (f"| Search | `{KEY}` |", KEY),
        (f"- **API Key:** {RANDOM}", RANDOM),
        (f"密钥：{RANDOM}。", RANDOM),
        ("Passwort: Tr0ub4dor&3x", "Tr0ub4dor&3x"),
        (f"The bot is 7301958246:AA{RANDOM}x", f"7301958246:AA{RANDOM}x"),
    ],
)
def test_a_key_is_found_as_people_write_it(text, value):
    assert [secret.value for secret in secrets_in([text])[0]] == [value]


@pytest.mark.parametrize(
    "text",
    [
        "API key: your-api-key-goes-here-12345",
        "OPENAI_API_KEY=sk-" + "x" * 40,
        "token: ${GATEWAY_TOKEN_FOR_THE_STUDIO}",
        "Fixed in commit 9fcd2257e7a1d49c595c3974a553de79111a0a9c",
        "The secret is patience-and-practice-since-2019",
        "Password: stored in the keychain",
    ],
)
def test_what_only_stands_for_a_key_is_no_finding(text):
    assert secrets_in([text]) == [[]]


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
    assert f"committed on 2026-04-01 (commit {leak[:7]})" in gone["message"]


def test_a_key_in_the_last_file_of_a_large_import_is_traced_to_it(pmm, vault):
    notes = {f"{number:03}.md": f"- Firing {number}\n" for number in range(250)}
    leak = vault.commit({**notes, "z.md": f"- Key: {KEY}\n"})
    vault.commit({"z.md": None})
    [gone] = findings_of(pmm, vault, "credential")
    assert (gone["file"], f"commit {leak[:7]}" in gone["message"]) == ("z.md", True)


def test_no_finding_export_or_request_repeats_the_value(pmm, vault, chat, tmp_path):
    entry = f"- The weather service takes {KEY} as its key\n"
    vault.commit({"MEMORY.md": f"# {KEY}\n\n{entry}{entry}- [[{KEY}]]\n- Its key: {KEY}\n"}, f"Add {KEY}")
    vault.edit("MEMORY.md", f"Its key: {KEY}", "Its key: gone").commit()
    chat.reply = 200, "It has one [1]."
    pmm("query", vault, "weather service", "--write")
    pmm("viz", vault, "--no-open", "--out", tmp_path / "page.html")
    said = {"request": str(chat.requests), "page": (tmp_path / "page.html").read_text()}
    for command, *options in (
        ["check"],
        ["check", "--json"],
        ["digest"],
        ["budget"],
        ["graph"],
        ["subjects", "--json"],
    ):
        said[command, *options] = pmm(command, vault, *options).stdout
    assert all(said.values())
    assert "[credential 1]" in said["request"]
    assert [name for name, text in said.items() if RANDOM[:12].lower() in text.lower()] == []


def key_of(workspace):
    return next(finding.key for finding in workspace.checkup().findings if finding.rule is Rule.CREDENTIAL)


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
        workspace.forget_credential(key, workspace.plan(RemoveCredential(key)) if in_files_too else None)
        look(workspace)
    pmm("query", vault, "weather", "--history")
    assert RANDOM.lower().encode() not in stored_bytes(home).lower()
    assert (KEY in vault.text("MEMORY.md")) != in_files_too
    assert "- Herons nest early" in [it["text"] for it in pmm.json("changes", vault)["changes"]]


def test_a_repair_beside_forgotten_text_leaves_that_text_in_the_file(pmm, vault, home):
    vault.commit({"a.md": f"- Key: {KEY}\n- Herons nest early\n"})
    vault.commit({"a.md": f"- Key: {KEY}\n"})
    with loaded(vault) as workspace:
        workspace.forget_text(KEY)
    pmm("restore", vault, pmm.json("changes", vault)["changes"][-1]["id"])
    assert vault.text("a.md") == f"- Key: {KEY}\n- Herons nest early\n"
    pmm("undo", vault)
    assert (vault.text("a.md"), RANDOM.encode() in stored_bytes(home)) == (f"- Key: {KEY}\n", False)
