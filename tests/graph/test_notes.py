"""What ordinary notes put in the graph: the names that they answer to, their types and their typed items."""

import pytest

from pmm_desktop.text.parsing.parser import parse
from tests.support import edges_of, nodes_of


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("short_answers.md", "Be brief."),
        ("a.md", "---\nname: short-answers\ndescription: Why: it is not YAML\n---\n"),
        ("a.md", '---\r\nTitle: "Short Answers"\r\n---\r\n'),
        ("a.md", "---\naliases:\n- brief\n- short answers\n---\n"),
        ("a.md", "---\naliases: brief, short-answers\n---\n"),
        ("a.md", "---\nmetadata:\n  name: short-answers\n---\n"),
        ("a.md", "---\npermalink: /short-answers\n---\n"),
        ("a.md", "- alias:: [[brief]], [[Short answers]]\n- Be brief."),
        ("a.md", "\n# Short answers\n"),
    ],
)
def test_a_link_finds_a_note_by_any_name_that_it_declares(pmm, vault, path, text):
    graph = pmm.json("graph", vault.write({"from.md": "[[short-answers]]", path: text}))
    assert ("from.md", path) in edges_of(graph, "link")
    assert "short-answers" not in nodes_of(graph)


def test_a_name_that_several_declare_means_the_near_one_or_none(pmm, vault):
    named = "---\nname: style\n---\n"
    vault.write({"a/x.md": named, "b/x.md": named, "a/from.md": "[[style]]", "from.md": "[[style]]"})
    assert edges_of(pmm.json("graph", vault), "link") == {("a/from.md", "a/x.md")}


def test_a_link_follows_a_note_that_was_renamed_and_declares_its_old_name(pmm, vault):
    first = vault.commit({"from.md": "[[style]]", "style.md": "x"})
    vault.commit({"style.md": None, "user_style.md": "---\nname: style\n---\nx"})
    assert edges_of(pmm.json("graph", vault), "link") == {("from.md", "user_style.md")}
    assert edges_of(pmm.json("graph", vault, "--at", first), "link") == {("from.md", "style.md")}


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("## Decisions\n- Use REST\n  - It is simple\n- **Why:** speed\n- [ ] Pick a port", ["decision Use REST"]),
        ("### 🔑 KEY DECISIONS (so far):\n1. Use REST", ["decision Use REST"]),
        ("## Entscheidungen\n* REST\n## 经验教训\n- 先备份", ["decision REST", "lesson 先备份"]),
        ("## Rules\n### Git\n- Never force\n## Other\n- No rule", ["instruction Never force"]),
        ("## Lessons\n### Cool the kiln down slowly\n- It cracked", ["lesson Cool the kiln down slowly"]),
        ("- a\n**Lessons learned:**\n- Back up\n\nThen lunch.\n\n- Soup", ["lesson Back up"]),
        ("# Decision Log\nSee below.\n\n[2026-03-10 12:00:00] - Use REST", ["decision Use REST"]),
        (
            "## Decisions\n**2026-03-10 — Use REST**\n- It is simple\n\n**2026-03-11**\n- No ORM",
            ["decision Use REST", "decision No ORM"],
        ),
        ("## Open decisions\n- Which port?\n## Decision process\n- Vote", []),
        ("# On architecture decisions\n## Context\n- It is slow", []),
    ],
)
def test_items_under_a_heading_that_says_what_they_are(text, items):
    assert [f"{entry.fact.kind} {entry.fact.title}" for entry in parse(text) if entry.fact] == items


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("## 10. März 2026\n- a", ["03-10"]),
        ("**2026-03-10**\n- a\n**11 March 2026:**\n- b\n\n**Ideas**\n- c", ["03-10", "03-11", ""]),
        ("**Tuesday, March 10, 2026 — Firing**\n\n- a\n\n**Decisions**\n- b\n\n## Next\n- c", ["03-10", "03-10", ""]),
        ("- **2026-03-10**\n  - a\n- b", ["03-10", "03-10", ""]),
        ("*2026-03-10*\n- a\n\n2026-03-11 (Wed):\n- b", ["03-10", "03-11"]),
        ("**Updated 2026-03-10**\n- a", [""]),
    ],
)
def test_a_date_above_items_is_theirs(text, dates):
    assert [entry.date[5:] for entry in parse(text) if entry.kind == "item"] == dates


def test_an_item_is_a_node_that_links_to_what_it_names(pmm, vault):
    journal = "## Decisions\n- Fire the Big Kiln on [[Gas]], by notes/plan.md and its state\n"
    files = {"notes/plan.md": "", "Big Kiln.md": "", "state.md": "", "skills/a/SKILL.md": journal}
    graph = pmm.json("graph", vault.write(files | {"memory/2026-03-10.md": journal}))
    [decision] = [node for node in graph["nodes"] if node["metadata"].get("kind") == "decision"]
    assert (decision["type"], decision["metadata"]["date"]) == ("concept", "2026-03-10")
    assert decision["metadata"]["sources"] == [{"file": "memory/2026-03-10.md", "line": 2}]
    named = {(decision["id"], target) for target in ("Gas", "notes/plan.md", "Big Kiln.md")}
    assert edges_of(graph, "mention") == {("memory/2026-03-10.md", decision["id"]), *named}


def test_an_item_is_a_decision_from_when_its_heading_says_so(pmm, vault):
    for heading in ("Ideas", "Decisions", "Key decisions"):
        vault.commit({"MEMORY.md": f"## {heading}\n- Use REST\n"})
    assert nodes_of(pmm.json("graph", vault))["decision::Use REST"]["presence"] == [[1, 2]]
