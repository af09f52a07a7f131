"""The API for scripts, as docs/python.md shows it."""

import json
import re
from contextlib import closing
from datetime import date
from pathlib import Path

from pmm_desktop.workspace import AttentionView, MemoryView, Restore, Scope, Source, Workspace

MANUAL = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")
LESSONS = "memory/lessons.md"


def test_the_manual_lists_every_method_and_there_are_few():
    methods = {name for name in vars(Workspace) if not name.startswith("_")}
    assert methods == set(re.findall(r"(?:\||,) `(\w+)\(", MANUAL))
    assert len(methods) <= 30


def test_the_example_runs(vault, monkeypatch, capsys):
    vault.write({"MEMORY.md": "- We fire the kiln on Tuesday nights\n" * 2})
    monkeypatch.setattr("sys.argv", ["example", str(vault.path)])
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "- We fire the kiln on Tuesday nights",
        "Deleted 1 line from MEMORY.md.",
        "0 findings are left",
    ]


def test_a_method_gives_what_its_command_prints(pottery, pmm):
    first = pottery.commit({"memory/2026-03-01.md": "The Solar Kiln is in lessons.md and graph.md."})
    pottery.commit({LESSONS: "# Lessons\n"})
    with closing(Workspace(pottery.path)) as workspace:
        assert all(progress.done <= progress.total for progress in workspace.load(history=True, changes=True))
        for command in ("subjects", "digest", "changes", "budget", "sessions"):
            assert json.loads(getattr(workspace, f"{command}_json")()) == pmm.json(command, pottery)
        assert workspace.changes_text() == pmm("changes", pottery).stdout.strip()
        edges = json.loads(workspace.graph_json(Scope.GRAPH, first))["edges"]
        assert len(edges) == workspace.graphml(Scope.GRAPH).count(b"<edge") == 4
        assert all(workspace.standalone_page(view).startswith(b"<!-- pmm") for view in (MemoryView(), AttentionView()))
        assert json.loads(workspace.attention_json(frozenset(Source), date(2026, 3, 2)))["journalCount"] == 1
        assert (workspace.emerging(), workspace.ask("cracks", 1, True).hits[0].revision) == ([], first)
        assert [pocket.name for pocket in workspace.promote("solar kiln")[1].pockets] == ["solar kiln"]

        [finding] = workspace.findings()
        assert workspace.plan(Restore(finding.changes)).edits == workspace.plan_fixes([finding.id]).edits != ()
        workspace.dismiss_findings([finding.id])
        assert (finding.rule, workspace.findings()) == ("append-only", [])


def test_a_vault_that_was_loaded_without_history_gives_results_without_it(pottery):
    pottery.commit()
    pottery.commit({LESSONS: ""})
    with closing(Workspace(pottery.path)) as workspace:
        list(workspace.load(history=False))
        assert json.loads(workspace.graph_json())["timeline"] == []
        assert [item["file"] for item in json.loads(workspace.digest_json())["items"]] == [LESSONS]
