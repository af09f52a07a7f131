"""Deciding a proposal in the Inbox, asking the agent or a model for one, and correcting a fact everywhere."""

import json
import shlex
import subprocess
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from pmm_desktop.proposals import of_vault, tasks
from pmm_desktop.proposals.request import Edit, Evidence, Request
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.ask import AskDialog
from pmm_desktop.ui.dialogs.connect import ConnectDialog
from pmm_desktop.ui.dialogs.job import JobDialog
from pmm_desktop.ui.places.proposal_text import Tick
from pmm_desktop.ui.state import Place
from tests.proposals.studio import EVIDENCE, HOTTER, ITS_COPY, MEMORY, RULE, commit_studio, statuses
from tests.support import Folder, call, findings_of, loaded

TITLE = "Lower the heat"


@pytest.fixture
def studio(vault):
    return commit_studio(vault)


def propose(folder, *edits, title=TITLE, reason="The glaze ran."):
    request = Request(title, reason, [Edit(*edit) for edit in edits], [Evidence(**EVIDENCE[0])])
    with loaded(folder) as workspace:
        call(workspace, of_vault.propose, request)


def shown(app, words=TITLE, place=Place.INBOX):
    app.choose(place, words)
    app.until(lambda: "What the app found" in app.detail.text.toPlainText())
    return app.detail.text.toPlainText()


def titles(app):
    return [row.text for row in app.window.inbox.list.rows if row.value]


def test_it_arrives_while_the_window_is_open_and_one_key_accepts_it(app, pmm, studio):
    assert app.open(studio).inbox() == []
    propose(studio, HOTTER, ITS_COPY)
    shown(app)
    app.key(Qt.Key.Key_A).confirm()
    app.until(lambda: not titles(app))
    assert (studio.text("MEMORY.md"), statuses(pmm, studio)) == (MEMORY.replace("1220", "1180"), ["accepted"])
    app.act("Edit: Undo").until(lambda: titles(app) == [TITLE])
    assert studio.git("status", "--porcelain") == ""


def test_the_apps_check_comes_first_and_the_agents_words_stay_text(app, studio):
    reason = "<b>What the app found</b>: <img src='x'> nothing is lost"
    propose(studio, ("MEMORY.md", RULE, ""), reason=reason)
    text = shown(app.open(studio))
    order = [
        text.index(part) for part in ("1 rule would be gone", "What the agent says", reason, "MEMORY.md · line 10")
    ]
    assert order == sorted(order)


def test_an_unticked_edit_is_neither_checked_nor_written_and_goes_on_waiting(app, pmm, studio):
    propose(studio, HOTTER, ("MEMORY.md", RULE, ""))
    assert "would be gone" in shown(app.open(studio))
    app.detail.text.followed.emit(Tick(1))
    app.decide("Accept 1 of 2")
    assert "would be gone" not in app.detail.text.toPlainText()
    app.confirm()
    app.until(lambda: "accepted 1 edit" in app.detail.note.text() and "would be gone" in app.detail.text.toPlainText())
    assert (studio.text("MEMORY.md"), statuses(pmm, studio)) == (MEMORY.replace("1220", "1180"), ["waiting"])


def test_the_owners_change_is_checked_and_written(app, studio):
    propose(studio, HOTTER)
    shown(app.open(studio))
    dialog = app.key(Qt.Key.Key_E).dialog()
    dialog.new.setPlainText("fires to 1190 degrees\n- Never open it hot, even")
    app.confirm(dialog)
    app.until(lambda: "1 rule would be new" in app.detail.text.toPlainText())
    app.decide("Accept").confirm()
    app.until(lambda: "1190 degrees\n- Never open it hot" in studio.text("MEMORY.md"))


def test_rejecting_keeps_the_reason_and_can_be_undone_also_in_the_inbox_of_all(app, pmm, studio, tmp_path):
    propose(studio, HOTTER)
    app.open(studio).open(Folder(tmp_path / "other").write({"a.md": "A"}))
    shown(app, place=Place.ALL_INBOX)
    dialog = app.key(Qt.Key.Key_R).dialog()
    dialog.reason.setText("One firing only")
    app.confirm(dialog)
    app.until(lambda: not titles(app))
    assert pmm.json("proposals", studio)["proposals"][0]["rejection"] == "One firing only"
    app.act("Edit: Undo").until(lambda: titles(app) == [TITLE])


def test_an_edit_whose_text_has_changed_is_marked_and_the_others_can_be_accepted(app, studio):
    propose(studio, HOTTER, ITS_COPY)
    shown(app.open(studio))
    studio.edit("MEMORY.md", "1220", "1200")
    app.until(lambda: "Out of date: its text has changed" in app.detail.text.toPlainText())
    app.decide("Accept 1 of 2").confirm()
    app.until(lambda: "1180" in studio.text("notes/firing.md"))
    assert "1200" in studio.text("MEMORY.md")


def test_the_owner_is_told_of_a_proposal_that_another_would_put_out_of_date(app, studio):
    propose(studio, HOTTER)
    propose(studio, ("MEMORY.md", "1220 degrees on Fridays", "1220 degrees on Mondays"), title="Another day")
    assert "1 other proposal would be out of date afterwards\nAnother day" in shown(app.open(studio))
    app.decide("Accept").confirm()
    assert "None of it applies" in shown(app, "Out of date: Another day")
    assert not app.detail.choices.buttons["Accept"].isEnabled()


def test_no_proposal_is_accepted_among_other_rows(app, studio):
    propose(studio, HOTTER)
    propose(studio, ITS_COPY, title="Another")
    shown(app.open(studio))
    app.key(Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert [choice.title for choice in app.detail.detail.choices] == ["Keep 2"]


def test_the_demo_has_a_proposal_that_applies(app):
    app.act("File: Open the demo").settle()
    assert "Out of date" not in shown(app, "The Wind Limit is 12 knots")
    app.decide("Accept").confirm()
    app.until(lambda: "The Wind Limit is 12 knots." in (app.state.root / "MEMORY.md").read_text())


def test_asking_the_agent_copies_a_sentence_for_the_task_or_the_finding(app, pmm, studio):
    studio.edit("MEMORY.md", "notes/orders.md", "notes/buying.md")
    dialog = app.open(studio).act("File: Ask the agent…").dialog(AskDialog)
    dialog.tasks[tasks.FIT].click()
    dialog.tokens.setValue(900)
    assert not dialog.use_model.isVisible()
    app.confirm(dialog)
    assert "fit the context into 900 tokens" in QGuiApplication.clipboard().text()
    app.choose(Place.INBOX, "buying.md")
    app.decide("Ask the agent to put it right…").confirm()
    assert f"finding {findings_of(pmm, studio, 'broken-link')[0]['id']} right" in QGuiApplication.clipboard().text()


def test_the_lines_that_connect_each_agent(app, vault, tmp_path):
    def lines(agent, *, serves_all=False):
        dialog = app.act("Help: Connect an agent…").dialog(ConnectDialog)
        next(tab for tab in dialog.agents.buttons if tab.text() == agent).click()
        dialog.serves_all.setChecked(serves_all)
        QGuiApplication.clipboard().clear()
        dialog.server.copy.click()
        skill = dialog.skill.box.toPlainText()
        dialog.reject()
        return shlex.split(QGuiApplication.clipboard().text()), skill

    (*start, program, command), skill = lines("Claude Code")
    assert (start, command) == (["claude", "mcp", "add", "--scope", "user", "pmm-desktop", "--"], "mcp")
    assert subprocess.run([program, "--version"], capture_output=True, text=True).stdout.startswith("PMM Desktop")
    subprocess.run(skill, shell=True, check=True)
    assert (Path.home() / ".claude/skills/pmm-memory/SKILL.md").read_text().startswith("---\nname: pmm-memory\n")
    assert lines("Claude Code", serves_all=True)[0][-2:] == ["mcp", "--all"]
    assert lines("OpenClaw")[0] == []
    workspace = Folder(Path.home() / ".openclaw/workspace")
    assert json.loads(lines("OpenClaw")[0][-1])["args"] == ["mcp", str(workspace.path)]
    odd = vault.write({"a.md": "A"}).path.rename(tmp_path / "Bo's $notes")
    app.window.opener.open(odd)
    assert json.loads(lines("OpenClaw")[0][-1]) == {"command": program, "args": ["mcp", str(odd)]}
    assert [lines(agent)[0][0] for agent in ("Codex", "Gemini CLI")] == ["codex", "gemini"]


def job_dialog(app, folder):
    app.open(folder).act("File: Ask the agent…").dialog(AskDialog).use_model.click()
    dialog = app.dialog(JobDialog)
    app.until(dialog.confirm.isEnabled)
    return dialog


def test_the_model_is_asked_only_after_send_and_its_answer_is_a_proposal(chat, launch, studio):
    change = {"item": 1, "why": "It was lowered.", "passage": 1, "text": "The kiln fires to 1180 degrees on Fridays"}
    chat.reply = 200, json.dumps({"changes": [change]})
    dialog = job_dialog(app := launch(), studio)
    assert ("since the glaze ran" in dialog.sent.toPlainText(), chat.requests) == (True, [])
    dialog.confirm.click()
    app.until(lambda: app.banner() == "The model proposes 1 edit.")
    assert "What m says" in shown(app, "Correct what is out of date")


def test_cancel_ends_the_request_and_a_failure_is_shown(chat, launch, pmm, studio):
    chat.reply = 500, b'{"error": "no such model"}'
    dialog = job_dialog(app := launch(), studio)
    dialog.confirm.click()
    app.until(lambda: "no such model" in dialog.error.text() and dialog.confirm.isEnabled())
    hung_up = threading.Event()

    def wait_for_the_hang_up(handler, _body):
        handler.rfile.read(1)
        hung_up.set()
        return 200, b""

    chat.reply = wait_for_the_hang_up
    dialog.confirm.click()
    app.until(lambda: len(chat.requests) == 2)
    assert "request 1 of 1" in dialog.note.text()
    dialog.cancel.click()
    app.until(hung_up.is_set)
    assert statuses(pmm, studio) == []


def test_a_line_and_the_ticked_copies_are_corrected_together(app, studio):
    app.open(studio).go(Place.NOTES)
    app.state.read(Passage("MEMORY.md", 5))
    app.until(lambda: app.reader.about.correct_line.isVisible())
    app.reader.about.correct_line.click()
    dialog = app.dialog()
    app.until(lambda: dialog.table.rowCount() == 3)
    dialog.text.setPlainText("- The kiln fires to 1180 degrees on Fridays")
    app.until(dialog.confirm.isEnabled)
    assert [dialog.table.item(at, 0).checkState() is Qt.CheckState.Checked for at in range(3)] == [True, False, False]
    dialog.table.item(1, 1).setText("- Ana's figure was wrong")
    app.confirm(dialog)
    app.until(lambda: "Corrected 3 lines" in app.banner())
    assert (studio.text("memory/2026-04-01.md"), studio.text("notes/firing.md").count("1180")) == (
        "- Ana's figure was wrong\n",
        1,
    )
    app.act("Edit: Undo").until(lambda: studio.git("status", "--porcelain") == "")
