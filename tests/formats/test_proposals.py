"""Stored proposals. The fixture is never made again."""

import shutil

from pmm_desktop.storage.proposals import Acceptance, Quote, SubjectEdit
from tests.formats.test_released import V1
from tests.proposals.studio import commit_studio
from tests.support import loaded, vault_of


def test_proposals_open_whole_and_one_that_waits_still_applies(pmm, vault):
    with loaded(commit_studio(vault)) as workspace:
        store = vault_of(workspace).proposals
    store.path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(V1 / "proposals.json", store.path)
    decided, waiting, by_a_model = store.all()
    assert (decided.accepted, decided.rejection) == ({0: Acceptance(1, "red drawer")}, "Still by the pallet")
    assert waiting.evidence == (Quote("memory/2026-04-03.md", "now fires to 1180 degrees"),)
    assert (by_a_model.model, by_a_model.edits) == (
        "small",
        (SubjectEdit("kiln fires", "Big Kiln", "tool", "The electric kiln in the yard"),),
    )
    assert pmm("fix", vault, waiting.id).returncode == 0
    assert "fires to 1180" in vault.text("MEMORY.md")
    assert (vault.text("suppliers.md").startswith("## Suppliers"), vault.text("notes/glaze.md")) == (True, "# Glaze\n")
