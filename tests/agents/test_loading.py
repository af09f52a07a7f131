"""What each agent is given at the start."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.graph.model import Scope
from pmm_desktop.service.calls import features
from pmm_desktop.storage.migrations import RELEASED_PROFILE
from pmm_desktop.storage.preferences import LoadProfile, preferences_path
from pmm_desktop.text.passage import Passage
from tests.support import Folder, call, loaded, nodes_of, stored_bytes


def lines(number):
    """Of 100 characters each."""
    return f"{'x' * 99}\n" * number


@pytest.fixture
def cut(pmm):
    """By file, the first and last line that is never loaded."""

    def found(vault):
        findings = [f for f in pmm.json("check", vault)["findings"] if f["rule"] == "not-loaded"]
        return {f["file"]: f["message"].split()[1] for f in findings}

    return found


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"TOOLS.md": 300, "HEARTBEAT.md": 300, "AGENTS.md": 200, "IDENTITY.md": 200, "MEMORY.md": 190}, {}),
        ({"USER.md": 50}, {"USER.md": "31–40"}),
        ({"AGENTS.md": 300}, {"AGENTS.md": "91–270"}),
        ({"MEMORY.md": 100, "BOOTSTRAP.md": 200, "IDENTITY.md": 160, "AGENTS.md": 200}, {"MEMORY.md": "31–90"}),
    ],
)
def test_openclaws_order_and_caps(cut, vault, sizes, expected):
    assert cut(vault.write({"SOUL.md": ""} | {name: lines(size) for name, size in sizes.items()})) == expected


@pytest.mark.parametrize(
    ("place", "agents", "memory"),
    [
        (".openclaw/workspace", "{defaults: {bootstrapMaxChars: 8000,}} /* JSON5 */", "61–80"),
        (".openclaw/workspace", "{defaults: {bootstrapTotalMaxChars: 8000}}", "31–90"),
        (".openclaw-work/workspace", "{defaults: {bootstrapMaxChars: 8000}}", "61–80"),
        (".openclaw/workspace-scout", "{entries: {main: {}, scout: {bootstrapMaxChars: 8000}}}", "61–80"),
        (".openclaw/workspace", "{entries: {main: {}, scout: {bootstrapMaxChars: 8000}}}", None),
        (".openclaw/workspace-scout", "{list: [{id: 'main'}, {id: 'scout', bootstrapMaxChars: 8000}]}", "61–80"),
        ("clawd", "{defaults: {workspace: '~/clawd', bootstrapMaxChars: 8000}}", "61–80"),
        ("other", "{defaults: {workspace: '~/clawd', bootstrapMaxChars: 8000}}", None),
    ],
)
def test_openclaws_configuration(cut, tmp_path, home, place, agents, memory):
    state = place.partition("/")[0] if "/" in place else ".openclaw"
    user = Folder(tmp_path / "user").write({f"{state}/openclaw.json": f"{{token: 'zebrakey', agents: {agents}}}"})
    vault = Folder(user.path / place).write({"SOUL.md": "", "USER.md": lines(50), "MEMORY.md": lines(100)})
    assert cut(vault) == {"USER.md": "31–40"} | ({"MEMORY.md": memory} if memory else {})
    assert b"zebrakey" not in stored_bytes(home)


def test_a_broken_configuration_is_named_and_never_quoted(pmm, tmp_path):
    user = Folder(tmp_path / "user").write(
        {".openclaw/openclaw.json": "{token: zebrakey", ".openclaw/workspace/a.md": ""}
    )
    warning = pmm("check", user.path / ".openclaw/workspace").stderr
    assert ("openclaw.json is not valid" in warning, "zebra" in warning) == (True, False)


def store(*profiles):
    preferences_path().parent.mkdir(parents=True, exist_ok=True)
    preferences_path().write_text(json.dumps({"version": 1, "load_profiles": msgspec.to_builtins(profiles)}))


def test_limits_edited_in_the_released_version_hold_and_the_others_move_on(cut, tmp_path):
    state = Folder(tmp_path / "user/.openclaw").write(
        {"openclaw.json": "{agents: {defaults: {bootstrapMaxChars: 4000}}}"}
    )
    vault = Folder(state.path / "workspace").write({"SOUL.md": "", "TOOLS.md": lines(100), "MEMORY.md": lines(100)})
    store(RELEASED_PROFILE, replace(ClaudeCode.default_profile, max_lines=10))
    assert cut(vault) == {"MEMORY.md": "31–90"}
    assert cut(Folder(tmp_path / "claude").write({"MEMORY.md": lines(12)})) == {"MEMORY.md": "11–12"}
    store(replace(RELEASED_PROFILE, max_characters=8000))
    assert cut(vault) == {"MEMORY.md": "61–80"}
    store(replace(RELEASED_PROFILE, files=("TOOLS.md",)))
    assert cut(vault) == {"TOOLS.md": "31–90"}


def test_a_limit_in_bytes_from_the_released_version_holds_only_if_the_user_set_it(cut, vault):
    released = LoadProfile("Claude Code", "2026-12-26", ("MEMORY.md",), max_lines=200, max_bytes=25_000)
    vault.write({"MEMORY.md": f"- {'窑' * 90}\n" * 150})
    store(released)
    assert cut(vault) == {}
    store(replace(released, max_bytes=27_300))
    assert cut(vault) == {"MEMORY.md": "101–150"}


def test_a_profile_of_the_users_own(cut, vault):
    store(LoadProfile("Mine", "2026-12-01", ("A.md",), recognised_by=("B.md",), max_lines=1))
    assert cut(vault.write({"A.md": lines(3)})) == {}
    assert cut(vault.write({"B.md": ""})) == {"A.md": "2–3"}


def test_each_of_claude_codes_indexes_has_its_own_limit(cut, vault):
    uncounted = "---\nname: b\n---\n\n<!--\nA note\n-->\n"
    files = {"a/MEMORY.md": "- x\n" * 261, "b/MEMORY.md": uncounted + "- x\n" * 200, "CLAUDE.md": "- x\n" * 300}
    assert cut(vault.write(files)) == {"a/MEMORY.md": "201–261"}
    assert cut(vault.append("b/MEMORY.md", "- y\n- z\n"))["b/MEMORY.md"] == "208–209"


def test_claude_codes_imports_are_loaded_as_soon_as_they_are_saved(pmm, vault):
    files = {"CLAUDE.md": "Not `@docs/no.md`.\n", "docs/git.md": "See @more.md\n", "docs/more.md": "@../CLAUDE.md"}
    vault.write(files | {"docs/no.md": "", ".claude/rules/style.md": "", "CLAUDE.local.md": ""})
    with loaded(vault) as workspace:
        vault.append("CLAUDE.md", "Follow @docs/git.md\n")
        list(workspace.load(saved=[vault.path / "CLAUDE.md"]))
        nodes = nodes_of(json.loads(workspace.graph_json(Scope.FULL)))
    assert [path for path, node in nodes.items() if node["metadata"]["role"] != "loaded"] == ["docs/no.md"]


DECISIONS = [f"**[2026-03-0{day}] — Decision {day}**\nWhy.\n" for day in range(1, 5)]


@pytest.mark.parametrize(
    ("strategy", "text", "shaded", "is_finding"),
    [
        ("tail:3", "".join(DECISIONS[::-1]), (1, 2), True),
        ("tail:3", "".join(DECISIONS), (1, 2), False),
        ("tail:4", "".join(DECISIONS[::-1]), None, False),
        ("tail: 1", "".join(DECISIONS[::-1]).replace("[", "").replace("]", ""), None, False),
        ("header", f"## Active\n{DECISIONS[0]}## Archive\n{DECISIONS[1]}", (4, 6), False),
        ("skip", "".join(DECISIONS), None, False),
    ],
)
def test_pmms_strategies(cut, pottery, strategy, text, shaded, is_finding):
    pottery.edit("memory/config.md", "tail:10", strategy).write({"memory/decisions.md": text})
    with loaded(pottery) as workspace:
        unloaded = call(workspace, features.reader.browsing.read, Passage("memory/decisions.md")).unloaded
        assert call(workspace, features.reader.of_vault.overview).roles["loaded"] == (6 if strategy == "skip" else 7)
    assert (unloaded and (unloaded.first, unloaded.last), bool(cut(pottery))) == (shaded, is_finding)
