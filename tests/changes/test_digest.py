import pytest

from pmm_desktop.changes.items import Show
from pmm_desktop.service.calls import features
from tests.support import call, history_items, inbox_losses, loaded

MEMORY = """# Memory

## Backups

- The glaze book is copied every night
- The copy goes to the disk in the shed

## Rules

- Always ask before ordering clay
- Default model: sonnet
- Firings so far: 11
- Last updated: 2026-03-01
"""
BACKUPS = MEMORY[MEMORY.index("## Backups") : MEMORY.index("## Rules")]
NOTES = {
    f"notes/pot-{n}.md": f"# Pot {n}\n\n- It was thrown in week {n} and weighs {n * 37} grams\n" for n in range(41)
}


@pytest.fixture
def studio(sample):
    vault = sample("openclaw")
    vault.commit({"MEMORY.md": MEMORY, **NOTES}, when="2026-03-01T10:00:00+00:00")
    return vault


def told(pmm, vault, *options):
    return [(item["kind"], item["summary"]) for item in pmm.json("digest", vault, *options)["items"]]


def test_a_week_is_told_in_sentences_gravest_first(pmm, studio):
    studio.git("mv", "notes", "archive")
    studio.commit({"memory/2026-04-01.md": "- Fired the big kiln\n- Sold a jug\n"})
    for firings in (12, 13, 14):
        studio.edit("MEMORY.md", f"far: {firings - 1}", f"far: {firings}").commit()
    studio.edit("MEMORY.md", "2026-03-01", "2026-04-01").edit("MEMORY.md", "sonnet", "haiku").commit()
    studio.edit("MEMORY.md", "Always ask", "Never ask").commit({"DREAMS.md": "The kiln flew."})
    studio.edit("MEMORY.md", BACKUPS, "").commit()
    *items, (kind, routine) = told(pmm, studio)
    assert items == [
        ("lost", "MEMORY.md lost its section “Backups”"),
        ("reversed", "MEMORY.md now says the opposite: “Never ask before ordering clay”"),
        ("changed", "“Default model” changed from “sonnet” to “haiku” in MEMORY.md"),
        ("added", "memory/2026-04-01.md was written"),
        ("renamed", "41 notes moved from notes/ to archive/"),
    ]
    assert (kind, "4 in counters and dates" in routine, "generated files" in routine) == ("routine", True, True)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("Push to the main branch on Fridays", "Don’t push to the main branch on Fridays", "reversed"),
        ("Am Freitag immer den Ofen anheizen", "Am Freitag nie den Ofen anheizen", "reversed"),
        ("周五晚上可以开窑烧制瓷器", "周五晚上不可以开窑烧制瓷器", "reversed"),
        ("Never push to the main branch on Fridays", "Do not push to the main branch on Fridays", "edited"),
        ("The kiln's controller listens on port 8080", "The kiln's controller listens on port 9090", "changed"),
        ("Glaze test passed: ❌ No", "Glaze test passed: ❌", "edited"),
        ("Push to the main branch on Fridays", "Push to the **main** branch on Fridays", "routine"),
    ],
)
def test_what_an_edit_does_to_the_sense(pmm, vault, old, new, kind):
    first = vault.commit({"MEMORY.md": f"- {old}\n"})
    vault.commit({"MEMORY.md": f"- {new}\n"})
    assert [found for found, _ in told(pmm, vault, "--since", first)] == [kind]


def test_text_that_came_back_is_no_loss_and_text_that_left_a_loaded_file_is_told(pmm, studio):
    studio.commit({"notes/pot-1.md": None})
    studio.commit(NOTES)
    studio.edit("MEMORY.md", BACKUPS, "").commit({"memory/backups.md": BACKUPS})
    assert told(pmm, studio)[:-1] == [
        ("unloaded", "MEMORY.md no longer loads 2 facts under “Backups”, now only in memory/backups.md"),
        ("returned", "1 line went from notes/pot-1.md and came back"),
    ]


@pytest.mark.slow
def test_however_much_happened_there_are_twenty_items_and_they_hold_every_change(pmm, vault):
    names = [f"note-{number}.md" for number in range(45)]
    first = vault.commit({name: f"- A fact of {name}\n- Stays {name}\n" for name in ["MEMORY.md", *names]})
    for name in [*names, "MEMORY.md"]:
        vault.commit({name: f"- Stays {name}\n", f"new-{name}": f"{name * 3} came later, quite unlike the rest"})
    items = pmm.json("digest", vault, "--since", first)["items"]
    changes = pmm.json("changes", vault, "--since", first)["changes"]
    assert (len(items), items[0]["file"]) == (20, "MEMORY.md")
    assert sorted(id_ for item in items for id_ in item["changes"]) == sorted(change["id"] for change in changes)


def test_an_item_stays_kept_when_the_period_begins_later_but_not_when_more_happens(studio):
    def added(*steps):
        with loaded(studio) as workspace:
            return history_items(workspace, steps=steps)[0]

    for fact in ("Bo likes tea", "The van is blue"):
        studio.append("MEMORY.md", f"- {fact}\n").commit()
    marked = added(1, 2).keys
    studio.append("MEMORY.md", "- Rent is due on the third\n").commit()
    assert (added(2, 2).is_kept(marked), added(1, 3).is_kept(marked)) == (True, False)


def test_removed_text_is_grouped_by_event_ranked_and_searched(studio):
    studio.edit("MEMORY.md", BACKUPS, "").commit()
    studio.commit(dict.fromkeys(NOTES))
    with loaded(studio) as workspace:
        everything = history_items(workspace, Show.REMOVED)
        found = history_items(workspace, Show.REMOVED, words="GRAMS 1480")
    assert [item.summary for item in everything] == [
        "MEMORY.md lost its section “Backups”",
        "41 documents in notes/ were deleted",
    ]
    assert [item.size for item in everything] == [1 + 2, 41 + 41]  # Headings and lines.
    assert [item.file for item in found] == ["notes/pot-40.md"]


def test_a_repair_to_a_vault_that_has_lain_still_leaves_its_latest_week_in_sight(pmm, studio):
    studio.edit("MEMORY.md", BACKUPS, "").commit({"notes/pot-1.md": None})
    pmm("restore", studio, *pmm.json("digest", studio)["items"][0]["changes"])
    assert told(pmm, studio)[0] == ("lost", "notes/pot-1.md was deleted")
    studio.append("SOUL.md", "- Be brief\n")
    assert "lost" not in dict(told(pmm, studio))


def test_an_edit_to_a_repaired_file_is_work_and_moves_the_latest_week(pmm, studio):
    studio.edit("MEMORY.md", BACKUPS, "").commit({"notes/pot-1.md": None})
    pmm("restore", studio, *pmm.json("digest", studio)["items"][0]["changes"])
    studio.append("MEMORY.md", "- Sweep the floor on Fridays\n")
    assert "lost" not in dict(told(pmm, studio))


def test_openclaws_first_run_file_is_meant_to_go(pmm, studio):
    studio.commit({"BOOTSTRAP.md": "Find out who you are, and then delete this file."})
    studio.commit({"BOOTSTRAP.md": None})
    assert [kind for kind, _ in told(pmm, studio)] == ["added", "routine"]


def test_a_vault_without_history_says_so(pmm, vault):
    done = pmm("digest", vault.write({"a.md": "x"}))
    assert (done.stdout, "no commits and no snapshots" in done.stderr) == ("Nothing changed.\n", True)


def test_a_restore_is_no_news_and_does_not_stretch_the_week(pmm, studio):
    studio.edit("MEMORY.md", BACKUPS, "").commit(when="2026-03-02T10:00:00+00:00")
    studio.commit({"memory/2026-04-01.md": "- Fired the big kiln\n"}, when="2026-04-01T10:00:00+00:00")
    pmm("restore", studio, *(row["id"] for row in pmm.json("changes", studio)["changes"] if row["kind"] == "removed"))
    assert told(pmm, studio)[1:] == [("routine", "3 routine changes: your own repairs")]
    news = pmm.json("digest", studio)["items"][0]
    assert (news["kind"], news["first"], news["last"]) == ("added", "2026-04-01", "2026-04-01")


def test_what_the_agent_writes_to_be_replaced_raises_no_alarm(studio, installed_long_ago):
    promoted = "\n## Promoted From Short-Term Memory (2026-03-02)\n\n- The kiln cooled overnight without a crack\n"
    studio.commit({"MEMORY.md": MEMORY + promoted})
    studio.commit({"MEMORY.md": MEMORY.replace(BACKUPS, "")})
    with loaded(studio) as workspace:
        assert [(item.summary, item.is_loaded) for item in history_items(workspace, Show.REMOVED)] == [
            ("MEMORY.md lost its section “Backups”", True),
            ("MEMORY.md dropped 1 outdated or passing line", False),
        ]
        assert [loss.headline for loss in inbox_losses(workspace)] == [
            "Lost 2 facts: “The glaze book is copied every night”"
        ]


def test_a_loss_is_shown_beside_what_was_written_in_its_place(studio):
    rewritten = "## Backups (new)\n\n- Restic sends everything to a bucket hourly\n\n"
    studio.commit({"MEMORY.md": MEMORY.replace(BACKUPS, rewritten) + "- Wedge twice before throwing\n"})
    with loaded(studio) as workspace:
        [item] = history_items(workspace, Show.REMOVED)
        [stretch] = call(workspace, features.reader.evidence.of_item, item).comparison.stretches
    [pair] = [pair for pair in stretch.pairs if pair.instead]
    assert ("glaze book" in pair.old, "Restic" in pair.instead, "Wedge" in pair.instead) == (True, True, False)
