from pathlib import Path

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.dialogs.transcripts import TranscriptsDialog
from pmm_desktop.ui.state import Place
from tests.driver import texts
from tests.support import Folder
from tests.transcripts import HOUR, MARCH, Claude, OpenClaw

NIGHT = "- The kiln fires at night\n"
GLAZE = "- Celadon needs a reducing flame\n"
INDEX = "- [Kiln](kiln.md)\n"
REQUEST = "Remember <b>when</b> it fires"


@pytest.fixture
def memory():
    vault = Folder(Path.home() / ".claude/projects/-pots/memory").write({"MEMORY.md": INDEX, "kiln.md": NIGHT})
    log = Claude(vault.path.parent, vault).ask(REQUEST).write("MEMORY.md", INDEX).write("kiln.md", NIGHT + GLAZE)
    log.later().ask("Shorten the note").write("kiln.md", NIGHT, was=NIGHT + GLAZE)
    return vault


def welcome(app):
    """Go to the one question of the first launch."""
    app.pick(app.window.sidebar.list, "Get started")
    app.until(app.window.welcome.transcripts.isVisible)
    return app.window.welcome


def allow(app):
    step = welcome(app)
    step.transcripts.click()
    step.start.click()
    app.until(lambda: app.state.connection.status.transcripts.sessions)
    return app.act("Go: Graph").settle()


def is_asked(app):
    return "Get started" in texts(app.window.sidebar.list)


def test_once_allowed_there_is_a_slider_an_author_and_a_loss_to_restore(app, memory):
    assert not app.open(memory).text("slider")
    dialog = app.act("File: Transcripts…").dialog(TranscriptsDialog)
    assert "~/.claude/projects" in dialog.place.text()
    dialog.reject()
    assert "Wrote kiln.md: “Shorten the note”" in allow(app).text("caption")
    assert (is_asked(app), app.banner()) == (False, "")
    app.until(lambda: "Never read: kiln.md" in app.window.overview.text.toPlainText())
    reader = app.reader
    app.state.read(Passage("kiln.md", 1))
    app.until(lambda: f"You asked: “{REQUEST}”" in "".join(texts(reader.about.life)))
    assert ("Never read" in reader.head.use.text(), len(texts(reader.about.visits))) == (True, 2)
    assert NIGHT.strip("- \n") in app.choose(Place.CONTEXT, "never read").text.toPlainText()
    assert "You asked: “Shorten the note”" in app.choose(Place.HISTORY, "Celadon").text.toPlainText()
    app.decide("Restore").confirm()
    app.until(lambda: memory.text("kiln.md") == NIGHT + GLAZE)


def test_the_question_is_asked_once(launch, memory):
    app = launch().open(memory)
    assert is_asked(app)
    welcome(app).start.click()
    app.close()
    again = launch()
    again.until(lambda: again.window.projects.is_listed)
    assert not again.window.welcome.isVisible()
    assert (is_asked(again.open(memory)), again.state.connection.status.transcripts.sessions) == (False, 0)


def test_a_live_session_is_followed_though_it_changes_no_file(app, memory):
    allow(app.open(memory.age())).state.read(Passage("kiln.md"))
    app.until(lambda: app.state.connection.status.transcripts.sessions == 1)
    app.look_again()
    Claude(memory.path.parent.parent / "-a-worktree", memory, "live", at=None).ask("When?").read("kiln.md", NIGHT)
    app.until(lambda: "Read once" in app.reader.head.use.text())


def test_a_folder_is_named_its_scheduled_runs_are_hidden_and_all_is_erased(app, vault, tmp_path, home):
    vault.write({"a.md": NIGHT, "b.md": GLAZE, "c.md": INDEX})
    OpenClaw(tmp_path / "logs", vault).ask("Compare them").read("a.md", NIGHT).read("b.md", GLAZE)
    OpenClaw(tmp_path / "logs", vault, "o2", MARCH + HOUR).ask("[cron:1] Go").read("a.md", NIGHT).read("c.md", INDEX)
    assert not app.open(vault).state.connection.status.transcripts.sessions
    dialog = app.act("File: Transcripts…").dialog(TranscriptsDialog)
    dialog.name_folder(tmp_path / "logs")
    app.confirm(dialog)
    app.until(lambda: app.state.connection.status.transcripts.sessions == 2)
    bar = app.act("Go: Attention").settle().window.graph.bar
    assert (bar.sources.currentText(), app.js("graph.shown.scene.edges.length")) == ("Transcripts", 2)
    bar.automatic.click()
    assert app.settle().js("graph.shown.scene.steps.map(step => step.message)") == ["Compare them"]
    dialog = app.act("File: Transcripts…").dialog(TranscriptsDialog)
    app.until(lambda: "2 sessions" in dialog.kept.text())
    dialog.erase.click()
    app.until(lambda: app.dialog() is not dialog)
    app.confirm(app.dialog())
    app.until(lambda: "Nothing is kept" in dialog.kept.text() and not app.state.connection.status.transcripts.sessions)
    assert not list((home / "data/sessions").iterdir())


def test_a_picture_leaves_out_the_slider_that_transcripts_gave(app, memory, tmp_path):
    allow(app.open(memory)).act("File: Export a PNG picture…")
    chooser = app.dialog(QFileDialog)
    chooser.fileSelected.emit(str(tmp_path / "graph.png"))
    chooser.reject()
    assert QImage(str(tmp_path / "graph.png")).height() == pytest.approx(app.js("slider.offsetTop"), abs=1)
    app.state.select(step=0)
    assert "drawn from transcripts" in app.act("File: Export a PNG picture…").banner()
