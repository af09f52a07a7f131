import pytest

from pmm_desktop.health.finding import Rule
from pmm_desktop.outdated.finder import MOST_SHOWN
from pmm_desktop.outdated.judge import judge
from pmm_desktop.reading.place import Place
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from tests.support import SAVED, loaded

OVERTAKEN = {
    "port": ("Grafana dashboard: port 3000", "The Grafana dashboard now runs on port 3100"),
    "model": ("Default model: claude-sonnet-4", "Switched the default model to gpt-5"),
    "interval": ("The kiln watchdog runs every 30 minutes", "The kiln watchdog now runs every 2 hours"),
    "limit": ("The raku kiln limit is 14 pots", "The raku kiln limit is now 12 pots"),
    "limit from and to": ("The raku kiln limit is 14 pots", "Lowered the raku kiln limit from 14 pots to 12 pots"),
    "version": ("Glazecalc: v1.4.2", "Upgraded Glazecalc to v2.0.1"),
    "task": ("[ ] Replace the thermocouple of the raku kiln", "[x] Replace the thermocouple of the raku kiln"),
    "removal": ("Use `sync_glazes.py` for the recipes", "Removed `sync_glazes.py`"),
    "rule": ("Never fire the raku kiln overnight", "Always fire the raku kiln overnight"),
    "German": (
        "Wir haben für diesen Ofen einen Wächter, weil wir auch nachts brennen. Der Ofenwächter läuft alle 30 Minuten",
        "Der Ofenwächter läuft jetzt alle 2 Stunden",
    ),
    "Chinese": ("默认模型：claude-sonnet-4", "默认模型改为 gpt-5"),
}
STILL_TRUE = {
    "another service": ("Grafana dashboard: port 3000", "The Jellyfin server now runs on port 8096"),
    "said again": ("Grafana dashboard: port 3000", "The Grafana dashboard now runs on port 3000"),
    "a plan": ("Default model: claude-sonnet-4", "Maybe we should switch the default model to gpt-5?"),
    "a fallback": ("Default model: claude-sonnet-4", "Fallback model: gpt-5"),
    "a lower version": ("Glazecalc: v2.0.1", "Glazecalc v1.4.2 had that fault"),
    "another job": ("The kiln backup runs every 30 minutes", "The glaze backup now runs every 2 hours"),
    "a model in the news": ("Kiln news: claude-sonnet-4", "Kiln news: many potters wrote essays about gpt-5 and clay"),
    "the same number": ("Kiln load: max 10 pots", "Kiln load: now max 10.0 pots"),
    "a count": ("The raku kiln limit is 14 pots", "The raku kiln went from 14 pots to 12 pots today"),
    "a routine": ("[ ] 08:00 check the raku kiln thermocouple", "[x] 08:00 check the raku kiln thermocouple"),
    "a checklist": (
        "Notes\n\n## Firing checklist\n\n- [ ] Check the thermocouple of the raku kiln",
        "[x] Check the thermocouple of the raku kiln",
    ),
    "a second port": ("Grafana dashboard: port 3000, proxy 3100", "The Grafana dashboard now runs on port 3100"),
    "partly done": ("Raku kiln thermocouple wiring: in progress", "Raku kiln thermocouple wiring: 40% done"),
    "a name like a ticket": ("[ ] Buy an MP3 player for the shed", "MP3 done: converted the glaze lecture"),
    "a lead-in": ("Always fire in the raku kiln overnight:", "Never fire in the raku kiln overnight:"),
    "a thought": ("Raku tenmoku skill is not built by reading books at home", "Raku tenmoku skill is built by firing"),
    "a record": ("2026-03-01: the kiln watchdog runs every 30 minutes", "The kiln watchdog now runs every 2 hours"),
}


@pytest.fixture
def said(sample):
    """Makes a vault with one statement in a loaded file, and another in a later journal."""

    def make(earlier, later, save=str.encode):
        vault = sample("openclaw")
        vault.commit({"MEMORY.md": save(f"# Memory\n\n- {earlier}\n")}, when="2026-03-12T10:00:00+00:00")
        vault.commit({"memory/2026-04-01.md": save(f"# Today\n\n- {later}\n")})
        return vault

    return make


def outdated(vault):
    with loaded(vault) as workspace:
        return [finding for finding in workspace.checkup().findings if finding.rule is Rule.OUTDATED]


@pytest.mark.parametrize("save", [SAVED["plain"], SAVED["Notepad"]], ids=["plain", "Notepad"])
@pytest.mark.parametrize(("earlier", "later"), OVERTAKEN.values(), ids=OVERTAKEN)
def test_both_statements_are_given_with_their_days(said, earlier, later, save):
    [finding] = outdated(said(earlier, later, save))
    assert [(its.file, its.line, its.text, its.day) for its in (finding.statement, *finding.related)] == [
        ("MEMORY.md", 3, f"- {earlier}", "2026-03-12"),
        ("memory/2026-04-01.md", 3, f"- {later}", "2026-04-01"),
    ]


@pytest.mark.parametrize(("earlier", "later"), STILL_TRUE.values(), ids=STILL_TRUE)
def test_no_false_alarm(said, earlier, later):
    assert outdated(said(earlier, later)) == []


def test_a_statement_that_was_made_again_afterwards_holds(said):
    vault = said(*OVERTAKEN["port"])
    vault.commit({"memory/2026-04-02.md": "- The Grafana dashboard now runs on port 3000\n"})
    assert outdated(vault) == []


@pytest.mark.parametrize(("other_box", "count"), [("[x]", 1), ("[ ]", 0)])
def test_a_reference_file_whose_boxes_are_never_ticked_is_a_form(said, other_box, count):
    to_do, done = OVERTAKEN["task"]
    vault = said("Ana keeps the keys", done)
    for day, text in ((10, f"- {to_do}\n"), (11, f"- {to_do}\n- {other_box} Sweep the shed\n")):
        vault.commit({"guides/opening.md": text}, when=f"2026-03-{day}T10:00:00+00:00")
    assert len(outdated(vault)) == count


@pytest.mark.parametrize(
    ("file", "rest", "count"),
    [
        ("memory/backup.md", "", 1),
        ("memory/Archive/kiln.md", "", 0),
        ("memory/backups/kiln.md", "", 0),
        ("memory/kiln.md", "- Fired the kiln and swept the shed\n" * 3000, 0),
    ],
    ids=["a note", "archive", "backups", "a long log"],
)
def test_what_is_put_away_or_logged_is_not_out_of_date(said, file, rest, count):
    earlier, later = OVERTAKEN["version"]
    vault = said("Ana keeps the keys", later)
    vault.commit({file: f"- {earlier}\n{rest}"}, when="2026-03-13T10:00:00+00:00")
    assert len(outdated(vault)) == count


def test_a_copy_of_a_file_is_not_reported_too(said):
    vault = said(*OVERTAKEN["version"])
    copy = (vault.path / "MEMORY.md").read_text()
    vault.commit({"memory/second/MEMORY.md": copy}, when="2026-03-13T10:00:00+00:00")
    assert [finding.file for finding in outdated(vault)] == ["MEMORY.md"]


def test_at_most_thirty_loaded_files_first_and_a_dismissed_one_makes_room(sample):
    def versions(line, numbers):
        return "".join(line.format(f"Z{chr(97 + n // 26)}{chr(97 + n % 26)}calc") for n in numbers)

    vault = sample("openclaw")
    files = {
        "memory/kiln.md": versions("- {}: v1.0.0\n", range(30)),
        "TOOLS.md": versions("- {}: v1.0.0\n", range(30, 35)),
    }
    vault.commit(files, when="2026-03-12T10:00:00+00:00")
    vault.commit({"memory/2026-04-01.md": versions("- Upgraded {} to v2.0.0\n", range(35))})
    found = outdated(vault)
    assert [finding.file for finding in found] == ["TOOLS.md"] * 5 + ["memory/kiln.md"] * (MOST_SHOWN - 5)
    update_preferences(lambda stored: stored.with_vault(vault.path, still_right=(found[0].key,)))
    assert (outdated(vault)[:-1], len(outdated(vault))) == (found[1:], MOST_SHOWN)


def test_later_word_on_an_entry_need_not_go_against_it(said):
    vault = said("Ana keeps the tenmoku glaze in the shed", "Ana stirred the tenmoku glaze in the shed\n- Sold a jug")
    with loaded(vault) as workspace:
        [later] = workspace.later_word(Place("MEMORY.md", 3))
        assert (later.file, later.line, later.day) == ("memory/2026-04-01.md", 3, "2026-04-01")
        assert workspace.later_word(Place(later.file, later.line)) == []


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [("1: yes - it moved", True), ("| **1** | No | two servers |", False), ("1: yes\n1: no", None), ("Hm.", None)],
)
def test_the_users_model_judges_a_pair(said, chat, reply, verdict):
    chat.reply = 200, reply
    found = outdated(said(*OVERTAKEN["port"]))
    assert chat.requests == []
    assert [its.is_outdated for its in judge(found, load_preferences().endpoint)] == [verdict]
    assert all(words in chat.requests[0][2]["messages"][1]["content"] for words in OVERTAKEN["port"])
