"""Saving, adding, renaming, archiving and deleting a note: its file, its index line and the links to it."""

import pytest
from msgspec.structs import replace

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.repairs import AddNote, ArchiveNote, Delete, DeleteNote, Remember, RenameNote
from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call, loaded, repair

INDEX = """# Memory

- Run the tests first
- [Glazes](glazes.md) — Never buy the lead one
- [Kiln](kiln.md) — How it is fired
"""
GLAZES = "---\nname: Glazes\ndescription: Never buy the lead one\n---\n\nLead is banned. See [the kiln](kiln.md).\n"
KILN = "# Kiln\n\nFire it after [the glazes](glazes.md#lead) have dried.\n"
NOTES = {"MEMORY.md": INDEX, "glazes.md": GLAZES, "kiln.md": KILN}


@pytest.fixture
def memory(vault):
    return vault.write(NOTES)


def files_of(folder):
    notes = sorted(folder.path.rglob("*.md"))
    return {path.relative_to(folder.path).as_posix(): path.read_bytes().decode() for path in notes}


def source_of(folder, path):
    with loaded(folder) as workspace:
        return call(workspace, features.repair.planning.note_source, path)


def plan_of(folder, wanted):
    with loaded(folder) as workspace:
        return workspace.plan(wanted)


def test_deleting_a_note_takes_its_index_line_and_unlinks_the_rest_and_one_undo_brings_all_back(pmm, memory):
    repair(memory, DeleteNote("glazes.md"))
    assert files_of(memory) == {
        "MEMORY.md": "# Memory\n\n- Run the tests first\n- [Kiln](kiln.md) — How it is fired\n",
        "kiln.md": "# Kiln\n\nFire it after the glazes have dried.\n",
    }
    assert pmm.json("check", memory)["findings"] == []
    pmm("undo", memory)
    assert files_of(memory) == NOTES


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("- [Glazes](./glazes.md): never lead\n", ""),
        ("* [[glazes]] - never lead\n", ""),
        ("1. **[Glazes](<glazes.md>)** never lead\n", ""),
        ("- `glazes.md` — never lead\n", ""),
        ("- Never lead (see glazes.md)\n", ""),
        ("- [Glazes](glazes.md) — never lead\n  - nor barium\n", ""),
        ("- [Glazes](glazes.md) — never lead, as [the kiln](kiln.md) says\n", ""),
        ("- Studio: [Glazes](glazes.md), [Kiln](kiln.md)\n", "- Studio: [Kiln](kiln.md)\n"),
        ("- Studio: [Kiln](kiln.md) · [Glazes](glazes.md)\n", "- Studio: [Kiln](kiln.md)\n"),
        ("- [Kiln](kiln.md) — after [glazing](glazes.md)\n", "- [Kiln](kiln.md) — after glazing\n"),
        ("| Note | On |\n|---|---|\n| [Glazes](glazes.md) | lead |\n", "| Note | On |\n|---|---|\n"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_index_line_goes_however_it_is_written(memory, line, left, end):
    around = "# Memory\n\n- [Kiln](kiln.md) — fire\n\n## More\n\n{}\n## Last\n\n- Sweep up\n"
    (memory.path / "MEMORY.md").write_bytes(around.format(line).replace("\n", end).encode())
    repair(memory, DeleteNote("glazes.md"))
    expected = around.format(left).replace("\n\n\n", "\n\n")
    assert files_of(memory)["MEMORY.md"] == expected.replace("\n", end)


def test_a_sentence_that_names_a_deleted_note_stays_and_is_pointed_out(memory):
    memory.write({"kiln.md": "# Kiln\n\nRead glazes.md before firing. Write `[a](b.md)` for a link.\n"})
    planned = plan_of(memory, DeleteNote("glazes.md"))
    assert planned.warning == "A sentence in kiln.md still names it."
    assert [edit.path for edit in planned.edits] == ["glazes.md", "MEMORY.md"]


def test_deleting_a_notes_body_and_front_matter_deletes_the_note_and_its_index_line(pmm, memory):
    front_matter, _, body = GLAZES.strip().rpartition("\n\n")
    repair(memory, Delete((Passage("glazes.md", 6, text=body),)))
    assert "glazes.md" in files_of(memory)
    repair(memory, Delete((Passage("glazes.md", 1, text=front_matter),)))
    assert "glazes.md" not in files_of(memory)
    assert "lead" not in files_of(memory)["MEMORY.md"]
    assert pmm.json("check", memory)["findings"] == []


def test_emptying_a_note_in_the_editor_deletes_it_but_an_emptied_index_stays(memory):
    repair(memory, replace(source_of(memory, "glazes.md"), text=" \n"))
    repair(memory, replace(source_of(memory, "MEMORY.md"), text=""))
    assert files_of(memory) == {"MEMORY.md": "", "kiln.md": "# Kiln\n\nFire it after the glazes have dried.\n"}


def test_deleting_a_loaded_file_is_warned_of(memory):
    assert "given MEMORY.md at every start" in plan_of(memory, DeleteNote("MEMORY.md")).warning


def test_renaming_corrects_every_kind_of_link_and_keeps_the_mode(pmm, memory):
    links = (
        "# Shelf\n\n[[glazes]], [[glazes#Lead|these]], [glazes.md](glazes.md 'Glazes'), `glazes.md` and glazes.md.\n"
    )
    memory.write({"shelf.md": links, "MEMORY.md": f"{INDEX}- [Shelf](shelf.md)\n", "glazes.md": "Lead is banned.\n"})
    (memory.path / "glazes.md").chmod(0o600)
    repair(memory, RenameNote("glazes.md", "colours"))
    found = files_of(memory)
    assert found["shelf.md"] == links.replace("glazes", "colours")
    assert "[Glazes](colours.md) — Never" in found["MEMORY.md"]
    assert "[the glazes](colours.md#lead)" in found["kiln.md"]
    assert ("glazes.md" not in found, (memory.path / "colours.md").stat().st_mode & 0o777) == (True, 0o600)
    assert pmm.json("check", memory)["findings"] == []


def test_a_new_title_replaces_the_old_one_in_the_note_and_in_the_links_that_show_it(pmm, memory):
    memory.write(
        {"glazes.md": GLAZES.replace("\n\nLead", "\n\n# Glazes\n\nLead"), "kiln.md": f"{KILN}\nSee [[Glazes]].\n"}
    )
    repair(memory, RenameNote("glazes.md", "glazes.md", "Colours: all"))
    found = files_of(memory)
    assert found["glazes.md"] == GLAZES.replace("Glazes", '"Colours: all"').replace(
        "\n\nLead", "\n\n# Colours: all\n\nLead"
    )
    assert found["MEMORY.md"] == INDEX.replace("[Glazes]", "[Colours: all]")
    assert found["kiln.md"] == f"{KILN}\nSee [[Glazes]].\n"
    assert pmm.json("check", memory)["findings"] == []


def test_a_wikilink_by_title_still_leads_to_a_note_with_a_new_title(pmm, memory):
    memory.write(
        {"glazes.md": GLAZES.replace("name: Glazes", "name: Our colours"), "kiln.md": "See [[Our colours]].\n"}
    )
    repair(memory, RenameNote("glazes.md", "glazes.md", "Tints"))
    assert files_of(memory)["kiln.md"] == "See [[glazes]].\n"


def test_a_moved_note_keeps_its_own_links_and_a_name_with_spaces_is_linked_safely(pmm, memory):
    memory.write({"glazes.md": f"{GLAZES}\n![A tile](tiles/blue.png) and [the web](https://example.org/a).\n"})
    repair(memory, RenameNote("glazes.md", "old stock/my glazes.md"))
    found = files_of(memory)
    assert "[the kiln](../kiln.md)" in found["old stock/my glazes.md"]
    assert "![A tile](../tiles/blue.png) and [the web](https://example.org/a)" in found["old stock/my glazes.md"]
    assert "[Glazes](old%20stock/my%20glazes.md)" in found["MEMORY.md"]
    assert pmm.json("check", memory)["findings"] == []
    repair(memory, RenameNote("old stock/my glazes.md", "/glazes.md"))
    assert (files_of(memory)["MEMORY.md"], files_of(memory)["glazes.md"][: len(GLAZES)]) == (INDEX, GLAZES)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kiln", "is taken"),
        ("KILN.MD", "is taken"),
        ("secrets.md", "is taken"),
        ("../outside", "outside"),
        (".git/hooks/x", "outside"),
        ("what?", "without any of"),
        ("  ", "Type a name"),
    ],
)
def test_a_name_that_will_not_do_is_refused_with_its_cause(memory, name, cause):
    with pytest.raises(PmmError, match=cause):
        plan_of(memory, RenameNote("glazes.md", name))


def test_an_archived_note_leaves_the_index_and_is_still_linked_and_no_finding(pmm, memory):
    repair(memory, ArchiveNote("glazes.md"))
    assert files_of(memory) == {
        "MEMORY.md": "# Memory\n\n- Run the tests first\n- [Kiln](kiln.md) — How it is fired\n",
        "archive/glazes.md": GLAZES.replace("(kiln.md)", "(../kiln.md)"),
        "kiln.md": KILN.replace("(glazes.md", "(archive/glazes.md"),
    }
    assert pmm.json("check", memory)["findings"] == []
    pmm("undo", memory)
    assert (files_of(memory), (memory.path / "archive").exists()) == (NOTES, False)


def test_a_new_note_for_claude_code_has_front_matter_and_an_index_line(pmm, memory):
    repair(memory, AddNote("Clay: suppliers", "Order from the quarry, #2 on the list."))
    found = files_of(memory)
    assert found["clay-suppliers.md"] == (
        '---\nname: "Clay: suppliers"\ndescription: "Order from the quarry, #2 on the list."\ntype: user\n---\n\n'
        "Order from the quarry, #2 on the list.\n"
    )
    assert (
        found["MEMORY.md"]
        == f"{INDEX}- [Clay: suppliers](clay-suppliers.md) — Order from the quarry, #2 on the list.\n"
    )
    assert pmm.json("check", memory)["findings"] == []


@pytest.mark.parametrize("agent", ["claude-code", "openclaw", "hermes", "letta", "cline", "pmm"])
def test_a_remembered_fact_is_in_what_the_agent_is_given_at_its_start(pmm, sample, agent):
    folder, fact = sample(agent), "The kiln door sticks in winter"
    repair(folder, Remember(fact))
    budget = pmm.json("budget", folder)
    assert budget["agent"] == agent
    assert any(fact in (folder.path / file["file"]).read_text() for file in budget["files"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- One\n", "- One\n- Fact\n"),
        ("# Memory", "# Memory\n\n- Fact"),
        ("## Never\n\n- Smoke\n", "## Never\n\n- Smoke\n\n## To remember\n\n- Fact\n"),
        ("## To remember\r\n\r\n- One\r\n\r\n", "## To remember\r\n\r\n- One\r\n- Fact\r\n\r\n"),
    ],
)
def test_a_fact_never_comes_under_a_heading_that_would_change_its_meaning(vault, before, after):
    vault.write({"SOUL.md": "# Soul\n"})
    (vault.path / "MEMORY.md").write_bytes(before.encode())
    repair(vault, Remember("- Fact"))
    assert files_of(vault)["MEMORY.md"] == after


def test_a_fact_stays_above_the_limit_of_an_index_that_is_cut(pmm, memory):
    memory.write({"MEMORY.md": INDEX + "".join(f"- [Kiln {n}](kiln.md)\n" for n in range(220))})
    repair(memory, Remember("The kiln door sticks"))
    assert "The kiln door sticks" in "\n".join(files_of(memory)["MEMORY.md"].split("\n")[:200])


def test_saving_changes_only_the_lines_that_were_edited(memory):
    data = (
        "\ufeff# Kiln  \r\n\r\nIt is ".encode()
        + b"\xe9lan\r\nFire it\xc2\xa0slowly.\r\nA\xe2\x80\xa9B\r\n## Gone\r\nStays"
    )
    (memory.path / "kiln.md").write_bytes(data)
    source = source_of(memory, "kiln.md")
    assert plan_of(memory, source).edits == ()
    repair(memory, replace(source, text=source.text.replace("slowly.", "quickly.  ").replace("## Gone\n", "")))
    assert (memory.path / "kiln.md").read_bytes() == data.replace(b"slowly.", b"quickly.  ").replace(
        b"## Gone\r\n", b""
    )


def test_what_the_agent_wrote_while_the_note_was_edited_is_kept(memory):
    source = source_of(memory, "MEMORY.md")
    memory.write({"MEMORY.md": f"{INDEX}- Sweep the floor\n"})
    repair(memory, replace(source, text=source.text.replace("tests first", "linter first")))
    assert files_of(memory)["MEMORY.md"] == f"{INDEX.replace('tests first', 'linter first')}- Sweep the floor\n"


def test_where_both_changed_a_line_both_versions_are_kept_and_that_is_said(memory):
    source = source_of(memory, "MEMORY.md")
    memory.write({"MEMORY.md": f"{INDEX.replace('tests first', 'tests twice')}- Sweep the floor\n"})
    mine = replace(source, text=source.text.replace("tests first", "linter first"))
    assert "both versions are kept" in plan_of(memory, mine).warning
    repair(memory, mine)
    both = INDEX.replace("- Run the tests first", "- Run the linter first\n- Run the tests twice")
    assert files_of(memory)["MEMORY.md"] == f"{both}- Sweep the floor\n"


def test_a_note_that_was_deleted_while_it_was_edited_is_made_again(memory):
    source = source_of(memory, "kiln.md")
    (memory.path / "kiln.md").unlink()
    repair(memory, replace(source, text=f"{source.text}Open the vent.\n"))
    assert files_of(memory)["kiln.md"] == f"{KILN}Open the vent.\n"


def test_a_protected_file_is_not_opened_for_editing_nor_moved_nor_deleted(memory):
    memory.write({"secrets.md": "pin 4711\n"})
    with pytest.raises(PmmError, match="protected"):
        source_of(memory, "secrets.md")
    for wanted in (DeleteNote("secrets.md"), ArchiveNote("secrets.md"), RenameNote("secrets.md", "open")):
        with pytest.raises(PmmError, match="protected"):
            plan_of(memory, wanted)


def test_a_link_to_another_file_is_not_deleted_in_place_of_that_file(memory):
    (memory.path / "alias.md").symlink_to("kiln.md")
    with pytest.raises(PmmError):
        plan_of(memory, DeleteNote("alias.md"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("stop", ["", "."])
def test_the_index_line_follows_a_title_and_a_description_that_it_repeats(memory, line_end, stop):
    index = INDEX.replace("lead one", f"lead one{stop}").replace("\n", line_end)
    (memory.path / "MEMORY.md").write_bytes(index.encode())
    text = GLAZES.replace("name: Glazes", "name: Tints").replace("the lead one", "the barium one")
    repair(memory, replace(source_of(memory, "glazes.md"), text=text))
    assert files_of(memory)["MEMORY.md"] == index.replace("[Glazes]", "[Tints]").replace("lead", "barium")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (KILN.replace("after", "once"), ""),
        (KILN.replace("dried", "set"), "Its line in MEMORY.md still says “Only when all has dried”."),
    ],
)
def test_an_index_line_in_its_own_words_stays_and_is_told_of_if_it_has_a_dropped_word(memory, text, warning):
    memory.edit("MEMORY.md", "How it is fired", "Only when all has dried")
    plan = plan_of(memory, replace(source_of(memory, "kiln.md"), text=text))
    assert ([edit.path for edit in plan.edits], plan.warning) == (["kiln.md"], warning)


@pytest.mark.parametrize("index", [INDEX.encode("utf-16"), "- [Glazes](glazes.md) — café\n".encode("cp1252")])
def test_a_note_is_saved_although_its_index_is_not_utf8(memory, index):
    (memory.path / "MEMORY.md").write_bytes(index)
    text = GLAZES.replace("name: Glazes", "name: Tints")
    repair(memory, replace(source_of(memory, "glazes.md"), text=text))
    assert memory.text("glazes.md") == text
    assert (memory.path / "MEMORY.md").read_bytes() == index.replace(b"[Glazes]", b"[Tints]")
