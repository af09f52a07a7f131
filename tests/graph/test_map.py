import pytest

from pmm_desktop.files.settings import FILE_NAME, Pocket
from pmm_desktop.graph.attention.coaccess import MOST_JOINED
from pmm_desktop.graph.attention.pockets import Pockets

NOTES = dict.fromkeys(["MEMORY.md", "drafts/post.md", "tools/cron.md", "idle.md"], "x")
M, POST, CRON = "MEMORY.md", "drafts/post.md", "tools/cron.md"


def journal(summary, *files, project=""):
    named = f"## Project\n{project}\n\n" if project else ""
    return f"## Summary\n{summary}\n\n{named}## Files Accessed\n" + "".join(f"- {file}\n" for file in files)


def weights(report):
    return {(edge["source"], edge["target"]): edge["weight"] for edge in report["edges"]}


def test_every_field_by_hand(pmm, vault):
    vault.write(NOTES).write(
        {
            "memory/2026-01-01.md": journal("Drafted an article.", M, POST, project="Field Guide"),
            "memory/2026-01-30.md": journal("Published it.", POST, M, project="field guide"),
            "memory/daily/2026-02-28-1430.md": journal("Published again.", POST, M, project="Field Guide"),
            "memory/2026-02-28-late.md": journal("Tidied.", CRON),
            "memory/2026-03-01.md": journal("Pottered about.", CRON),
        }
    )
    report = pmm.json("attention", vault, "--today", "2026-02-28")
    guide, unassigned = report["projects"]
    assert {key: guide[key] for key in guide.keys() - {"edges", "color"}} == {
        "id": "field-guide",
        "label": "Field Guide",
        "sessionCount": 3,
        "fileCount": 3,
        "coAccessScore": 5,
        "dateFirst": "2026-01-01",
        "dateLast": "2026-02-28",
        "sessions": [
            {"date": "2026-01-01", "summary": "Drafted an article."},
            {"date": "2026-01-30", "summary": "Published it."},
            {"date": "2026-02-28", "summary": "Tidied.; Published again."},
        ],
        "nodes": [
            {"id": M, "group": "core", "subject": None, "accessCount": 3},
            {"id": POST, "group": "publishing", "subject": None, "accessCount": 3},
            {"id": CRON, "group": "infrastructure", "subject": None, "accessCount": 1},
        ],
    }
    assert guide["edges"][0] == {
        "source": M,
        "target": POST,
        "fromId": POST,
        "toId": M,
        "weight": 3,
        "recentCount": 2,
        "lifetimeCount": 3,
        "spanDays": 58,
        "sessionType": "publishing",
        "dates": ["2026-01-01", "2026-01-30", "2026-02-28"],
    }
    assert (unassigned["label"], unassigned["color"], unassigned["coAccessScore"]) == ("Unassigned", "#8b95a5", 0)
    assert (report["journalCount"], report["edges"][0]["spanDays"], report["generated"][-1]) == (5, 59, "Z")
    assert weights(report) == {(M, POST): 3, (M, CRON): 1, (POST, CRON): 1}
    assert {"id": "idle.md", "group": "general", "subject": None, "accessCount": 0} in report["nodes"]


def test_keywords_match_whole_words_and_not_file_names(pmm, vault):
    vault.write(NOTES).write(
        {"memory/2026-01-01.md": "Took a taxi, remodelled MEMORY.md, opened a pull request on GitHub."}
    )
    assert [project["label"] for project in pmm.json("attention", vault)["projects"]] == ["GitHub"]


@pytest.mark.parametrize(
    ("block", "labels"),
    [
        ("## Project\nApollo\n- fixed a bug", ["Apollo"]),
        ("### project:\n<!-- name -->\n\n**Name:** Apollo", ["Apollo"]),
        ("## Project\n### Apollo\nNotes.", ["Apollo"]),
        ("## Project: Apollo — the one that goes to the moon", ["Apollo"]),
        ("## Projects\n- Apollo\n  - a detail\n- Hera", ["Apollo", "Hera"]),
        ("## Project\nN/A", ["Unassigned"]),
        ("Went with plan C.", ["Unassigned"]),
        ("Wrote C++ and opened a repo, a repo, a repo.", ["Finances"]),
        ("Opened a repo, a repo, a repo.", ["GitHub"]),
        ("Opened a repo.", ["Unassigned"]),
        (f"Opened a repo. {'Pottered about. ' * 200}Closed the repo.", ["Unassigned"]),
    ],
)
def test_projects_as_people_name_them(pmm, vault, block, labels):
    vault.write({"memory/2026-01-01.md": block, FILE_NAME: '[[projects]]\nname = "Finances"\nkeywords = ["c++"]'})
    assert [project["label"] for project in pmm.json("attention", vault)["projects"]] == labels


def test_a_file_list_in_a_fence_keeps_its_order(pmm, vault):
    listed = f"Read {M}.\n\n## Files accessed (in order)\n```\n{POST}\n{M}\n```\n"
    assert pmm.json("attention", vault.write(NOTES | {"memory/2026-01-01.md": listed}))["edges"][0]["fromId"] == POST


def test_commits_are_a_second_witness(pmm, vault):
    vault.commit(NOTES | {f"import/{n}.md": "x" for n in range(30)}, when="2026-01-01T12:00:00Z")
    vault.commit({M: "y"}, when="2026-01-02T23:30:00-08:00")
    vault.commit({POST: "y", "memory/2026-01-02.md": "Used MEMORY.md and cron.md."}, when="2026-01-02T09:00:00-08:00")
    assert weights(pmm.json("attention", vault, "--sources", "journals")) == {(M, CRON): 1}
    assert weights(pmm.json("attention", vault, "--sources", "commits")) == {(M, POST): 1}
    assert weights(pmm.json("attention", vault)) == {(M, CRON): 1, (M, POST): 1, (POST, CRON): 1}


def test_a_stock_prompt_is_no_evidence(pmm, vault):
    prompt = "Read MEMORY.md and cron.md if they exist, then follow them strictly and reply OK."
    vault.write(NOTES | {f"memory/2026-01-0{day}.md": f"{prompt}\n\nEdited post.md, idle.md." for day in range(1, 6)})
    assert weights(pmm.json("attention", vault)) == {(POST, "idle.md"): 5}


def test_a_huge_session_is_limited_and_reported(pmm, vault):
    names = [f"n/{number}.md" for number in range(2000)]
    vault.write(dict.fromkeys(names, "") | {"memory/2026-01-01.md": journal("All.", *names)})
    report = pmm.json("attention", vault)
    assert (len(report["edges"]), report["projects"][0]["fileCount"]) == (MOST_JOINED * (MOST_JOINED - 1) // 2, 2000)
    assert "used 2,000 files" in pmm("attention", vault).stderr


def test_broken_settings_give_the_defaults_and_the_line(pmm, vault, tmp_path):
    vault.write(NOTES | {FILE_NAME: "\n[oops\n"})
    assert "line 2" in pmm("attention", vault, "--output", tmp_path / "map.json").stderr
    assert '"group":"core"' in (tmp_path / "map.json").read_text()


@pytest.mark.parametrize(
    ("path", "pocket"),
    [
        ("soul.md", "core"),
        ("x/SOUL.md", "general"),
        ("Skills/a/b.md", "skills"),
        ("memory/pond-1.md", "pond"),
        ("pond/a.md", "pond"),
    ],
)
def test_pockets(path, pocket):
    assert Pockets([Pocket("Pond", patterns=("pond", "**/pond-*.md"))]).of(path) == pocket
