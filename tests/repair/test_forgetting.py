import json

import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.repairs import Delete, Edit, ForgetAgain, MoveSection
from pmm_desktop.repair.text_pattern import TextPattern
from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.storage.vaults import registry_path
from pmm_desktop.text.passage import Passage
from tests.support import (
    SAVED,
    announced_losses,
    call,
    findings_of,
    forgotten,
    loaded,
    look,
    purge_leaving_notes,
    repair,
    stored_bytes,
)

TEXT = "Ana has had epilepsy since March"
#: A note with the text, and what is left of it.
NOTES = {
    "MEMORY.md": (f"# Memory\n\n- Bo likes tea\n- {TEXT}.\n", "# Memory\n\n- Bo likes tea\n"),
    "memory/bold.md": ("- **Ana** has had `epilepsy` since [March](march.md)\n- Stays\n", "- Stays\n"),
    "memory/wrapped.md": (
        "We heard that ana has had\nEPILEPSY since March, sadly.\n",
        "We heard that [removed]\n[removed], sadly.\n",
    ),
    "memory/heading.md": (f"## Bo\n- Tea\n\n## {TEXT}\n- Call her\n", "## Bo\n- Tea\n\n## [removed]\n- Call her\n"),
    "memory/table.md": (
        f"| Who | What |\n|---|---|\n| Nurse | {TEXT} |\n",
        "| Who | What |\n|---|---|\n| Nurse | [removed] |\n",
    ),
    "memory/top.md": (f"---\ndescription: {TEXT} too\n---\nText\n", "---\ndescription: (removed) too\n---\nText\n"),
    "memory/other.md": ("- Diana has had epilepsy since March\n",) * 2,
}


def traces(home, *words):
    stored = stored_bytes(home).lower()
    return [word for word in words if word.encode() in stored]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_every_copy_leaves_the_notes_however_it_is_written(pmm, vault, save):
    vault.write({name: save(before) for name, (before, _) in NOTES.items()})
    preview = pmm("forget", vault, TEXT, "--dry-run").stdout
    assert [f"{name}:" in preview for name in NOTES] == [True] * 6 + [False]
    assert (f"“{TEXT}”" in preview, f"-- {TEXT}." in preview, "Nothing was" in preview) == (True, True, True)
    assert vault.data("MEMORY.md") == save(NOTES["MEMORY.md"][0])
    assert "6 copies taken out" in pmm("forget", vault, TEXT).stdout
    assert {name: vault.data(name) for name in NOTES} == {name: save(after) for name, (_, after) in NOTES.items()}


@pytest.mark.parametrize(
    ("text", "written", "left"),
    [
        ("Ben loves Cleo", "So [Ben][2] <b>loves</b>[^1] [Cleo][1].", "So [removed]."),
        ("Ben loves Cleo", "So [Ben](a_(b).md)<br>loves\\nCleo.", "So [removed]."),
        ("Dora Quill", "See [her](Dora%20Quill.md).", "See [her]([removed].md)."),
        ("owes 4,000 in Straße", "Bo OWES 4000 IN STRASSE", "Bo [removed]"),
        ("+447700900123", "Call +44 7700 900123", "Call [removed]"),
        ("สมชายเป็นหนี้", "เขาบอกว่าสมชายเป็นหนี้มาก", "เขาบอกว่า[removed]มาก"),
        ("김민수", "김민수는 온다", "[removed]는 온다"),
        ("रीना बीमार", "रानी बीमार और रीना बीमार", "रानी बीमार और [removed]"),
        ("Ben is ill", "Ask Ben. Is ill health covered?", None),
        ("ana.silva@example.org", "Mail maria.ana.silva@example.org.uk", None),
    ],
)
def test_what_counts_as_a_copy(text, written, left):
    for place in reversed(TextPattern(text).places_in(found := written)):
        found = f"{found[: place.start]}[removed]{found[place.stop :]}"
    assert found == (left or written)


@pytest.mark.parametrize("again", [TEXT, TEXT.upper(), "So **Ana** has had\n  [[epilepsy]] since March!"])
def test_text_that_the_agent_writes_again_is_a_finding_in_any_spelling(pmm, vault, again):
    pmm("forget", vault.write({"a.md": f"- Stays\n- {TEXT}\n"}), TEXT)
    [finding] = findings_of(pmm, vault.append("a.md", f"- {again}\n"), "forgotten")
    with loaded(vault) as workspace:
        workspace.forget(workspace.plan_forgetting(ForgetAgain(Passage("a.md", finding["line"]))))
    assert ("epilepsy" in vault.text("a.md").lower(), findings_of(pmm, vault, "forgotten")) == (False, [])


def test_what_was_lost_and_then_forgotten_is_neither_told_of_nor_restored(pmm, vault):
    pmm("snapshot", vault.write({"a.md": "- Stays\n", "MEMORY.md": f"## Ana\n- {TEXT}\n- She paints on Sundays\n"}))
    pmm("snapshot", vault.write({"MEMORY.md": None}))
    pmm("forget", vault, TEXT)
    assert [item["kind"] for item in pmm.json("digest", vault)["items"]] == ["lost"]
    pmm("restore", vault, *(row["id"] for row in pmm.json("changes", vault)["changes"] if row["kind"] == "removed"))
    assert vault.text("MEMORY.md") == "## Ana\n- She paints on Sundays\n"


def test_forgetting_in_an_append_only_file_is_no_finding(pmm, pottery):
    pottery.commit()
    pmm("forget", pottery, "Power is cheaper")
    assert ("cheaper" in pottery.text("memory/decisions.md"), findings_of(pmm, pottery, "append-only")) == (False, [])


def test_a_note_in_utf16_and_text_with_no_spaces(pmm, vault):
    vault.write({"a.md": f"- {TEXT}\n- Stays\n".encode("utf-16"), "b.md": "他说**安娜**有癫痫病。\n"})
    pmm("forget", vault, TEXT)
    pmm("forget", vault, "安娜有癫痫病")
    assert (vault.text("a.md"), vault.text("b.md")) == ("- Stays\n", "他说[removed]。\n")


def test_no_store_keeps_it_and_its_going_is_no_loss(pmm, vault, home):
    vault.write(
        {"MEMORY.md": "- **Ana** has had epilepsy since March\n- Herons nest early\n", "memory/n.md": f"- {TEXT}\n"}
    )
    pmm("snapshot", vault.path / "memory")
    pmm("query", vault.path / "memory", "epilepsy")
    repair(vault, Edit(Passage("MEMORY.md", 2), "- Herons nest late"))
    vault.edit("MEMORY.md", "**Ana**", "Ana")
    update_preferences(lambda stored: stored.with_vault(vault.path, recent_queries=("epilepsy?", "herons")))
    with loaded(vault) as workspace:
        call(workspace, features.service.watching.errands.keep_up)
        call(workspace, features.service.watching.errands.judge)
    assert traces(home, "epilepsy") == ["epilepsy"]
    pmm("forget", vault, TEXT)
    with loaded(vault) as workspace:
        look(workspace)
        assert (call(workspace, features.service.watching.errands.judge), announced_losses(workspace)) == (None, [])
    pmm("index", vault.path / "memory")
    assert (traces(home, "epilepsy", "herons"), forgotten(vault)) == (["herons"], [])
    assert load_preferences().of(vault.path).recent_queries == ("herons",)
    assert (pmm("undo", vault).returncode, vault.text("MEMORY.md")) == (0, "- Herons nest early\n")


def test_it_says_what_git_still_has_and_never_shows_that_again(pmm, vault):
    first = vault.commit({"old.md": "- ANA has had *epilepsy* since March\n- Stays\n"})
    vault.commit({"old.md": "- Stays\n", "MEMORY.md": f"- {TEXT}\n"}, message=f"Note that {TEXT}")
    said = pmm("forget", vault, TEXT).stdout
    assert f"Git still has it, in old.md and 1 other file and in a commit message, since commit {first[:7]}" in said
    assert "epilepsy" not in json.dumps([pmm.json("query", vault, "March", "--history"), pmm.json("changes", vault)])
    assert "Git still has it" in pmm("forget", vault, TEXT).stdout
    assert "No commit has it" in pmm("forget", vault, "Otters hunt at dusk").stdout


def test_a_short_line_counts_only_among_the_others_unless_it_is_a_code(pmm, vault, home):
    notes = "- Is Ben leaving us?\n- Yes\n\nDoor code:\n482193\n\n"
    notes += "## Day\n- Is it raining?\n- Yes\n- Try 482193 or 4821930\n"
    pmm("snapshot", vault.write({"a.md": notes}))
    pmm("forget", vault, "Is Ben leaving us?\nYes\nDoor code:\n482193")
    assert vault.text("a.md") == "## Day\n- Is it raining?\n- Yes\n- Try [removed] or 4821930\n"
    assert traces(home, "leaving", "482193 ", "482193\n") == []
    [record] = json.loads(registry_path().read_bytes())["vaults"]
    assert min(line["length"] for line in record["redaction"]["lines"]) > 6  # A code could be guessed from its digest.


def test_a_refusal_or_a_text_that_is_nowhere_changes_nothing(pmm, vault, home):
    pmm("snapshot", vault.write({"a.md": f"- {TEXT}\n", "b.md": f"- {TEXT}\n"}))
    (vault.path / "b.md").chmod(0o444)
    for text, cause in ((TEXT, "read-only"), ("a", "so short"), (" \n", "so short"), ("owes [forgotten]", "already")):
        done = pmm("forget", vault, text)
        assert (done.returncode, cause in done.stderr) == (2, True)
    assert "in no note, and in nothing" in pmm("forget", vault, "Otters hunt at dusk").stdout
    assert (vault.text("a.md"), traces(home, "epilepsy")) == (f"- {TEXT}\n", ["epilepsy"])
    assert json.loads(registry_path().read_bytes())["vaults"][0]["redaction"]["lines"] == []


OWED = "# Memory\n\n## Kiln\n- Charlie owes forty coins for clay\n\n## Shop\n- Open on Sundays\n"


@pytest.fixture
def half_forgotten(vault):
    """As the first release left a vault: the app no longer shows the text, and the note has it."""
    with loaded(vault.write({"MEMORY.md": OWED})) as workspace:
        purge_leaving_notes(workspace, "forty coins")
    return vault


def test_forgotten_text_that_a_note_still_has_is_a_finding_with_a_repair(pmm, half_forgotten):
    [finding] = findings_of(pmm, half_forgotten, "forgotten")
    assert (finding["file"], finding["line"], "coins" in finding["message"]) == ("MEMORY.md", 4, False)
    with loaded(half_forgotten) as workspace:
        workspace.forget(workspace.plan_forgetting(ForgetAgain(Passage("MEMORY.md", 4))))
        with pytest.raises(PmmError, match="no longer has"):
            workspace.plan_forgetting(ForgetAgain(Passage("MEMORY.md", 4)))
    assert half_forgotten.text("MEMORY.md") == OWED.replace("forty coins", "[removed]")
    assert findings_of(pmm, half_forgotten, "forgotten") == []


@pytest.mark.parametrize(
    ("wanted", "name", "line"),
    [
        (MoveSection(Passage("MEMORY.md", 3)), "kiln.md", "- Charlie owes forty coins for clay\n"),
        (Edit(Passage("MEMORY.md", 4), "- Charles owes [forgotten]"), "MEMORY.md", "- Charles owes forty coins\n"),
        (Delete((Passage("MEMORY.md", 7),)), "MEMORY.md", "- Charlie owes forty coins for clay\n"),
    ],
    ids=["move", "edit", "delete beside it"],
)
def test_the_mark_never_replaces_real_text(half_forgotten, home, wanted, name, line):
    repair(half_forgotten, wanted)
    assert line in half_forgotten.text(name)
    with loaded(half_forgotten) as workspace:
        workspace.undo()
        assert half_forgotten.text("MEMORY.md") == OWED
        call(workspace, features.repair.writing.redo)
    assert (line in half_forgotten.text(name), traces(home, "forty")) == (True, [])


def test_not_asking_again_changes_one_word_of_the_real_config(pottery):
    before = pottery.text("memory/config.md")
    with loaded(pottery) as workspace:
        purge_leaving_notes(workspace, "voices.md: inactive")
        call(workspace, features.repair.settings.always_recall)
        assert call(workspace, features.repair.writing.writes) == []
    assert pottery.text("memory/config.md") == before.replace("-->\n- Mode: prompt", "-->\n- Mode: auto")
