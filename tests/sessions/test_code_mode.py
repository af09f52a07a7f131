"""OpenClaw's Code Mode, in which a script calls the tools."""

import pytest

from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call
from tests.transcripts import accesses, lost, steps, with_transcripts

NIGHT, GLAZE, RENT = "- The kiln fires at night\n", "- Celadon needs a reducing flame\n", "- Rent is due on the third\n"
NO_INPUT = "[Nested tool input omitted: exceeds display limit]"
NO_OUTPUT = "[Nested tool output omitted: exceeds display limit]"
INDEX = {"path": "MEMORY.md"}


def test_a_scripts_reads_and_edits_count(vault, logs, openclaw, sessions):
    vault.write({"MEMORY.md": RENT})
    log = openclaw().ask("Tidy up").nested("read", INDEX, NIGHT + RENT).nested("web_fetch", INDEX)
    log.nested("write", INDEX | {"content": GLAZE}, fails=True)
    log.nested("edit", INDEX | {"edits": [{"oldText": NIGHT, "newText": ""}]})
    assert accesses(sessions()) == [("read", "MEMORY.md"), ("edit", "MEMORY.md")]
    assert sessions()["sessions"][0]["accesses"][1]["request"] == "Tidy up"
    with with_transcripts(vault, logs) as workspace:
        assert lost(workspace) == [NIGHT.strip()]


def test_the_script_is_no_shell_command(vault, logs, openclaw):
    vault.write({"MEMORY.md": RENT})
    script = "await read({path: 'MEMORY.md'})"
    openclaw().nested("read", INDEX, RENT).call("exec", {"code": script, "command": script})
    with with_transcripts(vault, logs) as workspace:
        (visit,) = call(workspace, features.reader.browsing.read, Passage("MEMORY.md")).use.visits
        assert "named in a command" not in str(visit)


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "action"),
    [
        ("write", NO_INPUT, "Successfully wrote 9000 bytes to MEMORY.md", "write"),
        ("write", NO_INPUT, "Appended content to MEMORY.md.", "write"),
        ("edit", NO_INPUT, "Successfully replaced 2 block(s) in MEMORY.md.", "edit"),
        ("apply_patch", NO_INPUT, "Success. Updated the following files:\nM MEMORY.md\nA kiln.py", "edit"),
        ("read", INDEX, NO_OUTPUT, "read"),
    ],
)
def test_a_call_too_long_to_log_counts_but_gives_no_text(
    vault, logs, openclaw, sessions, tool, arguments, result, action
):
    vault.write({"MEMORY.md": NIGHT})
    openclaw().nested("read", INDEX, NIGHT).nested(tool, arguments, result)
    assert accesses(sessions()) == [("read", "MEMORY.md"), (action, "MEMORY.md")]
    with with_transcripts(vault, logs) as workspace:
        assert (steps(workspace), lost(workspace)) == (["First seen: MEMORY.md"], [])
