"""What the page says in words, and that nothing in it is hidden without a reason."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import MemoryView

GRAPH = "memory/graph.md"
VECTORS = "memory/vectors.md"
CONES = [f"Cone {number} of the long firing" for number in range(40)]


@pytest.fixture
def history(pottery):
    pottery.commit(message="begin", when="2026-03-20T10:00:00+00:00")
    pottery.append(VECTORS, "Cluster: tools → [[[Kiln]], [[Wheel]]] | theme: gear\n").commit(message="gather")
    pottery.edit(GRAPH, "[[PR #30]] → fixes → [[Kiln]]", "[[Slip]] → coats → [[Glaze]]")
    pottery.commit(message="swap", when="2026-03-22T10:00:00+00:00")
    return pottery


def labels(app):
    return set(app.settle().js("graph.renderer.labels.map(label => label.text)"))


def rows(app):
    return app.js("[...document.querySelectorAll('#rows button')].map(row => row.title || row.textContent)")


def find(app, text):
    app.window.graph.bar.find_box.setText(text)
    app.until(lambda: app.js("graph.state.find") == text)
    return app.settle()


def focus(app, node):
    app.state.select(focus=node)
    app.until(lambda: app.js("graph.state.focus") == node)
    return app.settle()


def one_hop(app):
    app.settle().click(app.place_of("#card button", "1 hop"))
    app.until(lambda: app.js("graph.depth") == 1)
    return app.settle()


def test_one_hop_names_every_neighbour_and_clearing_the_search_keeps_it(app, vault):
    app.open(vault.write({GRAPH: "".join(f"[[Kiln]] → melts → [[{cone}]]\n" for cone in CONES) + "[[A]] → r → [[B]]"}))
    before = app.positions()
    find(app, "kiln").act("Edit: Find next").until(lambda: app.js("graph.state.focus") == "Kiln")
    assert labels(one_hop(app)) >= {"Kiln", *CONES}
    assert app.js("base.style.opacity") == "1"
    for text in ("kil", ""):
        assert (find(app, text).state.selection.focus, app.nodes()) == ("Kiln", {"Kiln", *CONES})
    app.click(app.place_of("#card button", "All"))
    app.until(lambda: "A" in app.nodes())
    assert app.settle().positions() == before


def test_a_limit_on_hops_ends_with_its_card(app, pottery):
    everything, before = app.open(pottery).nodes(), app.positions()
    one_hop(focus(app, "Kiln")).click(app.place_of("#card button", "Close"))
    app.until(lambda: not app.state.selection.focus)
    app.settle().click(app.point_of("Glaze"))
    app.until(lambda: app.state.selection.focus == "Glaze")
    assert (app.settle().nodes(), app.positions()) == (everything, before)


def test_a_search_gives_a_count_or_the_reason_for_none(app, history):
    assert find(app.open(history), "thermo").text("list-title") == "2 matches"
    assert "Nothing in this view has “zzz”" in find(app, "zzz").text("list")
    assert "“PR #30” went on 22 Mar 2026" in find(app, "#30").text("list")
    app.click(app.place_of("#list-note button", "Go back"))
    app.until(lambda: rows(app) == ["PR #30"])
    find(app, "Ana").click(app.place_of("#groups button", "People"))
    app.until(lambda: "“Ana” is in People, which the legend hides" in app.text("list"))
    app.click(app.place_of("#list-note button", "Show People"))
    app.until(lambda: "Ana" in app.nodes())


def test_an_empty_canvas_says_why_and_offers_the_way_back(app, vault):
    app.open(vault.write({"a.md": "[[b]]", "b.md": ""})).click(app.place_of("#groups button", "Files"))
    app.until(lambda: "The legend hides all" in app.text("notice"))
    app.click(app.place_of("#notice button"))
    app.until(lambda: app.nodes() == {"a.md", "b.md"} and not app.text("notice"))
    corner = app.settle().place_of("#stage", across=0.02)
    app.drag(corner, corner + QPoint(app.js("stage.clientWidth") * 9 // 10, 0))
    app.until(lambda: "out of sight" in app.text("notice"))
    app.click(app.place_of("#notice button"))
    app.until(lambda: not app.text("notice") and labels(app) == {"a", "b"})


def test_a_cluster_is_there_only_while_it_is_written(app, history):
    history.edit(VECTORS, "Cluster: firing → [[[Glaze]], [[Bisque]]] | theme: heat and clay\n", "").commit()
    app.open(history).state.show(MemoryView(Scope.CLUSTERS))
    for step, clusters in ((0, {"FIRING"}), (1, {"FIRING", "TOOLS"}), (None, {"TOOLS"})):
        app.state.select(step=step)
        app.until(lambda step=step: app.js("graph.state.step") == step)
        assert labels(app) & {"FIRING", "TOOLS"} == clusters


def test_back_from_now_names_the_newest_changes_and_the_keyboard_reaches_them(app, history):
    app.open(history).click(app.place_of("#back"))
    app.until(lambda: app.state.selection.step == 2)
    assert rows(app) == ["Removed: PR #30", "Added: Slip"]
    assert " ".join(app.text("caption").split()).endswith("swap In the graph +1 −1 Links +1 −1")
    for words in (("PR #30", "Removed on 22 Mar 2026"), ("Slip", "Added on 22 Mar 2026")):
        app.press(Qt.Key.Key_N)
        app.until(lambda words=words: all(word in app.text("card") for word in words))
    for step in (None, 2, 1):
        app.js("step.focus()")
        QTest.keyClick(app.surface, Qt.Key.Key_Left if step else Qt.Key.Key_Right)
        app.until(lambda step=step: app.state.selection.step == step)


def test_every_record_of_the_timeline_is_listed_and_the_card_has_its_whole_name(app, vault):
    titles = [f"Firing {n} took all night, since {'the damper stuck and ' * 12}nobody saw it" for n in range(70)]
    records = "".join(f"**2026-03-{1 + n // 3:02}** — {title}\n\n" for n, title in enumerate(titles))
    app.open(vault.write({"memory/timeline.md": f"# Timeline\n\n{records}", GRAPH: "[[A]] → r → [[B]]\n"}))
    app.state.show(MemoryView(Scope.TIMELINE))
    assert rows(app.settle()) == [*titles[:9:-1], "10 more"]
    app.js("rows.lastChild.click()")
    assert rows(app) == titles[::-1]
    app.click(app.place_of("#rows button"))
    app.until(lambda: titles[-1] in app.text("card"))
    is_whole = "name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight"
    assert app.js(f"(name => {is_whole})(card.querySelector('h2'))")
    assert any(label.startswith("Firing 69 ") for label in labels(app))
