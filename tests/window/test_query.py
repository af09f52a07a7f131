"""Search: its answers, and the installing of a model for it in Preferences."""

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from pmm_desktop.models.catalog import OFFERS, draft_folder, installed_model
from pmm_desktop.search.hits import NOT_FOUND
from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from tests.driver import texts
from tests.support import HOUSEHOLD, PARAPHRASE


@pytest.fixture
def panel(app, vault):
    return app.open(vault.write(HOUSEHOLD)).act("Go: Search or ask").settle().window.query


def ask(app, question):
    panel = app.window.query
    panel.box.setText(question)
    panel.search()
    app.until(lambda: not app.state.connection.client.pending)
    return panel.text.toPlainText()


def open_search_preferences(app):
    dialog = app.act("Edit: Preferences…").dialog(PreferencesDialog)
    dialog.tabs.setCurrentWidget(dialog.meaning.parentWidget())
    return dialog


def test_an_answer_is_rendered_with_its_source_and_date(app, vault, panel):
    vault.write({"memory/2026-03-10.md": "## Kiln\n\n- **Price:** 900 <b>euros</b>\n"})
    app.until(lambda: "Price: 900 <b>euros</b>" in ask(app, "what is the price of the kiln"))
    assert "memory/2026-03-10.md:3 · 10 Mar 2026" in panel.text.toPlainText()
    assert not panel.gate.isVisible()


def test_a_miss_is_admitted_and_history_is_offered(app, panel):
    assert ask(app, "who insures the mower against earthquakes").startswith(NOT_FOUND)
    assert panel.gate.isVisible()


def test_joined_items_are_listed_without_their_markers(app, vault, panel):
    vault.write({"kiln.md": "## Kiln rules\n\n- Wear gloves\n- Open the vent\n"})
    app.until(lambda: "gloves" in ask(app, "what are the rules for the kiln"))
    assert texts(panel.hits)[0].endswith("Wear gloves · Open the vent")


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("- [Glazes](recipes.md) for the kiln\n", "Glazes for the kiln"),
        ("- [Glazes](kiln.md) that we use\n", "[Glazes](kiln.md) that we use"),
        ("---\ndescription: Our kiln\n---\n", "description: Our kiln"),
    ],
)
def test_a_result_is_listed_without_markup_that_has_no_match(app, vault, text, listed):
    panel = app.open(vault.write({"a.md": text})).act("Go: Search or ask").settle().window.query
    ask(app, "kiln")
    assert texts(panel.hits)[0].strip().endswith(listed)


def test_one_click_brings_search_by_meaning(hub, app, panel):
    assert ask(app, PARAPHRASE).startswith("No record")
    bar = open_search_preferences(app).meaning
    assert f"{OFFERS[0].megabytes} MB" in bar.download.text()
    bar.download.click()
    app.until(lambda: "allergic to peanuts" in panel.text.toPlainText())
    assert not bar.download.isVisible()

    bar.menu.actions()[-1].trigger()
    app.until(lambda: not panel.answer.hits)
    assert (installed_model(), bar.download.isVisible()) == (None, True)


def test_a_download_shows_its_progress_and_can_be_cancelled(hub, app, panel):
    hub.fail("stalls")
    dialog, bar = open_search_preferences(app), panel.meaning
    assert not bar.isVisible()
    dialog.meaning.download.click()
    app.until(lambda: dialog.meaning.progress.value() > 5)
    dialog.reject()
    assert bar.progress.isVisible()
    assert bar.text.text().endswith("of 24 MB")
    assert "new blade" in ask(app, "what does the mower need")
    bar.cancel.click()
    assert (installed_model(), draft_folder().exists()) == (None, False)
    assert not bar.isVisible()
    offer = open_search_preferences(app).meaning
    assert (offer.download.isVisible(), offer.problem.isVisible()) == (True, False)


def test_a_cut_download_is_explained_and_search_goes_on(hub, app, panel):
    hub.fail("cut")
    dialog = open_search_preferences(app)
    dialog.meaning.download.click()
    app.until(dialog.meaning.problem.isVisible)
    assert "cut short" in dialog.meaning.problem.text()
    dialog.reject()
    assert panel.meaning.problem.isVisible()
    assert "cut short" in panel.meaning.problem.text()
    assert "new blade" in ask(app, "what does the mower need")


def test_a_wrong_folder_is_explained_and_a_right_one_is_used(app, vault, panel, model_files):
    def choose(folder):
        bar.menu.actions()[len(OFFERS)].trigger()
        dialog = app.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(folder))
        dialog.accept()

    bar = open_search_preferences(app).meaning
    choose(vault.path)
    app.until(lambda: "it must have tokenizer.json" in bar.problem.text())
    choose(model_files)
    app.until(lambda: "allergic to peanuts" in ask(app, PARAPHRASE))
    assert (bar.problem.isVisible(), panel.meaning.problem.isVisible()) == (False, False)


def test_a_word_that_is_looked_up_is_not_shown_twice(app, vault):
    panel = app.open(vault.write({"notes.md": "- Ana is allergic to peanuts\n"})).act("Go: Search or ask").window.query
    ask(app, "peanuts")
    assert (panel.text.isVisible(), len(panel.hits.rows)) == (False, 1)
    ask(app, "what is Ana allergic to?")
    assert panel.text.isVisible()
