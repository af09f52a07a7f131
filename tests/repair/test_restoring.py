import pytest

from pmm_desktop.repair.repairs import MendText
from pmm_desktop.service.calls import features
from pmm_desktop.text.alignment import matching
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.parsing.parser import parse
from tests.support import SAVED, call, findings_of, loaded, repair

MEMORY = """---
title: Studio
---

# Memory

A studio by the harbour,
with two kilns.

## Backups

- The glaze book is copied every night
  - to the disk in the shed
- Never copy it while the controller runs

### Checks

1. Open last night's copy
2. Count its pages

---

## Clays

| Clay | Use |
|---|---|
| Porcelain | Cups for the café |
| Stoneware | Jugs |

```sh
fire --cone 6
```

> Слушай глину.

## People

- Ana is allergic to wasps
"""
BACKUPS = MEMORY[MEMORY.index("## Backups") : MEMORY.index("## Clays")]
TABLE = MEMORY[MEMORY.index("| Clay |") : MEMORY.index("```sh")]
LOSSES = {
    "a paragraph": "A studio by the harbour,\nwith two kilns.\n\n",
    "an inner item": "  - to the disk in the shed\n",
    "the last of a list": "- Never copy it while the controller runs\n",
    "a numbered item": "2. Count its pages\n",
    "a row": "| Porcelain | Cups for the café |\n",
    "a table": TABLE,
    "code": "```sh\nfire --cone 6\n```\n\n",
    "a quotation": "> Слушай глину.\n\n",
    "a section": BACKUPS,
    "the last section": "\n## People\n\n- Ana is allergic to wasps\n",
    "front matter": "---\ntitle: Studio\n---\n\n",
}


def ids(pmm, vault, kind="removed", words=""):
    changes = pmm.json("changes", vault)["changes"]
    return [change["id"] for change in changes if change["kind"] == kind and words in change["text"]]


@pytest.mark.slow
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("lost", LOSSES.values(), ids=LOSSES)
def test_what_was_lost_comes_back_byte_for_byte_and_undo_takes_it_away(pmm, vault, lost, save):
    vault.commit({"MEMORY.md": save(MEMORY)})
    head = vault.commit({"MEMORY.md": (without := save(MEMORY.replace(lost, "")))})
    assert pmm("restore", vault, *ids(pmm, vault)).returncode == 0
    assert vault.data("MEMORY.md") == save(MEMORY)
    assert pmm("undo", vault).stdout.startswith("Undone: Restored")
    assert vault.data("MEMORY.md") == without
    assert (vault.git("rev-parse", "HEAD"), vault.git("status", "--porcelain")) == (head, "")


def test_one_entry_of_a_lost_section_brings_its_headings_and_nothing_else(pmm, vault):
    vault.commit({"MEMORY.md": MEMORY})
    vault.commit({"MEMORY.md": MEMORY.replace(BACKUPS, "")})
    pmm("restore", vault, *ids(pmm, vault, words="Count its pages"))
    entries = [entry for entry in parse(vault.text("MEMORY.md")) if entry.kind is not Kind.RULE]
    assert [entry.text for entry in entries[3:7]] == ["## Backups", "### Checks", "2. Count its pages", "## Clays"]


def test_one_row_of_a_lost_table_brings_the_tables_head(pmm, vault):
    vault.commit({"MEMORY.md": MEMORY})
    vault.commit({"MEMORY.md": MEMORY.replace(TABLE, "")})
    pmm("restore", vault, *ids(pmm, vault, words="Jugs"))
    assert vault.text("MEMORY.md") == MEMORY.replace(LOSSES["a row"], "")


def test_an_entry_finds_its_place_in_a_file_that_was_renamed_and_rewritten(pmm, vault):
    vault.commit({"a.md": "## Shed\n\n- Oil the mower in spring\n- Ana has the key\n- Sweep on Fridays\n"})
    vault.commit({"a.md": "## Shed\n\n- Oil the mower in spring\n- Sweep on Fridays\n"})
    wanted = ids(pmm, vault)
    vault.commit({"a.md": None, "shed.md": vault.text("a.md")})
    later = "## Roof\n\n- It leaks\n\n## The shed\n\n- Oil the mower in early spring\n{}- Sweep on Fridays\n"
    vault.write({"shed.md": later.format("")})
    pmm("restore", vault, *wanted)
    assert vault.text("shed.md") == later.format("- Ana has the key\n")


def test_a_file_comes_back_with_its_folder_and_undo_takes_both(pmm, vault):
    data = SAVED["Notepad"](MEMORY) + b"\r\n- caf\xe9 in Latin-1"
    vault.commit({"deep/notes/studio.md": data, "a.md": "stays"})
    vault.git("rm", "-r", "deep")
    vault.commit()
    assert "Restored deep/notes/studio.md" in pmm("restore", vault, *ids(pmm, vault)).stdout
    assert vault.data("deep/notes/studio.md") == data
    pmm("undo", vault)
    assert not (vault.path / "deep").exists()


def test_an_edit_is_taken_back_and_later_text_stays(pmm, vault):
    vault.commit({"a.md": "- The key is under the blue pot\n"})
    vault.commit({"a.md": "- The key is under the red pot\n"})
    vault.append("a.md", "- Bo has a spare\n")
    assert "Took back 1 edit in a.md" in pmm("restore", vault, *ids(pmm, vault, "edited")).stdout
    assert vault.text("a.md") == "- The key is under the blue pot\n- Bo has a spare\n"


def test_restored_lines_end_as_the_file_on_disk_does(pmm, vault):
    vault.commit({"a.md": "- herons nest early\n- otters hunt at dusk\n"})
    vault.commit({"a.md": "- otters hunt at dusk\n"})
    vault.write({"a.md": b"- otters hunt at dusk\r\n"})
    pmm("restore", vault, *ids(pmm, vault))
    assert vault.data("a.md") == b"- herons nest early\r\n- otters hunt at dusk\r\n"


def test_a_vault_without_git_is_restored_from_its_snapshots(pmm, vault):
    pmm("snapshot", vault.write({"MEMORY.md": MEMORY}))
    vault.write({"MEMORY.md": MEMORY.replace(BACKUPS, "")})
    pmm("restore", vault, *ids(pmm, vault))
    assert vault.text("MEMORY.md") == MEMORY


def test_a_dry_run_shows_the_difference_and_refusals_name_their_cause(pmm, vault):
    vault.commit({"a.md": "- herons nest early\n- otters hunt at dusk\n"})
    vault.commit({"a.md": "- otters hunt at dusk\n"})
    [lost] = ids(pmm, vault)
    assert "+- herons nest early\n" in pmm("restore", vault, lost, "--dry-run").stdout
    assert vault.git("status", "--porcelain") == ""
    for arguments, cause in (
        (("undo", vault), "nothing to undo"),
        (("restore", vault, lost, "0000"), "No change has the id '0000'"),
        (("restore", vault, ids(pmm, vault, "added")[0]), "nothing to put back"),
    ):
        done = pmm(*arguments)
        assert (done.returncode, cause in done.stderr, vault.git("status", "--porcelain")) == (2, True, "")
    assert pmm("restore", vault, f" {lost.upper()}").returncode == 0
    assert "back already" in pmm("restore", vault, lost).stderr


def test_a_title_goes_back_to_the_top_of_a_file_that_was_begun_again(pmm, vault):
    vault.commit({"MEMORY.md": "# Memory\n\n## Kiln\n\n- It fires at night\n"})
    vault.commit({"MEMORY.md": "## Shop\n\n- Open on Saturdays only\n"})
    pmm("restore", vault, *(row["id"] for row in pmm.json("changes", vault)["changes"] if row["kind"] == "removed"))
    assert vault.data("MEMORY.md").startswith(b"# Memory\n\n## Kiln\n\n- It fires at night\n\n## Shop\n")


@pytest.mark.parametrize("has_git", [False, True])
@pytest.mark.parametrize(
    ("damage", "left"),
    [(bytes(300), ""), ("- only this\r\n".encode("utf-16"), "- only this"), (MEMORY.encode()[:60] + bytes(300), "")],
    ids=["zeros", "UTF-16", "zeros at the end"],
)
def test_a_wiped_note_is_restored_and_undo_gives_its_very_bytes_back(pmm, vault, has_git, damage, left):
    vault.commit({"MEMORY.md": MEMORY}) if has_git else pmm("snapshot", vault.write({"MEMORY.md": MEMORY}))
    vault.write({"MEMORY.md": damage})
    assert pmm("restore", vault, *ids(pmm, vault), *ids(pmm, vault, "edited")).returncode == 0
    lines = [line for line in vault.text("MEMORY.md").splitlines() if line]
    assert (sorted(lines), "\0" in "".join(lines)) == (sorted(filter(None, [*MEMORY.splitlines(), left])), False)
    pmm("undo", vault)
    assert vault.data("MEMORY.md") == damage


@pytest.mark.parametrize("damaged", ["1|# Tür\n2|\n3|- Offen\n4|- Grün\n", "# TÃ¼r\n\n- Offen\n- GrÃ¼n\n"])
def test_damaged_text_is_restored(pmm, vault, damaged):
    vault.write({"MEMORY.md": damaged})
    assert len(findings_of(pmm, vault, "damaged")) == 1
    repair(vault, MendText("MEMORY.md"))
    assert (vault.text("MEMORY.md"), findings_of(pmm, vault, "damaged")) == ("# Tür\n\n- Offen\n- Grün\n", [])


def test_restored_text_that_a_stale_save_loses_again_is_announced(pmm, vault):
    def alert():
        with loaded(vault) as workspace:
            call(workspace, features.service.watching.errands.keep_up)
            return call(workspace, features.service.watching.errands.judge)

    vault.write({"MEMORY.md": MEMORY})
    alert()
    vault.write({"MEMORY.md": (without := MEMORY.replace(BACKUPS, ""))})
    assert alert()
    pmm("restore", vault, *ids(pmm, vault))
    vault.write({"MEMORY.md": without})
    assert (bool(alert()), alert()) == (True, None)


def test_long_files_are_lined_up_as_short_ones_are():
    old = [*range(9000), "twice", "twice"]
    new = [*range(4000, 9000, 2), "twice", "new", "twice", 7]
    assert list(matching(old, new)) == [*range(4000, 9000, 2), 9000, 9001]
    assert list(matching(old, new * 2).values()) == sorted(matching(old, new * 2).values())
    assert list(matching(old, [*new, *range(-9000, -1)])) == [*range(4000, 9000, 2), 9000, 9001]
