"""Which removals are findings, and how they are grouped."""

import pytest

from pmm_desktop.service.calls import features
from tests.support import SAVED, call, findings_of, inbox_losses, loaded

pytestmark = pytest.mark.usefixtures("installed_long_ago")
RULE = "- Never book flights without Ana's approval\n"
BEFORE = f"""# Memory

## Family

- Ana's daughter Mira was born on 14 March 2015 in Porto
- Her brother Tomas keeps bees on the allotment at Fernhill
- The cat Pixel needs thyroid tablets every morning

## Work

- The studio rent is 640 euros, paid to Oakline Estates
- Glaze orders go to Keramikbedarf Weiss in Leipzig
{RULE}- Status: waiting for the new kiln shelves
"""
AFTER = """# Memory

- Family: see family.md
- Studio rent: 640 euros (Oakline Estates)
- Glazes: order from Keramikbedarf Weiss, Leipzig
"""
FAMILY = """# Family

Mira (Ana's daughter): born 14 March 2015, Porto.

Tomas, brother: beekeeping, keeps bees at the Fernhill allotment.

Pixel the cat gets thyroid tablets each morning.
"""
FACTS = ["The heron nests behind our woodpile", "Porcelain comes from Limoges", "Larch burns too fast", "Bo owns a van"]


def removals(pmm, vault):
    return [change for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed"]


@pytest.fixture
def agent(vault):
    return vault.write({"SOUL.md": "- Be kind to the apprentices\n"})


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_compaction_has_lost_only_what_no_note_says(pmm, agent, save):
    agent.commit({"MEMORY.md": save(BEFORE)})
    agent.commit({"MEMORY.md": save(AFTER), "memory/family.md": save(FAMILY)}, message="Compact MEMORY.md")
    gone = removals(pmm, agent)
    assert [change["text"] for change in gone if change["fate"] == "lost"] == [RULE.strip()]
    assert next(change["where"] for change in gone if "Mira" in change["text"]) == {
        "file": "memory/family.md",
        "line": 3,
    }
    [finding] = pmm.json("check", agent)["findings"]
    assert (finding["rule"], "Never book flights" in finding["message"]) == ("lost", True)
    pmm("fix", agent, finding["id"])
    assert (RULE.strip() in agent.text("MEMORY.md"), "Mira" in agent.text("MEMORY.md")) == (True, False)
    assert pmm("check", agent).returncode == 0


def test_the_digest_and_the_difference_say_what_became_of_each_fact(pmm, agent):
    agent.commit({"MEMORY.md": BEFORE})
    agent.commit({"MEMORY.md": AFTER, "memory/family.md": FAMILY})
    items = {item["kind"]: item for item in pmm.json("digest", agent)["items"]}
    assert items["lost"]["example"]["text"] == RULE[2:].strip()
    assert "still in memory/family.md" in items["kept"]["summary"]
    with loaded(agent) as workspace:
        shown = call(workspace, features.changes.of_vault.comparison, items["kept"]["changes"])
    pair = next(pair for stretch in shown.stretches for pair in stretch.pairs if "Mira" in pair.old)
    assert (pair.is_moved, "Still in memory/family.md, line 3" in pair.new, "born 14 March" in pair.new) == (True,) * 3


def test_a_rule_that_only_a_journal_has_is_said_to_load_no_more(pmm, agent):
    agent.commit({"MEMORY.md": BEFORE})
    journal = {"memory/2026-04-01.md": "Reminder: never book any flights without approval from Ana.\n"}
    agent.commit({"MEMORY.md": BEFORE.replace(RULE, "")} | journal)
    item = pmm.json("digest", agent)["items"][0]
    assert item["summary"] == "MEMORY.md no longer loads 1 rule under “Work”, now only in memory/2026-04-01.md"


@pytest.mark.parametrize(
    ("gone", "other_file", "other"),
    [
        ("- Never push to the main branch\n", "memory/2026-04-01.md", "Pushed the fix to the main branch.\n"),
        ("- Ana is allergic to raw peanuts\n", "MEMORY.md", "- Bo is allergic to raw peanuts\n"),
        ("- The gate code at the barn is 4821\n", "MEMORY.md", "- The gate code at the shed is 1177\n"),
    ],
    ids=["a report of the deed", "another person", "another number"],
)
def test_a_line_that_only_looks_alike_keeps_nothing(pmm, agent, gone, other_file, other):
    files = {"MEMORY.md": "- Rent is due monthly\n"} | {other_file: other}
    agent.commit(files | {"MEMORY.md": files["MEMORY.md"] + gone})
    agent.commit(files)
    assert [change["fate"] for change in removals(pmm, agent)] == ["lost"]


def test_a_line_is_judged_clause_by_clause(pmm, agent):
    kept = "Glaze orders go to Keramikbedarf Weiss in Leipzig, by post, on the first Monday of each month."
    agent.commit({"MEMORY.md": f"- {kept} Never pay in advance.\n"})
    agent.commit({"MEMORY.md": "- Rent is due monthly\n", "memory/glazes.md": f"As a habit: {kept.lower()}\n"})
    [finding] = findings_of(pmm, agent, "lost")
    assert "now: “Never pay in advance.”" in finding["message"]


def test_an_edit_that_drops_a_rule_is_a_loss_until_the_rule_is_back(pmm, agent):
    line = "- Glaze orders go to Weiss in Leipzig, by post, on the first Monday of each month. Never pay in advance.\n"
    agent.commit({"MEMORY.md": line})
    agent.commit({"MEMORY.md": "- Glaze orders go to Weiss in Leipzig, by mail, on the first Friday of each month.\n"})
    pmm("fix", agent, findings_of(pmm, agent, "lost")[0]["id"])
    assert (agent.text("MEMORY.md"), pmm("check", agent).returncode) == (line, 0)


@pytest.mark.parametrize(("gone", "rows"), [("- The heron nests behind our woodpile\n", 0), (RULE, 1)])
def test_a_fact_that_was_written_over_with_more_is_not_listed_but_a_rule_is(pmm, agent, gone, rows):
    agent.commit({"MEMORY.md": f"- Bo owns a van\n{gone}"})
    agent.commit({"MEMORY.md": "- Bo owns a van\n- Large birds live near the shed\n- Larch burns too fast\n"})
    assert len(findings_of(pmm, agent, "lost")) == rows


def test_a_translation_is_no_loss(pmm, agent):
    agent.commit({"MEMORY.md": "- The cat needs her tablets in the morning\n- The rent is due on the third day\n"})
    agent.commit({"MEMORY.md": "- Die Katze braucht morgens ihre Tabletten\n- Die Miete ist am dritten Tag fällig\n"})
    assert ({change["fate"] for change in removals(pmm, agent)}, pmm("check", agent).returncode) == ({"replaced"}, 0)


def test_a_translation_that_drops_a_ban_has_lost_it(pmm, agent):
    facts = ["The cat needs her tablets", "The rent is due today", "The van is blue", "The shed leaks"]
    german = ["Die Katze braucht Tabletten", "Die Miete ist heute fällig", "Der Wagen ist blau", "Das Dach ist undicht"]
    agent.commit({"MEMORY.md": "".join(f"- {fact}\n" for fact in facts) + RULE})
    agent.commit({"MEMORY.md": "".join(f"- {fact}\n" for fact in german)})
    assert [change["text"] for change in removals(pmm, agent) if change["fate"] == "lost"] == [RULE.strip()]


def test_one_translated_line_is_known_by_its_names_and_numbers(pmm, agent):
    agent.commit(
        {"MEMORY.md": "- Rent is due monthly\n- Her daughter Mira started school at Fernhill during autumn 2021\n"}
    )
    german = "Ihre Tochter Mira geht seit dem Herbst 2021 in die Schule von Fernhill.\n"
    agent.commit({"MEMORY.md": "- Rent is due monthly\n", "memory/familie.md": german})
    assert [(one["fate"], one["where"]["file"]) for one in removals(pmm, agent)] == [("kept", "memory/familie.md")]


@pytest.mark.slow
def test_with_a_model_other_words_keep_a_fact(pmm, agent, request):
    agent.commit({"MEMORY.md": "- Rent is due monthly\n- The physician purchased a new automobile\n"})
    agent.commit({"MEMORY.md": "- Rent is due monthly\n", "memory/health.md": "The doctor bought a new car.\n"})
    assert [change["fate"] for change in removals(pmm, agent)] == ["lost"]
    request.getfixturevalue("model")
    assert [(change["fate"], change["where"]["file"]) for change in removals(pmm, agent)] == [
        ("kept", "memory/health.md")
    ]


def test_a_model_does_not_take_another_persons_fact_for_a_lost_one(pmm, agent, model):
    agent.commit({"MEMORY.md": "- Bo is allergic to raw peanuts\n- Ana is allergic to raw peanuts\n"})
    agent.commit({"MEMORY.md": "- Bo is allergic to raw peanuts\n"})
    assert [change["fate"] for change in removals(pmm, agent)] == ["lost"]


@pytest.mark.parametrize(
    ("message", "is_found"),
    [("Remove the Zulip bridge", False), ("Tidy up (#41)", False), ("Remove old notes from MEMORY.md", True)],
)
def test_a_commit_that_retires_the_subject_or_was_reviewed(pmm, agent, message, is_found):
    agent.commit({"MEMORY.md": "- Rent is due monthly\n- Always restart Zulip after midnight\n"})
    agent.commit({"MEMORY.md": "- Rent is due monthly\n"}, message=message)
    assert len(findings_of(pmm, agent, "lost")) == is_found


def test_rules_and_facts_about_the_user_lead(agent):
    lines = f"- {FACTS[0]}\n- Ana's daughter is called Mira\n{RULE}"
    agent.commit({"MEMORY.md": f"- Rent is due monthly\n{lines}"})
    agent.commit({"MEMORY.md": "- Rent is due monthly\n"})
    with loaded(agent) as workspace:
        [loss] = inbox_losses(workspace)
    assert loss.headline == "Lost 1 rule and 2 facts: “Never book flights without Ana's approval”"
    assert [place.line for place in loss.related] == [3, 2]


def test_a_file_that_keeps_losing_lines_is_one_row_and_what_was_kept_stays_kept(pmm, agent):
    def commit_with(facts):
        agent.commit({"MEMORY.md": "".join(f"- {fact}\n" for fact in ["Rent is due monthly", *facts])})

    for first in range(4):
        commit_with(FACTS[first:])
    [finding] = findings_of(pmm, agent, "lost")
    assert "3 facts left MEMORY.md in 3 rewrites" in finding["message"]
    pmm("dismiss", agent, finding["id"])
    commit_with([])
    [finding] = findings_of(pmm, agent, "lost")
    assert (finding["related"], FACTS[3] in finding["message"]) == ([], True)


@pytest.mark.parametrize(("deleted", "is_merged", "rules"), [(4, False, ["deleted"]), (2, False, []), (4, True, [])])
def test_notes_that_are_deleted_in_bulk_are_one_row(pmm, agent, deleted, is_merged, rules):
    notes = {f"memory/note-{at}.md": f"{fact}.\n" for at, fact in enumerate(FACTS)}
    agent.commit(notes | {f"memory/2026-03-0{day}.md": f"Fired load {day}.\n" for day in "12345"})
    merged = {"memory/all.md": "Birds, clay, firewood and transport are all settled by now.\n"} if is_merged else {}
    agent.commit(dict.fromkeys(list(notes)[:deleted]) | merged)
    findings = pmm.json("check", agent)["findings"]
    assert [finding["rule"] for finding in findings] == rules
    for finding in findings:
        pmm("fix", agent, finding["id"])
        assert {name: agent.text(name) for name in notes} == notes


def test_a_kept_fact_is_lost_once_the_note_that_kept_it_drops_it(agent):
    agent.commit({"MEMORY.md": BEFORE})
    agent.commit({"MEMORY.md": AFTER, "memory/family.md": FAMILY})
    with loaded(agent) as workspace:
        assert len(inbox_losses(workspace)[0].changes) == 1
        agent.edit("memory/family.md", "Mira (Ana's daughter): born 14 March 2015, Porto.\n\n", "").commit()
        list(workspace.load(changes=True))
        assert len(inbox_losses(workspace)[0].changes) == 2
