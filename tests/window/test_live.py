"""The window while its project changes under it."""

import itertools
import math
import random
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from PySide6.QtWidgets import QDialog

from pmm_desktop.files.settings import read_settings
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage, SubjectName
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from pmm_desktop.ui.state import Place
from tests.support import stored_bytes

GRAPH = "memory/graph.md"
#: All that the page knows of its scene, in no particular order.
CONTENT = """(s => [
    s.nodes.map(n => [n.id, n.label, n.group, n.presence, n.detail, n.sessions, n.edges.length, n.radius.toFixed(3)]),
    s.edges.map(e => [e.source.id, e.target.id, e.kind, e.presence, e.label, e.section, s.evidence[e.index]]),
    s.hulls.map(h => [h.name, h.members.map(n => n.id)]),
].map(rows => rows.map(row => JSON.stringify(row)).sort())
    .concat([s.steps, s.groups, s.projects, s.sections]))(graph.shown.scene)"""


def after(app, change):
    version = app.state.connection.status.version
    change()
    app.until(lambda: app.state.connection.status.version > version)
    app.settle()


@pytest.mark.parametrize("view", [MemoryView(), AttentionView()], ids=["memory", "attention"])
def test_a_page_that_got_differences_shows_what_a_new_one_does(launch, pottery, view):
    pottery.commit({"memory/2026-03-01.md": "Read a.md and b.md", "a.md": "[[b]]", "b.md": ""})
    app = launch().open(pottery)
    app.state.show(view)
    app.settle().js("(window.first = graph.shown.scene, 0)")
    for change in (
        lambda: pottery.write({"c.md": "[[a]] [[Idea]]", "memory/2026-03-02.md": "Deployed c.md, b.md and a.md"}),
        lambda: pottery.append("memory/vectors.md", "Cluster: tools → [[[Kiln]], [[Rib]]] | theme: x\n"),
        lambda: pottery.write({"c.md": None, "memory/2026-03-01.md": "Read b.md"}),
        lambda: pottery.edit(GRAPH, "[[Ana]] → owns → [[Kiln]]\n", "").commit(),
    ):
        after(app, change)
    assert app.js("graph.shown.scene === first")
    fresh = launch().open(pottery)
    fresh.state.show(view)
    assert app.js(CONTENT) == fresh.settle().js(CONTENT)
    app.window.graph.reload()
    assert app.settle().js(CONTENT) == fresh.js(CONTENT)


def test_forty_new_links_in_quick_succession_settle_near_their_neighbours(launch, vault):
    chance = random.Random(0)
    app = launch().open(
        vault.write({GRAPH: "".join(f"[[N{n}]] → r → [[N{chance.randrange(n)}]]\n" for n in range(1, 120))})
    )
    before, anchors = app.positions(), {f"New{n}": f"N{chance.choice([0, 0, n])}" for n in range(40)}
    for name, anchor in anchors.items():
        vault.append(GRAPH, f"[[{name}]] → r → [[{anchor}]]\n")
        app.qtbot.wait(200)  # This paces the writer, so that links arrive while others still move.
    app.until(lambda: "New39" in app.nodes())
    placed = app.settle().positions()
    assert {name: placed[name] for name in before} == before
    assert max(math.dist(placed[name], placed[anchor]) for name, anchor in anchors.items()) < 160
    assert min(math.dist(placed[a], placed[b]) for a, b in itertools.product(anchors, placed) if a != b) > 10
    app.wait_for_stored_positions()
    app.close()
    again = launch().open(vault).positions()
    assert all(math.dist(again[name], at) < 2 for name, at in placed.items())


def test_a_hard_reset_raises_the_alarm(app, vault):
    vault.commit({"MEMORY.md": "- The key is under the blue pot\n"})
    panel = app.open(vault).go(Place.HISTORY)
    next(button for button in panel.which.buttons if button.text() == "Removed").click()
    after(app, lambda: vault.edit("MEMORY.md", "blue", "red"))
    after(app, lambda: vault.append("MEMORY.md", "- Ana is allergic to wasps\n").commit())
    vault.git("reset", "--hard", "HEAD~1")
    app.until(lambda: app.banner() == "Lost: “Ana is allergic to wasps”" and panel.list.rows)
    assert [row.value.excerpt for row in panel.list.rows if row.value] == ["Ana is allergic to wasps"]


def test_erasing_the_snapshots_leaves_a_deleted_key_in_none_of_the_apps_files(app, pmm, pottery, home):
    app.open(pottery.append("memory/timeline.md", "**2026-03-20** — The key is zebrakey\n"))
    pmm("viz", pottery, "--no-open")
    pmm("graph", pottery.age())
    app.state.prefer_for_vault(recent_queries=("zebrakey",))
    after(app, lambda: pottery.edit("memory/timeline.md", "**2026-03-20** — The key is zebrakey\n", ""))
    pmm("query", pottery, "key", "--history")
    assert b"zebrakey" in stored_bytes(home)
    app.act("Edit: Preferences…").dialog(PreferencesDialog).erase.click()
    after(app, lambda: app.confirm(app.dialog()))
    assert "zebrakey" not in str(app.positions())
    app.close()
    assert list(home.glob("cache/positions/*"))
    assert b"zebrakey" not in stored_bytes(home)


def test_protection_from_above_the_project_holds_at_once(app, vault):
    vault.write({"memory/config.md": "", "memory/people/ana.md": "", "memory/people/bo.md": ""}).age()
    assert app.open(vault.path / "memory/people").nodes() == {"ana.md", "bo.md"}
    app.look_again()
    vault.write({"memory/config.md": "- bo.md: protected"})
    app.until(lambda: app.nodes() == {"ana.md"})


def test_a_renamed_project_keeps_when_it_was_last_looked_at(launch, vault, tmp_path):
    vault.commit({"a.md": "first"})
    vault.commit({"b.md": "second"})
    first = launch().open(vault)
    first.choose(Place.HISTORY, "b.md")
    first.close()
    vault.commit({"c.md": "third"}, when=f"@{int(time.time()) + 1} +0000")
    app = launch().open(vault.path.rename(tmp_path / "renamed"))
    assert app.state.vault_preferences.seen_time
    rows = app.go(Place.HISTORY).list
    app.until(lambda: rows.rows)
    assert [(row.value.file, row.trailing) for row in rows.rows if row.value] == [("c.md", "New"), ("b.md", "")]


def test_every_menu_opens_twice_and_every_action_runs(app, pottery, monkeypatch):
    def bring_into_sight(name):
        """Show what an action works on: the attention map, a subject's page, or a note beside the graph."""
        if "emerging" in name or "scheduled" in name:
            app.go(Place.ATTENTION)
            return
        app.go(Place.GRAPH)
        app.settle().state.read(SubjectName("Kiln") if "subject" in name else Passage(GRAPH))
        app.wait_for_replies()

    monkeypatch.setattr("pmm_desktop.ui.reader.panel.open_file", lambda *_: None)
    pottery.commit()
    window = app.open(pottery).window
    menus = [window.menus.project, window.menus.agents, *(action.menu() for action in window.menuBar().actions())]
    ran = set()
    for name, action in window.menus.actions.items():
        for menu in menus * 2:
            menu.popup(window.pos())
            menu.hide()
        if not action.isEnabled():
            bring_into_sight(name)
        if action.isEnabled() and name != "File: Quit":
            app.act(name).wait_for_replies()
            ran.add(name)
        for dialog in window.findChildren(QDialog):
            dialog.reject()
        if app.reader.is_editing:
            app.decide("Cancel")
        if app.state.root != pottery.path:
            app.open(pottery)
    assert window.menus.actions.keys() - ran == {"File: Quit", "Edit: Undo", "Edit: Redo"}
    app.settle().act("File: Quit")
    assert not window.isVisible()


def test_a_write_that_waits_for_loading_is_made_before_the_window_closes(app, pottery):
    app.window.opener.open(pottery.path)
    app.state.connection.write(Call(features.repair.settings.always_recall), then=print)
    app.state.connection.write(Call(features.repair.settings.dismiss_phrase, "tea break"), then=print)
    app.close()
    assert "- Mode: auto" in pottery.text("memory/config.md")
    assert read_settings(pottery.path).emerging.dismissed == ("tea break",)


@pytest.mark.slow
def test_the_worker_ends_when_the_window_is_killed_in_the_middle_of_a_long_call(pottery):
    code = f"""
import itertools, pathlib
from pmm_desktop.graph.scene.views import MemoryView
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Ask, Open, Status
from pmm_desktop.service.process import WorkerProcess
worker = WorkerProcess(Open(pathlib.Path({str(pottery.path)!r}), MemoryView()))
worker.listen(lambda report: isinstance(report, Status) and print(worker.process_id, flush=True))
input()
worker.send(Ask("long", Call(features.graph.attention.of_vault.matching, itertools.repeat(""))))
input()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as window:
        worker = psutil.Process(int(window.stdout.readline()))
        window.stdin.write(b"\n")
        window.stdin.flush()
        while worker.cpu_percent(0.2) < 20:
            assert window.poll() is None
        window.kill()
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
