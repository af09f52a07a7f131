"""What leads, how it is quoted, and when a miss is admitted, with no model."""

from contextlib import closing

import pytest

from pmm_desktop.problems import finish
from pmm_desktop.search.hits import NOT_FOUND
from pmm_desktop.service.calls import features
from pmm_desktop.workspace import Workspace
from tests.support import call, first_result, loaded


def answer(pmm, vault, query):
    return pmm("query", vault, query).stdout.split("\n\n")[0]


def test_a_note_is_found_by_its_name(pmm, vault):
    vault.write({"Orchard.md": "Twelve apple trees.\n\nTwo are sick.\n", "b.md": "Otters.\n"})
    assert [hit["text"] for hit in pmm.json("query", vault, "orchard")["results"]] == ["Twelve apple trees."]


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": "## Wheel\n\n- Price: 300\n\n## Kiln\n\n- Price: 900\n"},
        {"a.md": "- Wheel\n  - Price: 300\n- Kiln\n  - Price: 900\n"},
        {"a-wheel.md": "- Price: 300\n", "b-kiln.md": "- Price: 900\n"},
        {"a.md": "- Price: 300\n", "b.md": "- Bought a kiln\n- Price: 900\n"},
    ],
    ids=["heading", "parent", "file name", "neighbour"],
)
def test_an_entry_is_ranked_with_its_context(pmm, vault, files):
    assert first_result(pmm, vault.write(files), "what was the price of the kiln").count("Price") == 1
    assert first_result(pmm, vault, "what was the price of the kiln").endswith("- Price: 900")


def test_items_that_fit_alike_are_one_result(pmm, vault):
    vault.write(
        {"a.md": "## Kiln rules\n\n- Wear gloves\n\n- Open the vent\n- [ ] Buy a mask\n\n## Wheel\n\n- Oil it\n"}
    )
    results = pmm.json("query", vault, "what are the rules for the kiln")["results"]
    assert [(hit["line"], hit["text"]) for hit in results] == [
        (3, "- Wear gloves\n\n- Open the vent"),
        (6, "- [ ] Buy a mask"),
    ]


def test_memory_outranks_a_skill(pmm, vault):
    vault.write(
        {
            "SOUL.md": "Be kind.\n",
            "MEMORY.md": "- Our backup runs at three, to the attic's disk\n",
            "skills/backup/SKILL.md": "---\nname: backup\n---\n- The backup runs\n",
        }
    )
    assert pmm.json("query", vault, "when does the backup run")["results"][0]["file"] == "MEMORY.md"


def test_a_statement_outranks_a_huge_entry_that_has_more_of_the_words(pmm, vault):
    log = " ".join(f"{word} " + "otters swam by " * 400 for word in ("kiln", "firing", "temperature"))
    vault.write({"a.md": f"{log}\n", "b.md": "- Kiln temperature: 1200\n", "c.md": "- Firing is on Monday\n"})
    assert first_result(pmm, vault, "what is the firing temperature of the kiln") == "- Kiln temperature: 1200"


def test_a_name_that_is_spelled_like_a_stop_word_is_searched_for(pmm, vault):
    vault.write({"a.md": "- The travel budget is 300\n", "b.md": "- The budget of all IT is 900\n"})
    assert first_result(pmm, vault, "what is the IT budget").endswith("900")
    assert first_result(pmm, vault, "what is it, the budget").endswith("300")


def test_when_is_answered_by_an_entry_that_names_a_day(pmm, vault):
    vault.write({"a.md": "- The kiln was mended in 2 hours\n", "b.md": "- The kiln was mended on 2026-03-10\n"})
    assert first_result(pmm, vault, "when did we mend the kiln").endswith("2026-03-10")


def test_a_subject_is_found_by_its_other_name(pmm, vault):
    vault.write(
        {
            "Sun Oven.md": "---\naliases: [Helios]\n---\nBuilt from bricks.\n",
            "a.md": "- The roof was repaired by Bo\n",
            "b.md": "- The [[Sun Oven]] was repaired by Ana\n",
        }
    )
    assert first_result(pmm, vault, "who repaired Helios") == "- The [[Sun Oven]] was repaired by Ana"


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("# Studio\n\n## Kiln\n\n- **Price:** 900\n", "Kiln: Price: 900"),
        ("- Kiln\n  - Price: 900\n", "Kiln: Price: 900"),
        ("- Price of the kiln:\n  - 900 new\n  - 400 used\n", "Price of the kiln: 900 new; 400 used"),
        ("| Tool | Price |\n|---|---|\n| Kiln | 900 |\n", "Kiln — Price: 900"),
        ("- Kiln price: 900 [score=0.815 recalls=0 avg=0.620 source=memory/2026-03-02.md:3-4]\n", "Kiln price: 900"),
    ],
)
def test_a_passage_makes_sense_alone(pmm, vault, text, quoted):
    vault.write({"memory/2026-03-10.md": text})
    assert answer(pmm, vault, "what is the kiln's price") == f"{quoted} (memory/2026-03-10.md, 2026-03-10)"


def test_a_long_entry_is_quoted_around_its_match(pmm, vault):
    filler = "The otters swam by again. " * 60
    quoted = answer(pmm, vault.write({"a.md": f"{filler}The key is under the mat. {filler}\n"}), "where is the key")
    assert "The key is under the mat." in quoted
    assert len(quoted) < 500


@pytest.mark.parametrize("shift", range(0, 8, 2))
def test_a_quotation_is_cut_after_a_whole_word(vault, shift):
    with loaded(vault.write({"a.md": f"The kiln {'x' * shift} {'smoulders ' * 60}\n"})) as workspace:
        [quotation] = workspace.ask("kiln", 5, False).quotations
    assert quotation.text.endswith(" smoulders…")


@pytest.mark.parametrize(
    ("text", "bullets"),
    [
        ("- The kiln is fired slowly\n", 0),
        ("- The kiln is fired slowly\n  - Never overnight\n", 1),
        ("- The kiln is fired slowly\n- The kiln is fired rarely\n", 2),
    ],
)
def test_the_first_item_has_a_bullet_only_among_its_peers(vault, text, bullets):
    with loaded(vault.write({"a.md": text})) as workspace:
        [quotation] = workspace.ask("how is the kiln fired", 5, False).quotations
    assert quotation.html.count("•") == bullets


def test_a_passage_is_rendered_and_its_html_stays_text(vault):
    with loaded(vault.write({"a.md": '- The **kiln** is <img src="x.png"> [hot](https://example.org)\n'})) as workspace:
        [quotation] = workspace.ask("kiln", 5, False).quotations
    assert "<b>kiln</b>" in quotation.html
    assert "<img" not in quotation.html
    assert "href" not in quotation.html


@pytest.mark.parametrize(("next_line", "between"), [("behind the shed", " "), ("Passage: the shed", "<br>")])
def test_only_a_wrapped_line_is_joined(vault, next_line, between):
    text = f"The kiln that we bought last spring from the school is kept in the yard\n{next_line}\n"
    with loaded(vault.write({"a.md": text})) as workspace:
        [quotation] = workspace.ask("kiln", 5, False).quotations
    assert f"yard{between}{next_line}" in quotation.html


@pytest.mark.parametrize(
    ("above", "date"),
    [
        ("Audit of 2026-04-24", "2026-04-24"),
        ("**Audit of 2026-04-24**\nAll was well", None),
        ("The [audit](b.md) of 2026-04-24 went **well**.", None),
    ],
)
def test_only_a_title_above_dashes_is_a_heading(pmm, vault, above, date):
    [hit] = pmm.json("query", vault.write({"a.md": f"{above}\n---\n\nThe kiln is new\n"}), "kiln")["results"]
    assert hit["date"] == date


def test_an_open_task_is_never_quoted_as_a_fact(pmm, vault):
    question = "what is the default model"
    vault.write({"MEMORY.md": "- [ ] Default model changed to Beta\n"})
    assert answer(pmm, vault, question) == "Open task: [ ] Default model changed to Beta (MEMORY.md)"
    vault.write({"memory/2026-03-10.md": "- Since the outage, the default model has been Alpha\n"})
    assert "Alpha" in answer(pmm, vault, question)


def test_copies_are_one_result_but_an_exact_search_lists_all(pmm, vault):
    vault.write(
        {
            "SOUL.md": "Be kind.\n",
            "MEMORY.md": "- The kiln is fired at night\n",
            "memory/2026-03-10.md": "* The kiln is fired **at night**. [user:ana]\n",
            "memory/2026-03-11.md": "- The kiln is fired at dawn\n",
        }
    )
    files = [hit["file"] for hit in pmm.json("query", vault, "how do we fire the kiln")["results"]]
    assert files == ["MEMORY.md", "memory/2026-03-11.md"]
    assert len(pmm.json("query", vault, "fired at night")["results"]) == 3


@pytest.mark.parametrize("question", ["What do you know about the Sun Oven?", "Was weißt du über Sun Oven?"])
def test_a_subject_is_summed_up(pmm, vault, question):
    vault.write(
        {
            "projects/Sun Oven.md": "# Sun Oven\n\nA kiln that is heated by mirrors.\n",
            "memory/2026-03-10.md": "- Polished the mirrors of the [[Sun Oven]]\n",
            "memory/2026-03-12.md": "- First firing of the [[Sun Oven]]\n",
        }
    )
    lead, first, *rest = pmm("query", vault, question).stdout.split("\n\n")
    assert lead.startswith("Sun Oven is a project.")
    assert first.startswith("A kiln that is heated by mirrors.")
    assert any(line.startswith("First firing") for line in rest)


@pytest.mark.parametrize(
    ("question", "is_found"),
    [
        ("when do we fire the kiln", True),
        ("Could you remind me when we usually fire the kiln?", True),
        ("what broke in production", True),
        ("who insures the kiln against earthquakes", False),
        ("what is the wifi password", False),
    ],
)
def test_a_miss_is_admitted_and_only_a_miss(pmm, pottery, question, is_found):
    reply = pmm.json("query", pottery, question)
    assert reply["found"] is is_found
    assert reply["answer"].startswith((NOT_FOUND, "No record")) is not is_found


def test_a_question_is_answered_while_history_loads(pottery):
    pottery.commit({"memory/memory.md": "- The kiln needs sawdust\n"})
    pottery.commit({"memory/memory.md": "- Nothing\n"})
    with closing(Workspace(pottery.path)) as workspace:
        finish(workspace.load(history=False))
        early = call(workspace, features.reader.answers.ask, "kiln", 99, True, waits_for_past=False)
        assert early.awaits_history
        assert {hit.via for hit in early.hits} == {"direct"}
        assert "- The kiln needs sawdust" in [hit.text for hit in workspace.ask("kiln", 99, True).hits]
        assert not call(workspace, features.reader.answers.ask, "kiln", 99, True, waits_for_past=False).awaits_history
