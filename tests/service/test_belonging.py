"""The vaults that belong to a working folder."""

import json
from pathlib import Path

import pytest

from pmm_desktop.service.projects.belonging import vaults_of
from pmm_desktop.storage.preferences import update_preferences
from tests.desktop import FACT, claude_memory
from tests.support import PMM, Folder


def roots(folder):
    return [vault.root for vault in vaults_of(Folder(Path(folder)).path)]


def name_memory(settings_file, folder):
    Folder(settings_file.parent).write({settings_file.name: json.dumps({"autoMemoryDirectory": str(folder.path)})})


@pytest.fixture
def kiln(agents):
    project = Folder(Path.home() / "code/kiln")
    project.commit({"README.md": "A kiln"})
    return project


def test_a_repository_has_its_memory_from_a_subfolder_and_from_a_worktree(agents, kiln, tmp_path):
    kiln.git("worktree", "add", tmp_path / "branch")
    for folder in (kiln.path, kiln.path / "src/deep", tmp_path / "branch", tmp_path / "branch/src"):
        assert roots(folder) == [agents["kiln"].path]
    assert roots(Folder(tmp_path / "stranger").write({".git": (tmp_path / "branch/.git").read_text()})) == []


def test_a_folder_above_projects_has_none_of_theirs(agents, kiln, pmm):
    home = Path.home()
    kiln.write({"memory-bank/progress.md": FACT})
    claude_memory("", {"MEMORY.md": FACT})
    pmm("snapshot", home / "code")
    pmm("snapshot", home, "--force")
    for folder in (home, Path("/"), home / "code", home / "code/new", home / ".openclaw", home / ".claude"):
        assert roots(folder) == []


def test_a_repository_of_dotfiles_makes_no_project_of_the_home_folder(agents):
    Folder(Path.home()).git("init")
    claude_memory("", {"MEMORY.md": FACT})
    assert roots(Path.home() / "code/shop") == [agents["shop"].path]


def test_the_memory_inside_a_project(agents, kiln):
    inside = [".claude/agent-memory/tester", ".serena/memories", "memory-bank"]
    kiln.write({f"{folder}/notes.md": FACT for folder in inside} | PMM)
    found = roots(kiln.path / "src")
    assert (found[0], set(found[1:])) == (agents["kiln"].path, {kiln.path, *(kiln.path / path for path in inside)})


def test_a_workspace_is_served_alone(agents, tmp_path):
    name_memory(Path.home() / ".claude/settings.json", shared := Folder(tmp_path / "shared"))
    assert roots(agents["Heron"].path / "memory") == [agents["Heron"].path]
    assert roots(Path.home() / "code/shop") == [shared.path]


@pytest.mark.parametrize("settings", ["settings.json", "settings.local.json"])
def test_the_folder_that_a_projects_settings_name(kiln, tmp_path, settings):
    name_memory(Path.home() / ".claude/settings.json", Folder(tmp_path / "shared"))
    name_memory(kiln.path / ".claude" / settings, named := Folder(tmp_path / "named"))
    assert roots(kiln) == [named.path]


def test_a_projects_own_files_lead_to_no_other_agents_memory(agents, kiln):
    name_memory(kiln.path / ".claude/settings.json", agents["shop"])
    (kiln.path / "memory-bank").symlink_to(agents["Otter"].path)
    Folder(kiln.path / ".serena")
    (kiln.path / ".serena/memories").symlink_to(Path.home() / ".openclaw")
    assert roots(kiln) == []


def test_an_added_vault_that_holds_the_folder_and_never_a_hidden_one(agents, vault, pmm):
    vault.write({"notes/a.md": FACT})
    assert roots(vault.path / "notes") == []
    pmm("snapshot", vault)
    assert roots(vault.path / "notes") == [vault.path]
    for hidden in (vault, agents["shop"], agents["Otter"]):
        update_preferences(lambda stored, root=hidden.path: stored.with_vault(root, is_hidden=True))
    assert [roots(folder) for folder in (vault.path / "notes", Path.home() / "code/shop", agents["Otter"])] == [
        [],
        [],
        [],
    ]
