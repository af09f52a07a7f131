import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from pmm_desktop.files.settings import FILE_NAME, Pocket, Project, Settings, read_settings
from pmm_desktop.ui.dialogs.groups import Group, GroupsDialog
from pmm_desktop.ui.dialogs.promote import PromoteDialog
from tests.driver import texts

PLAN = "solar-kiln/plan.md"
MIRRORS = "solar-kiln/mirrors.md"
DAYS = [
    f"Sketched the Solar Kiln in MEMORY.md and {PLAN}",
    f"Ordered glass for our Solar Kiln: MEMORY.md, {PLAN}, {MIRRORS}",
    f"A cloud ruined the Solar Kiln, see MEMORY.md, {PLAN}, {MIRRORS}",
    "Published an article with MEMORY.md and drafts/post.md",
]


@pytest.fixture
def mapped(app, vault):
    vault.write(dict.fromkeys(["MEMORY.md", PLAN, MIRRORS, "drafts/post.md", "idle.md"], "text"))
    vault.write({f"memory/2026-03-0{day}.md": f"{text}.\n" for day, text in enumerate(DAYS, 1)})
    return app.open(vault).act("Go: Attention").settle()


def test_the_line_filter_untouched_files_and_the_slider(mapped):
    assert (mapped.totals()["edges"], "idle.md" in mapped.nodes("=== 2")) == (3, True)
    for choice, lines in (("All", 4), ("5×", 0), ("3×", 1)):
        mapped.click(mapped.place_of("#kinds button", choice))
        mapped.until(lambda lines=lines: mapped.totals()["edges"] == lines)
    mapped.click(mapped.place_of("#groups button", "Untouched"))
    mapped.until(lambda: len(mapped.nodes()) == 4)
    mapped.state.select(step=0)
    mapped.until(lambda: mapped.nodes() == {"MEMORY.md", PLAN})


def test_reorbit(mapped):
    home, reader = mapped.positions(), mapped.reader
    mapped.click(mapped.point_of("MEMORY.md"))
    mapped.until(lambda: mapped.state.selection.focus == "MEMORY.md")
    now = mapped.settle().positions()
    assert sorted(now, key=lambda node: math.dist(now[node], now["MEMORY.md"]))[1:4] == [
        PLAN,
        MIRRORS,
        "drafts/post.md",
    ]
    mapped.click(mapped.point_of(PLAN))
    mapped.until(lambda: mapped.state.selection.focus == PLAN)
    assert not reader.isVisible()
    mapped.settle().click(mapped.point_of(PLAN))
    mapped.until(lambda: reader.isVisible() and reader.extract.place.file == PLAN)
    mapped.resized().act("Go: Close the Reader").until(lambda: mapped.positions() == home)
    mapped.resized().click(mapped.point_of(PLAN))
    mapped.until(lambda: mapped.positions() != home)
    mapped.press(Qt.Key.Key_Escape)
    mapped.until(lambda: mapped.positions() == home)


def test_a_single_click_can_open(mapped):
    mapped.state.prefer(single_click_opens=True)
    mapped.until(lambda: mapped.js("graph.state.singleClickOpens"))
    mapped.click(mapped.point_of(PLAN))
    mapped.until(lambda: mapped.reader.extract.place.file == PLAN)


def test_a_line_tells_its_evidence_and_leads_to_its_journals(mapped):
    mapped.hover(mapped.point_of(PLAN))
    mapped.until(lambda: "Used in 3 sessions" in mapped.text("tooltip"))
    mapped.click((mapped.point_of(PLAN) + mapped.point_of(MIRRORS)) / 2)
    mapped.until(lambda: "Seen in journals (2)" in mapped.text("tooltip"))
    mapped.click(mapped.place_of("#tooltip button", "2026-03-02"))
    mapped.until(lambda: mapped.reader.extract.place.file == "memory/2026-03-02.md")


def test_a_project_shows_its_own_subgraph(mapped):
    projects = mapped.window.attention.list
    mapped.pick(projects, "Publishing")
    mapped.until(lambda: mapped.state.view.project == "publishing")
    assert mapped.settle().nodes() == {"MEMORY.md", "drafts/post.md"}
    assert projects.rows[projects.position].text == "Publishing"
    mapped.pick(projects, "All sessions")
    mapped.until(lambda: PLAN in mapped.nodes())


def test_promote_and_undo(mapped, vault):
    panel = mapped.window.attention

    def pocket():
        return mapped.js(f"(s => s.groups[s.byId.get('{PLAN}').group].label)(graph.shown.scene)")

    def phrases():
        return [candidate.recurring.phrase for candidate in panel.candidates or ()]

    mapped.until(lambda: phrases()[:1] == ["Solar Kiln"])
    mapped.pick(panel.list, "Solar Kiln")
    assert mapped.settle().nodes() == {"MEMORY.md", PLAN, MIRRORS}
    dialog = mapped.key(Qt.Key.Key_Return).dialog(PromoteDialog)
    mapped.until(lambda: dialog.preview.count() == 2)
    assert dialog.caution.isVisible()
    dialog.name.setText("Memory")
    mapped.confirm(dialog)
    mapped.until(lambda: "already a pocket" in dialog.error.text())
    dialog.name.setText("Sun Oven")
    mapped.confirm(dialog)
    mapped.until(lambda: pocket() == "Sun Oven" and "Solar Kiln" not in phrases())
    assert "Sun Oven" in vault.text(FILE_NAME)
    mapped.act("Edit: Undo").until(lambda: pocket() == "Solar Kiln" and "Solar Kiln" in phrases())
    mapped.act("Edit: Redo").until(lambda: pocket() == "Sun Oven" and "Solar Kiln" not in phrases())
    mapped.act("Edit: Undo").until(lambda: pocket() == "Solar Kiln" and "Solar Kiln" in phrases())
    mapped.pick(panel.list, "Solar Kiln")
    mapped.act("Edit: Dismiss the emerging project").until(lambda: "Solar Kiln" not in phrases())
    assert read_settings(vault.path).emerging.dismissed == ("Solar Kiln",)


def test_pockets_and_projects_are_edited_in_the_app(mapped, vault):
    def projects():
        return "".join(texts(mapped.window.attention.list))

    mapped.until(lambda: "Publishing" in projects())
    dialog = mapped.act("Edit: Pockets and projects…").dialog(GroupsDialog)
    dialog.pockets.add(Group("Idle", "#ef4444", ("idle.md",)))
    dialog.projects.table.removeRow(1)
    mapped.confirm(dialog)
    mapped.until(lambda: "Idle" in mapped.text("groups") and "Publishing" not in projects())
    assert read_settings(vault.path) == Settings((Pocket("Idle", "#ef4444", ("idle.md",)),), (Project("Publishing"),))


def test_with_no_sessions_it_offers_a_prompt(app, pottery):
    app.open(pottery).act("Go: Attention").settle()
    app.click(app.place_of("#notice button"))
    app.until(lambda: "## Files Accessed" in QGuiApplication.clipboard().text())
