import time
from contextlib import closing

from pmm_desktop.findings.finding import still_open
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.service.calls import features
from pmm_desktop.service.projects.card import stored_cards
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


def losses_to_decide(vault):
    waiting = still_open(card_of(vault).inbox.findings, load_preferences().of(vault.path))
    return [finding for finding in waiting if finding.rule == "lost"]


def test_a_card_has_the_name_and_the_inbox_and_takes_no_snapshot(home):
    vault = claude_memory("pots", {"MEMORY.md": "- A line\n" * 210, "old.md": "Old"})
    card = card_of(vault)
    assert (card.name, card.agent, card.files, card.is_thorough) == ("pots", "Claude Code", 2, False)
    [cut] = [finding for finding in card.inbox.findings if finding.rule == "not-loaded"]
    assert (cut.file, cut.line) == ("MEMORY.md", 201)
    assert stored_cards() == {vault.path: card}
    assert not (home / "data/snapshots").exists()


def test_a_thorough_card_finds_the_subjects_and_is_kept_until_something_changes(pottery):
    def subjects():
        with loaded(pottery) as workspace:
            return call(workspace, features.reader.of_vault.overview).subjects

    card_of(pottery.age())
    assert subjects() is None
    thorough = card_of(pottery, is_thorough=True)
    assert "firing" in [subject.name for subject in subjects()]
    assert card_of(pottery) == thorough
    later = card_of(pottery.write({"memory/new.md": "New"}).age())
    assert (later.files, later.is_thorough) == (thorough.files + 1, False)


def test_a_loss_of_memory_waits_until_it_is_kept_even_after_a_look_at_history(vault, installed_long_ago):
    vault.commit({"MEMORY.md": MEMORY + FACT, "skills/a/SKILL.md": "Centre the clay first.\n"})
    assert losses_to_decide(vault.age()) == []
    last = vault.commit({"MEMORY.md": MEMORY, "skills/a/SKILL.md": None})
    [loss] = losses_to_decide(vault.age())
    assert (loss.file, len(loss.changes)) == ("MEMORY.md", 1)
    prefer(vault, seen_revision=last, seen_time=loss.time + 5)
    assert losses_to_decide(vault) == [loss]
    prefer(vault, dismissed=(loss.id,))
    assert losses_to_decide(vault) == []


def test_a_loss_between_commits_waits_too(pmm, vault):
    vault.commit({"MEMORY.md": MEMORY})
    for text in (MEMORY + FACT, MEMORY):
        pmm("snapshot", vault.write({"MEMORY.md": text}))
    [loss] = losses_to_decide(vault)
    assert ("spare key" in loss.headline, loss.time > time.time() - 600) == (True, True)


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
