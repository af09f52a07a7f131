"""The real `pmm mcp`, through the SDK's own client."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from pmm_desktop.cli.mcp_server.bounds import LONGEST_TEXT, MOST_IN_A_RESULT
from pmm_desktop.storage.preferences import update_preferences
from tests.desktop import FACT, MEMORY, claude_memory
from tests.proposals.studio import EVIDENCE, HOTTER, RULE, commit_studio
from tests.support import KEY, RUN, Folder

pytestmark = pytest.mark.slow


def asked(folders, *calls, mode="auto", cwd=None):
    """Each call is a tool and its arguments, or something to do meanwhile. An error is given as its text."""

    async def converse():
        arguments = ["-c", RUN, "mcp", *map(os.fspath, folders)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=cwd)
        async with Client(server, mode=mode) as client:
            results = [(await client.list_tools()).tools]
            for call in calls:
                if callable(call):
                    call()
                    continue
                result = await client.call_tool(*call)
                results.append(result.content[0].text if result.is_error else result.structured_content)
            return results

    return asyncio.run(converse())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_five_kinds_of_cited_answer_and_nothing_is_written(pottery, home, mode):
    pottery.append("memory/lessons.md", f"\n{FACT}").commit()
    pottery.edit("memory/lessons.md", FACT, "See [the plan](missing.md).\n").commit()
    before = {file: file.read_bytes() for file in pottery.path.rglob("*") if file.is_file()}
    tools, search, subject, digest, findings, budget = asked(
        [pottery],
        ("search", {"query": "where is the spare key"}),
        ("subject", {"name": "kiln"}),
        *((name, {}) for name in ("digest", "findings", "budget")),
        mode=mode,
    )
    assert {tool.name for tool in tools} > {"vaults", "search", "subject", "digest", "findings", "budget"}
    assert all(tool.description for tool in tools)
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["propose"]
    first = search["results"][0]
    assert (first["vault"], first["file"], first["forgotten"]) == ("vault", "memory/lessons.md", True)
    assert "tide board" in pottery.git("show", f"{first['commit']}:{first['file']}").split("\n")[first["line"] - 1]
    quote = subject["now"][0]
    assert "Kiln" in pottery.text(quote["file"]).split("\n")[quote["line"] - 1]
    assert digest["items"][0]["example"]["file"] == "memory/lessons.md"
    assert {"rule", "file", "line", "message"} <= findings["findings"][0].keys()
    assert "memory/lessons.md" in [file["file"] for file in budget["files"]]
    assert before == {file: file.read_bytes() for file in pottery.path.rglob("*") if file.is_file()}
    assert not (home / "data").exists()


def test_credentials_are_masked_now_and_in_the_past_and_secrets_are_never_read(vault):
    old = KEY.replace("Qm7", "Zz4")
    vault.commit({"MEMORY.md": f"{MEMORY}\n## Kiln key {KEY}\n\n- The old kiln key is {old}\n\n## Other\n\n- More\n"})
    vault.edit("MEMORY.md", f"- The old kiln key is {old}\n", f"- Kiln API key: {KEY}\n- {FACT}")
    vault.write({"secrets.md": "The kiln key is marzipan", "Kiln.md": f"# Kiln\n\nThe Kiln key is {KEY} for now.\n"})
    calls = [("search", {"query": "kiln key"}), ("subject", {"name": "Kiln"}), ("subject", {})]
    _, *results = asked([vault], *calls, *((name, {}) for name in ("digest", "findings", "budget")))
    said = json.dumps(results)
    assert not [secret for secret in (KEY[3:15], old[3:15], "marzipan") if secret.lower() in said.lower()]
    assert any(row["forgotten"] and "[credential" in row["text"] for row in results[0]["results"])


def test_results_are_bounded_and_say_what_is_left_out(vault):
    notes = {f"n{at}.md": f"# Glaze {at}\n\n{'Glaze runs. ' * 400}{at} [gone](no{at}.md)\n" for at in range(80)}
    _, search, findings, others = asked(
        [vault.write(notes)],
        ("search", {"query": "glaze runs", "limit": 5000}),
        ("findings", {"limit": 5000}),
        ("findings", {"rule": "duplicate"}),
    )
    assert all(
        len(json.dumps(row, separators=(",", ":"), ensure_ascii=False)) <= MOST_IN_A_RESULT
        for row in (search, findings)
    )
    assert (max(len(row["text"]) for row in search["results"]) <= LONGEST_TEXT, search["has_more"]) == (True, True)
    assert len(findings["findings"]) + findings["findings_omitted"] == sum(findings["counts"].values()) >= 80
    assert (others["findings"], others["counts"]) == ([], findings["counts"])


def test_with_all_it_serves_every_vault_as_it_is_now_and_no_other(agents, tmp_path):
    update_preferences(lambda stored: stored.with_vault(agents["shop"].path, is_hidden=True))
    private = Folder(tmp_path / "private").write({"MEMORY.md": MEMORY})
    _, vaults, doors, unnamed, named, outside, hidden, bad, later = asked(
        ["--all"],
        ("vaults", {}),
        ("search", {"query": "red door"}),
        ("budget", {}),
        ("budget", {"vault": " otter"}),
        ("budget", {"vault": str(private.path)}),
        ("budget", {"vault": "shop"}),
        ("digest", {"vault": "~/.openclaw/workspace/", "since": "2026-13-01"}),
        lambda: agents["Heron"].append("MEMORY.md", FACT),
        ("search", {"query": "spare key"}),
    )
    assert {row["name"] for row in vaults["vaults"]} == agents.keys() - {"shop"}
    assert {row["vault"] for row in doors["results"]} == {"kiln", "garden"}
    assert ("Say which vault" in unnamed, named["agent"]) == (True, "openclaw")
    assert all("No such vault is served" in error for error in (outside, hidden))
    assert "not a date" in bad
    assert [(row["vault"], row["forgotten"]) for row in later["results"]] == [("Heron", False)]


def test_the_budget_is_that_of_the_callers_project(agents):
    project = Folder(Path.home() / "code/kiln").write({"CLAUDE.md": "- Never open it hot\n", "AGENTS.md": "- Wait\n"})
    _, vaults, budget, codex, found = asked(
        [],
        ("vaults", {}),
        ("budget", {"vault": str(project.path)}),
        ("budget", {"agent": "codex"}),
        ("search", {"query": "open it hot"}),
        cwd=project.path,
    )
    assert [row["project"] for row in vaults["vaults"]] == [str(project.path)]
    loading = [(Path(source["path"]).name, source["loads"]) for source in budget["sources"]]
    assert loading == [("CLAUDE.md", "start"), ("MEMORY.md", "start"), ("AGENTS.md", "never")]
    assert budget["tokens"] == sum(source["tokens"] for source in budget["sources"][:2]) > 0
    assert (codex["agent"], Path(codex["sources"][0]["path"]).name) == ("codex", "AGENTS.md")
    assert (agents["kiln"].path / found["results"][0]["file"]).resolve() == project.path / "CLAUDE.md"


def test_by_default_it_serves_the_callers_memory_and_names_no_other(agents):
    project = Path.home() / "code/kiln"
    Folder(project / ".claude/agent-memory/tester").write({"MEMORY.md": "- Cones come first\n"})
    _, vaults, doors, budget, *refusals = asked(
        [],
        ("vaults", {}),
        ("search", {"query": "red door"}),
        ("budget", {}),
        *(("digest", {"vault": name}) for name in ("Otter", str(agents["shop"].path), "no such thing")),
        cwd=project,
    )
    assert [row["name"] for row in vaults["vaults"]] == ["kiln", "tester (kiln)"]
    assert ({row["vault"] for row in doors["results"]}, budget["vault"]) == ({"kiln"}, "kiln")
    assert len(set(refusals)) == 1
    assert not [name for name in ("Otter", "shop", "openclaw") if name in refusals[0]]


def test_where_no_memory_belongs_each_tool_says_how_to_name_some_until_the_agent_writes_its_own(agents):
    project = Folder(Path.home() / "code/new")
    _, *refusals, later = asked(
        [],
        ("search", {"query": "red door"}),
        *((name, {}) for name in ("vaults", "subject", "digest", "findings", "budget")),
        lambda: claude_memory("code/new", {"MEMORY.md": FACT}),
        ("vaults", {}),
        cwd=project.path,
    )
    assert all("pmm mcp FOLDER" in text and "--all" in text and "/" not in text for text in refusals)
    assert [row["name"] for row in later["vaults"]] == ["new"]


def test_all_takes_no_folder(pmm, vault):
    done = pmm("mcp", "--all", vault)
    assert (done.returncode, "takes no FOLDER" in done.stderr) == (2, True)


def test_an_agent_proposes_is_refused_and_reads_the_owners_reason(pmm, vault):
    edit = dict(zip(("file", "old", "new"), HOTTER, strict=True))
    request = {"title": "Lower the heat", "reason": "The glaze ran.", "edits": [edit], "evidence": EVIDENCE}

    def reject():
        pmm("reject", vault, pmm.json("proposals", vault)["proposals"][0]["id"], "One firing only")

    _, later, refusal, reply, listing = asked(
        [commit_studio(vault)],
        ("later", {}),
        ("propose", request | {"edits": [edit | {"old": "fires to 1230 degrees"}]}),
        ("propose", request | {"edits": [edit, {"file": "MEMORY.md", "old": RULE, "new": ""}]}),
        reject,
        ("proposals", {}),
    )
    assert EVIDENCE[0]["quote"] in later["statements"][0]["later"][0]["text"]
    assert "The closest is line 5" in refusal
    assert [(remark["effect"], remark["file"], remark["line"]) for remark in reply["remarks"]] == [
        ("lost-rule", "MEMORY.md", 10)
    ]
    assert [(row["id"], row["rejection"]) for row in listing["proposals"]] == [(reply["id"], "One firing only")]
    assert vault.git("status", "--porcelain") == ""


def test_each_task_is_a_prompt(pottery):
    async def converse():
        arguments = ["-c", RUN, "mcp", os.fspath(pottery)]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            return (await client.list_prompts()).prompts, await client.get_prompt("fit", {"tokens": "900"})

    prompts, fit = asyncio.run(converse())
    assert [prompt.name for prompt in prompts] == ["outdated", "fit", "merge", "fix", "subjects"]
    assert fit.messages[0].content.text.startswith("Please fit the context into 900 tokens.")
