"""The panes of each place, saved layouts, and the use of the window without a pointer or a screen."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QWidget

from pmm_desktop.storage.preferences import load_preferences, preferences_path
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.state import Place

V1 = Path(__file__).parent.parent / "formats" / "v1"
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def studio(vault):
    vault.commit({"MEMORY.md": "- Never push to main without asking\n- See [the kiln](kiln.md)\n", "kiln.md": "Hot.\n"})
    vault.commit({"MEMORY.md": "- See [the kiln](kiln.md)\n"})
    return vault


def with_preferences(name):
    preferences_path().parent.mkdir(parents=True)
    shutil.copy(V1 / name, preferences_path())
    return load_preferences()


def test_the_widths_of_saved_docks_carry_over_and_no_preference_is_lost(launch, studio):
    before = with_preferences("preferences-with-docks.json")
    app = launch().open(studio)
    app.window.resize(1900, 800)
    app.state.read(Passage("kiln.md"))
    app.until(lambda: app.reader.isVisible() and app.window.overview.isVisible())
    assert (app.window.overview.width(), app.reader.width()) == (pytest.approx(455, abs=2), pytest.approx(520, abs=2))
    app.close()
    after = load_preferences()
    assert (after.window_state, after.recent_vaults[1:]) == (before.window_state, before.recent_vaults)
    assert after.pane_widths == {"side": 455, "reader": 520}


def test_side_panels_that_were_hidden_stay_hidden_until_they_are_asked_for(launch, studio):
    with_preferences("preferences-with-hidden-docks.json")
    app = launch().open(studio)
    assert not app.window.overview.isVisible()
    assert app.act("View: Show or hide the side panel").window.overview.isVisible()
    app.act("View: Reset the panes' widths").close()
    assert launch().open(studio).window.overview.isVisible()


def test_only_the_first_two_places_and_search_have_the_graph(app, studio):
    app.open(studio)
    with_graph = [place for place in Place if app.go(place) and app.window.graph.isVisible()]
    assert with_graph == [Place.GRAPH, Place.ATTENTION]
    app.go(Place.NOTES)
    assert (app.go(Place.SEARCH).width() > app.window.graph.width(), app.window.graph.isVisible()) == (True, True)


@pytest.mark.parametrize("number", range(3, 7))
def test_tab_reaches_every_control_of_a_place_and_each_has_a_name(app, studio, number):
    app.open(studio).key(getattr(Qt.Key, f"Key_{number}"), CONTROL).settle()
    assert app.window.panes.panel.isAncestorOf(app.window.focusWidget())
    app.wait_for_replies()
    takes_tab = Qt.FocusPolicy.TabFocus.value
    controls = {
        widget
        for widget in app.window.centralWidget().findChildren(QWidget)
        if widget.isVisible()
        and widget.isEnabled()
        and widget.focusPolicy().value & takes_tab
        and not widget.focusProxy()
    }
    reached = {app.key(Qt.Key.Key_Tab).window.focusWidget() for _ in range(2 * len(controls))}
    # Of the buttons of a switch, Tab reaches the chosen one, and the arrow keys the others.
    assert [
        widget.accessibleName() or widget
        for widget in controls - reached
        if not getattr(widget, "group", lambda: None)()
    ] == []
    assert [
        widget for widget in controls if not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    ] == []
