"""A finding's id, `pmm fix`, `pmm dismiss`, and `pmm check` with no folder."""

import shutil

import pytest

from pmm_desktop.storage.preferences import update_preferences
from tests.desktop import claude_memory
from tests.support import KEY, SAVED, Folder, findings_of

pytestmark = pytest.mark.usefixtures("installed_long_ago")
TWICE = "- The kiln takes nine hours to cool down\n"
ALSO_TWICE = "- Ana keeps the tenmoku glaze in the shed\n"
MEMORY = f"# Memory\n\n{TWICE}{ALSO_TWICE}- See [the plan](plan.md)\n{TWICE}{ALSO_TWICE}"


def ids(pmm, folder, rule=None):
    return [found["id"] for found in pmm.json("check", folder)["findings"] if rule in (None, found["rule"])]


def test_each_finding_has_an_id_a_severity_and_its_fixes(pmm, vault):
    findings = pmm.json("check", vault.write({"MEMORY.md": f"{MEMORY}- Key: {KEY}\n"}))["findings"]
    assert [(found["rule"], found["severity"], found["fixes"]) for found in findings] == [
        ("credential", "urgent", [{"title": "Remove from the files"}]),
        ("broken-link", "warning", []),
        ("duplicate", "note", [{"title": "Remove the duplicates"}]),
    ]
    assert len({found["id"] for found in findings}) == 3
    assert all(found["id"] in pmm("check", vault).stdout for found in findings)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_an_id_outlasts_the_index_a_commit_other_line_ends_and_edits_elsewhere(pmm, vault, home, save):
    before = ids(pmm, vault.write({"MEMORY.md": MEMORY}))
    shutil.rmtree(home)
    vault.commit({"MEMORY.md": save(MEMORY.replace("# Memory\n", "# Memory\n\n- Rent is due on the third\n"))})
    assert ids(pmm, vault) == before != []


def test_a_line_that_stands_three_times_is_one_finding_and_one_fix(pmm, vault):
    [finding] = pmm.json("check", vault.write({"MEMORY.md": f"{TWICE}- Tea\n{TWICE}- Milk\n{TWICE}"}))["findings"]
    assert (finding["line"], [other["line"] for other in finding["related"]]) == (3, [1, 5])
    pmm("fix", vault, finding["id"])
    assert vault.text("MEMORY.md") == f"{TWICE}- Tea\n- Milk\n"


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_many_fixes_are_one_repair_with_one_undo(pmm, vault, save):
    files = {"MEMORY.md": save(f"{MEMORY}- Key: {KEY}\n- Rent is due\n"), "b.md": "- Die TÃ¼r klemmt\n".encode()}
    fixable = [found["id"] for found in pmm.json("check", vault.write(files))["findings"] if found["fixes"]]
    assert len(fixable) == 3

    preview = pmm("fix", vault, *fixable, "--dry-run")
    assert (f"-{TWICE.strip()}" in preview.stdout, KEY in preview.stdout) == (True, False)
    assert {name: vault.data(name) for name in files} == files

    assert pmm("fix", vault, *reversed(fixable)).returncode == 0
    fixed = f"# Memory\n\n{TWICE}{ALSO_TWICE}- See [the plan](plan.md)\n- Key: [removed]\n- Rent is due\n"
    assert (vault.data("MEMORY.md"), vault.text("b.md")) == (save(fixed), "- Die Tür klemmt\n")
    assert not any(found["fixes"] for found in pmm.json("check", vault)["findings"])

    assert pmm("undo", vault).returncode == 0
    assert {name: vault.data(name) for name in files} == files


def test_a_duplicate_that_holds_a_credential_can_be_removed(pmm, vault):
    line = f"- The weather service takes the key {KEY} today\n"
    pmm("fix", vault, *ids(pmm, vault.write({"MEMORY.md": f"{line}- Tea\n{line}"}), "duplicate"))
    assert vault.text("MEMORY.md") == f"{line}- Tea\n"


def test_a_shrunken_file_is_restored_by_its_fix(pmm, vault):
    facts = "".join(f"- Pot {number} was thrown in spring and weighs {number * 37} grams\n" for number in range(40))
    vault.commit({"MEMORY.md": facts})
    vault.commit({"MEMORY.md": facts[: facts.index("- Pot 3 ")]})
    pmm("fix", vault, *ids(pmm, vault, "lost"))
    assert (vault.text("MEMORY.md"), ids(pmm, vault)) == (facts, [])


def test_no_fix_brings_back_a_key_that_a_rewrite_dropped(pmm, vault):
    facts = "".join(f"- Pot {number} was thrown in spring and weighs {number * 37} grams\n" for number in range(40))
    vault.commit({"MEMORY.md": f"{facts}- Key: {KEY}\n"})
    vault.commit({"MEMORY.md": "- Pots are thrown in spring\n"})
    [finding] = findings_of(pmm, vault, "lost")
    assert (finding["fixes"], pmm("fix", vault, finding["id"]).returncode) == ([], 2)

    pmm(
        "restore",
        vault,
        *(change["id"] for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed"),
    )
    assert f"{facts}- Key: {KEY}\n" in vault.text("MEMORY.md")


def test_no_fix_brings_back_a_key_that_another_fix_took_out_of_a_decision(pmm, pottery):
    pottery.edit("memory/decisions.md", "by day.", f"by day. The meter's key is {KEY}").commit()
    pmm("fix", pottery, *ids(pmm, pottery, "credential"))
    assert KEY not in pottery.text("memory/decisions.md")
    assert findings_of(pmm, pottery, "append-only") == []


def test_nor_one_that_was_taken_out_of_a_decision_by_hand(pmm, pottery):
    pottery.edit("memory/decisions.md", "by day.", f"by day. The meter's key is {KEY}").commit()
    pottery.edit("memory/decisions.md", KEY, "in the safe")
    assert [finding["fixes"] for finding in findings_of(pmm, pottery, "append-only")] == [[]]


@pytest.mark.parametrize("command", ["fix", "dismiss"])
def test_one_unknown_id_stops_them_all(pmm, vault, command):
    before = ids(pmm, vault.write({"MEMORY.md": MEMORY}))
    done = pmm(command, vault, before[-1], "0123abc")
    assert (done.returncode, "No finding has the id '0123abc'" in done.stderr) == (2, True)
    assert (vault.text("MEMORY.md"), ids(pmm, vault)) == (MEMORY, before)


def test_a_finding_with_no_fix_says_what_to_do(pmm, vault):
    done = pmm("fix", vault, *ids(pmm, vault.write({"MEMORY.md": MEMORY})))
    assert (done.returncode, "Correct the link" in done.stderr, vault.text("MEMORY.md")) == (2, True, MEMORY)


def test_a_dismissed_finding_stays_hidden_until_its_text_changes(pmm, vault, home):
    link, twice = ids(pmm, vault.write({"MEMORY.md": MEMORY}))
    assert pmm("dismiss", vault, link.upper(), twice).returncode == 0
    shutil.rmtree(home / "cache")
    assert ids(pmm, vault.edit("MEMORY.md", "# Memory\n", "# Memory\n\n- Tea at four\n")) == []
    assert len(ids(pmm, vault.edit("MEMORY.md", "nine hours", "eleven hours"))) == 1
    pmm("dismiss", vault, link, "--undo")
    assert link in ids(pmm, vault)


def test_a_vault_whose_findings_are_all_dismissed_passes(pmm, vault):
    pmm("dismiss", vault, *ids(pmm, vault.write({"MEMORY.md": MEMORY})))
    assert (pmm("check", vault).returncode, vault.text("MEMORY.md")) == (0, MEMORY)


def test_one_rule_can_be_asked_for(pmm, vault):
    result = pmm.json("check", vault.write({"MEMORY.md": MEMORY}), "--rule", "Broken-Link")
    assert [found["rule"] for found in result["findings"]] == ["broken-link"]
    assert result["counts"] == {"broken-link": 1, "duplicate": 1}


def test_with_no_folder_every_vault_is_checked_and_masked_gravest_first(pmm, tmp_path):
    assert (pmm.json("check")["findings"], pmm("check").returncode) == ([], 0)
    tidy, leaky, hidden = (claude_memory(tmp_path / name) for name in ("atlas", "shop", "private"))
    tidy.write({"MEMORY.md": MEMORY})
    leaky.write({"MEMORY.md": f"- The weather service takes the key {KEY} today\n" * 2})
    hidden.write({"MEMORY.md": MEMORY})
    update_preferences(lambda stored: stored.with_vault(hidden.path, is_hidden=True))

    findings = pmm.json("check")["findings"]
    assert [(Folder(tmp_path / found["vault"]).path, found["rule"]) for found in findings][:2] == [
        (leaky.path, "credential"),
        (tidy.path, "broken-link"),
    ]
    text = pmm("check")
    assert (len(findings), text.returncode, KEY[3:15] in f"{findings}{text.stdout}") == (4, 1, False)
    assert pmm("fix", findings[-1]["vault"], findings[-1]["id"]).returncode == 0
    assert len(pmm.json("check")["findings"]) == 3


@pytest.mark.parametrize(
    "text",
    [
        f"{TWICE}  - port is 22\n{TWICE}  - owner is Bo\n",
        f"1. {TWICE[2:]}2. Open the lid\n3. {TWICE[2:]}",
        "".join(f"The kiln was loaded with these pots:\n- {pot}\n\n" for pot in ("A jug", "A bowl", "A cup")),
    ],
    ids=["other sub-items", "a step that is done twice", "other lists"],
)
def test_a_line_that_is_needed_twice_is_no_duplicate(pmm, vault, text):
    assert ids(pmm, vault.write({"MEMORY.md": text})) == []


def test_an_item_that_is_repeated_with_its_sub_items_goes_with_them(pmm, vault):
    block = f"{TWICE}  {ALSO_TWICE}"
    [only] = ids(pmm, vault.write({"MEMORY.md": f"{block}- Tea\n{block}"}))
    pmm("fix", vault, only)
    assert vault.text("MEMORY.md") == f"{block}- Tea\n"


def test_a_note_in_utf16_is_mended_together_with_its_other_fixes(pmm, vault):
    before = f"{TWICE}- Key: {KEY}\n{TWICE}".encode("utf-16")
    assert pmm("fix", vault, *ids(pmm, vault.write({"MEMORY.md": before}))).returncode == 0
    assert vault.data("MEMORY.md").decode("utf-8-sig") == f"{TWICE}- Key: [removed]\n"
    pmm("undo", vault)
    assert vault.data("MEMORY.md") == before


@pytest.mark.parametrize(
    "encode", [lambda text: text.encode().decode("cp1252").encode(), lambda text: text.encode("cp1252")]
)
def test_dismissed_damage_comes_back_with_other_text(pmm, vault, encode):
    [dismissed] = ids(pmm, vault.write({"MEMORY.md": encode("- The café opens at nine\n")}))
    pmm("dismiss", vault, dismissed)
    assert len(ids(pmm, vault.write({"MEMORY.md": encode("- A wholly other naïve résumé\n")}), "damaged")) == 1
    assert pmm("dismiss", vault, dismissed, "--undo").returncode == 0


def test_a_preview_hides_a_forgotten_key_that_the_agent_wrote_again(pmm, vault):
    pmm("forget", vault.write({"MEMORY.md": f"- Key: {KEY}\n"}), KEY)
    done = pmm("fix", vault, *ids(pmm, vault.write({"MEMORY.md": f"{TWICE}- Key: {KEY}\n{TWICE}"}), "duplicate"))
    assert (KEY in done.stdout, "- Key: [forgotten]" in done.stdout) == (False, True)
    assert vault.text("MEMORY.md") == f"{TWICE}- Key: {KEY}\n"


def test_an_unknown_rule_is_bad_input(pmm, vault):
    done = pmm("check", vault.write({"MEMORY.md": MEMORY}), "--rule", "nope")
    assert (done.returncode, "broken-link" in done.stderr) == (2, True)


def test_the_broken_links_of_notes_that_do_not_load_are_one_finding(pmm, vault):
    notes = {"a.md": "See [the vent](vent.md).\n", "b.md": "See [the lid](lid.md).\n"}
    [finding] = findings_of(pmm, vault.write({"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n", **notes}), "broken-link")
    assert (finding["file"], finding["related"]) == ("a.md", [{"file": "b.md", "line": 1}])
