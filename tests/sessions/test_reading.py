"""From each agent's records to sessions and their accesses."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from pmm_desktop.agents.claude_transcripts import ClaudeTranscript
from pmm_desktop.agents.powershell import as_posix_command
from pmm_desktop.agents.tool_paths import absolute, shell_touches
from pmm_desktop.history.sessions.finding import files_below, opened
from pmm_desktop.storage.zstandard import zstd
from tests.transcripts import (
    HOUR,
    MARCH,
    OpenClaw,
    accesses,
    lost,
    openclaw_database,
    steps,
    store_in,
    with_transcripts,
)

KILN = "# Kiln\n\n- It fires at night\n"


@pytest.fixture(autouse=True)
def notes(vault):
    vault.write({"MEMORY.md": "- [Kiln](kiln.md)\n", "kiln.md": KILN})


def requests(report):
    return [(access["by"], access["request"]) for session in report["sessions"] for access in session["accesses"]]


def test_a_session_has_each_call_on_the_vault_that_succeeded_in_order(claude, sessions, vault):
    log = claude().ask("When does the kiln fire?")
    log.call(
        "Grep", {"pattern": "fires"}, f"{vault.path}/kiln.md:3:- It fires, as old.md says\n/srv/pottery/a.py:1:see x.md"
    )
    log.read("kiln.md", KILN).edit("kiln.md", "noon", "day", fails=True).edit("kiln.md", "night", "dusk", KILN)
    log.write("glaze.md", "- Celadon\n").call("Read", {"file_path": "/srv/pottery/README.md"}).read("photo.png", "")
    log.begin("Write", {"file_path": f"{vault.path}/never.md", "content": "It was interrupted"})
    claude("unrelated").ask("Fix the build").call("Read", {"file_path": "/srv/pottery/README.md"})
    (session,) = (report := sessions())["sessions"]
    assert (session["id"], session["start"], session["automatic"]) == ("s1", MARCH + 1, False)
    assert accesses(report) == [("search", "kiln.md"), ("read", "kiln.md"), ("edit", "kiln.md"), ("write", "glaze.md")]
    assert session["accesses"][0]["time"] == MARCH + 2


def test_a_subagent_works_in_its_parents_session(claude, sessions, logs, vault):
    parent = claude().ask("Look into the kiln")
    helper = claude(subagent="a1", at=MARCH + 10).ask("Read the notes on it")
    helper.ask("<command-message>skill</command-message>\n<command-name>skill</command-name>").read("kiln.md", KILN)
    for line in helper.path.read_text().splitlines():
        parent.add({"type": "progress", "data": {"type": "agent_progress", "message": json.loads(line)}})
    claude(subagent="old", at=MARCH + 20).ask("And the index").read("MEMORY.md", "").path.rename(
        logs / "agent-old.jsonl"
    )
    assert [(session["id"], session["title"]) for session in sessions()["sessions"]] == [("s1", "Look into the kiln")]
    assert requests(sessions()) == [("subagent", "Read the notes on it"), ("subagent", "And the index")]


def test_the_copies_in_a_fork_count_once(claude, sessions, logs):
    original = claude().ask("First").read("kiln.md", KILN)
    fork = claude("a-fork", at=MARCH + HOUR)
    for line in original.path.read_text().splitlines():
        fork.add(json.loads(line) | {"sessionId": "a-fork", "forkedFrom": {"sessionId": "s1"}})
    fork.ask("Then the index").read("MEMORY.md", "")
    original.path.touch()
    files = {session["id"]: [access["file"] for access in session["accesses"]] for session in sessions()["sessions"]}
    assert files == {"s1": ["kiln.md"], "a-fork": ["MEMORY.md"]}


@pytest.mark.parametrize(
    ("later", "more", "expected"),
    [
        ("This session is being continued", {"isCompactSummary": True}, ("person", "Save the firing time")),
        ("Base directory for this skill", {"isMeta": True}, ("person", "Save the firing time")),
        ("<local-command-stdout>Done</local-command-stdout>", {}, ("person", "Save the firing time")),
        ('<teammate-message teammate_id="bo">idle</teammate-message>', {}, ("person", "Save the firing time")),
        ("[Request interrupted by user]", {}, ("person", "Save the firing time")),
        ([{"type": "image"}], {}, ("person", "(an attachment)")),
        ("yes", {}, ("person", "Save the firing time … yes")),
        ("<command-name>/note</command-name>\n<command-args>the kiln</command-args>", {}, ("person", "/note the kiln")),
        ([{"type": "text", "text": "<ide_selection>x</ide_selection>记住窑的温度"}], {}, ("person", "记住窑的温度")),
        ('<scheduled-task name="tidy">Tidy the notes</scheduled-task>', {}, ("scheduled", "Tidy the notes")),
    ],
)
def test_the_request_is_the_last_thing_that_was_really_asked(claude, sessions, later, more, expected):
    claude().ask("Save the firing time").ask(later, **more).read("kiln.md", KILN)
    assert requests(sessions()) == [expected]


def test_a_task_that_fires_is_a_scheduled_run(claude, sessions):
    log = claude().add({"type": "system", "subtype": "scheduled_task_fire"}).ask("Check the kiln", isMeta=True)
    assert sessions() == {"sessions": []}
    log.read("kiln.md", KILN)
    assert (requests(sessions()), sessions()["sessions"][0]["automatic"]) == ([("scheduled", "Check the kiln")], True)


def test_the_best_title_counts_whenever_it_comes(claude, sessions):
    log = claude().add({"type": "summary", "summary": "Another session's", "leafUuid": "elsewhere"})
    log.ask("<command-name>/clear</command-name>").ask("The first request").read("kiln.md", KILN)
    titles = [sessions()["sessions"][0]["title"]]
    for kind, key in (("ai-title", "aiTitle"), ("custom-title", "customTitle"), ("last-prompt", "lastPrompt")):
        log.add({"type": kind, key: kind})
        titles.append(sessions()["sessions"][0]["title"])
    assert titles == ["The first request", "ai-title", "custom-title", "custom-title"]


def test_openclaws_tools_and_its_failures_that_are_no_errors(openclaw, sessions, vault):
    log = openclaw().ask("Note it").read("kiln.md", KILN).edit("kiln.md", "noon", "day", fails=True)
    log.call("memory_search", {"query": "kiln"}, details={"results": [{"path": "kiln.md"}, {"path": "kiln.md"}]})
    log.call("memory_get", {"path": "MEMORY.md"}, details={"text": "", "disabled": True})
    log.call("memory_get", {"path": "MEMORY.md"}, details={"text": "- [Kiln](kiln.md)"})
    log.call("write", {"path": "kiln.md", "content": KILN}, details={"status": "blocked"}).call("write", None)
    log.call("edit", {"path": f"{vault.path}/kiln.md", "edits": [{"oldText": "night", "newText": "dusk"}]})
    assert accesses(sessions()) == [
        ("read", "kiln.md"),
        ("search", "kiln.md"),
        ("read", "MEMORY.md"),
        ("edit", "kiln.md"),
    ]


def test_each_of_openclaws_turns_is_judged_by_its_text(openclaw, sessions):
    sender = 'Sender (untrusted metadata):\n```json\n{"name": "ana"}\n```\n\n[Mon 2026-03-02 05:41 UTC] Is it hot yet?'
    main = openclaw()
    main.ask("A new session was started via /new or /reset. Greet the user.")
    for text in (
        sender,
        "The build has ended.\nRead HEARTBEAT.md if it exists",
        "Pre-compaction memory flush. Store it",
    ):
        main.ask(text).read("kiln.md", KILN)
    openclaw("o2", MARCH + HOUR, ".reset.2026-03-02T10-00-00.000Z").ask("[cron:7f Tidy] Go on").read("kiln.md", KILN)
    openclaw("o3", MARCH + 2 * HOUR).ask("[Subagent Context] Be brief.\n\n[Subagent Task]: Count the pots").read(
        "kiln.md", KILN
    )
    report = sessions()
    assert [by for by, _ in requests(report)] == ["person", "heartbeat", "flush", "scheduled", "subagent"]
    assert [(session["title"], session["automatic"]) for session in report["sessions"]] == [
        ("Is it hot yet?", False),
        ("Tidy: Go on", True),
        ("Count the pots", False),
    ]


def test_openclaws_copies_count_once_and_its_archives_count(openclaw, sessions, logs, pmm, vault):
    data = openclaw().ask("One").read("kiln.md", KILN).path.read_bytes()
    for name in ("o1.checkpoint.c2.jsonl", "o1.jsonl.bak-1-2"):
        (logs / name).write_bytes(data)
    for name in ("o1.trajectory.jsonl", "o1.jsonl.lock"):
        (logs / name).write_text('{"pid": 1}\n')
    for at, (suffix, compress) in enumerate(((".deleted.2026.zst", zstd.compress), (".gz", gzip.compress)), 2):
        path = openclaw(f"o{at}", MARCH + at * HOUR, suffix).ask("Two").read("MEMORY.md", "-").path
        path.write_bytes(compress(path.read_bytes()))
    assert [(session["id"], len(session["accesses"])) for session in sessions()["sessions"]] == [
        ("o1", 1),
        ("o2", 1),
        ("o3", 1),
    ]
    assert not pmm("sessions", vault, "--transcripts", logs).stderr


def test_openclaws_database_is_followed_and_left_as_it_is(sessions, logs, vault, tmp_path):
    talk = OpenClaw(tmp_path, vault, "talk").ask("Is it hot?").read("kiln.md", KILN)
    job = OpenClaw(tmp_path, vault, "job", MARCH + HOUR).ask("Tidy up").read("MEMORY.md", "-")
    old = OpenClaw(tmp_path, vault, "old", MARCH - HOUR).ask("Long ago").read("kiln.md", KILN)
    with closing(openclaw_database(logs)) as database:
        store_in(database, talk)
        store_in(database, job, "agent:main:cron:7f")
        database.execute("insert into session_nodes values ('agent:main:cron:7f', 'cron', 'Nightly')")
        archive = zstd.compress(old.path.read_bytes())
        database.execute("insert into session_transcript_archives values ('old', '', 'zstd', ?, 1)", [archive])
        assert [(session["id"], session["title"], session["automatic"]) for session in sessions()["sessions"]] == [
            ("old", "Long ago", False),
            ("talk", "Is it hot?", False),
            ("job", "Nightly", True),
        ]
        store_in(database, talk.write("glaze.md", "- Celadon\n"))
        assert requests(sessions())[2] == ("person", "Is it hot?")
    shutil.copy(talk.path, logs)  # As its migration leaves the old files.
    before = {path: path.read_bytes() for path in logs.rglob("*") if path.is_file()}
    assert len(accesses(sessions())) == 4
    assert {path: path.read_bytes() for path in logs.rglob("*") if path.is_file()} == before


def test_a_damaged_row_of_the_database_stops_no_other(sessions, logs, vault, tmp_path):
    with closing(openclaw_database(logs)) as database:
        for name in "abc":
            store_in(database, OpenClaw(tmp_path, vault, name, MARCH + ord(name)).ask("Look").read("kiln.md", KILN))
        database.execute("update transcript_events set event_zstd = 'junk' where session_id = 'a' and seq = 3")
        database.execute("insert into session_transcript_archives values ('old', '', 'zstd', x'00', 1)")
    assert [session["id"] for session in sessions()["sessions"]] == ["b", "c"]


def test_a_call_keeps_its_request_though_another_comes_before_its_result(claude, sessions, vault):
    log = claude().ask("The first thing").ask("The second thing")
    call = log.begin("Read", {"file_path": f"{vault.path}/kiln.md"})
    log.ask("The third thing")
    sessions()
    log.finish(call)
    assert requests(sessions()) == [("person", "The second thing")]


def test_no_other_table_of_the_database_can_be_read(logs, monkeypatch):
    openclaw_database(logs).close()
    (file,) = files_below(logs)
    monkeypatch.setattr(file.database_reader, "transcripts_in", lambda query: query)
    with opened(file) as query:
        assert not list(query("select seq from transcript_events"))
        for statement in ("select * from auth_profile_store", "delete from session_nodes", "vacuum into 'copy'"):
            with pytest.raises(sqlite3.DatabaseError, match=r"prohibited|not authorized|authorization denied"):
                query(statement)


def test_a_database_from_before_it_had_transcripts_is_no_problem(pmm, vault, logs, claude):
    with closing(sqlite3.connect(logs / "openclaw-agent.sqlite")) as database:
        database.execute("create table cache_entries (key)")
    claude().read("kiln.md", KILN)
    assert not pmm("sessions", vault, "--transcripts", logs).stderr


def test_what_is_not_understood_is_named_and_stops_nothing(claude, pmm, vault, logs):
    log = claude().ask("Half an emoji: \ud83d").add({"type": "hologram", "message": 7}).add([1, 2])
    with log.path.open("ab") as file:
        file.write(b"\n{broken\n")
    log.read("kiln.md", KILN)
    (logs / "noise.jsonl").write_bytes(bytes(range(256)) * 9 + b"\n")
    (logs / "other.jsonl").write_text('{"type": "response_item", "payload": {}}\n')
    (logs / "cut.jsonl.zst").write_bytes(zstd.compress(log.path.read_bytes())[:20])
    (logs / "openclaw-agent.sqlite").write_text("no database" * 99)
    (logs / "empty.jsonl").touch()
    for _ in range(2):
        done = pmm("sessions", vault, "--transcripts", logs, "--json")
        assert requests(json.loads(done.stdout)) == [("person", "Half an emoji: \ufffd")]
        named = [line.partition(" was skipped")[0].rpartition("/")[2] for line in done.stderr.splitlines()]
        assert named == ["cut.jsonl.zst", "noise.jsonl", "openclaw-agent.sqlite", "other.jsonl"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
        bytes.rstrip,
    ],
)
@pytest.mark.parametrize("agent", ["claude", "openclaw"])
def test_a_transcript_that_was_saved_another_way(request, agent, saved, sessions):
    path = request.getfixturevalue(agent)().ask("Look").read("kiln.md", KILN).path
    path.write_bytes(saved(path.read_bytes()))
    assert requests(sessions()) == [("person", "Look")]


@pytest.mark.parametrize("agent", ["claude", "openclaw"])
def test_reading_as_it_grows_gives_what_one_reading_does(request, agent, sessions, pmm, vault):
    log = request.getfixturevalue(agent)().ask("Save the firing time").read("kiln.md", KILN)
    log.ask("yes").edit("kiln.md", "night", "dusk").ask("Now the glaze").write("glaze.md", "- Celadon\n")
    whole, data = sessions(), log.path.read_bytes()
    pmm("sessions", vault, "--erase")
    for end in range(0, len(data), 97):
        log.path.write_bytes(data[:end])
        assert "skipped" not in pmm("sessions", vault, "--transcripts", log.path.parent).stderr
    log.path.write_bytes(data)
    assert sessions() == whole
    assert len(accesses(whole)) == 3


def test_only_what_is_new_is_read(claude, sessions, monkeypatch):
    log = claude().ask("Look")
    for _ in range(50):
        log.read("kiln.md", KILN)
    sessions()
    taken, take = [], ClaudeTranscript.take
    monkeypatch.setattr(ClaudeTranscript, "take", lambda *given: taken.append(given) or take(*given))
    sessions()
    assert not taken
    log.read("MEMORY.md", "")
    assert (len(accesses(sessions())), len(taken)) == (51, 3)  # The request, the call and its result.


def test_a_transcript_that_is_written_afresh_is_read_afresh(claude, sessions):
    log = claude().ask("One").read("kiln.md", KILN)
    sessions()
    log.path.write_text("")
    log.ask("Something else, and longer").read("MEMORY.md", "-" * 999)
    assert accesses(sessions()) == [("read", "kiln.md"), ("read", "MEMORY.md")]


@pytest.mark.parametrize(
    ("written", "folder", "expected"),
    [
        ("memory/../MEMORY.md", "/srv/claw", "/srv/claw/MEMORY.md"),
        ("~/.openclaw/workspace/a.md", "/Users/ana/code", "/Users/ana/.openclaw/workspace/a.md"),
        ("c:\\Users\\ana\\a.md", "D:\\code", "C:/Users/ana/a.md"),
        ("memory\\a.md", "C:\\claw", "C:/claw/memory/a.md"),
        ("/c/Users/ana/a.md", "C:\\claw", "C:/Users/ana/a.md"),
    ],
)
def test_paths_as_agents_write_them(written, folder, expected):
    assert absolute(written, folder) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm -f a.md 'b c.md' 2>/dev/null; ls", {"/v/a.md": "gone", "/v/b c.md": "gone"}),
        ("cd old && git mv a.md ../new/", {"/v/old/a.md": "/v/new/a.md"}),
        ("cat >> a.md << 'EOF'\nrm b.md\nEOF", {"/v/a.md": "named"}),
        ('echo "rm a.md"', {"/v/a.md": "named"}),
        ("rm $DIR/a.md", {}),
    ],
)
def test_what_a_shell_command_is_known_to_do(command, expected):
    touches = shell_touches(command, "/v")
    found = {touch.path: touch.moved_to or ("gone" if touch.removes else "named") for touch in touches}
    assert {path: deed for path, deed in found.items() if path in expected or deed != "named"} == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"Get-Content -Raw .\notes\a.md | Select-Object -First 5", {"notes/a.md": "named"}),
        (r"get-content C:\v\*.md -Encoding utf8", {"*.md": "named"}),
        (r"Get-ChildItem notes -Filter *.md | ForEach-Object { Get-Content $_ }", {"notes/*.md": "named"}),
        (r"Get-ChildItem notes -Recurse -Filter *.md | Get-Content", {"notes/**/*.md": "named"}),
        (r"Select-String -Path notes\*.md -Pattern kiln", {"notes/*.md": "named"}),
        (r"Remove-Item a.md, 'b c.md' -Force -ErrorAction Stop", {"a.md": "gone", "b c.md": "gone"}),
        (r"if (Test-Path a.md) { del -LiteralPath a.md -Confirm:$false }", {"a.md": "gone"}),
        (r"Remove-Item a.md -WhatIf", {"a.md": "named"}),
        (r"Set-Location old; Move-Item -Destination ..\new -Path a.md", {"old/a.md": "C:/v/new/a.md"}),
        (r"Rename-Item notes\a.md -NewName b.md", {"notes/a.md": "C:/v/notes/b.md"}),
        ("Move-Item a.md b.md 2>$null\nMove-Item c.md d.md # tidy", {"a.md": "C:/v/b.md", "c.md": "C:/v/d.md"}),
        ("Get-Content a.txt > a.md", {"a.md": "named"}),
        (r"git mv a.md old\a.md", {"a.md": "C:/v/old/a.md"}),
        ("Set-Content a.md @'\nRemove-Item b.md\n'@", {"a.md": "named"}),
        ('Write-Host "done; Remove-Item" a.md', {"a.md": "named"}),
    ],
)
def test_what_a_powershell_command_is_known_to_do(command, expected):
    touches = shell_touches(as_posix_command(command), "C:\\v")
    found = {
        touch.path.removeprefix("C:/v/"): touch.moved_to or ("gone" if touch.removes else "named") for touch in touches
    }
    assert {path: deed for path, deed in found.items() if path in expected or deed != "named"} == expected


def test_a_note_that_powershell_removed_is_lost(claude, vault, logs):
    log = claude().write("glaze.md", "- Celadon\n")
    log.call("PowerShell", {"command": f"Remove-Item '{vault.path}\\glaze.md'"})
    with with_transcripts(vault, logs) as workspace:
        assert lost(workspace) == ["- Celadon"]
        assert "Removed glaze.md" in steps(workspace)


def test_a_staged_write_was_not_written(claude, sessions, vault):
    arguments = {"file_path": f"{vault.path}/kiln.md", "content": "- Held for review\n"}
    claude().read("kiln.md", KILN).call("Write", arguments, details={"type": "update", "staged": True})
    assert accesses(sessions()) == [("read", "kiln.md")]
