"""What an agent reads before it proposes."""

import json

import pytest

from pmm_desktop.cli.mcp_server.bounds import MOST_IN_A_RESULT
from pmm_desktop.proposals.tasks import TASKS
from tests.proposals.studio import MEMORY


@pytest.fixture
def page(pmm):
    def run(*arguments):
        done = pmm(*arguments)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    return run


def test_the_context_has_each_loaded_files_exact_text_and_the_budgets_total(pmm, page, studio):
    context = page("context", studio)
    assert {part["file"]: part["text"] for part in context["parts"]}["MEMORY.md"] == MEMORY
    assert {file["file"] for file in context["files"]} == {"AGENTS.md", "SOUL.md", "MEMORY.md"}
    assert context["tokens"] == pmm.json("budget", studio)["tokens"]


@pytest.mark.parametrize("line", ["- The celadon ran in batch {}\n", "- 第{}批青瓷的釉流了下来\n", "batch {} "])
def test_a_long_note_comes_whole_in_pages_that_fit(page, studio, line):
    text = "".join(map(line.format, range(4000)))
    studio.write({"notes/log.md": text})
    count = page("read", studio, "notes/log.md")["pages"]
    pages = [page("read", studio, "notes/log.md", "--page", str(number)) for number in range(1, count + 1)]
    assert "".join(part["text"] for one in pages for part in one["parts"]).strip() == text.strip()
    assert max(len(json.dumps(one, ensure_ascii=False)) for one in pages) <= MOST_IN_A_RESULT
    assert f"The pages are 1 to {count}" in page("read", studio, "notes/log.md", "--page", str(count + 1))


@pytest.mark.parametrize("command", ["read", "history", "later"])
@pytest.mark.parametrize("name", ["secrets.md", "../outside.md", ".git/config", "run.sh"])
def test_only_notes_are_read(page, studio, command, name):
    studio.write({"secrets.md": "marzipan", "../outside.md": "marzipan", "run.sh": "marzipan"})
    error = page(command, studio, name)
    assert (isinstance(error, str), "marzipan" in error) == (True, False)


def test_a_statement_comes_with_its_later_passages_and_no_earlier_ones(page, studio):
    studio.commit({"memory/2026-03-01.md": "- The kiln fires to 1100 degrees on Fridays\n"})
    first = page("later", studio)["statements"][0]
    assert (first["file"], first["line"], first["date"]) == ("MEMORY.md", 5, "2026-04-01")
    assert first["later"][0]["file"] == "memory/2026-04-03.md"
    assert "memory/2026-03-01.md" not in [passage["file"] for passage in first["later"]]


def test_pmms_records_are_not_offered_for_correcting(page, pottery):
    pottery.commit({"memory/memory.md": "# Memory\n\n- We fire the Kiln by day, when power is dear\n"})
    pottery.append("memory/decisions.md", "\n**2026-04-02 — Fire the Kiln by day, although power is dear**\n")
    pottery.commit(when="2026-04-02T10:00:00+00:00")
    files = {statement["file"] for statement in page("later", pottery)["statements"]}
    assert ("memory/memory.md" in files, files & {"memory/decisions.md", "memory/graph.md"}) == (True, set())


def test_backups_dont_crowd_a_later_passage_out(page, studio):
    studio.write({f"memory/backups/{at}/MEMORY.md": MEMORY for at in range(40)})
    assert page("later", studio)["statements"][0]["later"][0]["file"] == "memory/2026-04-03.md"


def test_a_notes_history_is_newest_first_and_can_be_narrowed(page, studio):
    studio.edit("MEMORY.md", "blue drawer", "green drawer").commit(message="Tidy", when="2026-04-05T10:00:00+00:00")
    newest, oldest = page("history", studio, "MEMORY.md", "--containing", "Blue drawer")["changes"]
    assert (newest["kind"], newest["commit_message"], oldest["kind"]) == ("edited", "Tidy", "added")
    assert ("blue" in newest["was"], "green" in newest["text"]) == (True, True)


def test_the_list_of_notes_leads_with_the_loaded_and_marks_journals(page, studio):
    notes = page("notes", studio)["notes"]
    assert {note["file"] for note in notes[:3]} == {"AGENTS.md", "SOUL.md", "MEMORY.md"}
    assert {note["file"] for note in notes if note.get("of_the_past")} == {
        "memory/2026-04-01.md",
        "memory/2026-04-03.md",
    }


def test_notes_on_one_matter_are_grouped(page, studio):
    notes = {
        "memory/celadon.md": "Celadon glaze crawls on dusty bisque, so sponge each pot first.\n",
        "memory/crawling.md": "Sponge the dusty bisque, or the celadon glaze crawls.\n",
        "memory/rent.md": "The landlord collects rent every quarter.\n",
    }
    [group] = page("repeats", studio.write(notes))["groups"]
    assert group["files"] == ["memory/celadon.md", "memory/crawling.md"]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.id)
def test_each_prompt_has_the_common_steps_and_only_its_own_section(task):
    prompt = task.prompt("900")
    assert ("Call `propose`" in prompt, "## " in prompt, "900" in prompt) == (True, False, bool(task.argument))
    assert ("`repeats`" in prompt) == (task.id == "merge")
