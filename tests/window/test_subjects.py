import math
from itertools import combinations

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from pmm_desktop.files.settings import read_settings
from pmm_desktop.graph.scene.views import FIRST_VIEW, AttentionView
from pmm_desktop.ui.dialogs.groups import GroupsDialog
from pmm_desktop.ui.dialogs.subjects import MergeDialog, RenameDialog
from pmm_desktop.ui.state import Place
from tests.subjects.workshop import KILN, commit_workshop

KILN_REGION = "subject:solarkiln"
GUIDE_REGION = "subject:fieldguide"


@pytest.fixture
def shop(app, vault):
    filler = {f"notes/list-{letter}{number}.md": "x" for letter in "abcde" for number in range(9)}
    return app.open(commit_workshop(vault.write(filler)), FIRST_VIEW)


def labels(app):
    return " ".join(app.js("graph.renderer.labels.map(label => label.text)"))


def follow(text, words):
    """Click the first link that has these words."""
    text.anchorClicked.emit(QUrl(text.document().find(words).charFormat().anchorHref()))


def choose(app, title):
    app.act("Edit: Correct the subject…")
    menu = next(menu for menu in app.window.findChildren(QMenu) if menu.isVisible())
    next(action for action in menu.actions() if action.text().replace("&", "") == title).trigger()
    menu.close()


def test_it_opens_on_named_regions_with_people_and_tools_between_them(shop):
    assert all(name in labels(shop) for name in ("Solar Kiln", "Field Guide", "Ana Reyes", "Telegram"))
    shop.act("View: Zoom out").act("View: Zoom out").until(lambda: "mirrors" not in labels(shop.settle()))
    assert "Solar Kiln" in labels(shop)
    assert shop.text("groups").split() == ["Projects", "2", "People", "1", "Tools", "1"]
    places, radii = shop.positions(), shop.js("Object.fromEntries(graph.shown.scene.nodes.map(n => [n.id, n.radius]))")
    assert math.dist(places["notes/cracks.md"], places[KILN_REGION]) < radii[KILN_REGION]
    for one, other in combinations(shop.nodes() & {node for node in places if ":" in node}, 2):
        assert math.dist(places[one], places[other]) > radii[one] + radii[other]


def test_a_click_zooms_into_a_region_and_opens_its_page(shop):
    reader, zoom = shop.reader, shop.js("graph.camera.transform.k")
    shop.click(shop.point_of(KILN_REGION))
    shop.until(lambda: reader.page and reader.isVisible())
    shop.until(lambda: shop.settle().js("graph.camera.transform.k") > zoom and "mirrors" in labels(shop))
    assert min(reader.width(), shop.window.graph.width()) >= 390
    page = reader.page_text.toPlainText()
    assert page.index("MEMORY.md:7") < page.index(f"{KILN}:3") < page.index("\n21 Apr 2026") < page.index("\nRelated")
    follow(reader.page_text, "MEMORY.md:7")
    shop.until(lambda: not reader.page and reader.extract.place.line == 7)
    shop.act("Go: Back").until(lambda: reader.page)
    follow(reader.page_text, "★")
    shop.until(lambda: reader.page.subject.name == "Ana Reyes")
    shop.state.select(focus=KILN_REGION)
    shop.until(lambda: shop.settle().js("graph.camera.transform.k") > zoom)
    shop.press(Qt.Key.Key_Escape)
    shop.until(lambda: shop.settle().js("graph.camera.transform.k") <= zoom)


def test_finding_a_note_goes_into_its_region(shop):
    shop.act("View: Zoom out").act("View: Zoom out").until(lambda: "plan" not in labels(shop.settle()))
    QTest.keyClicks(shop.window.graph.bar.find_box, "clays\r")
    shop.until(lambda: shop.state.selection.focus == "field-guide/clays.md")
    shop.until(lambda: "plan" in labels(shop.settle()))
    shop.click(shop.point_of("field-guide/clays.md"))
    shop.until(lambda: shop.reader.extract.place.file == "field-guide/clays.md")


def test_regions_follow_the_slider(shop):
    def at(step):
        shop.state.select(step=step)
        shop.until(lambda: shop.js("graph.state.step") == step)
        return shop.settle()

    at(3).hover(shop.point_of(GUIDE_REGION))
    shop.until(lambda: "1 day" in shop.text("tooltip"))
    assert (KILN_REGION in at(2).nodes(), GUIDE_REGION in shop.nodes()) == (True, False)


def test_the_link_graph_is_one_click_away_and_regions_keep_their_places(shop, vault):
    before = shop.positions()
    shop.act("View: Links").settle()
    assert KILN_REGION not in shop.nodes()
    assert shop.act("View: Subjects").settle().positions()[GUIDE_REGION] == pytest.approx(before[GUIDE_REGION], abs=1)
    vault.write({"field-guide/maps.md": "Where we dug."})
    shop.until(lambda: shop.js("graph.shown.scene.byId.get('field-guide/maps.md')?.region") == GUIDE_REGION)
    assert math.dist(shop.settle().positions()[KILN_REGION], before[KILN_REGION]) < 20


def test_rebuild_brings_the_regions_back(shop):
    before = shop.window.graph.bridge.scenes.number
    shop.act("File: Rebuild").until(lambda: shop.window.graph.bridge.scenes.number > before)
    shop.until(lambda: KILN_REGION in shop.settle().nodes())


def test_every_line_of_the_overview_leads_somewhere(shop, vault):
    overview, reader = shop.window.overview, shop.reader

    def follow_from_the_overview(words):
        shop.act("Go: Graph").settle()
        assert overview.is_in_sight
        follow(overview.text, words)

    identity, _, loaded, *_ = overview.text.toPlainText().strip().splitlines()
    assert (identity, loaded.partition(" · ")[0]) == ("OpenClaw · 62 notes · 6 commits", "Loaded at the start")
    follow_from_the_overview("USER.md")
    shop.until(lambda: reader.extract.place.file == "USER.md")
    follow_from_the_overview("fires small pots")
    shop.until(lambda: (reader.extract.place.file, reader.extract.place.line) == ("MEMORY.md", 7))
    follow_from_the_overview("Field Guide")
    shop.until(lambda: reader.page and shop.state.selection.focus == GUIDE_REGION)
    for words, place in (("6 commits", Place.HISTORY), ("Context", Place.CONTEXT)):
        follow_from_the_overview(words)
        assert shop.state.place is place
    vault.write({"SOUL.md": "# Soul\n\nSee [the rules](rules.md).\n"})
    shop.until(lambda: "2 to decide" in overview.text.toPlainText())
    follow_from_the_overview("2 to decide")
    assert shop.state.place is Place.INBOX
    assert [row.value.rule.id for row in shop.window.inbox.list.rows if row.value] == ["lost", "broken-link"]


def test_a_notes_markup_stays_text(shop, vault):
    vault.edit("MEMORY.md", "small pots", "<b>small</b> <img src='chart:99'> pots")
    shop.until(lambda: "<b>small</b> <img src='chart:99'> pots" in shop.window.overview.text.toPlainText())


def test_rename_retype_merge_and_dismiss_with_undo(shop, vault):
    def names():
        return {row.name: row.kind for row in shop.window.overview.overview.subjects}

    shop.window.resize(1700, 800)  # Wide enough for the Overview to stay beside the Reader.
    follow(shop.resized().window.overview.text, "Field Guide")
    shop.until(lambda: shop.reader.page)
    choose(shop, "Rename…")
    dialog = shop.dialog(RenameDialog)
    dialog.name.setText("Clay Book")
    shop.confirm(dialog)
    shop.until(lambda: "Clay Book" in names() and shop.reader.page.subject.name == "Clay Book")
    shop.until(lambda: "Clay Book" in labels(shop.settle()))
    choose(shop, "It is a tool")
    shop.until(lambda: names()["Clay Book"] == "tool")
    choose(shop, "Merge into…")
    dialog = shop.dialog(MergeDialog)
    dialog.others.setCurrentItem(dialog.others.findItems("Solar Kiln", Qt.MatchFlag.MatchExactly)[0])
    shop.confirm(dialog)
    shop.until(lambda: "Clay Book" not in names() and shop.reader.page.subject.name == "Solar Kiln")
    choose(shop, "Dismiss")
    shop.until(lambda: "Solar Kiln" not in names() and not shop.reader.page)
    for _ in range(4):
        shop.act("Edit: Undo")
    shop.until(lambda: names().get("Field Guide") == names().get("Solar Kiln") == "project")
    assert read_settings(vault.path).subjects == ()


def test_one_of_pmms_tools_can_become_a_region(app, pottery):
    def region_of_kiln():
        return app.js("graph.shown.scene.byId.get('Kiln').region")

    app.open(pottery, FIRST_VIEW)
    assert region_of_kiln() == ""
    pottery.write({".pmm-desktop.toml": '[[subjects]]\nname = "Kiln"\nkind = "project"\n'})
    app.until(lambda: region_of_kiln() == "subject:kiln")


def test_a_correction_can_be_taken_back_after_a_restart(app, vault):
    commit_workshop(vault).write({".pmm-desktop.toml": '[[subjects]]\nname = "Field Guide"\ndismissed = true\n'})
    dialog = app.open(vault, FIRST_VIEW).act("Edit: Pockets and projects…").dialog(GroupsDialog)
    assert GUIDE_REGION not in app.nodes()
    dialog.corrections.item(0).setCheckState(Qt.CheckState.Unchecked)
    app.confirm(dialog)
    app.until(lambda: GUIDE_REGION in app.nodes())


def test_the_attention_map_gathers_by_subject_and_emerging_has_room_for_ten(shop):
    shop.state.show(AttentionView())
    assert {"SOLAR KILN", "FIELD GUIDE"} <= set(shop.settle().js("graph.renderer.labels.map(label => label.text)"))
    rows = shop.window.attention.list
    shop.until(lambda: [row.action for row in rows.rows].count("Promote") == 2 and rows.isVisible())
    first = rows.visualRect(rows.model().index(rows.first(lambda row: row.action), 0))
    assert rows.viewport().height() - first.top() >= 10 * first.height() > 0
