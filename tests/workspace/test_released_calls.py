"""A program written against release 1.0's `Workspace`, with that release's imports."""

import json
from contextlib import closing
from datetime import date

import pytest

from pmm_desktop.files.settings import Pocket, Settings
from pmm_desktop.graph.attention.sessions import Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.shapes import View
from pmm_desktop.problems import Stage
from pmm_desktop.text.place import Place
from pmm_desktop.workspace import StageNeededError, Workspace
from pmm_desktop.workspace.periods import Day, LastWeek, SinceLastLook, Steps

LESSONS = "memory/lessons.md"


def test_every_public_method(pottery):
    first = pottery.commit({"memory/2026-03-01.md": "The Solar Kiln is in lessons.md and graph.md."})
    pottery.commit({LESSONS: "# Lessons\n"})
    with closing(Workspace(pottery.path)) as w:
        assert all(progress.done <= progress.total for progress in w.load(history=True, changes=True))
        assert [w.scene(view).key for view in (View(), View(True), View(scope=Scope.GRAPH))] == [
            "memory/full",
            "attention/commits+journals/",
            "memory/graph",
        ]
        assert len(json.loads(w.graph_json(Scope.GRAPH, first))["edges"]) == w.graphml(Scope.GRAPH).count(b"<edge") == 4
        assert w.standalone_page(View(is_attention=True)).decode().startswith(w.page_heading(Scope.FULL))
        assert w.read(Place(LESSONS, 3, first)).marked.text.endswith("slowly.")
        assert w.read_node("Kiln", None).place.path == "memory/assets.md"
        assert len(w.read_at_step(Place(LESSONS), "", 0).blocks) == 2
        assert "Ana" in w.nodes_at(w.read_node("Ana", None).place)
        assert (w.step_at(first), w.location(LESSONS)) == (0, str(pottery.path / LESSONS))
        assert b"Stoneware" in w.content(Place(LESSONS, revision=first))
        assert json.loads(w.attention_json(frozenset(Source), date(2026, 3, 2)))["journalCount"] == 1
        assert (w.emerging(None), w.candidate("solar kiln").recurring.days) == ([], ["2026-03-01"])
        assert w.matching(["memory/less*"]) == [LESSONS]
        assert (w.ask("cracks", 1, True).hits[0].commit, "in lessons" in w.completions()) == (first, True)
        for period in (Steps(1), Day(), LastWeek(), SinceLastLook()):
            assert [row.file for row in w.account(period, frozenset({"removed"})).rows] == [LESSONS]
        assert (w.forgotten("lid").counts, w.losses()) == ({"removed": 1}, {LESSONS: 1})
        assert [finding.rule for finding in w.checkup().findings] == ["append-only"]
        assert w.promote("solar kiln", Pocket("Sun"))[1] == w.settings() == w.dismiss("x")[0]
        assert w.replace_settings(w.settings(), Settings())[1] == w.settings()
        w.always_recall()
        w.erase_snapshots()
        assert (w.snapshot_size(), w.losses()) == (0, {LESSONS: 1})


def test_a_method_loads_what_it_needs_unless_told_not_to(pottery):
    pottery.commit()
    pottery.commit({LESSONS: ""})
    with closing(Workspace(pottery.path)) as workspace:
        list(workspace.load(history=False))
        assert workspace.scene(View()).steps == []
        assert workspace.losses() == {LESSONS: 1}
    with (
        closing(Workspace(pottery.path, loads_on_demand=False)) as workspace,
        pytest.raises(StageNeededError) as raised,
    ):
        workspace.losses()
    assert raised.value.stage is Stage.CHANGES
