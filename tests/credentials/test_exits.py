"""Every way out of the app, tried on one vault that is full of made-up credentials."""

import asyncio
import io
import json
import os
import re
import sqlite3
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest
from mcp import Client, StdioServerParameters

from pmm_desktop.cli.arguments import parse_arguments
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import update_preferences
from tests.desktop import until
from tests.support import KEY, RUN, Folder, call, loaded
from tests.transcripts import Claude

#: By where each stands.
SECRETS = {
    "text": KEY,
    "heading": "Hb4.nW" + "r83.Qz",
    "table": "Jd6vNs" + "93xA",
    "file": "sk-" + "Wn3Hy6Bc1Df5" + "Gj0Sa2Ue7Pk4Tz8M",
    "unread file": "sk-" + "Lr5Xe8Nq2Vb7" + "Cw4Zm9Ht1Ky6Ds3F",
    "folder of the vault": "sk-" + "Ty2Mc7Gd4Rw9" + "Bn1Xk6Fq3Ls8Vh5Z",
    "subject": "Zorbu7" + "Kelq42",
    "commit message": "Wm8rTq" + "41zB",
    "deleted text": "Gt5*yU" + "e27kM",
    "side branch": "Kx83nW" + "q1pL",
    "request": "walrus marzipan" + " tulip quokka",
}
LOST = f"- The kiln shop has the password: {SECRETS['deleted text']}\n"
PROPOSAL = {
    "title": f"Drop {KEY}",
    "reason": f"It repeats {SECRETS['table']}",
    "edits": [{"file": "MEMORY.md", "old": "- Kilnworks is billed", "through": "every day", "new": ""}],
    "evidence": [{"file": "MEMORY.md", "quote": f"the API key: {KEY}"}],
}
#: The commands that show the owner their own text.
OWN_TEXT = {"query", "changes"}


def leaks_in(said):
    """Any six letters and digits in a row count, in any case and with any signs between them."""
    letters = re.sub(r"[\W_]", "", str(said).lower())
    keys = {place: re.sub(r"[\W_]", "", value.lower()) for place, value in SECRETS.items()}
    parts = ((place, key[at : at + 6]) for place, key in keys.items() for at in range(len(key) - 5))
    return list(
        {
            place: f"{place}: …{letters[letters.find(part) - 30 :][:70]}" for place, part in parts if part in letters
        }.values()
    )


@pytest.fixture
def leaky(tmp_path):
    vault, subject, name = Folder(tmp_path / SECRETS["folder of the vault"]), SECRETS["subject"], SECRETS["file"]
    memory = (
        f"# Memory\n\n## Kilnworks\n\n- Kilnworks is billed with the API key: {KEY}\n{LOST}"
        f"- Kilnworks has a spare, {SECRETS['side branch']}, in [[{name}]] and [[gone {KEY}]]\n\n"
        f"## Kiln password: {SECRETS['heading']}\n\n| Kiln | Password |\n|---|---|\n| Big | {SECRETS['table']} |\n\n"
        f"## {subject}\n\n- The kiln password is {subject}\n\n## Decisions\n\n"
        f"- We decided that the kiln gets a long and very careful firing schedule, signed with {KEY} every day\n"
    )
    journal = (
        f"## Kilnworks\n- Fired for Kilnworks with `{KEY}` and memory/{name}.md\n## {subject}\n- Work on {subject}\n"
    )
    notes = {f"memory/2026-03-0{day}.md": f"{journal}- Firing {day}\n" for day in range(1, 8)}
    notes |= {f"projects/{subject}/{note}.md": f"# {subject}\n\nThe {note} of {subject}\n" for note in ("plan", "kiln")}
    notes |= {
        "MEMORY.md": memory,
        "AGENTS.md": "- Be kind\n",
        "SOUL.md": "- Calm\n",
        "memory/kilnworks.md": "# Kilnworks\n",
    }
    vault.commit(notes | {f"memory/{name}.md": "- Kiln usage\n- More kiln usage\n"})
    vault.git("switch", "-c", "side")
    vault.commit({"side.md": f"- Spare kiln password: {SECRETS['side branch']}\n"})
    vault.git("switch", "main")
    vault.edit("MEMORY.md", LOST, "").edit(f"memory/{name}.md", "- More kiln usage\n", "")
    vault.commit(message=f"Set the kiln password: {SECRETS['commit message']}")
    return vault.write({f"{SECRETS['unread file']}.md": b"\0\1\2" * 9}).age()


@pytest.fixture
def logs(tmp_path, leaky):
    log = Claude(tmp_path / "logs", leaky).ask(f"Fire with {SECRETS['subject']}, passphrase: {SECRETS['request']}")
    log.read(f"memory/{SECRETS['file']}.md", "- Kiln usage\n").read("AGENTS.md", "- Be kind\n")
    return tmp_path / "logs"


def commands():
    """As the parser lists them."""
    with pytest.raises(PmmError) as refusal:
        parse_arguments(["no-such-command"])
    return set(re.findall(r"[\w-]+", re.search(r"choose from ([^)]*)", str(refusal.value))[1]))


def test_no_command_prints_or_sends_a_credential(pmm, leaky, logs, chat, tmp_path, monkeypatch):
    update_preferences(lambda stored: stored.with_vault(leaky.path, seen_time=1))
    chat.reply, page, subject = (200, "It has one [1]."), tmp_path / "page.html", SECRETS["subject"]
    removals = [change["id"] for change in pmm.json("changes", leaky)["changes"] if change["kind"] == "removed"]
    fixable = [finding["id"] for finding in pmm.json("check", leaky)["findings"] if finding["fixes"]]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(PROPOSAL).encode())))
    reply = pmm("propose", leaky).stdout
    assert (leaks_in(reply), "[credential" in reply) == ([], True)
    proposal = json.loads(reply)["id"]
    plain_and_json = [[], ["--json"]]
    runs = {
        "budget": plain_and_json,
        "graph": [[], [], ["--at", "HEAD~1"], ["--at", KEY], *(["--scope", scope] for scope in Scope)],
        "viz": [["--no-open", "--subjects", "--output", page]],
        "attention": [[], ["--transcripts", logs]],
        "subjects": [*plain_and_json, ["Kilnworks"], ["Kilnworks", "--json"], [subject[:-2]], [subject[:5]]],
        "emerging": plain_and_json,
        "promote": [[subject[:-2]]],
        "query": [["kiln password", "--history"], [f"is {KEY} the kiln password", "--history", "--write"]],
        "digest": plain_and_json,
        "changes": plain_and_json,
        "check": plain_and_json,
        **{command: [[]] for command in ("context", "notes", "later", "repeats")},
        **{command: [["MEMORY.md"], [f"memory/{SECRETS['file']}.md"]] for command in ("read", "history")},
        "correct": [["MEMORY.md:5"], ["MEMORY.md:5", f"Kilnworks is paid with the API key: {KEY}", "--dry-run"]],
        "proposals": [*plain_and_json, [proposal], [proposal, "--json"]],
        "fix": [[*fixable, "--dry-run"], [proposal, "--dry-run"]],
        "reject": [[proposal, f"Not {KEY}"]],
        "dismiss": [fixable, [*fixable, "--undo"]],
        "sessions": [["--transcripts", logs], ["--transcripts", logs, "--json"], ["--erase"]],
        "restore": [[*removals, "--dry-run"], removals],
        "undo": [[]],
        "snapshot": [[]],
        "index": [[]],
        "forget": [["kiln", "--dry-run"], [KEY]],
    }
    without_a_vault = {"vaults": plain_and_json, "model": [[]]}
    # The last two have tests of their own below.
    assert {*runs, *without_a_vault, "propose", "mcp", "watch"} == commands()
    for command, variants in (runs | without_a_vault).items():
        for options in variants:
            done = pmm(command, *([leaky] if command in runs else []), *options)
            assert done.returncode < 2 or options[-1] in (KEY, subject[:5]), done.stderr
            assert leaks_in(done.stderr) == [], (command, options)
            assert command != "vaults" or "[credential]" in done.stdout
            if command not in OWN_TEXT:
                assert leaks_in(done.stdout) == [], (command, options)
            elif "--write" not in options:
                assert SECRETS["table"] in done.stdout
    for sent in (page.read_text(), str(chat.requests)):
        assert (leaks_in(sent), "[credential" in sent) == ([], True)


def test_no_export_or_finding_for_a_model_has_a_credential(leaky, logs, pmm, chat):
    pmm("sessions", leaky, "--transcripts", logs)
    chat.reply = 200, "{}"
    with loaded(leaky) as workspace:
        views = [MemoryView(), MemoryView(by_subject=True), AttentionView("", frozenset({"journals"}))]
        for view in views:
            assert (
                leaks_in(workspace.standalone_page(view))
                == leaks_in(json.loads(call(workspace, features.graph.exporting.export_json, view)))
                == []
            )
            assert call(workspace, features.graph.scene.of_vault.shows_a_credential, view, None)
        graphml = workspace.graphml(Scope.FULL)
        elements = list(ElementTree.fromstring(graphml).iter())
        ids = [element.get("id") for element in elements if element.tag.endswith("node")]
        ends = {
            element.get(end) for element in elements if element.tag.endswith("edge") for end in ("source", "target")
        }
        assert (leaks_in(graphml), len(set(ids))) == ([], len(ids))
        assert set() < ends <= set(ids)
        findings = workspace.findings()
        assert (
            len([finding for finding in findings if finding.rule == "credential"]) == len(SECRETS) - 1
        )  # A request is no memory.


def called(vault, logs, calls):
    """The tools as the real server lists them, and the result of each call."""

    async def converse():
        arguments = ["-c", RUN, "mcp", os.fspath(vault), "--transcripts", os.fspath(logs)]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(*call) for call in calls(tools)]

    return asyncio.run(converse())


@pytest.mark.slow
def test_no_tool_gives_a_credential(leaky, logs):
    answered = [
        ("vaults", {}),
        *(("search", {"query": query, "limit": 25}) for query in ("kiln", "spare password", "usage")),
        *(("subject", {"name": name}) for name in ("", "Kilnworks", SECRETS["subject"][:-2])),
        ("propose", PROPOSAL),
        *((name, {}) for name in ("digest", "findings", "budget", "context", "notes", "later", "repeats", "proposals")),
        *((name, {"file": "MEMORY.md"}) for name in ("read", "history")),
    ]
    refused = [("subject", {"name": SECRETS["subject"][:4]}), ("digest", {"since": KEY}), ("budget", {"vault": "no"})]
    refused += [("propose", PROPOSAL | {"edits": [{"file": "MEMORY.md", "old": "Kilnworks is build", "new": ""}]})]
    tools, results = called(leaky, logs, lambda _: answered + refused)
    assert {tool.name for tool in tools} == {name for name, _ in answered}
    assert [result.is_error for result in results] == [False] * len(answered) + [True] * len(refused)
    for request, result in zip(answered + refused, results, strict=True):
        assert (leaks_in(result), "[credential" in str(result)) == ([], True), request


@pytest.mark.slow
def test_null_for_any_optional_argument_is_taken_as_absent(pottery, tmp_path):
    values = {"file": "memory/lessons.md"}

    def calls(tools):
        for tool in tools:
            required = {name: values.get(name, "kiln") for name in tool.input_schema.get("required", ())}
            required |= (
                {"edits": [{"file": "memory/new.md", "old": "", "new": "Kiln"}], "dry_run": True}
                if tool.name == "propose"
                else {}
            )
            yield tool.name, required
            yield tool.name, dict.fromkeys(tool.input_schema["properties"]) | required

    pottery.commit()
    _, results = called(pottery, Folder(tmp_path / "none"), calls)
    assert [result.content[0].text for result in results if result.is_error] == []
    assert [result.structured_content for result in results[::2]] == [
        result.structured_content for result in results[1::2]
    ]


def test_no_notification_or_line_of_the_watcher_has_a_credential(tmp_path, desktop, watch):
    note = f"memory/{SECRETS['side branch']}.md"
    memory = f"- Read @{note}\n- Spare password: {SECRETS['side branch']}\n"
    vault = Folder(tmp_path / SECRETS["folder of the vault"])
    vault.write({"CLAUDE.md": memory, note: "- Ana is allergic to wasps\n- The kiln fires at night\n"})
    watcher = watch(vault)
    vault.write({note: "- The kiln fires at night\n"})
    until(lambda: desktop.calls and "lost 1 line" in watcher.said())
    assert desktop.calls[0].body == "memory/[credential 1].md lost 1 line."
    assert leaks_in([desktop.calls, watcher.said()]) == []


def test_a_request_that_earlier_rules_stored_is_masked_when_it_leaves(pmm, leaky, logs, home):
    pmm("sessions", leaky, "--transcripts", logs)
    [store] = (home / "data").glob("sessions/*.sqlite")
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("update access set request = 'the passphrase: [masked] anchor tulip seven'")
        database.execute("update session set title = 'my pin for the bank is 48213'")
    [session] = pmm.json("sessions", leaky)["sessions"]
    assert session["title"] == "my pin for the bank is [masked]"
    assert {access["request"] for access in session["accesses"]} == {"the passphrase: [masked]"}
