import pytest

from pmm_desktop.repair.repairs import Delete
from pmm_desktop.text.passage import Passage
from tests.support import announced_losses, loaded, repair

pytestmark = pytest.mark.usefixtures("installed_long_ago")
WASPS = "- Ana is allergic to wasps and carries a pen"
STAYS = "- Rent is due on the third\n"


def fates(pmm, vault):
    changes = pmm.json("changes", vault)["changes"]
    assert all(("fate" in change) == (change["kind"] == "removed") for change in changes)
    return [(change["fate"], change.get("where")) for change in changes if change["kind"] == "removed"]


def announced(vault):
    with loaded(vault) as workspace:
        return [finding.file for finding in announced_losses(workspace)]


def test_text_that_is_nowhere_is_lost_until_a_note_has_it_again(pmm, vault):
    vault.commit({"MEMORY.md": f"{STAYS}{WASPS}\n"})
    vault.commit({"MEMORY.md": STAYS})
    assert (fates(pmm, vault), announced(vault)) == ([("lost", None)], ["MEMORY.md"])
    vault.commit({"family.md": f"# Family\n\n{WASPS}\n"})
    assert (fates(pmm, vault), announced(vault)) == ([("kept", {"file": "family.md", "line": 3})], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Status: glazing the blue jugs\n", "- Status: waiting for a kiln\n"),
        ("- [x] Order twenty kilos of clay\n", ""),
    ],
)
def test_a_status_or_a_finished_task_is_replaced(pmm, vault, old, new):
    vault.commit({"MEMORY.md": STAYS + old})
    vault.commit({"MEMORY.md": STAYS + new})
    assert (fates(pmm, vault), announced(vault)) == ([("replaced", None)], [])


def test_a_replaced_value_does_not_become_lost_when_its_successor_does(pmm, vault):
    for status in ("- Kiln: in the old barn\n", "- Kiln: behind our shed\n", ""):
        vault.commit({"MEMORY.md": STAYS + status})
    assert fates(pmm, vault) == [("replaced", None), ("lost", None)]


def test_what_the_user_deletes_is_theirs(pmm, vault):
    vault.commit({"MEMORY.md": f"{STAYS}{WASPS}\n"})
    repair(vault, Delete((Passage("MEMORY.md", 2, text=WASPS),)))
    assert (fates(pmm, vault), announced(vault)) == ([("yours", None)], [])


def test_what_the_agent_drops_on_purpose_is_trimmed(pmm, pottery):
    pottery.commit({"memory/last.md": "# Last session\n\n- Fired eleven jugs before lunch\n"})
    pottery.commit({"memory/last.md": "# Last session\n"})
    assert (fates(pmm, pottery), announced(pottery)) == ([("trimmed", None)], [])
