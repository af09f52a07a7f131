"""The stored fields that the window's places use. The fixtures are never made again."""

import shutil
from pathlib import Path

from pmm_desktop.storage.folders import undo_folder
from pmm_desktop.storage.preferences import load_preferences, preferences_path
from pmm_desktop.storage.undo_log import UndoLog
from pmm_desktop.storage.vaults import identify

V1 = Path(__file__).parent / "v1"


def test_preferences_with_the_first_launch_and_the_widths_of_panes():
    preferences_path().parent.mkdir(parents=True)
    shutil.copy(V1 / "preferences-with-panes.json", preferences_path())
    stored = load_preferences()
    assert (stored.first_launch, stored.pane_widths) == (1799040000, {"side": 0, "notes": 610})
    assert (stored.reads_transcripts(Path("/vault")), stored.reads_transcripts(Path("/other"))) == (False, True)


def test_an_undo_log_with_the_time_of_a_deleted_note(pmm, vault):
    vault_id = identify(vault.write({"MEMORY.md": "- herons\n"}).path, lambda _: None).id
    (undo_folder() / vault_id).mkdir(parents=True)
    shutil.copy(V1 / "undo-with-time.json", undo_folder() / vault_id / "1.json")
    [summary] = UndoLog(vault_id).summaries()
    assert (summary.made_at > 1799000000, summary.is_redone) == (True, True)
    assert pmm("undo", vault).stdout == "Undone: Deleted otters.md.\n"
    assert (vault.text("MEMORY.md"), vault.text("otters.md")) == (
        "- herons\n- [Otters](otters.md)\n",
        "They nest by the weir.\n",
    )
