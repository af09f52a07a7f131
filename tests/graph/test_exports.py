import json
import os
import re
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtWebEngineWidgets import QWebEngineView

from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from tests.subjects.workshop import commit_workshop
from tests.support import KEY, loaded

HOSTILE = "</script><script>document.title='owned'</script>"


def map_with_timeout(qtbot, page, expression):
    """The value of an expression in a page that is opened from disk, once its graph is at rest."""
    qtbot.addWidget(view := QWebEngineView())
    view.resize(900, 600)
    view.show()
    view.load(QUrl.fromLocalFile(page))
    seen, probe = [], f"window.graph?.shown && !graph.isBusy && JSON.stringify({expression})"
    qtbot.waitUntil(lambda: view.page().runJavaScript(probe, 0, seen.append) or any(seen), timeout=40_000)
    return json.loads(next(filter(None, seen)))


def test_an_unchanged_vault_reuses_its_page(pmm, pottery):
    pottery.commit()
    page = Path(pmm("viz", pottery, "--no-open", "--scope", "graph").stdout.strip())
    written = page.stat().st_mtime_ns
    assert page.read_text("utf-8").startswith(f"<!-- pmm-cache: {pottery.git('rev-parse', 'HEAD:memory')} graph -->\n")
    pmm("viz", pottery, "--no-open", "--scope", "graph")
    assert page.stat().st_mtime_ns == written
    pmm("viz", pottery.append("memory/graph.md", "[[Slip]] → on → [[Kiln]]\n"), "--no-open", "--scope", "graph")
    assert '"Slip"' in page.read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "nodes"), [([], 16), (["--subjects"], 18)])
def test_the_page_works_from_disk_and_holds_no_bodies(pmm, pottery, tmp_path, qtbot, flags, nodes):
    pottery.commit()
    pottery.append("memory/graph.md", f"[[{HOSTILE}]] → on → [[Kiln]]\n").commit()
    pmm("viz", pottery, *flags, "--no-open", "--output", page := tmp_path / "page.html")
    assert "Power is cheaper" not in page.read_text("utf-8")
    placed = "graph.shown.scene.nodes.filter(n => n.x > -Infinity).map(n => n.id)"
    title, slider_is_hidden, placed = map_with_timeout(qtbot, page, f"[document.title, slider.hidden, {placed}]")
    assert (title, slider_is_hidden, len(placed), HOSTILE in placed) == ("vault · PMM Desktop", False, nodes, True)


def held_by(page):
    return json.loads(re.search(r'id="export"[^>]*>(.*?)</script>', page.decode())[1])


def test_the_page_holds_subjects_and_links_and_says_whose_memory_and_of_when(pottery):
    pottery.commit(when="2026-03-18T10:00:00+00:00")
    with loaded(pottery) as workspace:
        links, subjects, timeline = (
            held_by(workspace.standalone_page(view))
            for view in (MemoryView(), MemoryView(by_subject=True), MemoryView(Scope.TIMELINE))
        )
    assert (links["name"], links["agent"], links["day"]) == ("vault", "Poor Man's Memory", "2026-03-18")
    assert [scene["arrangement"] for scene in links["scenes"]] == ["regions", "force"]
    assert (links["first"], subjects["first"], subjects["scenes"]) == (2, 1, links["scenes"])
    assert ([scene["arrangement"] for scene in timeline["scenes"]], timeline["first"]) == (["timeline"], 1)


@pytest.mark.parametrize("view", [MemoryView(), AttentionView()], ids=["memory", "attention"])
def test_a_credential_that_names_a_subject_is_masked_in_its_id_too(vault, view):
    cluster = f"Cluster: {KEY} → [[[Glaze]], [[Bisque]]] | theme: heat\n"
    notes = {f"projects/{KEY}/README.md": f"# {KEY}\n\nAbout {KEY}\n", f"projects/{KEY}/more.md": "More"}
    commit_workshop(vault).commit(notes | {"memory/vectors.md": cluster, "memory/graph.md": "[[A]] → r → [[B]]\n"})
    with loaded(vault) as workspace:
        page = workspace.standalone_page(view).decode()
    assert ("subject:[credential 1]" in page, KEY[3:15].lower() in page.lower()) == (True, False)


@pytest.mark.slow
def test_an_exported_map_offers_nothing_that_needs_the_app(vault, tmp_path, qtbot):
    def shown_by(page):
        (path := tmp_path / "map.html").write_bytes(page)
        controls = "[...document.querySelectorAll('main button')].filter(b => b.offsetParent).map(b => b.textContent)"
        return map_with_timeout(qtbot, path, f"[document.querySelector('main').innerText, {controls}]")

    with loaded(vault.write({"a.md": "x"})) as workspace:
        words, controls = shown_by(workspace.standalone_page(AttentionView()))
    assert ("No sessions to map" in words, "Transcripts" in words, controls) == (True, False, ["−", "+", "Fit"])
    with loaded(commit_workshop(vault)) as workspace:
        words, controls = shown_by(workspace.standalone_page(AttentionView()))
    assert ("Solar Kiln" in words, controls) == (True, ["−", "+", "Fit"])


def test_a_page_of_notes_with_no_subjects_or_history_has_one_view_and_the_day_of_the_last_save(vault):
    saved = datetime(2026, 2, 3, 12).timestamp()
    os.utime(vault.write({"a.md": "x"}).path / "a.md", (saved, saved))
    with loaded(vault) as workspace:
        held = held_by(workspace.standalone_page(MemoryView(by_subject=True)))
    assert (held["agent"], held["day"], len(held["scenes"]), held["first"]) == ("", "2026-02-03", 1, 1)


def test_graphml(pottery):
    with loaded(pottery.append("memory/graph.md", "[[a<&\x01]] → on → [[Kiln]]\n")) as workspace:
        root = ElementTree.fromstring(workspace.graphml(Scope.GRAPH))
    names = names_by_id(root)
    nodes = set(names.values())
    ends = [(names[edge.get("source")], names[edge.get("target")]) for edge in root.findall(".//{*}edge")]
    assert (len(ends), ends[-1], {end for pair in ends for end in pair}) == (5, ("a<&\ufffd", "Kiln"), nodes)


def names_by_id(root):
    return {node.get("id"): node.findtext("{*}data[@key='node-name']") for node in root.findall(".//{*}node")}


def test_graphml_has_valid_ids_and_keeps_the_names(pottery):
    pottery.append("memory/graph.md", f"[[a/b c]] → on → [[{KEY}]]\n")
    with loaded(pottery) as workspace:
        graphml, graph = workspace.graphml(), json.loads(workspace.graph_json())
    assert KEY[3:15].encode() not in graphml
    root = ElementTree.fromstring(graphml)
    names = names_by_id(root)
    assert all(re.fullmatch(r"[\w.:-]+", token, re.ASCII) for token in names)
    assert "a/b c" in names.values()
    assert list(names.values()) == [node["id"] for node in graph["nodes"]]
    for end in ("source", "target"):
        assert [names[edge.get(end)] for edge in root.findall(".//{*}edge")] == [edge[end] for edge in graph["edges"]]
