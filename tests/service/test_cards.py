import os
import time
from contextlib import closing
from datetime import date

from pmm_desktop.agents.limits import Unit, Usage
from pmm_desktop.history.periods import SinceLastLook
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.service.calls import features
from pmm_desktop.service.projects.card import Fill, Unseen, stored_cards
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from pmm_desktop.vault.erasing import remove_vault
from pmm_desktop.workspace import Workspace
from tests.desktop import FACT, MEMORY, claude_memory
from tests.support import PMM, Folder, call, forgotten, loaded, purge_leaving_notes, repair, stored_bytes
from tests.transcripts import Claude


def card_of(vault, **options):
    with closing(Workspace(vault.path)) as workspace:
        return call(workspace, features.service.projects.cards.card, **options)


def prefer(vault, **changes):
    update_preferences(lambda stored: stored.with_vault(vault.path, **changes))


def test_a_card_has_the_name_the_activity_and_the_fill_and_takes_no_snapshot(home):
    vault = claude_memory("pots", {"MEMORY.md": "- A line\n" * 210, "old.md": "Old"})
    os.utime(vault.path / "old.md", (1_700_000_000, 1_700_000_000))
    card = card_of(vault)
    assert (card.name, card.agent, card.files, card.subjects) == ("pots", "Claude Code", 2, None)
    assert card.activity == {date.fromtimestamp(when).isoformat(): 1 for when in (1_700_000_000, card.changed)}
    assert card.fills == [Fill("MEMORY.md", Usage(210, 200, Unit.LINES), is_cut=True)]
    assert stored_cards() == {vault.path: card}
    assert not (home / "data/snapshots").exists()


def test_a_thorough_card_has_subjects_and_is_kept_until_something_changes(pottery):
    thorough = card_of(pottery.age(), is_thorough=True)
    assert "firing" in [subject.name for subject in thorough.subjects]
    assert card_of(pottery) == thorough
    later = card_of(pottery.write({"memory/new.md": "New"}).age())
    assert (later.files, later.is_thorough, later.subjects) == (thorough.files + 1, False, thorough.subjects)


def test_what_is_unseen_follows_the_last_look_and_what_was_marked_as_fine(vault):
    first = vault.commit({"MEMORY.md": MEMORY + FACT, "skills/a/SKILL.md": "Centre the clay first.\n"})
    prefer(vault, seen_revision=first, seen_time=int(time.time()) - 5)
    assert card_of(vault.age()).unseen == Unseen(0, 0, is_first_look=False)
    vault.commit({"MEMORY.md": MEMORY, "skills/a/SKILL.md": None})
    assert card_of(vault.age()).unseen == Unseen(2, 1, is_first_look=False)
    with loaded(vault) as workspace:
        prefer(vault, dismissed=call(workspace, features.changes.of_vault.digest, SinceLastLook()).items[0].keys)
    assert card_of(vault).unseen == Unseen(1, 0, is_first_look=False)


def test_a_loss_between_commits_is_activity_and_is_unseen(pmm, vault):
    prefer(vault, seen_revision=vault.commit({"MEMORY.md": MEMORY}), seen_time=int(time.time()) - 5)
    for text in (MEMORY + FACT, MEMORY):
        pmm("snapshot", vault.write({"MEMORY.md": text}))
    card = card_of(vault)
    assert (card.unseen.lost_entries, card.changed > time.time() - 600) == (1, True)


def test_a_card_is_erased_with_the_index_and_a_damaged_one_is_made_again(pottery, home):
    card = card_of(pottery.age())
    next(home.rglob("*-card")).write_bytes(b"\x00damaged")
    assert (stored_cards(), card_of(pottery)) == ({}, card)
    with loaded(pottery) as workspace:
        call(workspace, features.vault.erasing.erase_snapshots)
    assert stored_cards() == {}


def test_removing_a_vault_erases_all_that_was_kept_and_leaves_its_notes_and_the_others(pmm, agents, home, tmp_path):
    vault, other = agents["kiln"], agents["Hermes"]
    Claude(tmp_path / "logs", vault).ask("Note the marzipan").write("MEMORY.md", MEMORY + FACT)
    pmm("sessions", vault, "--transcripts", tmp_path / "logs")
    pmm("snapshot", vault.write({"MEMORY.md": MEMORY}))
    removal = next(
        row["id"] for row in pmm.json("changes", vault)["changes"] if "spare key" in row["text"] and row["before"]
    )
    repair(vault, Restore((removal,)))
    prefer(vault, recent_queries=("spare key",))
    pmm("snapshot", other)
    card_of(vault)
    remove_vault(vault.path)
    assert not any(text in stored_bytes(home) for text in (b"spare key", b"marzipan", b"wasps"))
    assert b"Bo likes tea" in stored_bytes(home)
    assert (vault.text("MEMORY.md"), load_preferences().of(vault.path).is_hidden) == (MEMORY + FACT, True)


def test_erasing_forgetting_and_removing_reach_what_was_kept_before_a_folder_became_pmms(pmm, tmp_path, home):
    def forget(project):
        with loaded(project) as workspace:
            purge_leaving_notes(workspace, FACT)

    def erase(project):
        with loaded(project) as workspace:
            call(workspace, features.vault.erasing.erase_snapshots)

    for undo in (forget, erase, lambda project: remove_vault(project.path)):
        project = Folder(tmp_path / str(id(undo)))
        pmm("snapshot", Folder(project.path / "memory").write({"a.md": FACT}))
        assert forgotten(project.write({"memory/a.md": None, **PMM})) == []
        assert b"spare key" in stored_bytes(home)
        undo(project)
        assert b"spare key" not in stored_bytes(home)
