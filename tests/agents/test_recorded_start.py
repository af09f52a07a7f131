"""What an agent's own records say that it was given at its latest start."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest

from pmm_desktop.agents.recorded_start import GivenFile, RecordedStart, last_start
from tests.transcripts import HOUR, MARCH, PROJECT, Claude, openclaw_database

WORK = Path(PROJECT)
CUT = "- Otters\n\n> WARNING: MEMORY.md is 201 lines (limit: 200). Only part of it was loaded."
INJECTED = [
    {"path": f"{PROJECT}/AGENTS.md", "missing": False, "rawChars": 90, "injectedChars": 90, "truncated": False},
    {"path": f"{PROJECT}/MEMORY.md", "missing": False, "rawChars": 30000, "injectedChars": 18000, "truncated": True},
    {"path": f"{PROJECT}/TOOLS.md", "missing": True, "rawChars": 0, "injectedChars": 40, "truncated": False},
    {"path": f"{PROJECT}/SOUL.md", "injectionStatus": "native_unverified", "injectedChars": None, "truncated": None},
]
OPENCLAWS = RecordedStart(
    MARCH, {f"{PROJECT}/AGENTS.md": GivenFile(90, False), f"{PROJECT}/MEMORY.md": GivenFile(18000, True)}
)


def report(time, **more):
    common = {"source": "run", "workspaceDir": PROJECT, "injectedWorkspaceFiles": INJECTED}
    return common | {"generatedAt": time * 1000} | more


REPORTS = {
    "agent:main:telegram:direct:7": report(MARCH - HOUR),
    "agent:main:main": report(MARCH),
    "agent:main:cron:7f": report(MARCH + 1),
    "agent:main:subagent:a1": report(MARCH + 2),
    "agent:main:discord:group:9": report(MARCH + 3),
    "agent:main:estimated": report(MARCH + 4, source="estimate"),
    "agent:boat:main": report(MARCH + 5, workspaceDir=f"{PROJECT}/boat"),
    "agent:main:damaged": report(MARCH + 6, injectedWorkspaceFiles=7),
}


def test_claude_codes_newest_start_in_that_very_folder(tmp_path):
    def session(name, hours, **more):
        return Claude(tmp_path / "-srv-pottery", PROJECT, name, MARCH + hours * HOUR, **more)

    newest = session("newest", 1).start_with({"CLAUDE.md": "窑 🔥\ud83d", "MEMORY.md": CUT})
    newest.start_with({"CLAUDE.md": "After a compaction"})
    session("helped", 2, subagent="a1").start_with({"CLAUDE.md": "-"}).path.rename(newest.path.with_stem("agent-a1"))
    session("of-the-same-name", 3).start_with({"CLAUDE.md": "-"}, cwd="/srv-pottery")
    session("with-none", 4).ask("Read the instructions")
    session("resumed", 0).start_with({"CLAUDE.md": "Older"})
    files = {f"{PROJECT}/CLAUDE.md": GivenFile(5, False), f"{PROJECT}/MEMORY.md": GivenFile(len(CUT), True)}
    assert last_start("claude-code", [tmp_path], WORK) == RecordedStart(MARCH + HOUR + 1, files)
    assert last_start("claude-code", [tmp_path], WORK / "glazes") is None
    assert last_start("codex", [tmp_path], WORK) is None


def test_only_the_newest_transcripts_are_opened(tmp_path):
    os.utime(Claude(tmp_path, PROJECT).start_with({"CLAUDE.md": "-"}).path, (MARCH, MARCH))
    assert last_start("claude-code", [tmp_path], WORK)
    for number in range(10):
        Claude(tmp_path, PROJECT, f"later{number}").ask("Hello")
    assert last_start("claude-code", [tmp_path], WORK) is None


@pytest.mark.parametrize("named", ["", "agents", "agents/main", "agents/main/sessions"])
def test_openclaws_newest_main_session_in_its_json(tmp_path, named):
    (folder := tmp_path / "agents/main/sessions").mkdir(parents=True)
    entries = {"odd": 7, "new": {}} | {key: {"systemPromptReport": value} for key, value in REPORTS.items()}
    (folder / "sessions.json").write_text(json.dumps(entries))
    assert last_start("openclaw", [tmp_path / named], WORK) == OPENCLAWS


@pytest.mark.parametrize("has_own_table", [False, True])
def test_openclaws_newest_main_session_in_its_database(tmp_path, has_own_table):
    with closing(openclaw_database(tmp_path)) as database:
        database.execute("alter table session_nodes add entry_json")
        database.execute("insert into session_nodes values ('broken', '', '', '{')")
        if has_own_table:
            database.execute("create table session_entry_snapshots (session_key, field, value_json)")
        for key, value in (REPORTS | {"spawned": report(MARCH + 7)}).items():
            entry = json.dumps({} if has_own_table else {"systemPromptReport": value})
            database.execute("insert into session_nodes values (?, ?, '', ?)", (key, key.removesuffix("ed"), entry))
            if has_own_table:
                row = key, "systemPromptReport", json.dumps(value)
                database.execute("insert into session_entry_snapshots values (?, ?, ?)", row)
    before = set(tmp_path.rglob("*"))
    assert last_start("openclaw", [tmp_path], WORK) == OPENCLAWS
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("agent", ["claude-code", "openclaw"])
@pytest.mark.parametrize(
    "data",
    [
        b"",
        bytes(range(256)) * 9,
        b'["instructions"]',
        b"[" * 9000 + b'"instructions"',
        b'{"type": "attachment", "attachment": {"type": "instructions", "files": [7, {"path": 1}]}}',
    ],
    ids=["empty", "noise", "a list", "nested", "wrong types"],
)
def test_damaged_records_give_nothing(tmp_path, agent, data):
    for name in ("s1.jsonl", "sessions.json", "openclaw-agent.sqlite"):
        (tmp_path / name).write_bytes(data)
    assert last_start(agent, [tmp_path, tmp_path / "missing", tmp_path / "s1.jsonl"], WORK) is None
