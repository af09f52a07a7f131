import json
import subprocess
import sys

import pytest

from tests.repair.killing import AFTER, APPENDED, BEFORE


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["rests", "appends"])
def test_a_write_that_is_killed_at_any_moment_is_whole_and_can_be_undone_or_is_absent(vault, agent):
    def with_the_agents_line(files):
        added = APPENDED if agent == "appends" else ""
        return {name: text + added if name in ("a.md", "linked.md") else text for name, text in files.items()}

    done = subprocess.run([sys.executable, "-m", "tests.repair.killing", vault, agent], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    results = list(map(json.loads, done.stdout.splitlines()))
    absent, whole = [with_the_agents_line(BEFORE), 0, False], [with_the_agents_line(AFTER), 1, True]
    assert [moment for moment, result in enumerate(results, 1) if result not in (absent, whole)] == []
    assert (absent in results, whole in results) == (True, True)
