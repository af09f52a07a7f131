import pytest

from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call, loaded


def test_a_row_has_the_title_description_type_role_and_the_day_of_the_last_commit(vault):
    files = {
        "MEMORY.md": "# Memory\n\n- [Kiln](kiln.md) — hot\n",
        "kiln.md": "---\nname: The kiln\ndescription: How it is **fired**\nmetadata:\n  type: project\n---\nSlowly.\n",
        "loose.md": "```\ncode\n```\n\nNo title here.\n",
    }
    vault.commit(files, when="2026-03-02T00:00:00+14:00")
    with loaded(vault) as workspace:
        rows = call(workspace, features.reader.notes.note_rows)
    assert [(row.title, row.description, row.type, row.role) for row in rows] == [
        ("MEMORY.md", "Kiln — hot", "", "loaded"),
        ("The kiln", "How it is fired", "project", "memory"),
        ("loose.md", "No title here.", "", "memory"),
    ]
    assert {(row.changed, row.day, row.reads) for row in rows} == {(1772359200, "2026-03-02", None)}


def test_the_reader_has_a_whole_note_with_the_nesting_of_its_lists(vault):
    nested = "- One\n  - Two\n\t- Three\n  - Two again\n\n  More of one\n\n1. First\n   1. Inside\n\n"
    vault.write({"list.md": nested + "".join(f"- Item {n}\n" for n in range(200))})
    with loaded(vault) as workspace:
        extract = call(workspace, features.reader.browsing.read, Passage("list.md"))
    assert [block.depth for block in extract.blocks[:8]] == [0, 1, 2, 1, 1, 0, 1, 0]
    assert (len(extract.blocks), extract.earlier, extract.later) == (207, 0, 0)


@pytest.mark.parametrize(
    ("end", "is_joined"),
    [
        ("yard\nbehind the shed", True),
        ("yard of\n**Ana** and Bo", True),
        ("yard.\nAna has the key", False),
        ("yard\n**Owner:** Ana", False),
        ("yard\n2. Fire it", False),
    ],
)
def test_the_reader_joins_only_the_lines_of_wrapped_prose(vault, end, is_joined):
    vault.write({"kiln.md": f"The kiln that we bought last spring from the school is kept in the {end}\n"})
    with loaded(vault) as workspace:
        [block] = call(workspace, features.reader.browsing.read, Passage("kiln.md")).blocks
    assert ("<br>" not in block.html) == is_joined
