import math
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import MemoryView
from pmm_desktop.service.messages import Open, Status
from pmm_desktop.service.process import WorkerProcess
from tests.desktop import FACT, MEMORY, last_snapshot, until
from tests.driver import texts
from tests.support import Folder, forgotten

GRAPH = "memory/graph.md"
HOSTILE = "<img src=x onerror=alert(1)>"


def is_near(positions, others):
    """Positions are stored rounded."""
    return all(math.dist(at, others[node]) < 2 for node, at in positions.items())


@pytest.fixture
def history(pottery):
    pottery.commit(message="begin")
    pottery.edit(GRAPH, "[[PR #30]] → fixes → [[Kiln]]", "[[Slip]] → coats → [[Glaze]]").commit(message="swap")
    pottery.append(GRAPH, "[[Ana]] → buys → [[Clay]]\n").commit(message="buy")
    return pottery


def test_a_drop_opens_a_project_anywhere_on_the_window(app, pottery, tmp_path):
    assert app.window.welcome.isVisible()
    app.drop(pottery.path, app.window.welcome)
    assert {"Kiln", "Ana", "subject:firing"} < app.settle().nodes()
    app.act("View: Links").settle()
    assert (app.totals()["nodes"], app.totals()["edges"], app.window.header.status.text()) == (15, 13, "")
    assert "1 snapshot" in app.window.overview.text.toPlainText()
    assert app.text("slider") == ""

    def hue_at(node):
        point = app.point_of(node)
        return (
            app.window.graph.web.grab().toImage().convertToFormat(QImage.Format.Format_RGB32).pixelColor(point).hslHue()
        )

    # A frame reaches the screen some time after the page has drawn it.
    app.until(lambda: hue_at("Kiln") in range(15, 35))

    other = Folder(tmp_path / "other").write({"MEMORY.md": "[[a]]", "notes/a.md": ""})
    app.drop(other.path / "notes/a.md", app.window.graph)
    assert app.settle().nodes() == {"MEMORY.md", "notes/a.md"}


def test_welcome_offers_the_demo(app):
    app.window.welcome.demo.click()
    assert "Night Paddle" in app.settle().nodes()
    boxes = app.js("graph.renderer.labels")
    assert len(boxes) > 20
    for at, a in enumerate(boxes):
        for b in boxes[:at]:
            assert any(
                a[p] + a[size] <= b[p] or b[p] + b[size] <= a[p] for p, size in (("x", "width"), ("y", "height"))
            )


def test_one_click_focuses_and_a_second_opens_the_reader(app, pottery):
    reader = app.open(pottery).reader
    app.click(app.point_of("Kiln"))
    app.until(lambda: app.state.selection.focus == "Kiln")
    assert not reader.isVisible()
    app.click(app.point_of("Kiln"))
    app.until(reader.isVisible)
    assert (reader.extract.place.file, reader.extract.marked.text) == ("memory/assets.md", "| Kiln | Fires pots |")
    assert "Ana → owns → Kiln" in "".join(texts(reader.about.backlinks))
    reader.about.links.confirmed.emit(reader.about.links.rows[0].value)
    app.until(lambda: reader.extract.place.file == GRAPH)
    assert app.state.selection.focus == "Thermocouple"
    reader.head.back.click()
    app.until(lambda: reader.extract.place.file == "memory/assets.md")
    assert reader.head.forward.isEnabled()


def test_scrubbing_marks_each_step_moves_nothing_and_takes_the_reader_along(app, history):
    before = app.open(history).positions()
    assert "PR #30" not in app.nodes()
    app.state.select(focus="Thermocouple")
    app.settle().press(Qt.Key.Key_Return)
    app.until(app.reader.isVisible)
    app.settle().click(app.place_of("#step"))
    app.until(lambda: app.state.selection.step == 1)
    assert (app.nodes("=== 3"), app.nodes("=== 4")) == ({"Slip"}, {"PR #30"})
    assert "swap" in app.text("caption")
    app.act("Go: One step back").until(lambda: "PR #30" in app.reader.text.toPlainText())
    assert "Clay" not in app.nodes()
    app.act("Go: Play history").until(lambda: app.state.selection.step is None)
    assert app.settle().positions() == before


def test_it_follows_the_files_and_keeps_selection_zoom_and_places(app, history):
    app.open(history).act("View: Zoom in").settle()
    app.state.select(focus="Kiln")
    before, zoom = app.settle().positions(), app.js("graph.camera.transform")
    history.write({"draft.tmp": history.text(GRAPH) + "[[Kiln]] → needs → [[Shelf]]\n"})
    (history.path / "draft.tmp").replace(history.path / GRAPH)
    app.until(lambda: "Shelf" in app.nodes())
    assert is_near(before, app.settle().positions())
    assert (app.js("graph.camera.transform"), app.js("graph.focus.id")) == (zoom, "Kiln")
    history.commit(message="shelve")
    app.until(lambda: "shelve" in app.text("caption"))
    history.write({"memory/new/note.md": ""})
    app.until(lambda: "memory/new/note.md" in app.nodes())
    history.write({"memory/new/note.md": None}).git("reset", "--hard", "HEAD~3")
    history.git("commit", "--amend", "-m", "rewritten")
    app.until(
        lambda: "PR #30" in app.nodes() and app.state.connection.status.newest == history.git("rev-parse", "HEAD")
    )


def test_a_checkout_of_a_thousand_files_and_then_rest(app, vault):
    vault.commit({"a.md": ""})
    vault.git("checkout", "-b", "many")
    vault.commit({f"n/{number}.md": f"[[{number // 2}]]" for number in range(1000)})
    vault.git("checkout", "main")
    app.open(vault)
    vault.git("checkout", "many")
    app.until(lambda: app.totals()["nodes"] == 1001 and app.state.connection.status.steps == 2)
    scene, frames = app.settle().window.graph.bridge.scenes.number, app.js("graph.renderer.frames")
    vault.text("a.md")
    app.look_again()
    assert (app.window.graph.bridge.scenes.number, app.js("graph.renderer.frames")) == (scene, frames)


def test_filters_find_scopes_and_neighbourhood(app, history):
    app.open(history).click(app.place_of("#groups button", "People"))
    app.until(lambda: "Ana" not in app.nodes())
    app.window.graph.bar.find_box.setText("thermo")
    app.until(lambda: app.text("list-title") == "2 matches")
    app.act("Edit: Find next").until(lambda: app.state.selection.focus == "Thermocouple")
    app.settle().click(app.place_of("#card button", "1 hop"))
    app.until(lambda: app.nodes() == {"Thermocouple", "Kiln", "event:2026-03-17:The Thermocouple broke in production"})
    app.press(Qt.Key.Key_Escape)
    app.state.show(MemoryView(Scope.TIMELINE))
    along = sorted(app.settle().positions().items(), key=lambda pair: pair[1][0])
    assert [name.split(":")[1][-2:] for name, _ in along] == ["15", "16", "17", "18"]


def test_a_node_can_be_dragged_and_keeps_its_place_next_time(launch, pottery):
    app = launch().open(pottery)
    start, zoom = app.positions()["Ana"], app.js("graph.camera.transform")
    app.drag(app.point_of("Ana"), app.point_of("Ana") + QPoint(90, 0))
    app.until(lambda: app.positions()["Ana"][0] > start[0] + 10)
    left = app.settle().positions()
    assert app.js("graph.camera.transform") == zoom
    app.act("View: Show or hide the side panel")
    app.wait_for_stored_positions()
    app.close()
    again = launch()
    assert is_near(again.open(again.state.preferences.last_folder).positions(), left)
    assert not again.window.overview.isVisible()


def test_markup_in_a_name_stays_text(app, vault):
    app.open(vault.write({GRAPH: f"[[{HOSTILE}]] → r → [[B]]\n"}))
    app.hover(app.point_of(HOSTILE))
    app.until(lambda: HOSTILE in app.text("tooltip"))
    app.window.graph.bridge.openNode(HOSTILE)
    app.until(lambda: HOSTILE in app.reader.text.toPlainText())
    assert app.js("document.images.length") == 0


@pytest.mark.parametrize(
    ("files", "notice"),
    [({}, "No markdown here"), ({GRAPH: "## Format\n\n[[Node A]] → r → [[Node B]]\n\n---\n"}, "Only templates")],
)
def test_an_empty_project_says_why(app, vault, files, notice):
    assert notice in app.open(vault.write(files)).text("notice")


def test_bad_input_names_its_cause(app, pottery, tmp_path):
    app.window.opener.open(tmp_path / "missing")
    assert "No such file" in app.banner()
    Path.home().mkdir()
    app.window.opener.open(Path.home())
    assert app.state.root is None
    app.dialog().reject()
    app.open(pottery.append(GRAPH, "[[A]] → [[B]]\n"))
    assert (app.window.header.problems.isVisible(), app.window.header.problems.text()) == (True, "1 problem")
    assert str(app.state.connection.status.problems[0]).startswith("memory/graph.md:15: This looks like an edge")


def test_a_notifications_alert_is_shown_once_a_home_folder_is_opened_anyway(app):
    wanted = []
    app.state.alert_wanted.connect(wanted.append)
    Path.home().mkdir()
    app.window.opener.open(Path.home(), alert=3)
    assert wanted == []
    app.dialog().accept()
    app.until(lambda: wanted == [3])
    assert app.state.root == Path.home().resolve()


def test_the_renderer_is_killed(app, history):
    app.open(history).state.select(focus="Kiln", step=1)
    before = app.settle().positions()
    for _ in range(2):
        os.kill(app.window.graph.page.renderProcessPid(), signal.SIGKILL)
        app.until(lambda: not app.window.graph.bridge.drawn_number)
        assert (app.settle().js("graph.focus.id"), app.js("graph.shown.visible.step")) == ("Kiln", 1)
    assert is_near(app.positions(), before)
    app.window.banner.action.click()
    assert app.state.preferences.software_rendering


def test_the_worker_is_killed(app, pottery):
    os.kill(app.open(pottery).state.connection.client.worker.process_id, signal.SIGKILL)
    app.until(lambda: "has stopped" in app.banner())
    assert "Kiln" in app.act("File: Rebuild").settle().nodes()


def test_the_folder_goes_and_comes_back(app, history, tmp_path):
    app.open(history)
    shutil.move(history, tmp_path / "away")
    app.until(lambda: "No such file" in app.banner())
    assert "Kiln" in app.nodes()
    shutil.move(tmp_path / "away", history)
    app.until(lambda: not app.banner())
    history.append(GRAPH, "[[Kiln]] → needs → [[Shelf]]\n")
    app.until(lambda: "Shelf" in app.nodes())


def test_the_folder_is_swapped_for_an_older_copy_and_then_deleted(app, vault, tmp_path):
    backup = shutil.copytree(vault.write({"MEMORY.md": MEMORY}).path, tmp_path / "backup")
    app.open(vault.write({"MEMORY.md": MEMORY + FACT, "keys.md": "- They hang by the door\n"}))
    until(lambda: last_snapshot(vault))
    vault.path.rename(tmp_path / "vault.bak")
    shutil.copytree(backup, vault.path)
    app.until(lambda: "keys.md" not in app.nodes())
    assert FACT.strip() in forgotten(vault)
    shutil.rmtree(vault.path)
    app.until(lambda: "has been deleted" in str(app.state.connection.status.problems) and not app.nodes())


def wait_for_a_second_look(app, vault):
    """Start another worker, and wait for the second look that every worker takes a while after it opens a vault."""
    worker, reports = WorkerProcess(Open(vault.path, MemoryView())), []
    worker.listen(reports.append)
    try:
        app.until(lambda: sum(isinstance(report, Status) for report in reports) >= 2)
    finally:
        worker.close(0)


def test_switching_stopping_and_closing_in_mid_load(app, year, pottery, home):
    def start_year():
        shutil.rmtree(home / "cache", ignore_errors=True)
        app.window.opener.open(year[0].path)
        app.until(lambda: app.state.connection.progress and app.state.connection.progress.done)

    start_year()
    assert len(app.open(pottery).nodes()) == 15
    start_year()
    app.window.header.stop.click()
    app.until(lambda: "Loading was stopped" in app.banner())
    wait_for_a_second_look(app, pottery)  # By then the stopped worker would have looked again too.
    assert (app.state.connection.status.version, app.state.connection.progress) == (0, None)
    app.act("File: Rebuild").until(lambda: app.state.connection.progress and app.state.connection.progress.done)
    worker = app.state.connection.client.worker.process_id
    app.close()
    assert not Path(f"/proc/{worker}").exists()


def test_two_windows_on_one_project(launch, pottery):
    windows = [launch(), launch()]
    for app in windows:
        app.window.opener.open(pottery.path)
    for app in windows:
        app.settle()
    pottery.append(GRAPH, "[[Kiln]] → needs → [[Shelf]]\n")
    for app in windows:
        app.until(lambda app=app: app.state.connection.status.steps == 2 and "Shelf" in app.nodes())
        assert app.state.connection.status.problems == []


@pytest.mark.slow
def test_the_program_draws_the_demo_and_exits_with_0(home):
    command = [sys.executable, "-m", "pmm_desktop", "--demo", "--software-rendering", "--smoke-test"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout[:5]) == (0, "Drew ")


@pytest.mark.slow
def test_a_launch_that_died_starting_is_followed_by_one_in_software(home):
    def launch(on_show):
        code = f"import os; from pmm_desktop.ui import launch, window; window.Window.show = lambda self: {on_show}"
        command = [sys.executable, "-c", f"{code}; launch.main()"]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"QT_QUICK_BACKEND": ""})

    assert launch("os.kill(os.getpid(), 9)").returncode == -9
    said = launch("os._exit(print(os.environ['QT_QUICK_BACKEND'], self.banner.text.text(), flush=True) or 0)").stdout
    assert said.startswith("software The last launch failed")


def test_only_a_new_theme_works_the_picture_out_again(app, pottery):
    app.open(pottery).js("(window.before = graph.shown, 0)")
    app.state.prefer(reduce_motion=True)
    app.until(lambda: app.js("graph.state.reduceMotion"))
    assert app.js("graph.shown === before")
    app.state.prefer(theme="dark")
    app.until(lambda: app.js("graph.shown.palette.ground") == "#13151b")
