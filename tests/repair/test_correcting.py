"""Correcting a fact in its line and in that line's copies."""

import pytest

from tests.proposals.studio import MEMORY, STUDIO
from tests.support import SAVED

CORRECTED = "The kiln fires to 1180 degrees on Fridays"


def test_the_copies_are_listed_and_another_fact_with_the_same_number_is_not(pmm, vault):
    lines = pmm("correct", vault.write(STUDIO), "MEMORY.md:5").stdout.splitlines()
    assert [line.split(": ")[0] for line in lines] == [
        "notes/firing.md:3",
        "memory/2026-04-01.md:1 (a record of its day)",
        "memory/2026-04-03.md:1 (a record of its day)",
    ]


@pytest.mark.parametrize("saved", SAVED)
def test_current_copies_change_in_one_repair_and_journals_stay(pmm, vault, saved):
    vault.commit({path: SAVED[saved](text) for path, text in STUDIO.items()})
    assert pmm("correct", vault, "MEMORY.md:5", CORRECTED).returncode == 0
    assert vault.data("MEMORY.md") == SAVED[saved](MEMORY.replace("1220", "1180"))
    assert vault.data("notes/firing.md") == SAVED[saved](STUDIO["notes/firing.md"].replace("1220", "1180", 1))
    assert vault.git("diff", "--name-only").split() == ["MEMORY.md", "notes/firing.md"]
    pmm("undo", vault)
    assert vault.git("status", "--porcelain") == ""


@pytest.mark.parametrize("path", ["Archive/kiln.md", "memory/backups/a/MEMORY.md", "reports/kiln-20260302.md"])
def test_a_backup_or_a_dated_note_stays(pmm, vault, path):
    done = pmm("correct", vault.write(STUDIO | {path: MEMORY}), "MEMORY.md:5", CORRECTED)
    assert (f"{path}:5 (left: a record of its day)" in done.stdout, vault.text(path)) == (True, MEMORY)


def test_journals_change_when_asked(pmm, vault):
    pmm("correct", vault.write(STUDIO), "MEMORY.md:5", CORRECTED, "--all")
    assert vault.text("memory/2026-04-01.md") == f"- {CORRECTED}, says Ana\n"


@pytest.mark.parametrize(
    ("line", "copy", "old", "new"),
    [
        ("The shop is at 10.0.0.12:8080", "| Till | `http://10.0.0.12:8080/pay` |", "10.0.0.12", "10.0.0.40"),
        ("Ana's sister lives in Leeds", "Ana visits her sister, who lives in Leeds", "Leeds", "North York"),
        ("窑炉每周五烧到1220度", "记住：窑炉每周五烧到1220度。", "周五", "周一"),
    ],
)
def test_a_copy_in_other_words_gets_the_same_change(pmm, vault, line, copy, old, new):
    vault.write({"MEMORY.md": f"- {line}\n", "copy.md": f"{copy}\n", "other.md": "The glaze is matt\n"})
    pmm("correct", vault, "MEMORY.md:1", line.replace(old, new))
    assert vault.text("copy.md") == f"{copy.replace(old, new)}\n"


def test_a_copy_inside_a_paragraph_is_cited_and_changed_by_its_own_line(pmm, vault):
    paragraph = "The lease runs until May.\nRent is 900 pounds,\nand is paid monthly.\n"
    vault.write({"MEMORY.md": "- Rent is 900 pounds\n", "lease.md": paragraph})
    assert pmm("correct", vault, "MEMORY.md:1").stdout == "lease.md:2: Rent is 900 pounds,\n"
    pmm("correct", vault, "MEMORY.md:1", "Rent is 950 pounds")
    assert vault.text("lease.md") == paragraph.replace("900", "950")


def test_two_copies_in_one_note_both_change(pmm, vault):
    vault.write({"MEMORY.md": "- Rent is 900 pounds\n- The glaze is matt\n- Remember: rent is 900 pounds\n"})
    pmm("correct", vault, "MEMORY.md:1", "Rent is 950 pounds")
    assert vault.text("MEMORY.md") == "- Rent is 950 pounds\n- The glaze is matt\n- Remember: rent is 950 pounds\n"


@pytest.mark.parametrize(("place", "words"), [("MEMORY.md", "FILE:LINE"), ("MEMORY.md:2", "no text at MEMORY.md:2")])
def test_a_place_with_no_line_is_refused(pmm, vault, place, words):
    assert words in pmm("correct", vault.write(STUDIO), place).stderr
