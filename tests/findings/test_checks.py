import pytest

from pmm_desktop.storage.preferences import update_preferences

pytestmark = pytest.mark.usefixtures("installed_long_ago")
FACTS = "".join(f"- Fact number {number} is about something else entirely\n" for number in range(40))


def findings(pmm, vault):
    return [(found["rule"], found["file"], found["line"]) for found in pmm.json("check", vault)["findings"]]


def test_a_healthy_vault_shows_none(pmm, pottery):
    pottery.commit()
    pottery.append("memory/decisions.md", "Superseded by the next one.\n").edit(
        "memory/graph.md", "[[Glaze]]", "[[Glaze]] <!-- [user:ana] -->"
    )
    pottery.commit({"memory/timeline.md": "# Timeline\n\n**2026-03-17** — The Thermocouple broke in production\n"})
    done = pmm("check", pottery)
    assert (done.returncode, done.stdout) == (0, "Nothing is wrong.\n")


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ({"MEMORY.md": "x\n" * 200}, None),
        ({"MEMORY.md": "x\r\n" * 203}, "Lines 201–203"),
        ({"MEMORY.md": f"{'陶' * 333}\n" * 30}, None),
        ({"MEMORY.md": f"{'陶' * 999}\n" * 30}, "Lines 26–30"),
        ({"MEMORY.md": f"{'🔥' * 499}\n" * 30}, "Lines 26–30"),
        ({"SOUL.md": "", "MEMORY.md": "x\n" * 300}, None),
        ({"user.md": "", "MEMORY.md": "x\n" * 203}, "Lines 201–203"),
        ({"SOUL.md": "", "MEMORY.md": f"{'x' * 99}\n" * 300}, "Lines 151–250"),
        (dict.fromkeys(["AGENTS.md", "SOUL.md", "IDENTITY.md"], "x" * 20_000) | {"MEMORY.md": "a\nb\n"}, "Lines 1–2"),
    ],
)
def test_never_loaded(pmm, vault, files, lines):
    found = [f for f in pmm.json("check", vault.write(files))["findings"] if f["rule"] != "near-limit"]
    assert [(f["file"], f["message"].partition(" are ")[0]) for f in found] == [("MEMORY.md", lines)] * bool(lines)


def test_append_only_until_it_is_put_back(pmm, pottery):
    pottery.commit()
    pottery.edit("memory/decisions.md", "cheaper", "greener").edit("memory/graph.md", "[[Ana]] → owns → [[Kiln]]\n", "")
    assert sorted(findings(pmm, pottery)) == [
        ("append-only", "memory/decisions.md", 9),
        ("append-only", "memory/graph.md", 11),
    ]
    pottery.commit()
    assert findings(pmm, pottery.append("memory/graph.md", "[[Ana]] → owns → [[Kiln]]\n")) == [
        ("append-only", "memory/decisions.md", 9)
    ]


@pytest.mark.parametrize(
    ("after", "is_found"),
    [({"a.md": "- Little\n"}, True), ({"a.md": FACTS + "word " * 5000}, False), ({"a.md": "", "b.md": FACTS}, False)],
    ids=["shrank", "grew", "moved"],
)
def test_sudden_size(pmm, vault, after, is_found):
    vault.commit({"a.md": FACTS})
    vault.commit(after)
    assert findings(pmm, vault) == [("size-change", "a.md", 1)] * is_found


@pytest.mark.parametrize(
    ("after", "is_found"),
    [
        ("**2026-03-01 — Fire hot**\nKeep it > 900 degrees all night.\nAnd watch it.", False),
        ("## 2026-03-01 — Fire hot\n\nStatus: superseded.\nKeep it > 900\ndegrees all night.", False),
        ("**2026-03-01 — Fire hot**\nKeep it < 900 degrees all night.", True),
        ("<!--\n**2026-03-01 — Fire hot**\nKeep it > 900 degrees all night.\n-->", True),
    ],
)
def test_what_counts_as_a_rewrite(pmm, pottery, after, is_found):
    pottery.commit({"memory/decisions.md": "**2026-03-01 — Fire hot**\nKeep it > 900 degrees all night."})
    assert len(findings(pmm, pottery.write({"memory/decisions.md": after}))) == is_found


def test_what_pmm_files_say(pmm, pottery):
    pottery.append("memory/graph.md", "[[Ana]] -> owns -> [[Kiln]]\n[[Gas]] → contradicts → [[Solar]]\n[[A]] → [[B]]\n")
    assert findings(pmm, pottery) == [
        (rule, "memory/graph.md", line) for rule, line in (("contradiction", 16), ("malformed", 17), ("duplicate", 15))
    ]
    update_preferences(lambda preferences: preferences.with_vault(pottery.path, muted_rules=("duplicate", "malformed")))
    assert (len(findings(pmm, pottery)), pmm("check", pottery).returncode) == (1, 1)


def test_links_and_the_index(pmm, vault):
    index = "- [a](a.md)\n- [[An Idea]] [out](../x.md) [s](secrets.md)\n- [gone](gone.md)\n"
    vault.write({"MEMORY.md": index, "a.md": "[[b]]", "b.md": "", "stray.md": ""})
    assert findings(pmm, vault) == [("broken-link", "MEMORY.md", 3), ("unreachable", "stray.md", 1)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"MEMORY.md": "- a\n<<<<<<< HEAD\n- b\n=======\n- c\n>>>>>>> origin/main\n"}, [("MEMORY.md", 2)]),
        ({"memory/2026-03-10.md": "a\n\n>>>>>>> theirs\n"}, [("memory/2026-03-10.md", 3)]),
        ({"git.md": "```\n<<<<<<< HEAD\n```\nLook for `<<<<<<<`.\n"}, []),
        ({"a.md": "# Log\n\n[09:21:53] Exec completed :: steps\\n3. Read\\n4. Write\n"}, []),
        ({"a.md": "# Facts\\nTea at four\\nNo sugar"}, [("a.md", 1)]),
        ({"a.md": "# Facts\n\n- one\n\\n## Tea\\n- At four\\n- No sugar\n"}, [("a.md", 4)]),
        ({"a.md": 'Use `\\n\\n- x`.\n\nIt sent {"text": "a\\n\\n- b\\n- c"}\n'}, []),
        ({"a.md": "- one\n".encode("utf-16")}, [("a.md", 1)]),
        *(
            ({"a.md": FACTS, name: FACTS + "- More\n"}, [(name, 1)])
            for name in (
                "a.sync-conflict-20260310-101500-ABCDEFG.md",
                "a (Ana's conflicted copy 2026-03-10).md",
                "a (Konfliktkopie Ana 2026-03-10).md",
                "a 2.md",
                "a (1).md",
            )
        ),
        ({"Theme.md": f"{FACTS}- By Theme\n", "Theme 2.md": f"{FACTS}- By Theme 2\n"}, []),
        ({"Part.md": "One thing", "Part 2.md": "Another", "Merge (conflict handling).md": "x"}, []),
    ],
)
def test_damage(pmm, vault, files, expected):
    assert findings(pmm, vault.write(files)) == [("damaged", *place) for place in expected]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16"])
def test_a_line_appended_in_utf_16_costs_nothing_else(pmm, vault, encoding):
    vault.commit({"MEMORY.md": "- Otters hold hands\n"})
    vault.commit({"MEMORY.md": b"- Otters hold hands\n" + "- Herons wait\r\n".encode(encoding)})
    assert findings(pmm, vault) == [("damaged", "MEMORY.md", 2)]
    assert [change["text"] for change in pmm.json("changes", vault)["changes"]] == [
        "- Otters hold hands",
        "- Herons wait",
    ]


def test_nothing_is_wrong_is_not_said_of_what_was_not_read(pmm, vault):
    done = pmm("check", vault.write({"skills/a.md": "version https://git-lfs.github.com/spec/v1\n", "b.md": "b"}))
    assert (done.returncode, done.stdout) == (0, "No findings in what was read, but 1 file or folder went unread.\n")


LINE = "- Likes strong tea with no sugar\n"


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("MEMORY.md", f"## Ana\n{LINE}{LINE}", [3]),
        ("MEMORY.md", f"## Ana\n{LINE}## Bo\n{LINE}", []),
        ("MEMORY.md", f"**Ana:**\n{LINE}\n**Bo:**\n{LINE}", []),
        ("MEMORY.md", f"- Ana\n  {LINE}- Bo\n  {LINE}", []),
        ("MEMORY.md", f"## Ana\n{LINE}### Also\n{LINE}" * 2, [5]),
        ("memory/2026-03-10.md", f"## Tea\n{LINE}\n## Lunch\nSoup\n\n## Tea\n{LINE}", []),
        ("memory/2026-03-10.md", f"## Tea\n{LINE}{LINE}## Tea\n{LINE}- And a biscuit\n", []),
        ("skills/tea/SKILL.md", LINE * 2, []),
        ("memory/dreaming/2026-03-10.md", f"## Tea\n{LINE}" * 2 + "[x](gone.md)\n<<<<<<< HEAD\n", []),
    ],
)
def test_duplicates(pmm, vault, path, text, lines):
    assert findings(pmm, vault.write({"SOUL.md": "", path: text})) == [("duplicate", path, line) for line in lines]


@pytest.mark.parametrize(
    ("text", "is_broken"),
    [
        ("The plan is in `projekte/plan.md`.", True),
        ("See notes/plan.md for it.", True),
        (r"See [the plan](notes\plan.md).", True),
        (r"See [the tea](notes\tea.md).", False),
        ("See `notes/tea.md` and `tea.md`.", False),
        ("Write `memory/YYYY-MM-DD.md`, delete `BOOTSTRAP.md`, read `~/other/plan.md`.", False),
        ("Installed: `skills/weather/SKILL.md`. Update the README/CHANGELOG.md files.", False),
    ],
)
def test_a_path_in_a_loaded_file(pmm, vault, text, is_broken):
    vault.write({"SOUL.md": "", "MEMORY.md": text, "notes/tea.md": text})
    assert findings(pmm, vault) == [("broken-link", "MEMORY.md", 1)] * is_broken


def test_the_links_of_a_skill_inside_the_code_are_not_checked(pmm, vault):
    files = dict.fromkeys(["app/CLAUDE.md", "app/skills/react/CLAUDE.md"], "See [the rule](rule.md).\n")
    vault.commit(files | {".claude/memory/MEMORY.md": ""})
    found = findings(pmm, vault.path / ".claude/memory")
    assert found == [("broken-link", "../../app/CLAUDE.md", 1)]


def test_a_link_into_a_submodule_that_is_not_fetched(pmm, vault):
    commit = vault.commit({"SOUL.md": "", "MEMORY.md": "See [the map](brain/map.md).\n"})
    vault.git("update-index", "--add", "--cacheinfo", f"160000,{commit},brain")
    (vault.path / "brain").mkdir()
    vault.commit()
    assert "broken-link" not in [rule for rule, *_ in findings(pmm, vault)]


@pytest.mark.parametrize(("name", "rows"), [("book/chapter.md", 1), ("book/chapter_2026-01-29.md", 0)])
def test_a_dated_document_may_hold_garbled_output(pmm, vault, name, rows):
    vault.write({"SOUL.md": "", "MEMORY.md": "", name: "# Log\n\nOutput\\n- one\\n- two\n"})
    assert findings(pmm, vault) == [("damaged", name, 3)] * rows


def test_two_runs_with_one_title_may_each_have_the_same_result(pmm, vault):
    run = "- **Run on main**\n  - Lint passed with no warnings at all\n  - {} tests\n"
    vault.write({"SOUL.md": "", "MEMORY.md": run.format(10) + run.format(12)})
    assert findings(pmm, vault) == []


def test_claude_codes_paths_are_its_projects(pmm, vault):
    index = "- `docs/a.md`\n- `deep/b.md`\n- `docs/gone.md`\n"
    vault.commit({".claude/memory/MEMORY.md": index, "docs/a.md": "", "packages/deep/b.md": ""})
    assert findings(pmm, vault.path / ".claude/memory") == [("broken-link", "MEMORY.md", 3)]


@pytest.mark.parametrize(
    "named", ["- plan_2 — the second", "See plan-2.", "- **Second plan**: it", "`plan_*`", "`plan_1` to `plan_10`"]
)
def test_a_topic_that_the_index_names_without_a_link(pmm, vault, named):
    topic = "---\nname: Second plan\ndescription: d\n---\n"
    vault.write(
        {"MEMORY.md": f"A stray word.\n{named}", "plan_2.md": topic, "stray.md": "", "2026-03-10-outage.md": ""}
    )
    assert findings(pmm, vault) == [("unreachable", "stray.md", 1)]


def test_secrets_in_git(pmm, pottery):
    pottery.commit()
    assert findings(pmm, pottery.write({"memory/secrets.md": "x"})) == []
    pottery.commit()
    assert findings(pmm, pottery) == [("secrets-tracked", "memory/secrets.md", 1)]
