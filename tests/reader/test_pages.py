from pmm_desktop.changes.change_list import word_diff
from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import NodeName, Passage, WebAddress
from tests.support import call, loaded


def test_links_lead_to_files_nodes_and_the_web(vault):
    vault.write({"a.md": "[[b|Bee]] b.md [[Idea]] [w](https://example.org) [x](file:///etc/passwd)", "b.md": "hi"})
    with loaded(vault) as workspace:
        assert call(workspace, features.reader.browsing.read, Passage("a.md")).targets == [
            Passage("b.md"),
            Passage("b.md"),
            NodeName("Idea"),
            WebAddress("https://example.org"),
        ]
        assert [
            link.target.file for link in call(workspace, features.reader.browsing.read, Passage("b.md")).backlinks
        ] == ["a.md"]


def test_only_the_vaults_own_files_can_be_read(vault, tmp_path):
    (tmp_path / "outside.md").write_text("x")
    commit = vault.commit({"a.md": "x", "secrets.md": "x"})
    with loaded(vault) as workspace:
        for place in (Passage("../outside.md"), Passage("secrets.md"), Passage("secrets.md", 1, commit)):
            assert call(workspace, features.reader.browsing.read, place).blocks == []


def test_a_node_that_is_gone_is_read_as_it_last_was(pottery):
    had = pottery.commit()
    pottery.edit("memory/graph.md", "[[PR #30]] → fixes → [[Kiln]]\n", "").commit()
    with loaded(pottery) as workspace:
        assert call(workspace, features.reader.browsing.read_node, "PR #30", None).place == Passage(
            "memory/graph.md", 13, had, "[[PR #30]] → fixes → [[Kiln]]"
        )


def test_a_long_file_is_read_a_stretch_at_a_time(vault):
    with loaded(vault.write({"a.md": "".join(f"- {number}\n" for number in range(1, 1001))})) as workspace:
        page = call(workspace, features.reader.browsing.read, Passage("a.md", 500))
    assert (page.marked.text, page.earlier + 1, page.later - 1) == ("- 500", page.blocks[0].line, page.blocks[-1].line)
    assert (page.blocks[0].line, page.blocks[-1].line) == (440, 559)


def test_a_diff_is_by_word():
    assert word_diff("the blue pot", "the red pot") == [
        ("kept", "the "),
        ("removed", "blue"),
        ("added", "red"),
        ("kept", " pot"),
    ]
