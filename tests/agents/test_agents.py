"""Whose vault it is, what it is called, and what each file is to its agent."""

import json
import re

import pytest

from pmm_desktop.agents import AGENTS, usual_vaults
from pmm_desktop.files.inspection import inspect
from pmm_desktop.storage.preferences import update_preferences
from tests.support import PMM, Folder, forgotten_rows, loaded, look, vault_of

#: By sample: its agent, and the files of each role but `memory`.
SAMPLES = {
    "pmm": ("pmm", {"loaded": ["memory/config.md", "memory/decisions.md"]}),
    "openclaw": (
        "openclaw",
        {
            "loaded": ["IDENTITY.md", "MEMORY.md", "SOUL.md"],
            "journal": ["memory/2026-03-10.md"],
            "reference": ["skills/weather/SKILL.md"],
            "generated": ["DREAMS.md", "memory/dreaming/2026-03-10.md"],
        },
    ),
    "openclaw-wiki": (
        "openclaw",
        {"reference": ["AGENTS.md", "WIKI.md"], "generated": ["index.md", "reports/lint.md"]},
    ),
    "claude-code": ("claude-code", {"loaded": ["MEMORY.md"]}),
    "codex": (
        "codex",
        {
            "loaded": ["memory_summary.md"],
            "generated": ["raw_memories.md", "rollout_summaries/2026-04-25T05-03-00-c8pt-kiln.md"],
        },
    ),
    "hermes": ("hermes", {"loaded": ["MEMORY.md", "USER.md"]}),
    "letta": ("letta", {"loaded": ["system/human.md", "system/persona.md"], "reference": ["skills/mix/SKILL.md"]}),
    "serena": ("serena", {}),
    "cline": ("cline", {"loaded": ["activeContext.md", "progress.md", "projectbrief.md"]}),
    "basic-memory": ("basic-memory", {}),
    "logseq": ("logseq", {"journal": ["journals/2026_03_10.md"]}),
    "obsidian": ("obsidian", {"journal": ["Studio/Days/10-03-26 Tue.md"], "reference": ["Templates/Day.md"]}),
    "notes": ("notes", {"journal": ["daily/2026-03-10.md"]}),
}


def roles_in(folder):
    inspection, roles = inspect(folder.path), {}
    for path in inspection.listing.files:
        roles.setdefault(inspection.layout.role(path), []).append(path)
    return roles


def test_every_agent_has_a_sample():
    assert {agent for agent, _ in SAMPLES.values()} == {agent.id for agent in AGENTS} - {
        "gemini"
    }  # Known by its place.


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_recognised_has_its_roles_and_is_healthy(pmm, sample, name):
    vault, (agent, roles) = sample(name), SAMPLES[name]
    graph, found = pmm.json("graph", vault), roles_in(vault)
    assert graph["metadata"]["agent"] == agent
    assert {role: paths for role, paths in found.items() if role != "memory"} == roles
    files = [node["metadata"] for node in graph["nodes"] if "path" in node["metadata"]]
    assert files
    assert all(file["path"] in found[file["role"]] for file in files)
    assert pmm("check", vault).stdout == "Nothing is wrong.\n"


@pytest.mark.parametrize(
    ("name", "place", "loaded_file"),
    [
        ("claude-code", ".claude/agent-memory/reviewer", "MEMORY.md"),
        ("codex", "memories", "memory_summary.md"),
        ("hermes", "memories", "USER.md"),
        ("cline", "memory-bank", "progress.md"),
        ("serena", ".serena/memories", None),
    ],
)
def test_the_folder_around_a_vault_is_its_agents_too(sample, vault, name, place, loaded_file):
    sample(name, f"vault/{place}")
    roles = roles_in(vault.write({"README.md": "A project."}))
    assert (inspect(vault.path).layout.agent.id, roles["reference"]) == (name, ["README.md"])
    assert f"{place}/{loaded_file}" in roles["loaded"] if loaded_file else "loaded" not in roles


@pytest.mark.parametrize(
    ("paths", "agent"),
    [
        (["AGENTS.md", "notes.md"], "notes"),
        (["MEMORY.md", "2026-03-10-outage.md"], "claude-code"),
        (["CLAUDE.md"], "claude-code"),
        (["CLAUDE.md", "notes.md", ".serena/memories/core.md"], "serena"),
        (["CLAUDE.md", ".obsidian/app.json"], "obsidian"),
        (["MEMORY.md", ".obsidian/app.json"], "claude-code"),
        (["MEMORY.md", "memory/2026-03-10.md"], "openclaw"),
        (["MEMORY.md", "memory/2026-03-10.md", "CLAUDE.md"], "claude-code"),
        (["SOUL.md", "MEMORY_SUMMARY.md", "agents/a/MEMORY.md"], "openclaw"),
        (["psychology/Memory.md"], "notes"),
    ],
)
def test_mixed_signs(vault, paths, agent):
    assert inspect(vault.write(dict.fromkeys(paths, "x")).path).layout.agent.id == agent


def test_pmm_leaves_its_hosts_files_to_it(vault):
    roles = roles_in(vault.write(PMM | dict.fromkeys(["SOUL.md", "DREAMS.md", "memory/2026-03-10.md"], "")))
    assert ("SOUL.md" in roles["loaded"], roles["generated"]) == (True, ["DREAMS.md"])


@pytest.mark.parametrize(
    ("name", "place", "called"),
    [
        ("openclaw", "user/.openclaw/workspace", "Otter"),
        ("letta", "user/.letta/agents/agent-1/memory", "Heron"),
        ("codex", "user/.codex/memories", "Codex"),
        ("hermes", "user/.hermes/memories", "Hermes"),
        ("hermes", "user/.hermes/profiles/studio/memories", "studio"),
        ("serena", "kiln/.serena/memories", "kiln"),
        ("cline", "kiln/memory-bank", "kiln"),
        ("claude-code", "kiln/.claude/memory", "kiln"),
        ("claude-code", "kiln/.claude/agent-memory/reviewer", "reviewer (kiln)"),
        ("claude-code", "user/.claude/projects/-Users-ana-code-kiln-app/memory", "kiln-app"),
        ("notes", "user/Documents/memory", "Notes"),
    ],
)
def test_a_vault_has_a_real_name(pmm, sample, name, place, called):
    assert pmm.json("graph", sample(name, place))["metadata"]["name"] == called


def test_a_claude_code_project_that_exists_is_named_as_it_is_spelled(sample, tmp_path):
    project = Folder(tmp_path / "clients" / "kiln_app.v2")
    vault = sample("claude-code", f"user/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project.path))}/memory")
    assert inspect(vault.path).layout.name == "kiln_app.v2"


def test_an_identity_that_was_never_filled_in_is_no_name(sample):
    vault = sample("openclaw", "user/.openclaw/workspace-scout")
    vault.write({"IDENTITY.md": "- **Name:**\n  _(pick something you like)_\n- **Creature:**\n"})
    assert inspect(vault.path).layout.name == "scout"


def test_the_users_choice_is_kept_and_moves_with_the_vault(pmm, sample):
    vault = sample("hermes").age()
    assert pmm.json("graph", vault)["metadata"]["agent"] == "hermes"
    update_preferences(lambda preferences: preferences.with_vault(vault.path, agent="claude-code"))
    assert pmm.json("graph", vault)["metadata"]["agent"] == "claude-code"
    assert pmm.json("graph", vault.path.rename(vault.path.with_name("moved")))["metadata"]["agent"] == "claude-code"


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.id)
def test_any_choice_reads_every_file_and_loses_none(sample, agent):
    vault = sample("openclaw")
    with loaded(vault) as workspace:
        look(workspace)
        update_preferences(lambda preferences: preferences.with_vault(vault.path, agent=agent.id))
        look(workspace)
        opened = vault_of(workspace)
        assert (opened.layout.agent.name, opened.recognised, len(opened.listing.files)) == (agent.name, "OpenClaw", 9)
        assert forgotten_rows(workspace) == []


def test_where_agents_keep_their_vaults(tmp_path, monkeypatch):
    places = {
        "user/.openclaw/workspace": "openclaw",
        "user/.openclaw/workspace-scout": "openclaw",
        "user/.openclaw-work/workspace": "openclaw",
        "user/elsewhere": "openclaw",
        "claude/projects/-app/memory": "claude-code",
        "claude/agent-memory/reviewer": "claude-code",
        "user/auto": "claude-code",
        "user/.codex/memories": "codex",
        "user/.hermes/memories": "hermes",
        "user/.letta/agents/a/memory": "letta",
        "user/basic-memory": "basic-memory",
    }
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    Folder(tmp_path).write({f"{place}/a.md": "" for place in places}).write(
        {
            "user/.openclaw/openclaw.json": "{agents: {entries: {a: {workspace: '~/elsewhere'}, b: {}}}}",
            "claude/settings.json": json.dumps({"autoMemoryDirectory": "~/auto"}),
        }
    )
    assert {found.folder.relative_to(tmp_path).as_posix(): found.agent.id for found in usual_vaults()} == places


def test_the_repository_that_codex_resets_is_no_history(pmm, sample):
    vault = sample("codex")
    vault.commit(message="baseline")
    assert pmm.json("graph", vault)["timeline"] == []
    pmm("snapshot", vault)
    vault.write({"MEMORY.md": "# Task Group: kiln\n"}).git("commit", "--all", "--amend", "--no-edit")
    assert [change["kind"] for change in pmm.json("changes", vault)["changes"]][-1] == "removed"
    vault.commit({"MEMORY.md": "Its owner commits it."})
    assert pmm.json("graph", vault)["timeline"][0]["message"] == "baseline"
