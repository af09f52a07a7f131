"""What `pmm propose` stores, and what it refuses."""

import io
import sys

import pytest

from pmm_desktop.proposals.intake import MOST_EDITS, MOST_TEXT
from pmm_desktop.proposals.of_vault import MOST_WAITING
from tests.proposals.studio import EVIDENCE, HOTTER, ITS_COPY, MEMORY, statuses
from tests.support import KEY, SAVED, findings_of, stored_bytes


def test_a_proposal_waits_in_the_inbox_and_no_note_changes(pmm, propose, studio):
    reply = propose(studio, HOTTER, ITS_COPY, evidence=EVIDENCE)
    assert (reply["remarks"], studio.git("status", "--porcelain")) == ([], "")
    [finding] = findings_of(pmm, studio, "proposal")
    assert (finding["id"], finding["fixes"]) == (reply["id"], [{"title": "Accept"}])
    assert "2 edits" in finding["message"]


def test_a_dry_run_checks_and_stores_nothing(pmm, propose, studio):
    reply = propose(studio, ("MEMORY.md", "- The spare thermocouple is in the blue drawer\n", ""), dry_run=True)
    assert (reply["id"], reply["summary"], statuses(pmm, studio)) == (None, "1 fact would be gone.", [])


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("MEMORY.md", "The kiln fires to 1230 degrees", "x"), "The closest is line 5: - The kiln fires to 1220"),
        (("MEMORY.md", "kiln", "oven"), "more than once in MEMORY.md, first on line 5 and last on line 10"),
        (("MEMORY.md", "", "- New"), "exists, so `old` can't be empty"),
        (("MEMORY.md", "blue drawer", "blue drawer"), "changes nothing"),
        (("notes/none.md", "a", "b"), "There is no note notes/none.md"),
        (("secrets.md", "marzipan", "b"), "protected"),
        (("secrets.md", "a wrong guess", "b"), "protected"),
        (("../outside.md", "", "- New"), "outside"),
        (("/etc/outside.md", "", "- New"), "outside"),
        ((".git/hooks/note.md", "", "- New"), ".git"),
        (("run.sh", "", "echo"), "is not a note"),
        ((".pmm-desktop.toml", "", "version = 1"), "settings"),
        ({"file": "MEMORY.md", "old": "## Rules", "through": "## Kiln", "new": ""}, "`through` is not in"),
    ],
)
def test_a_faulty_edit_is_refused_in_words_that_help(pmm, propose, studio, edit, words):
    studio.write({"secrets.md": "The safe opens with marzipan\n"})
    error = propose(studio, ITS_COPY, edit)
    assert "Edit 2: " in error
    assert words in error
    assert statuses(pmm, studio) == []


def test_a_quote_must_stand_in_its_file_but_may_be_wrapped_otherwise(propose, studio):
    made_up = [{"file": "memory/2026-04-03.md", "quote": "Ana ordered a lower heat"}]
    assert "Quote 1: It is not in today's memory/2026-04-03.md" in propose(studio, HOTTER, evidence=made_up)
    assert propose(studio, HOTTER, evidence=[EVIDENCE[0] | {"quote": "now fires\n  to 1180"}])["id"]


def test_two_edits_of_the_same_text_are_refused(propose, studio):
    assert "Edits 1 and 2 change the same text" in propose(studio, HOTTER, ("MEMORY.md", "1220 degrees on", "x"))


def test_size_and_number_are_bounded(pmm, propose, studio):
    assert f"1 to {MOST_EDITS}" in propose(studio, *((f"n{at}.md", "", "A") for at in range(MOST_EDITS + 1)))
    assert "Split the proposal" in propose(studio, ("long.md", "", "word " * MOST_TEXT))
    ids = [propose(studio, (f"n{at}.md", "", "A note"))["id"] for at in range(MOST_WAITING)]
    assert f"{MOST_WAITING} proposals wait already" in propose(studio, HOTTER)
    assert propose(studio, HOTTER, replaces=ids[0])["id"]
    assert len(statuses(pmm, studio)) == MOST_WAITING


def test_the_same_edits_are_stored_once_and_an_overlap_is_told(pmm, propose, studio):
    first = propose(studio, HOTTER)
    assert (propose(studio, HOTTER, title="Again")["id"], statuses(pmm, studio)) == (first["id"], ["waiting"])
    assert first["id"] not in propose(studio, ITS_COPY)["message"]
    assert first["id"] in propose(studio, ("MEMORY.md", "degrees on Fridays", "degrees on Mondays"))["message"]


@pytest.mark.parametrize("text", [b"", b"[]", b'{"title": "A"}', b'{"title": "A", "reason": "B", "edits": [{}]}'])
def test_other_input_is_answered_with_the_shape_of_a_proposal(pmm, studio, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    done = pmm("propose", studio)
    assert (done.returncode, '"edits": [{"file"' in done.stderr) == (2, True)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_any_line_ends_match_and_the_notes_own_stay(pmm, propose, studio, saved, line_end):
    studio.write({"MEMORY.md": SAVED[saved](MEMORY)})
    old, new = "Fridays\n- The spare thermocouple", "Mondays\n- The second thermocouple"
    reply = propose(studio, ("MEMORY.md", old.replace("\n", line_end), new.replace("\n", line_end)))
    assert pmm("fix", studio, reply["id"]).returncode == 0
    assert studio.data("MEMORY.md") == SAVED[saved](MEMORY.replace(old, new))


def test_a_credential_cant_be_guessed_or_copied_and_stays_where_it_is(pmm, propose, studio):
    studio.append("MEMORY.md", f"- The shop's API key is {KEY} until May\n")
    right, wrong = (propose(studio, ("MEMORY.md", f"key is {start}", "x")) for start in (KEY[:6], "sk-Zzz"))
    assert (right, KEY[:6] in right) == (wrong, False)
    assert "credential that `old` lacks" in propose(studio, ("notes/orders.md", "pallet", "[credential 1]"))
    reply = propose(studio, ("MEMORY.md", "[credential 1] until May", "[credential 1] until June"))
    pmm("fix", studio, reply["id"])
    assert studio.text("MEMORY.md").endswith(f"{KEY} until June\n")


def test_forgetting_a_text_drops_the_proposals_that_have_it(pmm, propose, studio, home):
    propose(studio, ("MEMORY.md", "Hartley and Sons", "Hartley and Daughters"))
    propose(studio, HOTTER)
    pmm("forget", studio, "Hartley")
    assert (statuses(pmm, studio), b"Hartley" in stored_bytes(home)) == (["waiting"], False)
