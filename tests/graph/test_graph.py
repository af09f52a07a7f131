from collections import Counter

import pytest

from tests.support import edges_of

DECISION = "decision:2026-03-16:Fire the Kiln at night"


def by_id(graph):
    return {node["id"]: node for node in graph["nodes"]}


def test_types_follow_the_priority_and_metadata_merges(pmm, pottery):
    nodes = by_id(pmm.json("graph", pottery))
    types = {name: nodes[name]["type"] for name in ("Ana", "Kiln", "Loading", "PR #30", "PR #31", DECISION)}
    assert list(types.values()) == ["person", "tool", "process", "concept", "concept", "concept"]
    assert nodes["Ana"]["metadata"] == {
        "role": "Potter",
        "writtenAs": "Ana (ana-dev)",
        "sources": [{"file": "memory/assets.md", "line": 7}, {"file": "memory/graph.md", "line": 11}],
    }
    assert nodes[DECISION]["metadata"]["kind"] == "decision"
    assert nodes["Glaze"]["clusters"] == ["firing"]
    assert "firstSeen" not in nodes["Ana"]


def test_records_are_tied_to_what_they_name(pmm, pottery):
    assert edges_of(pmm.json("graph", pottery), "mention") == {
        (DECISION, "Kiln"),
        ("Loading", "Bisque"),
        ("event:2026-03-15:Bought an Oven for drying", "Oven"),
        ("event:2026-03-17:The Thermocouple broke in production", "Thermocouple"),
    }


@pytest.mark.parametrize(
    ("scope", "nodes", "edges"),
    [("graph", 6, {"relationship": 4}), ("clusters", 5, {"similarity": 2}), ("timeline", 4, {"temporal": 3})],
)
def test_scopes(pmm, pottery, scope, nodes, edges):
    graph = pmm.json("graph", pottery, "--scope", scope)
    assert (len(graph["nodes"]), Counter(edge["type"] for edge in graph["edges"])) == (nodes, edges)


def test_notes_link_and_unresolved_names_are_concepts(pmm, vault):
    vault.write({"a.md": "[[B]] [[Idea]] see c.md, [[a]]", "x/b.md": "[[idea]] [[B]]", "c.md": ""})
    graph = pmm.json("graph", vault)
    assert edges_of(graph, "link") == {("a.md", "x/b.md"), ("a.md", "c.md"), ("a.md", "Idea"), ("x/b.md", "Idea")}
    assert by_id(graph)["Idea"]["type"] == "concept"


def test_the_real_vault(pmm, real_vault):
    graph = pmm.json("graph", real_vault)
    edges = Counter(edge["type"] for edge in graph["edges"])
    kinds = Counter(node["metadata"].get("kind", node["type"]) for node in graph["nodes"])
    assert (edges["relationship"], edges["similarity"], len(graph["clusters"])) == (220, 19, 10)
    assert [kinds[k] for k in ("decision", "lesson", "instruction", "event", "process", "person")] == [
        43,
        16,
        6,
        80,
        9,
        2,
    ]
    steps = pmm.json("graph", real_vault, "--scope", "graph")["timeline"]
    assert (len(steps), steps[0]["edgeCount"], steps[-1]["edgeCount"]) == (25, 48, 220)


def test_every_commit_of_a_year_is_exact(pmm, year):
    folder, truth = year
    assert [step["edgeCount"] for step in pmm.json("graph", folder, "--scope", "graph")["timeline"]] == truth[
        "relationship_edges"
    ]
