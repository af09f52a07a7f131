"""Which of the paths in transcripts are a vault's."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from pmm_desktop.storage.preferences import update_preferences
from tests.support import Folder, forgotten
from tests.transcripts import Claude, OpenClaw, accesses, openclaw_database, store_in

OURS, THEIRS = "- The kiln fires at night, on cheap power\n", "- The boat is moored behind the old mill\n"
PROJECTS = "/home/ana/.claude/projects"


def allowed(vault):
    update_preferences(lambda stored: stored.with_vault(vault.path, transcripts=True))
    return vault


def ids(report):
    return [session["id"] for session in report["sessions"]]


def test_sessions_under_other_projects_count_and_their_own_memory_does_not(pmm):
    projects = Path.home() / ".claude/projects"
    vault = allowed(Folder(projects / "-code-pot-shop/memory").write({"MEMORY.md": OURS}))
    Claude(projects / "-code-boat", projects / "-code-boat/memory", "boat").write("MEMORY.md", OURS)
    assert not ids(pmm.json("sessions", vault))
    Claude(projects / "-code-pot-shop-worktree", vault, "worktree").read("MEMORY.md", OURS)
    Claude(projects / "-code-pot-shop", projects / "-code-pot_shop/memory", "misspelled").write("a.md", OURS)
    assert ids(pmm.json("sessions", vault)) == ["misspelled", "worktree"]


def test_a_copy_is_known_by_its_text_among_other_projects(pmm, vault, logs):
    vault.write({"MEMORY.md": OURS})
    Claude(logs, f"{PROJECTS}/-boat/memory", "boat").write("MEMORY.md", THEIRS).read("MEMORY.md", THEIRS)
    Claude(logs, f"{PROJECTS}/-pots/memory", "earlier").write("gone.md", THEIRS)
    assert not ids(pmm.json("sessions", vault, "--transcripts", logs))
    Claude(logs, f"{PROJECTS}/-pots/memory", "pots").ask("Its title")
    Claude(logs, f"{PROJECTS}/-pots/memory", "pots", subagent="a").write("MEMORY.md", OURS)
    report = pmm.json("sessions", vault, "--transcripts", logs)
    assert {session["id"]: session["title"] for session in report["sessions"]} == {"earlier": "", "pots": "Its title"}
    Claude(logs, f"{PROJECTS}/-boat/memory", "boat").write("MEMORY.md", OURS)
    assert pmm.json("sessions", vault, "--transcripts", logs) == report


def test_a_copy_of_claudes_folder_is_known_by_its_projects_name(pmm, tmp_path):
    projects = tmp_path / "backup/projects"
    vault = allowed(Folder(projects / "C--code-pots/memory").write({"MEMORY.md": OURS}))
    Claude(projects / "a", "C:\\Users\\ana\\.claude\\projects\\C--code-pots\\memory", "pots").write("a.md", THEIRS)
    Claude(projects / "b", "C:\\Users\\ana\\.claude\\projects\\C--code-boat\\memory", "boat").write("MEMORY.md", OURS)
    assert accesses(pmm.json("sessions", vault)) == [("write", "a.md")]


def test_a_workspace_that_the_agent_sees_in_a_container(pmm):
    state = Path.home() / ".openclaw"
    vault = allowed(Folder(state / "workspace").write({"SOUL.md": "Be kind.\n", "MEMORY.md": OURS}))
    OpenClaw(state / "agents/main/sessions", "/home/node/.openclaw/workspace", "main").write("MEMORY.md", OURS)
    OpenClaw(state / "agents/boat/sessions", "/home/node/.openclaw/workspace-boat", "boat").write("MEMORY.md", OURS)
    assert ids(pmm.json("sessions", vault)) == ["main"]


def test_a_second_checkout_does_not_get_the_first_ones_past(pmm, tmp_path):
    first = Folder(tmp_path / "one/app").write({"CLAUDE.md": OURS})
    Claude(Path.home() / ".claude/projects/-one-app", first).read("CLAUDE.md", OURS)
    second = allowed(Folder(shutil.copytree(first, tmp_path / "two/app")))
    assert (ids(pmm.json("sessions", allowed(first))), ids(pmm.json("sessions", second))) == (["s1"], [])


def test_what_was_kept_follows_a_vault_that_is_renamed(pmm, vault, claude, sessions):
    vault.write({"MEMORY.md": OURS})
    claude().write("MEMORY.md", OURS)
    before = sessions()
    assert pmm.json("sessions", vault.path.rename(vault.path.with_name("moved"))) == before != {"sessions": []}


def test_a_vault_that_the_agent_reaches_through_a_link(pmm, vault):
    (project := Path.home() / ".claude/projects/-pots").mkdir(parents=True)
    (project / "memory").symlink_to(allowed(vault).write({"MEMORY.md": OURS}).path)
    Claude(project, project / "memory").write("a.md", THEIRS)
    assert accesses(pmm.json("sessions", vault)) == [("write", "a.md")]


def test_a_backup_has_its_own_transcripts_and_not_those_of_the_workspace_next_to_it(pmm, tmp_path):
    for name in ("workspace", "workspace-boat"):
        Folder(tmp_path / "live" / name).write({"SOUL.md": OURS})
    OpenClaw(tmp_path / "live/agents/main/sessions", tmp_path / "live/workspace").read("SOUL.md", OURS)
    backup = shutil.copytree(tmp_path / "live", tmp_path / "backup")
    assert ids(pmm.json("sessions", allowed(Folder(backup / "workspace")))) == ["o1"]
    assert not ids(pmm.json("sessions", backup / "workspace-boat", "--transcripts", backup / "agents"))


def test_a_project_with_the_same_file_names_is_another_project(pmm, logs, tmp_path):
    alpha = Folder(tmp_path / "code/alpha").write({"README.md": OURS, "CLAUDE.md": OURS})
    for folder in (Folder(tmp_path / "clients/alpha").path, "/home/ana/beta"):
        Claude(logs, folder).write("README.md", THEIRS).write("CLAUDE.md", THEIRS)
    assert not ids(pmm.json("sessions", alpha, "--transcripts", logs))


def test_only_claudes_own_folders_are_respelled(pmm, logs, tmp_path):
    vault = Folder(tmp_path / "projects/my_app").write({"CLAUDE.md": OURS})
    Claude(logs, vault).write("memory/a.md", OURS).write("../my-app/memory/b.md", OURS)
    assert accesses(pmm.json("sessions", vault, "--transcripts", logs)) == [("write", "memory/a.md")]


def test_letter_case_counts_where_it_does_on_the_agents_disk(pmm, vault, logs):
    vault.write({"notes.md": OURS})
    Claude(logs, "/Users/ana/vault", "mac").write("notes.md", OURS).read("NOTES.md", OURS)
    assert {file for _, file in accesses(pmm.json("sessions", vault, "--transcripts", logs))} == {"notes.md"}
    Claude(logs, vault, "z-linux").write("Notes.md", THEIRS)
    assert accesses(pmm.json("sessions", vault, "--transcripts", logs))[-1] == ("write", "Notes.md")


STOCK = {"AGENTS.md": "This folder is home. Treat it that way.\n", "SOUL.md": "Be helpful, and have opinions.\n"}
INTRO = "Curated long-term memory lives here.\n"


def worked(logs, home, memory, session="o1"):
    log = OpenClaw(logs, home, session)
    for name, text in STOCK.items():
        log.read(name, text)
    return log.write("MEMORY.md", memory) if memory else log


@pytest.mark.parametrize("name", ["workspace", "vault"])
@pytest.mark.parametrize(
    ("is_there", "ours", "theirs"),
    [
        (True, OURS, THEIRS),
        (True, OURS, ""),
        (True, INTRO + OURS, INTRO + THEIRS),
        (True, INTRO, INTRO + THEIRS),
        (False, OURS, THEIRS),
        (False, OURS, ""),
        (False, f"<!-- {INTRO} -->\n{OURS}", f"<!-- {INTRO} -->\n{THEIRS}"),
    ],
)
def test_a_workspace_that_shares_only_a_template_is_another(pmm, tmp_path, logs, name, is_there, ours, theirs):
    vault, other = Folder(tmp_path / "ben/vault").write(STOCK | {"MEMORY.md": ours}), tmp_path / "ana" / name
    if is_there:
        Folder(other).write(STOCK | {"MEMORY.md": theirs})
    worked(logs, other, theirs)
    assert not ids(pmm.json("sessions", vault, "--transcripts", logs))


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("place", ["far/workspace", "old/renamed"])
def test_a_workspace_that_was_moved_or_copied_finds_its_transcripts(pmm, tmp_path, logs, how, place):
    old = Folder(tmp_path / "old/workspace").write(STOCK | {"MEMORY.md": INTRO + OURS + THEIRS})
    worked(logs, old, INTRO + OURS + THEIRS)
    vault = Folder(Path(how(old.path, tmp_path / place))).write({"MEMORY.md": INTRO + OURS})
    assert ids(pmm.json("sessions", vault, "--transcripts", logs)) == ["o1"]
    assert forgotten(vault) == [THEIRS.strip()]


@pytest.mark.parametrize("gateway", ["home", "/", "/home/ana", "/app", "downloads"])
def test_with_the_gateways_folder_logged_each_agents_paths_are_in_its_own_workspace(pmm, tmp_path, gateway):
    state = Folder(Path.home() / ".openclaw")
    places = {"main": state.path / "workspace", "boat": state.path / "workspace-boat", "kiln": tmp_path / "firing"}
    config = {"agents": {"list": [{"id": "main"}, {"id": "boat"}, {"id": "kiln", "workspace": str(places["kiln"])}]}}
    state.write({"openclaw.json": json.dumps(config)})
    cwd = {"home": Path.home(), "downloads": Folder(tmp_path / "downloads")}.get(gateway, gateway)
    for agent, place in places.items():
        allowed(Folder(place).write(STOCK | {"MEMORY.md": OURS}))
        worked(state.path / f"agents/{agent}/sessions", cwd, OURS, agent)
    worked(state.path / "agents/deleted/sessions", cwd, THEIRS, "deleted")
    assert [ids(pmm.json("sessions", place)) for place in places.values()] == [[agent] for agent in places]


def test_the_gateways_folder_in_a_database_and_in_a_container(pmm, tmp_path):
    state = Path.home() / ".openclaw"
    vault = allowed(Folder(state / "workspace").write(STOCK | {"MEMORY.md": OURS}))
    with closing(openclaw_database(state / "agents")) as database:
        store_in(database, worked(tmp_path, "/app", "", "relative"))
        store_in(database, worked(tmp_path, "/home/node/.openclaw/workspace", OURS, "whole"))
        assert sorted(ids(pmm.json("sessions", vault))) == ["relative", "whole"]


def test_a_session_that_works_in_a_project_stays_there(pmm, tmp_path):
    state, project = Path.home() / ".openclaw", Folder(tmp_path / "code")
    project.commit({"README.md": THEIRS})
    OpenClaw(state / "agents/main/sessions", project).write("README.md", THEIRS)
    assert not ids(pmm.json("sessions", allowed(Folder(state / "workspace").write(STOCK))))
