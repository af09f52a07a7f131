import os
import sys

import pytest

from pmm_desktop.text.passage import Passage
from tests.driver import texts

FACTS = "".join(f"- Pot {number} was thrown in the spring and weighs {number * 37} grams\n" for number in range(60))
ADDED, REMOVED, MOVED = (f"=== {look}" for look in (3, 4, 5))


def test_an_item_opens_side_by_side_marks_only_its_own_and_can_be_marked_as_fine(launch, vault):
    first = {"MEMORY.md": "- Always ask before ordering clay\n", "van.md": "- The van is <i>blue</i>\n"}
    vault.commit(first, when="2026-03-01T10:00:00+00:00")
    vault.commit({"MEMORY.md": "- Never ask before ordering clay\n", "van.md": None, "tea.md": "Bo likes it strong"})
    app = launch().open(vault)
    review = app.window.menus.actions["View: Review"]
    app.until(lambda: review.iconText() == "Review (3)")

    detail = app.act("View: Review").choose(app.review.digest, "van.md was deleted")
    assert "The van is <i>blue</i>" in detail.text.toPlainText()
    app.until(lambda: (app.nodes(REMOVED), app.nodes(ADDED)) == ({"van.md"}, set()))
    detail.buttons["Mark as fine"].click()
    assert review.iconText() == "Review (2)"

    cells = app.choose(app.review.digest, "now says the opposite").text.toPlainText().split("\n")
    assert [cell for cell in cells if "clay" in cell] == [
        f"• {word} ask before ordering clay" for word in ("Always", "Never")
    ]
    app.close()
    again = launch().open(vault)
    again.until(lambda: again.window.menus.actions["View: Review"].iconText() == "Review (2)")


def test_a_renamed_file_is_one_node_that_moved(app, vault):
    vault.commit({"pots.md": FACTS, "b.md": "[[pots]]"}, when="2026-03-01T10:00:00+00:00")
    vault.commit({"pots.md": None, "archive/pots.md": FACTS})
    app.open(vault).act("Go: Digest").choose(app.review.digest, "pots.md moved to archive/")
    app.until(lambda: app.nodes(MOVED) == {"archive/pots.md"})
    assert app.nodes() == {"archive/pots.md", "b.md"}
    assert (app.totals()["added"], app.totals()["removed"]) == (0, 0)


def test_a_count_shows_those_changes_and_a_shrinking_its_step(app, vault):
    vault.commit({"MEMORY.md": FACTS})
    vault.commit({"MEMORY.md": FACTS[: FACTS.index("- Pot 5 ")], "b.md": "Bo likes tea"})
    vault.append("MEMORY.md", "- Rent is due\n").commit()
    changes = app.open(vault).act("Go: Changes").review.changes
    app.until(lambda: changes.kinds["removed"].text() == "55 removed")
    changes.kinds["removed"].click()
    app.until(lambda: [row.kind for row in changes.change_list.rows] == ["removed"] * 55)

    shown = app.act("Go: Health").choose(app.review.health, "It shrank").text.toPlainText()
    assert ("Pot 5 was" in shown, "Pot 59 was" in shown, "Rent" in shown) == (True, True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system asks for a program.")
def test_with_no_editor_registered_open_says_so(app, vault, tmp_path, monkeypatch):
    (opener := tmp_path / "xdg-open").write_text("#!/bin/sh\nexit 3\n")
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    app.open(vault.write({"a.md": "x"})).state.read(Passage("a.md"))
    app.until(app.docks.reader.editor.isEnabled)
    app.docks.reader.editor.click()
    app.until(lambda: app.banner().startswith("No program is set"))


@pytest.fixture
def aged(sample):
    """Three of its loaded statements have been overtaken."""
    vault = sample("openclaw")
    memory = "- Grafana dashboard: port 3000\n- Glazecalc: v1.4.2\n- The kiln watchdog runs every 30 minutes\n"
    journal = "- The Grafana dashboard now runs on port 3100\n- Upgraded Glazecalc to v2.0.1\n"
    vault.commit({"MEMORY.md": memory}, when="2026-03-12T10:00:00+00:00")
    vault.commit({"memory/2026-04-01.md": f"{journal}- The kiln watchdog now runs every 2 hours\n"})
    return vault


def test_the_reader_shows_later_word_where_there_is_some(app, aged):
    reader = app.open(aged).docks.reader
    app.state.read(Passage("MEMORY.md", 1))
    app.until(reader.later.isVisible)
    assert texts(reader.later) == ["2026-04-01 memory/2026-04-01.md:1\nThe Grafana dashboard now runs on port 3100"]
    reader.later.confirmed.emit(reader.later.rows[0].value)
    app.until(lambda: reader.extract.place.file == "memory/2026-04-01.md" and not reader.later.isVisible())


def test_a_finding_is_dismissed_for_the_command_too_and_can_be_shown_again(app, vault, pmm):
    health = app.open(vault.write({"MEMORY.md": "- See [the plan](plan.md)\n"})).act("Go: Health").review.health
    app.choose(health, "plan.md").buttons["Dismiss"].click()
    assert (health.summary.text(), pmm("check", vault).returncode) == ("0 findings, 1 dismissed", 0)
    health.undismiss.trigger()
    assert (health.summary.text(), pmm("check", vault).returncode) == ("1 finding", 1)
