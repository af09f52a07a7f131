import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.repairs import AddToIndex, Delete, Edit, MoveSection
from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import SAVED, call, findings_of, loaded, repair

MEMORY = """# Memory

## Shed

- Oil the mower
  - in spring
- Sweep on Fridays

## Glazes

### Celadon

- See [the recipe](recipes/celadon.md)

## People

- Ana is allergic to wasps
"""
SHED = Passage("MEMORY.md", 3, text="## Shed")
MOWER = Passage("MEMORY.md", 5, text="- Oil the mower")
WASPS = Passage("MEMORY.md", 17, text="- Ana is allergic to wasps")
REPAIRS = {
    "edit": (Edit(MOWER, "- Oil the 割草机\r\n  twice"), "- Oil the mower\n", "- Oil the 割草机\n  twice\n"),
    "edit the last line": (Edit(WASPS, "- Ana is allergic to bees"), "wasps", "bees"),
    "edit to nothing": (Edit(WASPS, " \n"), "\n- Ana is allergic to wasps\n", ""),
    "delete an item": (Delete((MOWER,)), "- Oil the mower\n  - in spring\n", ""),
    "delete a section": (Delete((SHED,)), MEMORY[MEMORY.index("## Shed") : MEMORY.index("## Glazes")], ""),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("wanted", "old", "new"), REPAIRS.values(), ids=REPAIRS)
def test_a_repair_changes_its_own_lines_and_can_be_undone_and_redone(vault, wanted, old, new, save):
    repair(vault.write({"MEMORY.md": save(MEMORY)}), wanted)
    assert vault.data("MEMORY.md") == save(MEMORY.replace(old, new))
    with loaded(vault) as workspace:
        workspace.undo()
        assert vault.data("MEMORY.md") == save(MEMORY)
        call(workspace, features.repair.writing.redo)
        assert vault.data("MEMORY.md") == save(MEMORY.replace(old, new))


def test_mixed_line_ends_and_bytes_that_are_not_utf8_stay(vault):
    vault.write({"MEMORY.md": b"- caf\xe9\r\n- Oil the mower\n- tab\t \r\n\n\n"})
    repair(vault, Edit(MOWER, "- Oil the gate"))
    assert vault.data("MEMORY.md") == b"- caf\xe9\r\n- Oil the gate\n- tab\t \r\n\n\n"


def test_an_entry_is_found_after_it_has_shifted_but_not_after_it_has_changed(vault):
    repair(vault.write({"MEMORY.md": f"New on top.\n\n{MEMORY}"}), Edit(MOWER, "- Oil the gate"))
    assert vault.text("MEMORY.md") == f"New on top.\n\n{MEMORY.replace('mower', 'gate')}"
    with pytest.raises(PmmError, match="no longer in MEMORY"):
        repair(vault, Delete((MOWER,)))


def test_a_note_is_added_to_its_index(pmm, sample):
    vault = sample("claude-code").write({"kiln (old).md": "---\nname: The kiln\ndescription: How it fires\n---\nHot\n"})
    before = vault.text("MEMORY.md")
    assert [finding["file"] for finding in findings_of(pmm, vault, "unreachable")] == ["kiln (old).md"]
    repair(vault, AddToIndex("kiln (old).md"))
    assert vault.text("MEMORY.md") == f"{before}- [The kiln](kiln%20%28old%29.md) — How it fires\n"
    assert findings_of(pmm, vault, "unreachable") == findings_of(pmm, vault, "broken-link") == []


@pytest.mark.parametrize("save", [SAVED["plain"], SAVED["Windows"]])
def test_a_section_moves_to_a_note_of_its_own_and_its_links_still_lead_there(pmm, sample, save):
    vault = sample("openclaw").write({"MEMORY.md": save(MEMORY), "recipes/celadon.md": "Iron", "memory/glazes.md": "x"})
    repair(vault, MoveSection(Passage("MEMORY.md", 9, text="## Glazes")))
    body = "### Celadon\n\n- See [the recipe](recipes/celadon.md)\n"
    assert vault.data("MEMORY.md") == save(MEMORY.replace(body, "- [Glazes](memory/glazes-2.md) — Celadon\n"))
    assert vault.data("memory/glazes-2.md") == save(f"## Glazes\n\n{body.replace('recipes/', '../recipes/')}")
    assert findings_of(pmm, vault, "broken-link") == []
    pmm("undo", vault)
    assert (vault.data("MEMORY.md"), (vault.path / "memory/glazes-2.md").exists()) == (save(MEMORY), False)
