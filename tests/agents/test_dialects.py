"""Each agent's entries, links and types, in its sample."""

from tests.support import edges_of, nodes_of


def kinds(graph):
    return {name: node["metadata"].get("kind", node["type"]) for name, node in nodes_of(graph).items()}


def relations(graph):
    return {(e["source"], e["label"], e["target"]) for e in graph["edges"] if e["type"] == "relationship"}


def test_claude_code(pmm, sample):
    graph = pmm.json("graph", sample("claude-code"))
    assert kinds(graph) == {
        "AGENTS.md": "file",
        "MEMORY.md": "file",
        "feedback_no_mocks.md": "feedback",
        "user.md": "user",
    }
    assert {node["type"] for node in graph["nodes"]} == {"file"}
    assert ("user.md", "feedback_no_mocks.md") in edges_of(graph, "link")


def test_openclaws_wiki(pmm, sample):
    graph = pmm.json("graph", sample("openclaw-wiki"))
    assert relations(graph) == {("entities/ana.md", "teaches", "concepts/raku.md")}
    assert edges_of(graph, "mention") == {("concepts/raku.md", "claim::Raku ware is not watertight")}
    assert nodes_of(graph)["entities/ana.md"]["type"] == "person"


def test_hermes(pmm, sample):
    vault = sample("hermes")
    first = vault.commit()
    vault.edit("MEMORY.md", "Glazes in stock:\n\n- celadon\n- tenmoku\n§\n", "")
    changes = pmm.json("changes", vault, "--since", first)["changes"]
    assert [(c["kind"], c["line"], c["text"]) for c in changes] == [
        ("removed", 3, "Glazes in stock:\n\n- celadon\n- tenmoku")
    ]


def test_serena(pmm, sample):
    vault = sample("serena")
    links = {("index.md", "core.md"), ("index.md", "firing/schedule.md"), ("firing/schedule.md", "core.md")}
    assert edges_of(pmm.json("graph", vault), "link") == links
    vault.append("core.md", "Write `mem:<name>`, as in `mem:gone`. Set mem:512m.\n")
    assert [found["message"].partition(",")[0] for found in pmm.json("check", vault)["findings"]] == [
        "It links to gone"
    ]


def test_basic_memory(pmm, sample):
    graph = pmm.json("graph", sample("basic-memory"))
    assert relations(graph) == {("api.md", "depends_on", "cache.md"), ("api.md", "part of", "Studio")}
    assert edges_of(graph, "link") == {("cache.md", "api.md")}
    typed = {n["id"]: n["metadata"]["category"] for n in graph["nodes"] if "category" in n["metadata"]}
    assert typed == {"decision::Use REST": "decision", "observation::The Reading Cache may go stale": "risk"}
    assert ("observation::The Reading Cache may go stale", "cache.md") in edges_of(graph, "mention")


def test_logseq(pmm, sample):
    graph = pmm.json("graph", sample("logseq"))
    assert set(kinds(graph).values()) == {"file"}
    assert len(edges_of(graph, "link")) == 6
    assert nodes_of(graph)["pages/glaze___celadon.md"]["label"] == "glaze/celadon"


def test_obsidian(pmm, sample):
    vault = sample("obsidian")
    links = {("Kiln.md", "Node.js"), ("Studio/Days/10-03-26 Tue.md", "Kiln.md")}
    assert edges_of(pmm.json("graph", vault), "link") == links
    assert pmm.json("query", vault, "lit")["results"][0]["date"] == "2026-03-10"
