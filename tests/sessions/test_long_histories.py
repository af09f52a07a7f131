"""Transcripts with many edits, and transcripts beside snapshots that were thinned."""

import time
import tracemalloc

import pytest

from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.snapshots import heartbeat, prose, record, set_cap, snapshot_ids, store_of
from tests.support import Folder, call, vault_of
from tests.transcripts import Claude, with_transcripts

END = "- END\n"


@pytest.mark.slow
def test_more_edits_take_only_proportionally_more_index_and_memory(tmp_path, monkeypatch):
    def cost(edits):
        monkeypatch.setenv("PMM_DESKTOP_HOME", str(home := tmp_path / f"{edits}/state"))
        vault, logs, text = Folder(tmp_path / f"{edits}/vault"), tmp_path / f"{edits}/logs", END
        log = Claude(logs, vault).write("MEMORY.md", text)
        for number in range(edits):
            log.edit("MEMORY.md", END, added := f"- {prose(number, 30)}\n{END}", None)
            text = text.replace(END, added)
        tracemalloc.start()
        with with_transcripts(vault.write({"MEMORY.md": text}), logs) as workspace:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            middle = vault_of(workspace).history.log.steps[edits // 2].id
            assert (
                call(workspace, features.reader.browsing.content, Passage("MEMORY.md", revision=middle)).count(b"\n")
                == edits // 2 + 1
            )
        return sum(file.stat().st_size for file in home.glob("cache/vaults/*/*.sqlite")), peak

    (small_index, small_peak), (large_index, large_peak) = cost(100), cost(1000)
    assert (large_index < 11 * small_index, large_peak < 11 * small_peak) == (True, True)


def test_a_thinned_snapshot_does_not_take_back_what_a_call_added(pmm, vault, logs, claude, monkeypatch):
    set_cap(1)
    log, lines = claude(), END
    monkeypatch.setattr(time, "time", lambda: log.now)
    log.write("state.md", heartbeat(0) + lines)
    for number in range(1, 40):
        was, lines = heartbeat(number - 1) + lines, lines.replace(END, f"- {prose(number)}\n{END}")
        log.later().write("state.md", heartbeat(number) + lines, was, long=True).later()
        record(vault, [{"state.md": heartbeat(number) + lines, f"{number}.md": prose(-number)}])
    assert len(snapshot_ids(vault)) == 39
    assert store_of(vault).size() <= 2**20
    changes = pmm.json("changes", vault, "--transcripts", logs)["changes"]
    assert {change["kind"] for change in changes} == {"added", "edited"}
