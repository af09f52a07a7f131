import pytest

from tests.subjects.workshop import KILN, commit_workshop, write_workshop
from tests.support import inbox_losses, loaded


def cited(quotes):
    return [(quote["file"], quote["line"]) for quote in quotes]


def test_all_on_one_subject_is_quoted_and_cited(pmm, vault):
    commit_workshop(vault).edit("MEMORY.md", "- Never look at the focus of the mirrors without goggles.\n", "")
    last = vault.git("rev-parse", "HEAD")
    vault.commit(when="2026-05-01T12:00:00Z")
    [page] = pmm.json("subjects", vault, "SOLAR-KILN")["subjects"]
    assert cited(page["now"])[:2] == [("MEMORY.md", 7), (KILN, 3)]
    assert [quote["date"] for quote in page["story"]] == ["2026-04-21", "2026-03-09", "2026-03-03", "2026-03-02"]
    assert page["lost"] == [
        {
            "file": "MEMORY.md",
            "line": 8,
            "text": "Never look at the focus of the mirrors without goggles.",
            "date": "2026-05-01",
            "commit": last,
        }
    ]
    assert "Ana Reyes" in page["related"]
    for quote in page["now"] + page["story"]:
        assert quote["text"] in vault.text(quote["file"]).split("\n")[quote["line"] - 1]
    assert "forty mirrors. [MEMORY.md:7]" in pmm("subjects", vault, "solar kiln").stdout


def test_an_unknown_name_gets_the_nearest(pmm, vault):
    done = pmm("subjects", write_workshop(vault), "kiln")
    assert (done.returncode, done.stderr) == (2, "pmm: No subject is called “kiln”. Did you mean “Solar Kiln”?\n")


@pytest.mark.parametrize(
    ("written", "quoted"),
    [
        ("> The **Solar Kiln** is _hot_, see [[plan|the plan]].", "The Solar Kiln is hot, see the plan."),
        ("- type:: [[Oven]]\n  description:: The Solar Kiln is hot", "The Solar Kiln is hot"),
        ("> [!tip] Shade the Solar Kiln at noon", "Shade the Solar Kiln at noon"),
        ("- [ ] Paint the Solar Kiln black", "☐ Paint the Solar Kiln black"),
        ("| A | B |\n|---|---|\n| Solar Kiln | on the `roof` |", "Solar Kiln · on the roof"),
        (f"{'It rained all day. ' * 12}The Solar Kiln leaked badly.", "…The Solar Kiln leaked badly."),
    ],
)
def test_a_quote_has_no_markup_and_comes_to_the_point(pmm, vault, written, quoted):
    [page] = pmm.json("subjects", write_workshop(vault).write({"MEMORY.md": written}), "Solar Kiln")["subjects"]
    assert page["now"][0]["text"] == quoted


def test_the_overview_avoids_a_line_with_a_credential(vault):
    key = "- The Solar Kiln controller takes this token for all of its requests: " + "a1B2" * 10
    with loaded(write_workshop(vault).write({"MEMORY.md": key})) as workspace:
        assert workspace.subjects()[0].quote.file == KILN


def test_the_inbox_lists_only_the_last_months_losses_from_memory(vault, installed_long_ago):
    commit_workshop(vault).commit({"SOUL.md": "# Soul\n"}, when="2026-05-01T12:00:00Z")
    vault.commit({"USER.md": "# User\n", "notes/shopping.md": None}, when="2026-06-01T12:00:00Z")
    with loaded(vault) as workspace:
        assert [(loss.file, len(loss.changes)) for loss in inbox_losses(workspace)] == [("USER.md", 1)]
