"""The memory index as Claude Code gave it at a session's start."""

import pytest

from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call
from tests.transcripts import HOUR, MARCH, lost, steps, with_transcripts

NIGHT, RENT, GLAZE = "- The kiln fires at night", "- Rent is due on the third", "- Celadon needs a reducing flame\n"
INDEX = "MEMORY.md"
CUT = "\n\n> WARNING: MEMORY.md is 201 lines (limit: 200). Only part of it was loaded."


@pytest.fixture(autouse=True)
def notes(vault):
    vault.write({INDEX: f"{RENT}\n", "glaze.md": GLAZE})


def test_a_line_that_only_the_start_shows_is_found_lost(vault, logs, claude, sessions):
    log = claude().ask("Which flame?").start_with({INDEX: f"{NIGHT}\n{RENT}"})
    assert sessions() == {"sessions": []}
    log.read("glaze.md", GLAZE)
    with with_transcripts(vault, logs, snapshot=True) as workspace:
        assert lost(workspace) == [NIGHT]


@pytest.mark.parametrize(
    ("whole", "given"),
    [
        (f"---\nowner: Ana\n---\n{RENT}\n", RENT),
        (f"{RENT} <!-- ask Bo --> of the month\n", f"{RENT}  of the month"),
        (f"{NIGHT}\n{RENT}\n", NIGHT + CUT),
        (f"\r\n{NIGHT}\r\n{RENT}\r\n\r\n", f"{NIGHT}\n{RENT}"),
    ],
)
def test_what_was_stripped_or_cut_is_no_change(vault, logs, claude, whole, given):
    vault.write({INDEX: whole})
    claude().start_with({INDEX: given}).read("glaze.md", GLAZE)
    with with_transcripts(vault, logs, snapshot=True) as workspace:
        assert not lost(workspace)
        assert sum(INDEX in step for step in steps(workspace)) == 1


@pytest.mark.parametrize("known_from", ["git", "a write"])
def test_a_start_that_is_out_of_date_is_no_loss(vault, logs, claude, known_from):
    if known_from == "git":
        vault.commit({}, "one", "2026-03-01T09:00:00Z")
    else:
        claude("earlier", MARCH - HOUR).write(INDEX, f"{RENT}\n")
    claude().start_with({INDEX: NIGHT}).read("glaze.md", GLAZE)
    with with_transcripts(vault, logs, snapshot=True) as workspace:
        assert not lost(workspace)


def test_starts_are_not_use(vault, logs, claude, sessions):
    for number in range(6):
        log = claude(f"s{number}", MARCH + number * HOUR).ask("Fix the build").start_with({INDEX: RENT})
        if number % 2:
            log.read("glaze.md", GLAZE)
    assert [session["id"] for session in sessions()["sessions"]] == ["s1", "s3", "s5"]
    with with_transcripts(vault, logs) as workspace:
        assert call(workspace, features.reader.browsing.read, Passage(INDEX)).use.reads == 1
