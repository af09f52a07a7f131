import json
import subprocess
import sys
from pathlib import Path

import pytest

from pmm_desktop.service.demo import make_demo
from pmm_desktop.storage.folders import demo_folder


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["graph", "{}/missing"], "No such file"),
        (["graph", "{}", "--scope", "wide"], "invalid choice"),
        (["graph", "{}", "--at", "nowhere"], "no revision"),
        (["attention", "{}", "--today", "2026-02-30"], "not a date"),
        (["sessions", "{}", "--transcripts", "{}/missing"], "not a folder"),
        (["attention", "{}", "--sources", "dreams"], "not journals"),
        (["attention", "{}", "--output", "{}/missing/map.json"], "Can't write"),
        (["query", "{}", "kiln", "--limit", "-1"], "whole number"),
        (["changes", "{}", "--since", "2026-13-01"], "not a date"),
        (["dance", "{}"], "invalid choice"),
    ],
)
def test_bad_input_exits_2_with_one_line(pmm, pottery, arguments, cause):
    pottery.commit()
    done = pmm(*(argument.format(pottery.path) for argument in arguments))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_a_home_folder_needs_force(pmm):
    Path.home().mkdir()
    assert "--force" in pmm("graph", Path.home()).stderr
    assert "no .md files" in pmm("graph", Path.home(), "--force").stderr


def test_vault_text_cant_drive_the_terminal(pmm, vault):
    vault.write({"a.md": "otters \x1b[2J \x9b2J"})
    printed = pmm("query", vault, "otters dump").stdout + pmm("query", vault, "otters", "--json").stdout
    assert not {"\x1b", "\x9b"} & set(printed)
    assert pmm.json("query", vault, "otters")["results"][0]["text"] == vault.text("a.md")


def test_queries_from_standard_input_and_no_qt(pottery):
    code = "import sys; from pmm_desktop.cli.main import main; main(); assert 'PySide6' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", code, "query", pottery, "-", "--limit", "1"],
        input=b"cheaper\r\nsince 2026-02-30\n\nzebra",
        capture_output=True,
        check=True,
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [len(reply["results"]) for reply in replies] == [1, 0, 0, 0]
    assert {key: value for key, value in replies[0]["results"][0].items() if key != "text"} == {
        "file": "memory/decisions.md",
        "line": 10,
        "date": "2026-03-16",
        "attribution": "user:ana",
        "attributions": ["user:ana"],
        "via": "direct",
        "commit": None,
        "loads": "start",
    }


def test_the_demo_shows_every_feature(pmm):
    make_demo(demo := demo_folder())
    graph = pmm.json("graph", demo)
    assert {edge["type"] for edge in graph["edges"]} == {"relationship", "similarity", "link", "mention", "temporal"}
    assert (graph["timeline"][-1]["timestamp"] - graph["timeline"][0]["timestamp"]) // 86400 == 177
    assert "Night Paddle" in [row["phrase"] for row in pmm.json("emerging", demo, "--limit", "3")["emerging"]]
    assert {found["rule"] for found in pmm.json("check", demo)["findings"]} == {
        "not-loaded",
        "reversed",
        "lost",
        "contradiction",
        "proposal",
    }
    assert [(item["kind"], item["file"]) for item in pmm.json("digest", demo)["items"][:2]] == [
        ("lost", "memory/preferences.md"),
        ("reversed", "memory/preferences.md"),
    ]
    assert pmm.json("budget", demo)["files"][0]["unloaded"]
    logs = demo.with_name("Tidewater transcripts")
    assert {session["automatic"] for session in pmm.json("sessions", demo, "--transcripts", logs)["sessions"]} == {
        True,
        False,
    }
    assert "tide board" in pmm("query", demo, "spare key", "--history").stdout
    assert "red dry bag" in pmm("query", demo, "wasp", "--history").stdout
