"""Accepting, rejecting and undoing a proposal, and what the agent then reads."""

from pmm_desktop.repair.repairs import Accept
from pmm_desktop.storage.folders import proposals_folder
from tests.proposals.studio import HOTTER, ITS_COPY, MEMORY, RULE, statuses
from tests.support import findings_of, repair


def test_accepting_writes_all_edits_and_undo_has_it_wait_again(pmm, propose, studio):
    id_ = propose(studio, HOTTER, ITS_COPY, ("notes/glaze.md", "", "# Glaze\n"))["id"]
    assert pmm("fix", studio, id_).returncode == 0
    assert (studio.text("MEMORY.md"), studio.text("notes/glaze.md")) == (MEMORY.replace("1220", "1180"), "# Glaze\n")
    assert (statuses(pmm, studio), findings_of(pmm, studio, "proposal")) == (["accepted"], [])
    pmm("undo", studio)
    assert (studio.git("status", "--porcelain"), statuses(pmm, studio)) == ("", ["waiting"])


def test_pmm_fix_warns_of_what_would_be_lost(pmm, propose, studio):
    done = pmm("fix", studio, propose(studio, ("MEMORY.md", RULE, ""))["id"], "--dry-run")
    assert ("1 rule would be gone" in done.stdout + done.stderr, studio.text("MEMORY.md")) == (True, MEMORY)


def test_one_edit_is_accepted_in_the_owners_words_and_the_rest_rejected(pmm, propose, studio):
    id_ = propose(studio, HOTTER, ITS_COPY)["id"]
    repair(studio, Accept(id_, (0,), ((0, "fires to 1190 degrees"),)))
    assert ("1190" in studio.text("MEMORY.md"), "fires to 1220" in studio.text("notes/firing.md")) == (True, True)
    assert statuses(pmm, studio) == ["waiting"]
    pmm("reject", studio, id_, "That note is about the old kiln")
    [state] = pmm.json("proposals", studio)["proposals"]
    assert (state["status"], state["accepted"], state["rejection"]) == (
        "rejected",
        [1],
        "That note is about the old kiln",
    )
    assert state["changed_by_owner"] == [{"edit": 1, "new": "fires to 1190 degrees"}]


def test_rejected_edits_are_refused_with_the_owners_reason_until_that_is_undone(pmm, propose, studio):
    id_ = propose(studio, HOTTER)["id"]
    pmm("reject", studio, id_, "That was one firing only")
    assert "That was one firing only" in propose(studio, HOTTER, title="Under another title")
    assert pmm("fix", studio, id_).returncode == 2
    pmm("reject", studio, id_, "--undo")
    assert statuses(pmm, studio) == ["waiting"]


def test_it_still_applies_after_other_changes_to_its_note(pmm, propose, studio):
    id_ = propose(studio, HOTTER)["id"]
    studio.write({"MEMORY.md": f"- A new first line\n\n{MEMORY}"})
    pmm("fix", studio, id_)
    assert studio.text("MEMORY.md") == f"- A new first line\n\n{MEMORY.replace('1220', '1180')}"


def test_it_is_out_of_date_while_its_text_has_changed(pmm, propose, studio):
    id_ = propose(studio, HOTTER, ITS_COPY)["id"]
    studio.edit("MEMORY.md", "1220", "1200")
    [state], [finding] = pmm.json("proposals", studio)["proposals"], findings_of(pmm, studio, "proposal")
    assert (state["status"], state["out_of_date"]) == ("out-of-date", [{"edit": 1, "reason": "its text has changed"}])
    assert (finding["fixes"], pmm("fix", studio, id_).returncode) == ([], 2)
    studio.edit("MEMORY.md", "1200", "1220")
    assert statuses(pmm, studio) == ["waiting"]


def test_a_move_is_word_for_word_and_leaves_its_link(pmm, propose, studio):
    move = {"old": "## Kiln", "through": "blue drawer", "new": "See [the kiln](kiln.md).", "move_to": "kiln.md"}
    pmm("fix", studio, propose(studio, {"file": "MEMORY.md", **move})["id"])
    section = MEMORY[MEMORY.index("## Kiln") : MEMORY.index("\n## Rules")]
    assert studio.text("kiln.md") == section
    assert studio.text("MEMORY.md") == MEMORY.replace(section, "See [the kiln](kiln.md).\n")


def test_a_subject_gets_its_name_and_description(pmm, propose, pottery):
    naming = {"subject": "Kiln", "name": "Big Kiln", "description": "The electric kiln in the yard"}
    assert "No subject" in propose(pottery, subjects=[naming | {"subject": "Zeppelin"}])
    pmm("fix", pottery, propose(pottery, subjects=[naming])["id"])
    subjects = {row["name"]: row.get("description") for row in pmm.json("subjects", pottery)["subjects"]}
    assert subjects["Big Kiln"] == "The electric kiln in the yard"


def test_a_damaged_or_newer_store_is_reported_and_left_alone(pmm, propose, studio):
    propose(studio, HOTTER)
    [store] = proposals_folder().glob("*.json")
    for text, words in (("{", "can't be read"), ('{"version": 2}', "newer PMM Desktop")):
        store.write_text(text)
        assert words in findings_of(pmm, studio, "proposal")[0]["message"]
        assert (words in propose(studio, ITS_COPY), store.read_text()) == (True, text)
