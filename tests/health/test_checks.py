import pytest

from pmm_desktop.storage.preferences import update_preferences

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
        ({"MEMORY.md": f"{'陶' * 333}\n" * 30}, "Lines 26–30"),
        ({"SOUL.md": "", "MEMORY.md": "x\n" * 300}, None),
        ({"user.md": "", "MEMORY.md": "x\n" * 203}, "Lines 201–203"),
        ({"SOUL.md": "", "MEMORY.md": f"{'x' * 99}\n" * 300}, "Lines 151–250"),
        (dict.fromkeys(["AGENTS.md", "SOUL.md", "USER.md"], "x" * 20_000) | {"MEMORY.md": "a\nb\n"}, "Lines 1–2"),
    ],
)
def test_never_loaded(pmm, vault, files, lines):
    found = pmm.json("check", vault.write(files))["findings"]
    assert [(f["rule"], f["file"], f["message"].partition(" are ")[0]) for f in found] == [
        ("not-loaded", "MEMORY.md", lines)
    ] * bool(lines)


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
    [({"a.md": "- Little\n"}, True), ({"a.md": FACTS + "word " * 5000}, True), ({"a.md": "", "b.md": FACTS}, False)],
    ids=["shrank", "ballooned", "moved"],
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


def test_secrets_in_git(pmm, pottery):
    pottery.commit()
    assert findings(pmm, pottery.write({"memory/secrets.md": "x"})) == []
    pottery.commit()
    assert findings(pmm, pottery) == [("secrets-tracked", "memory/secrets.md", 1)]
