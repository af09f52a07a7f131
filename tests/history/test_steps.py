import pytest

from tests.support import Folder

AB, CD = "[[A]] → r → [[B]]\n", "[[C]] → r → [[D]]\n"
GRAPH = "memory/graph.md"


@pytest.fixture
def commits(vault):
    return [vault.commit({GRAPH: text}) for text in (AB, AB + CD, CD, AB + CD)]


def counts(pmm, folder):
    return [step["edgeCount"] for step in pmm.json("graph", folder)["timeline"]]


def test_what_was_deleted_and_restored_is_absent_in_between(pmm, vault, commits):
    graph = pmm.json("graph", vault)
    assert [(step["hash"], step["edgeCount"]) for step in graph["timeline"]] == list(
        zip(commits, [1, 2, 1, 2], strict=True)
    )
    assert graph["edges"][0]["presence"] == [[0, 1], [3, 3]]
    assert graph["metadata"]["treeHash"] == vault.git("rev-parse", "HEAD:memory")
    assert [edge["source"] for edge in pmm.json("graph", vault, "--at", "HEAD~1")["edges"]] == ["C"]


def test_uncommitted_work_is_a_last_step_and_no_cache_hides_it(pmm, vault, commits):
    vault.commit({"code.py": "x"})
    assert counts(pmm, vault.age()) == counts(pmm, vault) == [1, 2, 1, 2]
    vault.edit(GRAPH, "[[D]]", "[[E]]").age()
    graph = pmm.json("graph", vault)
    assert (graph["timeline"][-1]["hash"], graph["edges"][-1]["target"]) == ("worktree", "E")


def test_order_comes_from_first_parents_not_clocks(pmm, vault):
    vault.commit({GRAPH: AB}, when="2026-05-01T00:00:00Z")
    vault.git("checkout", "-b", "side")
    vault.commit({GRAPH: ""})
    vault.commit({GRAPH: AB + CD})
    vault.git("checkout", "main")
    vault.git("merge", "--no-ff", "side", GIT_AUTHOR_DATE="2020-01-01T00:00:00Z")
    assert counts(pmm, vault) == [1, 2]


def test_a_vault_in_a_subfolder(pmm, vault):
    for files in ({"sub/a.md": "[[b]]"}, {"other.md": ""}, {"sub/c.md": "[[a]]"}):
        vault.commit(files)
    assert counts(pmm, vault.path / "sub") == [1, 2]


def test_a_worktree(pmm, vault, commits, tmp_path):
    vault.git("worktree", "add", tmp_path / "linked", commits[2])
    assert counts(pmm, tmp_path / "linked") == [1, 2, 1]


def test_a_shallow_clone_says_so(pmm, vault, commits, tmp_path):
    clone = Folder(tmp_path / "clone")
    clone.git("clone", "--depth=2", vault.path.as_uri(), ".")
    assert counts(pmm, clone) == [1, 2]
    assert "shallow clone" in pmm("graph", clone).stderr


def test_a_missing_object_is_no_deletion(pmm, vault, commits):
    blob = vault.git("rev-parse", f"{commits[2]}:{GRAPH}")
    (vault.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert counts(pmm, vault) == [1, 2, 2, 2]
    assert "objects are missing" in pmm("graph", vault).stderr


def test_no_commit_yet(pmm, vault):
    vault.write({GRAPH: AB}).git("init")
    assert pmm.json("graph", vault)["metadata"]["edgeCount"] == 1


def test_a_rebase_in_progress(pmm, vault, commits):
    vault.git("checkout", "-b", "side", commits[0])
    vault.commit({GRAPH: AB + "[[E]] → r → [[F]]\n"})
    vault.git("rebase", "main", check=False)
    assert "<<<<<<<" in vault.text(GRAPH)
    assert counts(pmm, vault) == [1, 2, 1, 2, 3]


def test_a_repository_that_cant_be_opened_says_why(pmm, vault, commits):
    vault.append(".git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nfromthefuture = true\n")
    assert pmm.json("graph", vault)["metadata"]["edgeCount"] == 2
    assert "Git history is missing" in pmm("graph", vault).stderr


def test_nothing_in_the_vault_is_written(pmm, vault, commits):
    def state():
        return {path: path.stat().st_mtime_ns for path in vault.path.rglob("*")}

    before = state()
    for command in ("snapshot", "graph", "changes", "check", "attention", "emerging"):
        assert pmm(command, vault).returncode < 2
    assert state() == before
