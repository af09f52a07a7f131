"""What Codex, Gemini CLI, OpenClaw, Hermes, Letta Code and PMM are given."""

import json

import pytest

from pmm_desktop.files.inspection import inspect
from pmm_desktop.storage.folders import demo_folder
from tests.support import PMM, Folder, findings_of


def vaults(pmm, user):
    rows = pmm.json("vaults")["vaults"]
    return {row["path"].removeprefix(f"{user.path}/"): row["agent"] for row in rows}


@pytest.fixture
def tool(user):
    """A repository of code with an AGENTS.md, on a computer with Codex."""
    user.write({".codex/AGENTS.md": "Be brief.\n"})
    repository = Folder(user.path / "tool")
    repository.commit({"AGENTS.md": "Use tabs.\n", "main.go": "", "cli/main.go": ""})
    return repository


def test_codex_takes_one_file_from_each_folder(listed, user, tool):
    tool.write({"cli/AGENTS.md": "Old.\n", "cli/AGENTS.override.md": "New.\n"})
    assert listed(tool) == [".codex/AGENTS.md", "tool/AGENTS.md"]
    assert listed(tool.path / "cli") == [".codex/AGENTS.md", "tool/AGENTS.md", "tool/cli/AGENTS.override.md"]
    assert listed(tool.path / "cli", "never") == ["tool/cli/AGENTS.md"]
    user.write({".codex/config.toml": f'api_key = "x"\n[projects."{tool.path}"]\ntrust_level = "untrusted"\n'})
    assert listed(tool) == [".codex/AGENTS.md"]


def test_codex_spends_one_limit_from_the_top_down(pmm, user, tool):
    line = "x" * 99 + "\n"
    tool.write({"AGENTS.md": line * 200, "cli/AGENTS.md": line * 200})
    cuts = {file["file"]: file["unloaded"] for file in pmm.json("budget", tool.path / "cli")["files"]}
    assert (cuts["../AGENTS.md"], cuts["AGENTS.md"]) == ([], [[128, 200]])
    user.write({".codex/config.toml": "project_doc_max_bytes = 65536\n"})
    assert not findings_of(pmm, tool.path / "cli", "not-loaded")


@pytest.mark.parametrize("folder", ["memories", "memories_v2"])
def test_the_middle_of_codexs_summary_is_cut(pmm, user, tool, folder):
    user.write({f".codex/{folder}/memory_summary.md": ("x" * 99 + "\n") * 220})
    summary = next(file for file in pmm.json("budget", user.path / ".codex" / folder)["files"] if file["limit"])
    assert (summary["limit"], summary["unit"], summary["unloaded"]) == (10_000, "bytes", [[51, 170]])
    assert vaults(pmm, user)[f".codex/{folder}"] == "codex"


def test_codexs_memory_is_counted_in_a_project_and_not_served_with_it(pmm, listed, user, tool):
    user.write({".codex/memories/memory_summary.md": "- The marzipan is hidden\n"})
    assert listed(tool)[-1] == ".codex/memories/memory_summary.md"
    assert pmm.json("query", tool, "marzipan")["results"] == []
    assert listed(user.path / ".codex") == [".codex/AGENTS.md", ".codex/memories/memory_summary.md"]


def test_several_agents_work_in_one_project(pmm, listed, user, shop, memory):
    user.write({".codex/AGENTS.md": "Be brief.\n"})
    shop.write({"AGENTS.md": ("x" * 99 + "\n") * 400, "GEMINI.md": "Be kind.\n"})
    assert pmm.json("budget", memory)["agents"] == ["claude-code", "gemini", "codex"]
    assert listed(memory, "start", "--agent", "codex") == [".codex/AGENTS.md", "code/shop/AGENTS.md"]
    assert listed(memory, "start", "--agent", "gemini") == ["code/shop/GEMINI.md"]
    assert [finding["file"] for finding in findings_of(pmm, shop, "not-loaded")] == ["AGENTS.md"]
    assert "These do: claude-code, gemini, codex" in pmm("budget", shop, "--agent", "letta").stderr


def test_gemini(pmm, listed, user):
    app = Folder(user.path / "app")
    app.commit({"GEMINI.md": "@./docs/a.md\n", "docs/a.md": "A.\n", "src/GEMINI.md": "B.\n", "src/a.py": ""})
    user.write({".gemini/GEMINI.md": "Mine.\n", ".gemini/tmp/app-2/memory/MEMORY.md": "- It is blue\n"})
    user.write({".gemini/projects.json": json.dumps({"projects": {str(app.path): "app-2"}})})
    start = [".gemini/GEMINI.md", "app/GEMINI.md", "app/docs/a.md", ".gemini/tmp/app-2/memory/MEMORY.md"]
    assert listed(app) == listed(user.path / ".gemini/tmp/app-2/memory") == start
    assert listed(app, "on-demand") == ["app/src/GEMINI.md"]
    assert vaults(pmm, user) == {".gemini/tmp/app-2/memory": "gemini", ".gemini": "gemini"}
    app.write({".gemini/settings.json": '{"context": {"fileName": ["CONTEXT.md"]}}', "CONTEXT.md": "C.\n"})
    assert listed(app) == ["app/CONTEXT.md", start[-1]]
    assert listed(app, "never") == ["app/GEMINI.md"]


@pytest.mark.parametrize(
    ("defaults", "start"),
    [
        ({}, ["SOUL.md", "MEMORY.md"]),
        ({"contextInjection": "never"}, []),
        ({"agentRuntime": {"id": "codex"}}, ["SOUL.md"]),
        ({"model": {"primary": "a/b"}, "models": {"a/b": {"agentRuntime": {"id": "codex"}}}}, ["SOUL.md"]),
        ({"model": "a/c", "models": {"a/b": {"agentRuntime": {"id": "codex"}}}}, ["SOUL.md", "MEMORY.md"]),
    ],
)
def test_openclaws_settings_are_followed(pmm, listed, user, monkeypatch, defaults, start):
    monkeypatch.setenv("OPENCLAW_HOME", str(user.path / "claw"))
    state = Folder(user.path / "claw/.openclaw").write(
        {"openclaw.json": json.dumps({"agents": {"defaults": defaults}})}
    )
    state.write({"workspace/SOUL.md": "Be kind.\n", "workspace/MEMORY.md": "- It is blue\n"})
    assert vaults(pmm, user) == {"claw/.openclaw/workspace": "openclaw"}
    assert listed(state.path / "workspace") == [f"claw/.openclaw/workspace/{name}" for name in start]


def test_hermes_on_windows_with_its_persona(pmm, listed, user, monkeypatch):
    monkeypatch.setenv("LOCALAPPDATA", str(user.path / "Local"))
    user.write({"Local/hermes/memories/MEMORY.md": "Bo likes tea\n", "Local/hermes/SOUL.md": ("x" * 99 + "\n") * 100})
    user.write({"Local/hermes/config.yaml": "context_file_max_chars: 1000\n"})
    memories = user.path / "Local/hermes/memories"
    assert vaults(pmm, user) == {"Local/hermes/memories": "hermes"}
    assert listed(memories) == ["Local/hermes/SOUL.md", "Local/hermes/memories/MEMORY.md"]
    assert [(one["file"], one["line"]) for one in findings_of(pmm, memories, "not-loaded")] == [("../SOUL.md", 8)]


def test_hermes_takes_the_first_of_a_projects_files(listed, user, shop):
    user.write({".hermes/memories/MEMORY.md": "Bo likes tea\n"})
    shop.write({".hermes.md": "Be brief.\n"})
    assert listed(shop, "start", "--agent", "hermes") == [".hermes/memories/MEMORY.md", "code/shop/.hermes.md"]
    assert listed(shop, "never", "--agent", "hermes") == ["code/shop/CLAUDE.md"]


def test_lettas_local_agents_load_the_files_at_the_top(pmm, listed, user, monkeypatch):
    monkeypatch.setenv("LETTA_CONFIG_DIR", str(user.path / "letta"))
    place = "letta/lc-local-backend/memfs/agent-1/memory"
    user.write({f"{place}/{name}": "Some text.\n" for name in ("MEMORY.md", "human.md", "system/old.md", "notes/a.md")})
    assert vaults(pmm, user) == {place: "letta"}
    assert listed(user.path / place) == [f"{place}/MEMORY.md", f"{place}/human.md"]


def test_serenas_global_memories_and_basic_memorys_xdg_config_are_found(pmm, user):
    user.write({".serena/memories/global/style.md": "Tabs.\n", "brain/a.md": "---\ntype: note\npermalink: a\n---\n"})
    user.write({".config/basic-memory/config.json": json.dumps({"projects": {"main": str(user.path / "brain")}})})
    assert vaults(pmm, user) == {".serena/memories/global": "serena", "brain": "basic-memory"}


def test_a_serena_project_shows_its_coding_agents_context(pmm, listed, shop):
    shop.write({".serena/memories/core.md": "The core.\n"})
    assert listed(shop) == listed(shop.path / ".serena/memories") == ["code/shop/CLAUDE.md"]
    assert listed(shop, "on-demand") == ["code/shop/.serena/memories/core.md"]


def test_pmms_files_follow_those_of_its_host(listed, user, shop):
    user.write({".claude/CLAUDE.md": "Be brief.\n"})
    start = listed(shop.write(PMM))
    assert start[:2] == [".claude/CLAUDE.md", "code/shop/CLAUDE.md"]
    assert "code/shop/memory/decisions.md" in start[2:]


@pytest.mark.parametrize("mark", [{"SOUL.md": "Be kind.\n"}, {f"note {n}.md": "A note.\n" for n in range(4)}])
def test_a_workspace_or_a_folder_of_notes_is_still_read_whole(shop, mark):
    assert mark.keys() <= inspect(shop.write(mark).path).listing.files.keys()


def test_claude_code_is_offered_where_there_is_only_agents_md(pmm, listed, user, tool):
    user.write({".claude/CLAUDE.md": "- Be brief\n"})
    assert pmm.json("budget", tool)["agents"] == ["codex", "claude-code"]
    assert listed(tool, "start", "--agent", "claude-code") == [".claude/CLAUDE.md", "tool/AGENTS.md"]


def test_a_nested_file_that_codex_would_cut_says_so(pmm, tool):
    tool.write({"big/AGENTS.md": "x" * 20_000, "big/deep/AGENTS.md": "x" * 20_000})
    reasons = [source["reason"] for source in pmm.json("budget", tool)["sources"] if "/big/" in source["path"]]
    assert reasons == ["When Codex is started in big/", "When Codex is started in big/deep/, and then it is cut"]


def test_geminis_skills_need_their_fields_and_cannot_be_hidden(listed, user):
    hidden = "---\nname: sow\ndescription: Sow seeds\ndisable-model-invocation: true\n---\n"
    files = {"GEMINI.md": "x", "a.py": "", ".agents/skills/sow/SKILL.md": hidden, ".gemini/skills/dig/SKILL.md": "Dig"}
    garden = Folder(user.path / "garden").write(files)
    assert listed(garden) == ["garden/GEMINI.md", "garden/.agents/skills/sow/SKILL.md"]
    assert listed(garden, "never") == ["garden/.gemini/skills/dig/SKILL.md"]


def test_pmms_tokens_are_those_of_its_host(pmm, shop):
    alone = pmm.json("budget", shop.write({"CLAUDE.md": "- Never deploy on a Friday\n" * 40}))["sources"][0]
    budget = pmm.json("budget", Folder(shop.path.with_name("kiln")).write(PMM | {"CLAUDE.md": shop.text("CLAUDE.md")}))
    assert (budget["agent"], budget["sources"][0]["tokens"]) == ("pmm", alone["tokens"])


def test_the_demo_is_given_none_of_the_users_files(user):
    user.write({".claude/CLAUDE.md": "- Be brief\n"})
    sources = inspect(Folder(demo_folder()).write(PMM | {"CLAUDE.md": "- Be kind\n"}).path).layout.agent.sources
    assert [one.location for one in sources if "CLAUDE" in one.location] == [str(demo_folder() / "CLAUDE.md")]
