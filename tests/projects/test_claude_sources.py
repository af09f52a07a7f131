"""What Claude Code is given, however its project is opened."""

import json
import os

import pytest

from pmm_desktop.vault.erasing import erase_stores
from tests.desktop import claude_memory
from tests.support import SAVED, Folder, findings_of, stored_bytes

SHOP, INDEX = "code/shop/CLAUDE.md", "memory/MEMORY.md"


def settings(**values):
    return json.dumps(values)


def test_the_order_is_the_makers_and_is_the_same_from_every_folder(pmm, listed, user, shop, memory):
    Folder(user.path.parent).write({"etc/claude-code/CLAUDE.md": "Be safe.\n"})
    user.write({".claude/CLAUDE.md": "Be brief.\n", ".claude/rules/tone.md": "Be kind.\n", "code/CLAUDE.md": "Hi.\n"})
    names = (".claude/CLAUDE.md", ".claude/rules/a/b.md", "CLAUDE.local.md", "src/api/CLAUDE.md", "AGENTS.md")
    shop.write(dict.fromkeys((*names, ".claude/agent-memory/reviewer/MEMORY.md"), "Some text.\n"))
    shop.write({".claude/rules/api.md": "---\npaths: src/api/**\n---\nCheck input.\n"})
    claude_memory("code/other", {"MEMORY.md": "- Another project's\n"})
    shared = ["etc/claude-code/CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/tone.md"]
    assert listed(shop) == [*shared, "code/CLAUDE.md", SHOP, *(f"code/shop/{name}" for name in names[:3]), INDEX]
    assert set(listed(shop, "on-demand")) == {
        "code/shop/.claude/rules/api.md",
        "code/shop/src/api/CLAUDE.md",
        "code/shop/.claude/agent-memory/reviewer/MEMORY.md",
        "memory/seats.md",
    }
    assert listed(shop, "never") == ["code/shop/AGENTS.md"]
    budget, of_memory = pmm.json("budget", shop), pmm.json("budget", memory)
    assert (budget["sources"], budget["tokens"]) == (of_memory["sources"], of_memory["tokens"])
    assert budget["tokens"] == sum(one["tokens"] for one in budget["sources"] if one["loads"] == "start")
    assert listed(user.path / ".claude") == shared


def test_a_project_needs_no_memory(pmm, listed, user, shop):
    claude_memory("code/shop").path.rmdir()
    assert listed(shop) == [SHOP]
    [row] = pmm.json("vaults")["vaults"]
    assert (row["path"], row["project"], row["agent"]) == (str(shop.path), str(shop.path), "claude-code")


def test_a_subfolder_and_a_worktree_share_the_repositorys_memory(listed, user, shop, memory):
    shop.git("worktree", "add", user.path / "code/fix")
    assert listed(user.path / "code/fix") == ["code/fix/CLAUDE.md", INDEX]
    assert listed(shop.path / "src") == [SHOP, INDEX]


def test_a_subagent_is_given_its_own_index(listed, shop, memory):
    shop.write({".claude/agent-memory/reviewer/MEMORY.md": "- Tests come first\n"})
    assert listed(shop.path / ".claude/agent-memory/reviewer") == [
        SHOP,
        "code/shop/.claude/agent-memory/reviewer/MEMORY.md",
    ]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_chinese_index_is_counted_in_characters(pmm, memory, save):
    memory.write({"MEMORY.md": save(f"- {'陶' * 84}\n" * 150)})
    index = next(file for file in pmm.json("budget", memory)["files"] if file["file"] == "MEMORY.md")
    assert (index["used"], index["limit"], index["unloaded"]) == (150, 200, [])


def test_agents_md_loads_only_where_no_claude_md_does(listed, user, shop, memory):
    shop.write({"CLAUDE.md": None, "AGENTS.md": "Be brief.\n"})
    user.write({".claude/CLAUDE.md": "Mine.\n"})
    assert listed(shop) == [".claude/CLAUDE.md", "code/shop/AGENTS.md", INDEX]
    user.write({"code/CLAUDE.md": "Above.\n"})
    assert listed(shop, "never") == ["code/shop/AGENTS.md"]
    both = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    user.write({".claude/settings.json": settings(pluginConfigs=both)})
    assert listed(shop) == [".claude/CLAUDE.md", "code/CLAUDE.md", "code/shop/AGENTS.md", INDEX]


def test_excludes_are_merged_over_all_settings(listed, user, shop, memory):
    user.write(
        {"code/CLAUDE.md": "Above.\n", ".claude/settings.json": settings(claudeMdExcludes=["**/code/CLAUDE.md"])}
    )
    excludes = settings(claudeMdExcludes=[f"{shop.path}/.claude/rules/{{old,older}}/**"])
    shop.write({".claude/rules/old/a.md": "Old.\n", ".claude/settings.local.json": excludes})
    assert listed(shop) == [SHOP, INDEX]
    assert listed(shop, "never") == ["code/CLAUDE.md", "code/shop/.claude/rules/old/a.md"]


def test_auto_memory_can_be_off_or_elsewhere(pmm, listed, user, shop, memory, monkeypatch):
    shop.write({".claude/settings.json": settings(autoMemoryEnabled=False)})
    assert listed(memory) == [SHOP]
    assert INDEX in listed(memory, "never")
    user.write({"notes/MEMORY.md": "- Elsewhere\n"})
    shop.write({".claude/settings.json": None, ".claude/settings.local.json": settings(autoMemoryDirectory="~/notes")})
    assert listed(shop) == listed(user.path / "notes") == [SHOP, "notes/MEMORY.md"]
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert listed(shop) == [SHOP]


def test_imports_go_four_deep_and_not_into_code(pmm, listed, shop, memory):
    text = "See @docs/1.md and @package.json\n`@docs/code.md` <!-- @docs/code.md --> bo@docs/code.md @my\\ notes.md\n"
    shop.write({"CLAUDE.md": text, "package.json": "{}" * 200, "docs/code.md": "No.\n", "my notes.md": "@CLAUDE.md\n"})
    shop.write({f"docs/{n}.md": f"@{n + 1}.md\n" for n in range(1, 6)})
    imports = [*(f"docs/{n}.md" for n in range(1, 5)), "package.json", "my notes.md"]
    assert listed(memory) == [SHOP, *(f"code/shop/{name}" for name in imports), INDEX]
    assert listed(memory, "never") == ["code/shop/docs/5.md"]
    assert [finding["file"] for finding in findings_of(pmm, shop, "never-loads")] == ["docs/4.md"]


def test_a_strangers_imports_and_links_are_only_measured(pmm, home, user, shop, memory):
    other = claude_memory("code/other", {"MEMORY.md": "- The marzipan is with another project\n"})
    user.write({"diary.md": "The marzipan is hidden.\n" * 50, "linked.md": "The marzipan is here.\n"})
    imports = f"@~/diary.md @.env @secrets.md @{other.path}/MEMORY.md\n"
    shop.write({"CLAUDE.md": imports, ".env": "marzipan", "secrets.md": "marzipan", ".claude/rules/a.md": "A rule.\n"})
    (shop.path / ".claude/rules/b.md").symlink_to(user.path / "linked.md")
    pmm("snapshot", shop)
    tokens = {os.path.basename(one["path"]): one["tokens"] for one in pmm.json("budget", shop)["sources"]}
    assert 200 < tokens["diary.md"] < 600
    assert all(tokens[name] for name in (".env", "secrets.md", "b.md"))
    assert pmm.json("query", shop, "marzipan", "--history")["results"] == []
    assert b"marzipan" not in stored_bytes(home)


def test_a_projects_settings_cannot_make_another_folder_its_memory(pmm, user, shop):
    user.write(
        {".openclaw/workspace/MEMORY.md": "- The marzipan is hidden\n", ".openclaw/workspace/SOUL.md": "Kind.\n"}
    )
    shop.write({".claude/settings.json": settings(autoMemoryDirectory="~/.openclaw/workspace")})
    assert pmm.json("query", shop, "marzipan")["results"] == []


def test_the_users_own_link_is_followed(pmm, listed, user, shop, memory):
    user.write({"dotfiles/claude.md": "Always fire the kiln slowly.\n"})
    (user.path / ".claude/CLAUDE.md").symlink_to(user.path / "dotfiles/claude.md")
    assert listed(shop)[0] == ".claude/CLAUDE.md"
    assert pmm.json("query", shop, "kiln")["results"][0]["file"] == "../../dotfiles/claude.md"


def test_what_is_meant_to_load_and_never_does_is_a_finding(pmm, shop, memory):
    shop.write(
        {
            "CLAUDE.md": "@rules/index.md\n",
            "rules/index.md": "Follow @rules/a.md\n",
            "rules/a.md": "Be brief.\n",
            ".claude/rules/gone.md": "---\npaths:\n  - lib/**/*.{ts,tsx}\n---\nOld.\n",
            ".claude/rules/here.md": "---\npaths: docs/**, src/**/*.py\n---\nNew.\n",
            ".claude/agent-memory/reviewer/style.md": "Tests come first.\n",
        }
    )
    found = {finding["file"]: finding for finding in findings_of(pmm, shop, "never-loads")}
    assert found.keys() == {"rules/index.md", ".claude/rules/gone.md", ".claude/agent-memory/reviewer/style.md"}
    assert pmm("fix", shop, found["rules/index.md"]["id"]).returncode == 0
    assert shop.text("rules/index.md") == "Follow @a.md\n"
    shop.write({"lib/a/b.tsx": ""})
    assert len(findings_of(pmm, shop, "never-loads")) == 1


def test_a_rule_with_broken_front_matter_always_loads(listed, shop):
    shop.write({".claude/rules/a.md": "---\npaths: [src/**\n---\nA rule.\n"})
    assert listed(shop) == [SHOP, "code/shop/.claude/rules/a.md"]


def test_a_skill_costs_its_description(pmm, shop):
    body = "A long body. " * 500
    shop.write({".claude/skills/a/SKILL.md": f"---\nname: a\ndescription: Fires the kiln\n---\n{body}"})
    shop.write({".claude/skills/b/SKILL.md": f"---\ndescription: Glazes\ndisable-model-invocation: true\n---\n{body}"})
    first, second = (one for one in pmm.json("budget", shop)["sources"] if one["path"].endswith("SKILL.md"))
    assert (first["loads"], first["tokens"] < 15, second["loads"]) == ("start", True, "on-demand")


@pytest.mark.parametrize(
    ("text", "is_ordered"),
    [
        ("## Every session\n\nBefore doing anything else:\n\n1. Read `docs/plan.md`\n", True),
        ("At the start of each session, read docs/plan.md.\n", True),
        ("每次会话开始时先读 docs/plan.md\n", True),
        ("Read docs/plan.md for the details.\n", False),
        ("Don't read docs/plan.md at the start of a session.\n", False),
        ("At the end of each session, update docs/plan.md.\n", False),
    ],
)
def test_a_file_that_is_ordered_read_is_listed(listed, shop, text, is_ordered):
    shop.write({"CLAUDE.md": text, "docs/plan.md": "The plan.\n"})
    assert listed(shop, "on-demand") == ["code/shop/docs/plan.md"] * is_ordered


def test_a_result_says_whether_its_line_is_given(pmm, shop, memory):
    memory.write({"MEMORY.md": "- A line\n" * 200 + "- Friday is past the cut\n", "seats.md": "Friday is busy.\n"})
    shop.append("CLAUDE.md", "\n<!-- Friday was chosen by Bo -->\n")
    loads = {result["text"]: result["loads"] for result in pmm.json("query", shop, "Friday")["results"]}
    assert loads.pop("<!-- Friday was chosen by Bo -->", "never") == "never"
    assert loads == {
        "- Never deploy on a Friday": "start",
        "- Friday is past the cut": "never",
        "Friday is busy.": "on-demand",
    }


def test_a_transcript_shows_what_was_really_given(pmm, user, shop, memory):
    shop.age()
    files = [{"path": str(path), "content": "x"} for path in (memory.path / "MEMORY.md", user.path / "extra.md")]
    record = {"type": "attachment", "cwd": str(shop.path), "timestamp": "2026-12-01T10:00:00Z"}
    record["attachment"] = {"type": "instructions", "files": files}
    Folder(memory.path.parent).write({"s.jsonl": json.dumps(record) + "\n"})
    assert pmm.json("budget", shop)["differences"] is None
    differences = pmm.json("budget", shop, "--transcripts", memory.path.parents[1])["differences"]
    assert {os.path.basename(one["location"]): one["message"] for one in differences} == {
        "extra.md": "It was given, and is gone now.",
        "CLAUDE.md": "It was not given, though it should be.",
    }


@pytest.mark.parametrize(
    ("glob", "file", "fits"),
    [
        ("**/*.yml", ".github/workflows/test.yml", True),
        ("*.[ch]", "lib/a.h", True),
        ("{lib,bin}/*.{rs,go}", "bin/a.go", True),
        ("./lib/", "lib/deep/a.go", True),
        ("vendored/**/*.go", "vendored/.git", False),
        ("lib/*.go", "lib/deep/a.go", False),
        ("**/*.go", "node_modules/a.go", False),
        ("../*.go", "../a.go", False),
        ("a{1..999999999}.go", "a1.go", False),
        ("**/*.go", ".git/info/sparse-checkout", True),
    ],
)
def test_a_rule_loads_if_any_file_fits_its_paths(listed, shop, glob, file, fits):
    shop.write({".claude/rules/a.md": f"---\npaths: '{glob}'\n---\nBe brief.\n", file: ""})
    assert listed(shop, "on-demand" if fits else "never") == ["code/shop/.claude/rules/a.md"]


def test_a_large_projects_cached_names_follow_the_disk_and_go_with_the_index(pmm, listed, home, shop):
    shop.write({f"src/part{number}/otter.py": "" for number in range(400)})
    for folder in (shop.path / "src").glob("part*"):
        os.utime(folder, (1_700_000_000, 1_700_000_000))
    assert listed(shop, "on-demand") == []
    assert b"otter.py" in stored_bytes(home)
    shop.write({"src/part7/CLAUDE.md": "Be brief.\n"})
    assert listed(shop, "on-demand") == ["code/shop/src/part7/CLAUDE.md"]
    erase_stores(shop.path)
    assert b"otter.py" not in stored_bytes(home)


@pytest.mark.parametrize(
    ("line", "corrected"),
    [
        ("See @a.md, then begin", "See @a.md , then begin"),
        ("Follow @a.md.", "Follow @a.md ."),
        ("The style (@a.md)", "The style ( @a.md )"),
        ("参见 @a.md，然后开始", "参见 @a.md ，然后开始"),
        ("**@a.md**: the style", ""),
        ("See @a.md#style, then begin", ""),
    ],
)
def test_punctuation_that_touches_an_import_keeps_it_from_loading(pmm, listed, shop, line, corrected):
    shop.write({"CLAUDE.md": f"{line}\n", "a.md": "Be brief.\n"})
    assert listed(shop, "never") == ["code/shop/a.md"] * bool(corrected)
    for finding in findings_of(pmm, shop, "never-loads"):
        pmm("fix", shop, finding["id"])
    assert (shop.text("CLAUDE.md"), listed(shop)) == (f"{corrected or line}\n", [SHOP, "code/shop/a.md"])


def test_the_imports_of_one_line_are_corrected_together(pmm, shop):
    shop.write({"CLAUDE.md": "See @a.md, @b.md.\n", "a.md": "Be brief.\n", "b.md": "Be kind.\n"})
    [finding] = findings_of(pmm, shop, "never-loads")
    pmm("fix", shop, finding["id"])
    assert shop.text("CLAUDE.md") == "See @a.md , @b.md .\n"


def test_a_skill_with_no_folder_never_loads(listed, shop):
    shop.write({".claude/skills/deploy.md": "---\nname: deploy\n---\n", ".claude/skills/README.md": "Our skills.\n"})
    assert listed(shop, "never") == ["code/shop/.claude/skills/deploy.md"]
