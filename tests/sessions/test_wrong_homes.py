"""A store in which an earlier release took another workspace for the vault."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from pmm_desktop.history.sessions.home_search import HomeSearch
from tests.support import Folder, forgotten
from tests.transcripts import HOUR, MARCH, OpenClaw

OURS, THEIRS, LOST = "- Ben trains on Tuesdays\n", "- Ana was diagnosed in March\n", "- The kiln fires at night\n"


@pytest.fixture
def other(tmp_path):
    return Folder(tmp_path / "ana/workspace")


@pytest.fixture
def take_unchecked(pmm, vault, logs, other, home, monkeypatch):
    def take():
        with monkeypatch.context() as earlier:
            earlier.setattr(HomeSearch, "likely_homes", lambda *_, **__: [str(other.path)])
            assert pmm.json("sessions", vault, "--transcripts", logs)["sessions"]
        with closing(sqlite3.connect(next(home.glob("data/sessions/*.sqlite")))) as store, store:
            store.execute("delete from state where name = 'homes checked'")

    return take


def test_the_other_workspaces_sessions_go_and_the_vaults_own_stay(pmm, vault, logs, other, take_unchecked):
    vault.write({"MEMORY.md": OURS})
    theirs = OpenClaw(logs, other.write({"MEMORY.md": THEIRS}), "theirs").write("MEMORY.md", THEIRS)
    take_unchecked()
    OpenClaw(logs, vault, "ours", at=MARCH + HOUR).write("MEMORY.md", OURS + LOST).write("MEMORY.md", OURS)
    take_unchecked()
    assert forgotten(vault) == [LOST.strip()]
    theirs.write("MEMORY.md", THEIRS * 2)
    assert [session["id"] for session in pmm.json("sessions", vault, "--transcripts", logs)["sessions"]] == ["ours"]


@pytest.mark.parametrize("old_place", ["gone", "a copy", "a new agent's"])
def test_the_vaults_own_earlier_path_keeps_its_sessions(vault, logs, other, take_unchecked, old_place):
    vault.write({"MEMORY.md": OURS})
    OpenClaw(logs, other).write("MEMORY.md", OURS + LOST).write("MEMORY.md", OURS)
    take_unchecked()
    other.write({"MEMORY.md": OURS if old_place == "a copy" else THEIRS})
    if old_place == "gone":
        shutil.rmtree(other)
    assert forgotten(vault) == [LOST.strip()]
