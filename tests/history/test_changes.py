from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmm_desktop.text.parsing.identity import normalized_text
from pmm_desktop.text.parsing.parser import parse
from tests.support import Folder, forgotten_rows, loaded, vault_of

FACT = "The spare key is under the blue flower pot"
EVENTS = [f"**2026-03-0{day}** — {text}\n" for day, text in enumerate(("Dug clay", "Threw a jug", "Sold cups"), 1)]


def changes(pmm, vault, before, after):
    first = vault.commit(before)
    vault.commit(after)
    return [(c["kind"], c["file"], c["expected"]) for c in pmm.json("changes", vault, "--since", first)["changes"]]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"a.md": ""}, [("removed", "a.md", False)]),
        ({"a.md": f"- {FACT.replace('blue', 'red')}\n"}, [("edited", "a.md", False)]),
        (
            {"a.md": f"- It was never true that {FACT}, and whoever said so had mixed up two houses"},
            [("edited", "a.md", False)],
        ),
        ({"a.md": "", "b.md": f"{FACT}\n"}, [("moved", "b.md", False)]),
        ({"a.md": None, "x/b.md": f"- {FACT}\n"}, [("moved", "x/b.md", False)]),
        ({"a.md": f"* {FACT[:16]}\n  {FACT[17:]}\r\n"}, []),
    ],
    ids=["removed", "edited", "reversed", "moved", "renamed", "reflowed"],
)
def test_kinds_of_change(pmm, vault, after, expected):
    assert changes(pmm, vault, {"a.md": f"- {FACT}\n"}, after) == expected


OLD_WINDOW = "## Sliding Window Size\n\n- Timeline max: 2\n"


@pytest.mark.parametrize(
    ("config", "left", "trimmed"),
    [
        (OLD_WINDOW, EVENTS[1:], [True]),
        (OLD_WINDOW, EVENTS[2:], [True, False]),
        (OLD_WINDOW, EVENTS[::2], [False]),
        (OLD_WINDOW, [], [False] * 3),
        (OLD_WINDOW.replace("2", "50"), EVENTS[1:], [False]),
        (OLD_WINDOW.replace("2", "unlimited"), EVENTS[1:], [False]),
        (f"{OLD_WINDOW}<!-- Files are never truncated on disk. -->\n", EVENTS[1:], [False]),
    ],
)
def test_only_the_oldest_events_past_the_maximum_are_trimmed(pmm, pottery, config, left, trimmed):
    before = {"memory/config.md": config, "memory/timeline.md": "".join(EVENTS)}
    found = changes(pmm, pottery, before, {"memory/timeline.md": "".join(left)})
    assert found == [("removed", "memory/timeline.md", expected) for expected in trimmed]


def test_a_trim_is_judged_by_the_maximum_of_its_day(pmm, pottery):
    pottery.commit({"memory/config.md": OLD_WINDOW, "memory/timeline.md": "".join(EVENTS)})
    pottery.commit({"memory/timeline.md": "".join(EVENTS[1:])})
    pottery.edit("memory/config.md", "2", "50").commit()
    assert [c["expected"] for c in pmm.json("changes", pottery)["changes"] if c["kind"] == "removed"] == [True]


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_decay_scores_are_no_edit(pmm, pottery, separator):
    def scored(score):
        return {"memory/graph.md": f"[[A]] → owns → [[B]]{separator}<!-- decay:{score} last:S1 -->\n"}

    first = pottery.commit({"memory/graph.md": "[[A]] → owns → [[B]]\n"})
    pottery.commit(scored("1.00"))
    pottery.commit(scored("0.85"))
    assert pmm.json("changes", pottery, "--since", first)["changes"] == pmm.json("check", pottery)["findings"] == []


@pytest.mark.parametrize(
    ("after", "kinds"),
    [
        ("## Likes\n- Coffee\n## Hates\n- Tea\n", ["moved", "moved"]),
        ("## Likes\n## Hates\n- Coffee\n* Tea\n", ["moved"]),
        ("## Hates\n- Coffee\n## Likes\n- Tea\n", []),
        ("## Likes a\n* Tea\n## Hates\n- Coffee\n", ["edited"]),
    ],
    ids=["swapped", "moved and reflowed", "sections reordered", "heading renamed"],
)
def test_an_entry_that_changes_section_has_moved(pmm, vault, after, kinds):
    found = changes(pmm, vault, {"a.md": "## Likes\n- Tea\n## Hates\n- Coffee\n"}, {"a.md": after})
    assert [kind for kind, _, _ in found] == kinds


def test_a_fact_under_another_heading_is_another_fact(pmm, vault):
    both = f"## Ana\n- {FACT}\n## Bo\n- {FACT}\n"
    assert changes(pmm, vault, {"a.md": both}, {"a.md": f"## Ana\n## Bo\n- {FACT}\n"}) == [("removed", "a.md", False)]


def test_since_a_day(pmm, vault):
    vault.commit({"a.md": "old"}, when="2026-03-01T12:00:00Z")
    commit = vault.commit({"b.md": "new"}, when="2026-03-02T00:30:00Z")
    [change] = pmm.json("changes", vault, "--since", "2 March 2026")["changes"]
    assert (change["text"], change["commit"], change["timestamp"]) == ("new", commit, 1772411400)


def test_an_entrys_life_crosses_edits_and_moves(vault):
    for files in ({"a.md": FACT}, {"a.md": f"{FACT} by the door"}, {"a.md": "", "b.md": f"{FACT} by the door"}):
        vault.commit(files)
    with loaded(vault) as workspace:
        life = vault_of(workspace).change_log.life("b.md", vault_of(workspace).documents["b.md"].entries[0])
        assert [change.kind for change in life] == ["added", "edited", "moved"]
        assert forgotten_rows(workspace) == []


def test_every_deleted_fact_of_a_year_is_reported_and_nothing_that_stayed(pmm, year):
    folder, truth = year
    removed = [change for change in pmm.json("changes", folder)["changes"] if change["kind"] == "removed"]
    assert [c["text"].split()[-1].rstrip(".") for c in removed if c["file"] == "MEMORY.md"] == truth["forgotten"]
    assert {c["file"] for c in removed if not c["expected"]} == {"MEMORY.md", "memory/graph.md"}


lines = st.lists(st.sampled_from(["red", "clay", "jug", "fired", "slowly"]), min_size=1, max_size=6).map(" ".join)
notes = st.lists(st.tuples(st.sampled_from(["- ", "## ", "\n"]), lines).map("".join), max_size=5).map("\n".join)


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.lists(st.dictionaries(st.sampled_from(["a.md", "b.md", "x/c.md"]), notes, min_size=1), min_size=2, max_size=5)
)
def test_replaying_the_changes_gives_each_revisions_entries(tmp_path_factory, versions):
    vault, files, wanted = Folder(tmp_path_factory.mktemp("vault")), {}, {}
    for version in versions:
        commit = vault.commit(dict.fromkeys(files) | version)
        files = version
        wanted[commit] = Counter(
            (path, normalized_text(entry)) for path, text in files.items() for entry in parse(text)
        )
    with loaded(vault) as workspace:
        state = Counter()
        for number, step in enumerate(vault_of(workspace).history.log.steps):
            whole = [change for change in vault_of(workspace).change_log.at(number) if not change.record.part]
            state.update((c.record.after.path, normalized_text(c.new_entry)) for c in whole if c.record.after)
            state.subtract((c.record.before.path, normalized_text(c.old_entry)) for c in whole if c.record.before)
            assert state == wanted[step.id]
