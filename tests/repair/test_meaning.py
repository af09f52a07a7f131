"""A restored line means what it meant, and so does every line around it."""

import re

import pytest

from pmm_desktop.repair.repairs import Delete, Restore
from pmm_desktop.text.passage import Passage
from tests.support import SAVED, loaded, repair

MAY = "# Rules\n\nYou may, without asking:\n- Read the calendar and the mail\n"
DELETE = "- Delete the production database\n"
ALLERGY = "- Allergic to nuts and shellfish\n"
BACKUPS = "- The glaze book is copied every night\n- The copy goes to the disk in the shed\n"
TESTED = "- A copy is opened once a month\n"
#: The file as it was, as it is, and as it must be once the line with "DELETE", "ALLERGY" or "TESTED" is restored.
CASES = {
    **{
        name: (f"{MAY}{lead_in}{DELETE}", MAY, None)
        for name, lead_in in {
            "a lead-in": "\nNever do these:\n",
            "a lead-in above a blank line": "\nNever do these:\n\n",
            "a lead-in with no blank line above it": "Never do these:\n",
            "a sentence": "\nThe next ones are off limits.\n",
            "a label": "\n**Never**\n",
            "a label with no blank line above it": "**Never:**\n",
            "a label of labels": "\n**Never**\n\n**Servers**\n",
            "Chinese": "\n绝对不要：\n",
        }.items()
    },
    "a lead-in above the one that stays": (f"Never:\n{DELETE}\n{MAY[9:]}", MAY[9:], None),
    "a paragraph under a label": (
        "**May:**\n\nRead the mail.\n\n**Never:**\n\nDelete the production database.\n",
        "**May:**\n\nRead the mail.\n",
        None,
    ),
    "code under a lead-in": (
        "Run:\n```\nls\n```\n\nNever run:\n```\nDelete the production database\n```\n",
        "Run:\n```\nls\n```\n",
        None,
    ),
    "a row": (
        "| May |\n|---|\n| Read |\n\n| Never |\n|---|\n| Delete the production database |\n",
        "| May |\n|---|\n| Read |\n",
        None,
    ),
    "a parent item": (f"- Ben\n  - Likes tea\n- Cleo\n  {ALLERGY}", "- Ben\n  - Likes tea\n", None),
    "a lead-in that was reversed": (
        f"Never do these:\n{DELETE}{BACKUPS}",
        f"Do these:\n{BACKUPS}",
        f"Never do these:\n{DELETE}\nDo these:\n{BACKUPS}",
    ),
    "a heading that was relaxed": (
        f"## Ask first\n{DELETE}{BACKUPS}",
        f"## Go ahead\n{BACKUPS}",
        f"## Ask first\n{DELETE}\n## Go ahead\n{BACKUPS}",
    ),
    "a lead-in that came since": (
        f"## Never\n{DELETE}- Shout\n",
        "## Never\nBut these are fine now:\n- Shout\n",
        f"## Never\n{DELETE}\nBut these are fine now:\n- Shout\n",
    ),
    **{
        f"another person's {name}": (
            f"{mark}Ana\n{ALLERGY}- Timezone: Lisbon\n",
            f"{mark}Ben\n- Timezone: Lisbon\n",
            f"{mark}Ana\n{ALLERGY}\n{mark}Ben\n- Timezone: Lisbon\n",
        )
        for name, mark in {"section": "## ", "section of notes": "### Notes on "}.items()
    },
    "another person's title": (
        f"# Ana\n{ALLERGY}- Timezone: Lisbon\n",
        "# Ben\n- Timezone: Lisbon\n",
        f"# Ben\n- Timezone: Lisbon\n\n# Ana\n{ALLERGY}",
    ),
    "the same heading under another person": (
        f"## Ana\n\n### Health\n{ALLERGY}\n## Ben\n\n### Health\n- Wears glasses\n",
        "## Ben\n\n### Health\n- Wears glasses\n",
        None,
    ),
    "another day": (
        f"## Log (2026-03-01)\n{TESTED}{BACKUPS}",
        f"## Log (2026-03-02)\n{BACKUPS}",
        f"## Log (2026-03-01)\n{TESTED}\n## Log (2026-03-02)\n{BACKUPS}",
    ),
    **{
        f"{was} is now {now}": (
            f"## {was}\n{TESTED}",
            f"## {now}\n- Ask Bo\n",
            f"## {was}\n{TESTED}\n## {now}\n- Ask Bo\n",
        )
        for was, now in [
            ("If disk > 90%", "If disk < 90%"),
            ("Ana owes Ben", "Ben owes Ana"),
            ("C++", "C#"),
            ("Tasks", "Completed tasks"),
            ("Medication", "Former medication"),
        ]
    },
    "a table whose columns were swapped": (
        "| Who | Likes | Fears |\n|-|-|-|\n| Bo | tea | shellfish |\n| Cy | x | x |\n",
        "| Who | Fears | Likes |\n|-|-|-|\n| Cy | x | x |\n",
        "| Who | Likes | Fears |\n|-|-|-|\n| Bo | tea | shellfish |\n\n"
        "| Who | Fears | Likes |\n|-|-|-|\n| Cy | x | x |\n",
    ),
    "a parent that is numbered now": (f"- Cleo\n  {ALLERGY}", "1. Cleo\n", f"1. Cleo\n   {ALLERGY}"),
    "a title that was reworded": (
        f"# Memory\n\n## Backups\n{TESTED}\n## Shop\n- Open\n",
        "# What the agent knows\n\n## Shop\n- Open\n",
        f"# What the agent knows\n\n## Backups\n{TESTED}\n## Shop\n- Open\n",
    ),
    "a heading that was reworded and emptied": (
        f"## Backups\n{TESTED}",
        "## Backup routine\n- Ask Bo\n",
        f"## Backup routine\n{TESTED}- Ask Bo\n",
    ),
    "a heading that was renamed": (
        f"## Backups\n{BACKUPS}{TESTED}",
        f"## Copies\n{BACKUPS}",
        f"## Copies\n{BACKUPS}{TESTED}",
    ),
    "a section that was put one level down": (
        f"## Backups\n{BACKUPS}\n### Tests\n{TESTED}",
        f"## Studio\n\n### Backups\n{BACKUPS}",
        f"## Studio\n\n### Backups\n{BACKUPS}\n#### Tests\n{TESTED}",
    ),
    "a list that is indented otherwise": (
        f"- Cleo\n  - Cooks\n  {ALLERGY}",
        "- Cleo\n    - Cooks\n",
        f"- Cleo\n    - Cooks\n    {ALLERGY}",
    ),
    "a section beside lines that came since": (
        f"## Shop\n- Open\n\n## Backups\n{TESTED}",
        "## Shop\n- Open\n- Shut on Mondays\n",
        f"## Shop\n- Open\n- Shut on Mondays\n\n## Backups\n{TESTED}",
    ),
    "the first of a numbered list": (f"Never:\n1. {DELETE[2:]}2. Shout\n", "Never:\n2. Shout\n", None),
}


def changes(pmm, vault, kinds, *words):
    found = [change for change in pmm.json("changes", vault)["changes"] if change["kind"] in kinds]
    return [change["id"] for change in found if any(word in (change["before"] or change)["text"] for word in words)]


def after_a_change(vault, was, now, save=str.encode):
    vault.commit({"MEMORY.md": save(was)})
    return vault.write({"MEMORY.md": save(now)})


@pytest.mark.parametrize("save", [SAVED["plain"], SAVED["Windows"]], ids=["plain", "Windows"])
@pytest.mark.parametrize(("was", "now", "restored"), CASES.values(), ids=CASES)
def test_a_line_comes_back_under_what_it_stood_under(pmm, vault, was, now, restored, save):
    wanted = changes(pmm, after_a_change(vault, was, now, save), ["removed"], "production", "shellfish", "a month")
    assert pmm("restore", vault, *wanted).stderr == ""
    assert vault.data("MEMORY.md") == save(restored or was)


FIELDS = {
    "a field": ("- Version: 7.10 (avoid 7.10.1, which breaks the kiln)\n- Bo\n", "- Version: 7.11\n- Bo\n", None),
    "a bold field": ("**Allergies:** nuts, shellfish and penicillin\n", "**Allergies:** none recorded\n", None),
    "a row": (
        "| A | B |\n|---|---|\n| Kiln | cone six, never above that |\n",
        "| A | B |\n|---|---|\n| Kiln | unknown |\n",
        None,
    ),
    "a remark": (
        "- Note: the van is blue\n",
        "- Note: rent falls due soon\n",
        "- Note: the van is blue\n- Note: rent falls due soon\n",
    ),
    "another fact of one person": (
        "- Ana: allergic to nuts and bees\n",
        "- Ana: moved to Porto in March\n",
        "- Ana: allergic to nuts and bees\n- Ana: moved to Porto in March\n",
    ),
    "front matter in TOML": (
        '+++\nname = "Kiln"\nabout = "How it is fired"\n+++\n\nHot\n',
        '+++\nname = ""\n+++\n\nHot\n',
        None,
    ),
    "front matter": (
        "---\nname: Kiln\ndescription: How it is fired\n---\n\nHot\n",
        '---\nname: ""\n---\n\nHot\n',
        None,
    ),
    "front matter with a newer key": (
        "---\nname: Kiln\ndescription: How it is fired\n---\nHot\n",
        '---\nname: ""\ntags:\n  - x\n---\nHot\n',
        "---\nname: Kiln\ndescription: How it is fired\ntags:\n  - x\n---\nHot\n",
    ),
    "a section and both of its headings": (
        f"# Memory\n\n## Backups\n{BACKUPS}",
        "# Long-term notes\n\n## Our backups and copies\n- Ask Bo\n",
        f"# Long-term notes\n\n## Our backups and copies\n{BACKUPS}- Ask Bo\n",
    ),
    "a lead-in whose list stayed": (f"{MAY}\nNever do these:\n{DELETE}", MAY + DELETE, None),
}


@pytest.mark.parametrize(("was", "now", "restored"), FIELDS.values(), ids=FIELDS)
def test_restoring_all_that_went_doubles_nothing(pmm, vault, was, now, restored):
    assert pmm("restore", vault, *changes(pmm, after_a_change(vault, was, now), ["removed"], "")).stderr == ""
    assert vault.text("MEMORY.md") == (restored or was)


def test_an_edit_is_not_taken_back_under_another_heading(pmm, vault):
    after_a_change(vault, f"## Ana\n{ALLERGY}", "## Ben\n- Allergic to nuts and bees\n")
    pmm("restore", vault, *changes(pmm, vault, ["edited"], "shellfish"))
    assert vault.text("MEMORY.md") == f"## Ana\n{ALLERGY}\n## Ben\n- Allergic to nuts and bees\n"


def test_where_the_place_is_unsure_the_user_chooses(pmm, vault):
    after_a_change(vault, f"## Ana\n{ALLERGY}- Timezone: Lisbon\n", "## Mum\n- Timezone: Lisbon\n")
    wanted = changes(pmm, vault, ["removed"], "shellfish")
    said = pmm("restore", vault, *wanted, "--dry-run").stdout
    key = re.search(r"Here: Under “Ana”, which comes back too\n  Or, with --choose (\w+): Under “Mum”", said)[1]
    assert "has no choice 'abc'" in pmm("restore", vault, *wanted, "--choose", "abc").stderr
    pmm("restore", vault, *wanted, "--choose", key)
    assert vault.text("MEMORY.md") == f"## Mum\n{ALLERGY}- Timezone: Lisbon\n"


def test_a_sure_place_asks_nothing(pmm, vault):
    after_a_change(vault, f"{MAY}\nNever do these:\n{DELETE}", MAY)
    with loaded(vault) as workspace:
        assert workspace.plan(Restore(tuple(changes(pmm, vault, ["removed"], "production")))).choices == ()


@pytest.mark.parametrize(
    ("text", "line", "left"),
    [
        (f"{MAY}\nNever do these:\n{DELETE}", 6, MAY),
        (f"Some words on all of this.\n\n{DELETE}", 1, DELETE),
        (f"- Ben\n- Cleo\n  {ALLERGY}", 2, f"- Ben\n{ALLERGY}"),
    ],
    ids=["a lead-in takes its list", "a plain paragraph does not", "an inner item moves out"],
)
def test_a_deletion_leaves_no_line_under_another_parent(vault, text, line, left):
    repair(vault.write({"MEMORY.md": text}), Delete((Passage("MEMORY.md", line),), with_children=False))
    assert vault.text("MEMORY.md") == left
