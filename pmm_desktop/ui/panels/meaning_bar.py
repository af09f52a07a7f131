"""The bar that installs search by meaning, in Preferences. Under Search it only shows progress and problems."""

from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtWidgets import QFrame, QMenu, QProgressBar

from pmm_desktop.models.catalog import DOWNLOADING, OFFERS, ModelError, installed_model
from pmm_desktop.problems import Progress
from pmm_desktop.ui.dialogs.dialog import choose_folder
from pmm_desktop.ui.installer import Installer
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import below, button, column, icon_button, label, named, row

ABOUT_MEANING = (
    "Also find what is put in other words. A model from Hugging Face does it, on this computer: "
    "none of your notes is sent."
)


class MeaningBar(QFrame):
    def __init__(self, state: WindowState, installer: Installer, *, is_an_offer: bool) -> None:
        super().__init__()
        self.installer, self._connection, self._is_an_offer = installer, state.connection, is_an_offer
        self.setProperty("class", "" if is_an_offer else "foot")
        self.text, self.about, self.problem = label(), label(ABOUT_MEANING, "quiet"), label("", "warning")
        self.download = button(f"Download ({OFFERS[0].megabytes} MB)", lambda: self.installer.install(OFFERS[0].name))
        self.download.setToolTip(f"{OFFERS[0].title}: {OFFERS[0].name}, from Hugging Face")
        self.cancel = button("Cancel", self.installer.cancel)
        self.progress = named("Progress of search by meaning", QProgressBar(textVisible=False))
        self.menu = QMenu(self, toolTipsVisible=True)
        for offer in OFFERS:
            title = f"{offer.title} ({offer.megabytes} MB)"
            self.menu.addAction(title, partial(self.installer.install, offer.name)).setToolTip(offer.name)
        self.menu.addAction("Use a model in a folder…", self._choose_folder)
        self._remove = self.menu.addAction("Remove the model", self.installer.remove)
        self.more = icon_button("ellipsis", "Models for search by meaning", lambda: self.menu.popup(below(self.more)))
        controls = row(self.text, self.download, self.cancel, self.more)
        self.setLayout(
            column(controls, self.progress, self.about, self.problem, margin=0 if is_an_offer else 10, spacing=4)
        )
        connection = state.connection
        for change in (installer.progressed, installer.finished, connection.encoding_changed, state.vault_changed):
            change.connect(self._update)
        self._update()

    def _choose_folder(self) -> None:
        choose_folder(self, "Choose the folder of an embedding model", Path.home(), self.installer.install)

    def _update(self) -> None:
        installing, encoding = self.installer.progress, self._connection.encoding
        model, damage = None, ""
        try:
            model = installed_model()
        except ModelError as error:
            damage = str(error)
        progress = installing
        if installing:
            is_download = installing.task == DOWNLOADING
            text = f"Downloading: {installing.done} of {installing.total} MB" if is_download else f"{installing.task}…"
        elif model and encoding.total:
            progress = Progress("", encoding.done, encoding.total)
            text = f"By meaning: {encoding.done:,} of {encoding.total:,} files so far"
        elif model and not encoding.problem:
            text = "Searching by meaning too" + ("" if model.is_multilingual else ", in English")
        else:
            text = "Search by meaning"
        is_offered = not installing and (not model or bool(encoding.problem))
        problem = "" if installing else self.installer.problem or damage or (encoding.problem if model else "")
        self.text.setText(text)
        self.text.setToolTip(escape(model.description) if model else ABOUT_MEANING)
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.about.setVisible(self._is_an_offer and not problem)
        self.download.setVisible(is_offered)
        self.cancel.setVisible(bool(installing))
        self.more.setVisible(not installing)
        self._remove.setVisible(bool(model or damage))
        self.progress.setVisible(bool(progress))
        if not self._is_an_offer:
            self.setVisible(bool(progress or problem))
        if progress:
            self.progress.setMaximum(progress.total)
            self.progress.setValue(progress.done)
