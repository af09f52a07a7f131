"""Score the answers and the subjects on a made-up, model-labelled vault.

Each floor is at or a little under the score that was measured, so that only a real regression fails. Raise a floor
when its score improves. The vault is small and tidy, so these scores say little about real vaults.
"""

import io
import json
import shutil
import tomllib
from itertools import combinations
from pathlib import Path

import pytest

VAULT = Path(__file__).parent / "vault"
LABELS = tomllib.loads((Path(__file__).parent / "labels.toml").read_text("utf-8"))

#: Of the 32 questions, how many must have their evidence in the first result.
FIRST_RESULT_FLOOR = 27
#: Of the 32 questions, how many must have their evidence in one of the first three results.
FIRST_THREE_FLOOR = 30
#: Of the 32 questions, how many must have their evidence in the first three and also be reported as found.
FOUND_FLOOR = 24
#: Of the 6 questions with no answer, how many must be reported as not found.
ADMITTED_FLOOR = 4
#: Of the 4 projects, how many must be listed as projects.
PROJECTS_NAMED_FLOOR = 4
#: The F1 score over pairs of labelled notes. Two notes should share a subject only if they share a project.
GROUPING_FLOOR = 0.2
#: A result with more lines than this is never right, so that returning whole notes gains nothing.
MOST_RESULT_LINES = 8


@pytest.fixture
def labelled(tmp_path):
    """A copy of the vault, since the original lies in this project's repository and would have its history."""
    return shutil.copytree(VAULT, tmp_path / "workspace")


@pytest.fixture
def ask(pmm, labelled, monkeypatch):
    """Puts questions to one run of `pmm query`, and returns the reply to each question."""

    def replies(questions):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(questions).encode())))
        printed = pmm("query", labelled, "-", "--json", "--limit", "3").stdout
        return dict(zip(questions, map(json.loads, printed.splitlines()), strict=True))

    return replies


def has_evidence(result, question):
    is_short = len(result["text"].splitlines()) <= MOST_RESULT_LINES
    return is_short and any(
        result["file"] == evidence["file"] and evidence["quote"] in result["text"] for evidence in question["evidence"]
    )


def pairs_within(groups):
    return {pair for notes in groups for pair in combinations(sorted(notes), 2)}


def test_the_labels_point_to_lines_and_notes_that_exist():
    for question in LABELS["questions"]:
        for evidence in question["evidence"]:
            assert (VAULT / evidence["file"]).read_text("utf-8").count(evidence["quote"]) == 1, evidence
    for notes in LABELS["projects"].values():
        assert [note for note in notes if not (VAULT / note).is_file()] == []


def test_questions_are_answered_and_those_with_no_answer_are_admitted(ask):
    questions = {question["text"]: question for question in LABELS["questions"]}
    replies = ask([*questions, *LABELS["unanswerable"]])

    def answered_within(count):
        return {
            text
            for text, question in questions.items()
            if any(has_evidence(result, question) for result in replies[text]["results"][:count])
        }

    first, first_three = answered_within(1), answered_within(3)
    found = {text for text, reply in replies.items() if reply["found"]}
    admitted = set(LABELS["unanswerable"]) - found
    assert len(first) >= FIRST_RESULT_FLOOR, f"Not first: {questions.keys() - first}"
    assert len(first_three) >= FIRST_THREE_FLOOR, f"Not in the first three: {questions.keys() - first_three}"
    assert len(first_three & found) >= FOUND_FLOOR, f"Right, but reported as not found: {first_three - found}"
    assert len(admitted) >= ADMITTED_FLOOR, f"Wrongly reported as found: {found - questions.keys()}"


def test_projects_are_named_and_their_notes_are_grouped(pmm, labelled):
    subjects = pmm.json("subjects", labelled)["subjects"]
    names = [subject["name"] for subject in subjects if subject["kind"] == "project"]
    named = [project for project in LABELS["projects"] if any(project in name for name in names)]

    labelled_notes = {note for notes in LABELS["projects"].values() for note in notes}
    expected = pairs_within(LABELS["projects"].values())
    grouped = pairs_within(labelled_notes.intersection(subject["files"]) for subject in subjects)
    f1_score = 2 * len(expected & grouped) / (len(expected) + len(grouped))
    assert len(named) >= PROJECTS_NAMED_FLOOR, f"The projects found: {names}"
    assert f1_score >= GROUPING_FLOOR, f"Kept apart: {expected - grouped}. Wrongly joined: {grouped - expected}"
