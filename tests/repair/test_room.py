from itertools import combinations

import pytest

from pmm_desktop.agents.source import Loads, Source
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.above_cut import rules_past_the_cut
from pmm_desktop.repair.links import link_target
from pmm_desktop.repair.planning import plan
from pmm_desktop.repair.repairs import MoveAboveCut, MoveSection
from pmm_desktop.repair.room import ways_to_make_room
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.token_count import estimate_tokens
from tests.support import SAVED, call, findings_of, loaded, repair

INDEX = "memory/MEMORY.md"
RULE = "- Never push to main without asking\n"
HEAD = "| Shelf | Holds |\n|---|---|\n"
ROWS = "".join(f"| Shelf {n} | The bowls and jugs of firing number {n} |\n" for n in range(12))
#: Enough rules that no section beside them is most of its file.
RULES = "## Rules\n\n" + "".join(f"- Never fire kiln number {n} while the studio is empty\n" for n in range(40))
DETAIL = "it has three shelves, a cracked lid from the winter of the flood, and a thermocouple that reads ten low"


def source(vault, name, **fields):
    return Source(str(vault.path / name), Loads.START, "", **{"path": name} | fields)


def imported(vault, name, importer, line, **fields):
    return source(vault, name, importer=str(vault.path / importer), import_line=line, **fields)


def suggested(vault, *start):
    with loaded(vault) as workspace:
        return call(workspace, ways_to_make_room, [source(vault, s) if isinstance(s, str) else s for s in start])


def files_of(vault):
    return {file.relative_to(vault.path).as_posix(): file.read_bytes() for file in vault.path.rglob("*.md")}


def made_room(vault, *start):
    """Carry out every suggestion, and return their texts."""
    suggestions = suggested(vault, *start)
    if suggestions:
        with loaded(vault) as workspace:
            workspace.apply(call(workspace, plan, *(each for one in suggestions for each in one.repairs)))
    return [suggestion.text for suggestion in suggestions]


def test_the_private_copy_goes_whatever_its_markup(vault):
    team = f"# Shop\n\n## Git\n\n{RULE}"
    own = "# Memory\n\n## Git workflow\n\n* **Never** push to `main`\n  without asking.\n\n## Ana\n\n- A potter\n"
    vault.write({"CLAUDE.md": team, INDEX: own})
    [suggestion] = suggested(vault, INDEX, "CLAUDE.md")
    assert (suggestion.path, suggestion.is_ticked) == (INDEX, True)
    assert made_room(vault, "CLAUDE.md", INDEX) == ["Remove 1 line that CLAUDE.md also has"]
    assert (vault.text("CLAUDE.md"), vault.text(INDEX)) == (team, "# Memory\n\n## Ana\n\n- A potter\n")
    assert suggestion.saves == estimate_tokens(own) - estimate_tokens(vault.text(INDEX))


def test_everyone_who_was_given_a_line_still_is(vault):
    names = ["home/CLAUDE.md", "CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"]
    vault.write(dict.fromkeys(names, f"- Potter\n{RULE}"))
    made_room(vault, source(vault, names[0], is_shared=True), *names[1:])
    assert [name for name in names if RULE in vault.text(name)] == ["home/CLAUDE.md", "AGENTS.md"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("## Go\n\n- Use tabs to indent the code\n", "## Python\n\n- Use tabs to indent the code\n"),
        ("Never:\n- delete the old test database\n", "You may:\n- delete the old test database\n"),
        ("- Delete the old test database\n", "## Never\n\n- Delete the old test database\n"),
        ("- Fire when the heat is > 900\n", "- Fire when the heat is < 900\n"),
        ("- Always run `ls -R` in the shed\n", "- Always run `ls -r` in the shed\n"),
        ("- Always read [the guide](https://a.org)\n", "- Always read [the guide](https://b.org)\n"),
        ("1. Always open the lid first\n2. Load\n", "1. Always open the lid first\n2. Unload\n"),
    ],
)
def test_the_same_words_with_another_meaning_stay(vault, first, second):
    assert suggested(vault.write({"CLAUDE.md": first, "CLAUDE.local.md": second}), "CLAUDE.md", "CLAUDE.local.md") == []


def test_a_heading_that_is_a_rule_outlasts_the_copy_under_it(vault):
    vault.write({"CLAUDE.md": RULE, "CLAUDE.local.md": f"## Always squash commits\n\n{RULE}"})
    made_room(vault, "CLAUDE.md", "CLAUDE.local.md")
    assert vault.text("CLAUDE.local.md") == "## Always squash commits\n"


def test_a_copy_past_the_cut_stands_for_no_other(sample):
    filler = "".join(f"- Never fire kiln number {n} while the studio is empty\n" for n in range(250))
    vault = sample("openclaw").write({"AGENTS.md": filler + RULE + filler.replace("kiln", "oven"), "MEMORY.md": RULE})
    assert suggested(vault, "AGENTS.md", "MEMORY.md") == []


def test_of_a_line_that_a_file_has_twice_the_first_stays(vault):
    vault.write({"MEMORY.md": f"{RULE}- Potter\n{RULE}{RULE}"})
    assert made_room(vault, "MEMORY.md") == ["Remove 2 lines that stand twice in MEMORY.md"]
    assert vault.text("MEMORY.md") == f"{RULE}- Potter\n"


def test_finished_plans_are_archived_unless_they_hold_a_rule_or_open_work(vault):
    ticked, section = "- [x] Order the clay\n", "## New wheel (done 2026-03-01)\n\nIt came from Bo.\n"
    staying = (
        "- [ ] Mend the roof\n- [x] Sell jugs\n  - Never on credit\n- ~~Blue~~ green now\n\n"
        "## Shelves — not done\n\nTwo are up.\n\n## Definition of done\n\nGlazed twice.\n"
    )
    vault.write({"MEMORY.md": f"## Plans\n\n{ticked}{staying}\n{section}"})
    assert made_room(vault, "MEMORY.md") == ["Archive 2 finished items"]
    assert vault.text("MEMORY.md") == f"## Plans\n\n{staying}"
    assert vault.text("archive/finished-memory.md") == f"## Plans\n\n{ticked}\n{section}"


def test_notes_on_finished_work_are_archived_with_their_links(pmm, vault):
    notes = {"a.md": "It followed [b](b.md).\n", "b.md": "It led to [a](a.md).\n", "c.md": RULE}
    vault.write({"MEMORY.md": "".join(f"- [Plan]({name}) — SHIPPED\n" for name in notes)} | notes)
    assert made_room(vault, "MEMORY.md") == ["Archive 2 notes on finished work"]
    assert vault.text("MEMORY.md") == "- [Plan](c.md) — SHIPPED\n"
    assert [vault.text(f"archive/{name}") for name in ("a.md", "b.md")] == [notes["a.md"], notes["b.md"]]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_long_index_line_keeps_its_link_its_hint_and_its_rule(vault, save):
    hint = "The big gas kiln that stands in the old shed by the gate"
    kiln, oven = f"- [Kiln](kiln.md) — {hint}", f"- [Oven](oven.md) — {hint}. Never fire it at night"
    ending = f"- [Lid](kiln.md) — {hint}; {DETAIL}. Don't lift it\n"
    index = f"{kiln}; {DETAIL}\n{oven}; {DETAIL}\n{ending}"
    vault.write({"MEMORY.md": save(index), "kiln.md": save("# Kiln\n\nGas.\n"), "oven.md": f"**Oven**: {DETAIL}.\n"})
    assert made_room(vault, "MEMORY.md") == ["Shorten 2 long index lines"]
    assert vault.data("MEMORY.md") == save(f"{kiln}\n{oven}\n{ending}")
    assert vault.data("kiln.md") == save(f"# Kiln\n\nGas.\n\n## From the index\n\n- Kiln — {hint}; {DETAIL}\n")
    assert vault.text("oven.md") == f"**Oven**: {DETAIL}.\n"


@pytest.mark.parametrize("save", [SAVED["plain"], SAVED["Windows"]])
def test_reference_prose_moves_and_its_rules_stay_under_their_headings(vault, save):
    row, code = "| Top | Never put glass here |\n", "Always load it so:\n\n```\nload --slow\n```\n"
    tree = "### Shed\n\n```\nshed/\n  kiln/\n```\n"
    vault.write({"CLAUDE.md": save(f"## Studio\n\n### Racks\n\n{HEAD}{ROWS}{row}\n{code}\n{tree}\n{RULES}")})
    assert made_room(vault, "CLAUDE.md") == ["Move “Studio” to a note, except its rules"]
    pointer = "- [Studio](.agents/reference/studio.md) — the rest of this section: Racks, Shed\n"
    assert vault.data("CLAUDE.md") == save(f"## Studio\n\n{pointer}\n### Racks\n\n{HEAD}{row}\n{code}\n{RULES}")
    assert vault.data(".agents/reference/studio.md") == save(f"## Studio\n\n### Racks\n\n{HEAD}{ROWS}\n{tree}")


@pytest.mark.parametrize(
    "section",
    [
        f"## What's in memory\n\n{HEAD}{ROWS}",
        f"## Conventions\n\n{HEAD}{ROWS}",
        f"## Studio\n\nStack them like this:\n\n{HEAD}{ROWS}",
        f"## Studio\n\n<important>\n\n{HEAD}{ROWS}\n</important>\n",
        "## Studio\n\n" + "".join(f"- [Shelf {n}](shelf-{n}.md) — the bowls and the jugs\n" for n in range(20)),
        "## Studio\n\n" + "".join(f"{n}. The bowls and jugs go in\n" for n in range(1, 30)) + "30. Close the lid\n",
    ],
)
def test_announced_rules_index_links_and_procedures_stay(vault, section):
    assert suggested(vault.write({"MEMORY.md": f"{section}\n{RULES}"}), "MEMORY.md") == []


def test_no_suggestion_moves_most_of_a_file(vault):
    text = "---\nname: x\n---\n\n" + "".join(f"- Shelf {n} has the bowls and the jugs\n" for n in range(60))
    [suggestion] = suggested(vault.write({"CLAUDE.md": text}), "CLAUDE.md")
    assert suggestion.saves < estimate_tokens(text) / 2
    made_room(vault, "CLAUDE.md")
    assert vault.text("CLAUDE.md").startswith(
        "---\nname: x\n---\n\n- [Reference](.agents/reference/reference.md)\n\n- Shelf "
    )


def test_an_import_with_no_rules_becomes_a_mention(vault):
    vault.write({"CLAUDE.md": "See @docs/a.md, @b.md and @package.json.\n\nAlways follow @d.md\n", "c.md": RULE})
    vault.write({"docs/a.md": HEAD + ROWS, "b.md": "@c.md\n", "d.md": ROWS, "package.json": '{"name": "shop"}'})
    start = [imported(vault, name, "CLAUDE.md", 1) for name in ("docs/a.md", "b.md")]
    start += [imported(vault, "c.md", "b.md", 1), imported(vault, "d.md", "CLAUDE.md", 3)]
    [first, *others] = suggested(vault, "CLAUDE.md", *start, imported(vault, "package.json", "CLAUDE.md", 1, path=""))
    assert first.text == "Load a.md and 1 other file on demand"
    assert "docs/a.md" not in [other.path for other in others]
    repair(vault, *first.repairs)
    assert vault.text("CLAUDE.md") == "See `docs/a.md`, @b.md and `package.json`.\n\nAlways follow @d.md\n"


def test_a_file_that_is_imported_twice_stays_imported(vault):
    vault.write({"CLAUDE.md": "@a.md\n", "CLAUDE.local.md": "Always follow @a.md\n", "a.md": "The kiln is blue.\n"})
    assert suggested(vault, "CLAUDE.md", imported(vault, "a.md", "CLAUDE.md", 1), "CLAUDE.local.md") == []


def test_any_set_of_suggestions_plans_together_and_can_be_undone(vault):
    # The two sections have the same rows, so a repair that looked at an old line number would take the other's.
    sections = {title: f"## {title}\n\n{HEAD}{ROWS}\n" for title in ("Shed", "Loft")}
    ticked = "- [x] Order the clay\n"
    text = f"{RULE}{RULE}{ticked}\n{sections['Shed']}{sections['Loft']}{RULES}"
    before = files_of(vault.write({"CLAUDE.md": text}))
    changes = {
        "Remove 1 line that stands twice in CLAUDE.md": (RULE * 2, RULE),
        "Archive 1 finished item": (ticked, ""),
    }
    for title, section in sections.items():
        changes[f"Move “{title}” to a note"] = (
            section,
            f"## {title}\n\n- [{title}](.agents/reference/{title.lower()}.md)\n\n",
        )
    suggestions = suggested(vault, "CLAUDE.md")
    assert {suggestion.text for suggestion in suggestions} == set(changes)
    with loaded(vault) as workspace:
        for chosen in (some for size in (1, 2, 3, 4) for some in combinations(suggestions, size)):
            planned, expected = call(workspace, plan, *(each for one in chosen for each in one.repairs)), text
            for suggestion in chosen:
                expected = expected.replace(*changes[suggestion.text])
            assert {edit.path: edit.after for edit in planned.edits}["CLAUDE.md"] == expected.encode()
        workspace.apply(planned)
        assert vault.text(".agents/reference/loft.md") == sections["Loft"][:-1]
        workspace.undo()
    assert files_of(vault) == before


def test_a_section_goes_to_the_chosen_folder_and_the_index_leads_to_it(pmm, vault):
    vault.write({"CLAUDE.md": "## Shed\n\nIt has [a map](docs/map.md).\n", "docs/map.md": "x", "memory/a.md": "x"})
    repair(vault.write({INDEX: "- [A](a.md)\n"}), MoveSection(Passage("CLAUDE.md", 1), "memory/"))
    assert vault.text("CLAUDE.md") == "## Shed\n\n- [Shed](memory/shed.md)\n"
    assert vault.text("memory/shed.md") == "## Shed\n\nIt has [a map](../docs/map.md).\n"
    assert "(shed.md)" in vault.text(INDEX)
    assert findings_of(pmm, vault, "unreachable") == []


def test_moving_a_whole_section_out_warns_of_its_rules(vault):
    vault.write({"MEMORY.md": f"## Shed\n\n- It has a red door\n\n## Git\n\n- Run the tests first\n{RULE}"})
    with loaded(vault) as workspace:
        facts, rules = (call(workspace, plan, MoveSection(Passage("MEMORY.md", line))).warning for line in (1, 5))
    assert not facts
    assert rules.startswith("2 lines may be rules, such as “Never push to main without asking”")


def test_a_link_from_outside_the_root_leads_back_into_it(tmp_path):
    assert link_target(tmp_path / "my vault/memory", "a.md", "../../shop/CLAUDE.md") == "../my%20vault/memory/a.md"


FILLER = "".join(f"- Pot {n}\n" for n in range(210))
ABOVE_THE_CUT = {
    "in its own list": (f"# M\n\n{FILLER}{RULE}  - on Fridays too\n", f"# M\n\n{RULE}  - on Fridays too\n{FILLER}"),
    "with its heading": (
        f"# M\n\n## Pots\n\n{FILLER}\n## Git\n\n- On GitHub\n{RULE}",
        f"# M\n\n## Git\n\n{RULE}\n## Pots\n\n{FILLER}\n## Git\n\n- On GitHub\n",
    ),
    "above lines with no heading": (f"{FILLER}\n## Git\n\n{RULE}", f"**Git**\n\n{RULE}\n---\n\n{FILLER}"),
    "with its lead-in": (f"{FILLER}\nNever:\n- push to main\n", f"Never:\n- push to main\n\n---\n\n{FILLER}"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("before", "after"), ABOVE_THE_CUT.values(), ids=ABOVE_THE_CUT)
def test_a_rule_moves_above_the_cut_with_its_meaning(vault, before, after, save):
    with loaded(vault.write({"MEMORY.md": save(before)})) as workspace:
        [rule] = call(workspace, rules_past_the_cut, "MEMORY.md")
        planned = workspace.plan(MoveAboveCut(rule))
        assert "past the cut instead, among them “Pot 19" in planned.warning
        workspace.apply(planned)
    assert vault.data("MEMORY.md") == save(after)


def test_a_rule_moves_out_of_a_cut_in_the_middle(sample):
    pots = "".join(f"- Pot {n} stands on the shelf by the door\n" for n in range(450))
    vault = sample("openclaw").write({"MEMORY.md": f"{pots}{RULE}{pots}- Never sell seconds\n"})
    with loaded(vault) as workspace:
        [rule] = call(workspace, rules_past_the_cut, "MEMORY.md")
        with pytest.raises(PmmError, match="given that line already"):
            workspace.plan(MoveAboveCut(Passage("MEMORY.md", 902)))
        workspace.apply(workspace.plan(MoveAboveCut(rule)))
    assert vault.text("MEMORY.md") == f"{RULE}{pots}{pots}- Never sell seconds\n"


def test_no_prose_is_taken_from_a_guide_for_people(vault):
    text = f"{RULES}\n## Shelves\n\n{HEAD}{ROWS}"
    vault.write({"CONTRIBUTING.md": text, "CLAUDE.md": text})
    assert (len(suggested(vault, "CLAUDE.md")), suggested(vault, "CONTRIBUTING.md")) == (1, [])
