import json
import os
import shutil
from pathlib import Path

from pmm_desktop.service.demo import make_demo
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.storage.preferences import update_preferences
from tests.desktop import MEMORY, claude_memory
from tests.support import PMM, Folder


def listed(pmm):
    return {row["name"]: row for row in pmm.json("vaults")["vaults"]}


def test_eight_vaults_of_four_agents_are_listed_and_nothing_is_stored(pmm, agents, home):
    found = listed(pmm)
    assert {name: row["path"] for name, row in found.items()} == {
        name: str(agent.path) for name, agent in agents.items()
    }
    assert {row["agent"] for row in found.values()} == {"claude-code", "openclaw", "codex", "hermes"}
    assert not any(row["stranded"] for row in found.values())
    assert "Otter     openclaw      ~/.openclaw/workspace\n" in pmm("vaults").stdout
    assert not home.exists()


def test_with_none(pmm):
    assert (pmm.json("vaults"), pmm("vaults").stdout[:8]) == ({"vaults": []}, "No vault")


def test_vaults_inside_the_projects_that_agents_have_worked_in(pmm):
    home = Folder(Path.home())
    claude_memory("my.app").path.rmdir()
    home.write({f"my.app/{name}": text for name, text in PMM.items()}).write(
        {
            "my.app/.claude/agent-memory/tester/MEMORY.md": MEMORY,
            "my.app/.claude/agent-memory-local/scout/MEMORY.md": MEMORY,
            "my.app/.claude/settings.local.json": json.dumps({"autoMemoryDirectory": "~/kept"}),
            "kept/MEMORY.md": MEMORY,
            ".serena/serena_config.yml": "projects:\r\n- ~/other\r\n- /nowhere\r\n",
            "other/.serena/memories/core.md": "Core",
            "other/memory-bank/projectbrief.md": "Brief",
        }
    )
    rows = pmm.json("vaults")["vaults"]
    assert {Path(row["path"]).relative_to(home.path).as_posix(): row["agent"] for row in rows} == {
        "my.app": "pmm",
        "my.app/.claude/agent-memory/tester": "claude-code",
        "my.app/.claude/agent-memory-local/scout": "claude-code",
        "kept": "claude-code",
        "other/.serena/memories": "serena",
        "other/memory-bank": "cline",
    }


def test_a_folder_with_two_names_is_one_vault_and_home_is_none(pmm, agents, monkeypatch):
    (Path.home() / ".openclaw/workspace-alias").symlink_to(agents["Otter"].path)
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", "~")
    assert len(pmm.json("vaults")["vaults"]) == 8


def test_a_vault_with_snapshots_is_added_and_one_that_was_only_asked_is_not(pmm, vault):
    make_demo(demo_folder())
    pmm("snapshot", demo_folder())
    pmm("query", vault.write({"MEMORY.md": MEMORY}), "kiln")
    assert listed(pmm) == {}
    pmm("snapshot", vault)
    assert list(listed(pmm)) == ["vault"]
    shutil.rmtree(vault)
    assert listed(pmm) == {}
    assert "Its folder is gone" in pmm("vaults").stderr


def test_a_hidden_vault_is_left_out(pmm, agents):
    update_preferences(lambda stored: stored.with_vault(agents["shop"].path, is_hidden=True))
    assert agents.keys() - listed(pmm).keys() == {"shop"}


def test_memory_is_stranded_when_its_project_is_moved(pmm, agents):
    (Path.home() / "code/kiln").rename(Folder(Path.home() / "studio").path / "kiln")
    assert [name for name, row in listed(pmm).items() if row["stranded"]] == ["kiln"]
    assert "It seems to be in" not in pmm("vaults").stdout
    place = claude_memory("studio/kiln").path.relative_to(Path.home())
    assert f"in ~/studio/kiln now. Move it in the window, or copy these notes to ~/{place}." in pmm("vaults").stdout


def test_a_renamed_project_is_the_neighbour_that_was_first_used_afterwards(pmm, agents):
    for vault in agents.values():
        vault.age()
    (Path.home() / "code/kiln").rename(Path.home() / "code/furnace")
    (claude_memory("code/furnace").path.parent / "session.jsonl").touch()
    assert "It seems to be in ~/code/furnace now." in pmm("vaults").stdout
    os.utime(agents["shop"].path / "MEMORY.md")
    assert "It seems to be in" not in pmm("vaults").stdout
