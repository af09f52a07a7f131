"""Tasks that the model at the user's endpoint does: against a mock, and against llama.cpp's server if one is named."""

import json
import os

import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.proposals import tasks
from pmm_desktop.service.jobs.questions import job_for
from pmm_desktop.service.jobs.running import run_job
from pmm_desktop.service.messages import RunJob
from pmm_desktop.storage.preferences import Endpoint, load_preferences
from tests.proposals.studio import MEMORY, statuses
from tests.support import KEY, call, findings_of, loaded

CORRECTION = {"item": 1, "why": "It was lowered.", "passage": 1, "text": "The kiln fires to 1180 degrees on Fridays"}


def prepared(folder, task, argument=""):
    with loaded(folder) as workspace:
        return call(workspace, job_for, task, argument)


def run(folder, task, argument="", endpoint=None):
    request = RunJob(folder.path, prepared(folder, task, argument), endpoint or load_preferences().endpoint)
    return run_job(request, lambda _: None)


def answering(*changes):
    return 200, json.dumps({"changes": changes})


def test_a_reply_by_the_schema_becomes_a_proposal_with_its_evidence(pmm, studio, chat):
    chat.reply = answering(CORRECTION)
    done = run(studio, tasks.OUTDATED)
    [(_, _, body)] = chat.requests
    assert body["response_format"]["json_schema"]["schema"]["required"] == ["changes"]
    assert "memory/2026-04-03.md: “- The kiln now fires to 1180" in pmm("proposals", studio, done.proposal).stdout
    assert findings_of(pmm, studio, "proposal")[0]["message"].startswith("m proposes 1 edit")
    pmm("fix", studio, done.proposal)
    assert studio.text("MEMORY.md") == MEMORY.replace("1220", "1180")


def test_what_is_sent_is_what_was_shown_and_is_masked(studio, chat):
    studio.edit("memory/2026-04-03.md", "the glaze ran", f"the controller's API key is {KEY}")
    chat.reply, shown = answering(), prepared(studio, tasks.OUTDATED).sent_text
    assert run(studio, tasks.OUTDATED).message == "The model proposes no change."
    assert all(message["content"] in shown for _, _, body in chat.requests for message in body["messages"])
    assert (KEY[:9] in shown, "[credential" in shown) == (False, True)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (answering(CORRECTION | {"item": 99}), "proposes no change"),
        (answering(CORRECTION | {"passage": 99}), "1 answer changed nothing or failed the app's checks"),
        (answering(CORRECTION | {"text": "The kiln fires to 1220 degrees on Fridays"}), "1 answer changed nothing"),
        ((200, '{"changes": [{"item'), "cut short"),
        ((500, b'{"error": {"message": "out of memory"}}'), "HTTP 500: out of memory"),
    ],
)
def test_a_bad_reply_is_explained_and_stores_nothing(pmm, studio, chat, reply, words):
    chat.reply = reply
    assert words in run(studio, tasks.OUTDATED).message
    assert statuses(pmm, studio) == []


def test_a_reasoning_model_is_asked_again_in_the_way_that_it_wants(studio, chat):
    def reply(_handler, body):
        refused = sorted(body.keys() & {"max_tokens", "temperature", "chat_template_kwargs"})
        error = {"error": {"message": f"Unsupported parameter: '{refused[0] if refused else ''}'"}}
        return (400, json.dumps(error).encode()) if refused else answering(CORRECTION)

    chat.reply = reply
    assert run(studio, tasks.OUTDATED).proposal
    assert chat.requests[-1][2].keys() == {"model", "messages", "response_format", "max_completion_tokens"}


def test_fitting_sends_the_longest_passage_and_the_check_names_what_the_model_dropped(pmm, studio, chat):
    story = "The studio was once a dairy, and its thick walls keep the clay cool all summer long. " * 3
    studio.append("MEMORY.md", f"\n## Building\n\n{story}Never block the yard gate.\n")
    with pytest.raises(PmmError, match="fits into 9,000 tokens already"):
        prepared(studio, tasks.FIT, "9000")
    chat.reply = answering(
        {"item": 1, "why": "Shorter.", "text": "The studio was a dairy: thick walls keep clay cool."}
    )
    review = pmm.json("proposals", studio, run(studio, tasks.FIT, "100").proposal)
    assert [(one["effect"], one["text"]) for one in review["remarks"]] == [("lost-rule", "Never block the yard gate.")]


def test_merging_writes_one_note_and_deletes_the_other(pmm, studio, chat):
    studio.write({"memory/a.md": "Celadon crawls on dusty bisque.\n", "memory/b.md": "Dusty bisque: celadon crawls.\n"})
    chat.reply = answering({"item": 1, "why": "The same.", "text": "Celadon crawls on dusty bisque ware."})
    pmm("fix", studio, run(studio, tasks.MERGE).proposal)
    assert (studio.text("memory/a.md"), (studio.path / "memory/b.md").exists()) == (
        "Celadon crawls on dusty bisque ware.\n",
        False,
    )


def test_a_finding_is_put_right(pmm, studio, chat):
    studio.edit("MEMORY.md", "notes/orders.md", "notes/buying.md")
    [finding] = findings_of(pmm, studio, "broken-link")
    chat.reply = answering({"item": 1, "why": "It moved.", "text": MEMORY.splitlines()[-1]})
    pmm("fix", studio, run(studio, tasks.FIX, finding["id"]).proposal)
    assert studio.text("MEMORY.md") == MEMORY


def test_subjects_are_described(pmm, pottery, chat):
    name = prepared(pottery, tasks.SUBJECTS).questions[0].items[0].subject
    chat.reply = answering({"item": 1, "why": "As quoted.", "name": name, "text": "It is in the yard"})
    pmm("fix", pottery, run(pottery, tasks.SUBJECTS).proposal)
    assert {row["name"]: row.get("description") for row in pmm.json("subjects", pottery)["subjects"]}[
        name
    ] == "It is in the yard"


@pytest.mark.slow
@pytest.mark.skipif("PMM_TEST_MODEL_SERVER" not in os.environ, reason="PMM_TEST_MODEL_SERVER names no model server.")
@pytest.mark.parametrize("task", [tasks.OUTDATED, tasks.SUBJECTS], ids=lambda task: task.id)
def test_a_real_server_takes_the_schema_and_its_reply_is_understood(pmm, request, task):
    """A small model's judgement varies, so this tests the protocol and not the correction."""
    folder = request.getfixturevalue("studio" if task is tasks.OUTDATED else "pottery")
    done = run(folder, task, endpoint=Endpoint(os.environ["PMM_TEST_MODEL_SERVER"]))
    assert (done.message.startswith("The model proposes"), "no answer" in done.message) == (True, False)
    assert statuses(pmm, folder) == ["waiting"] * bool(done.proposal)
