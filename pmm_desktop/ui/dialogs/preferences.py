"""The Preferences dialog."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QSpinBox, QSystemTrayIcon, QTabWidget, QWidget

from pmm_desktop.agents import DEFAULT_PROFILES, load_profiles
from pmm_desktop.search.hits import MOST_SENT
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Refresh
from pmm_desktop.service.projects.wording import NO_TRAY
from pmm_desktop.storage.preferences import Endpoint
from pmm_desktop.ui.dialogs.dialog import Dialog, confirm
from pmm_desktop.ui.dialogs.limits import LimitsForm
from pmm_desktop.ui.dialogs.transcripts import ABOUT_TRANSCRIPTS
from pmm_desktop.ui.installer import Installer
from pmm_desktop.ui.panels.charts import data_size
from pmm_desktop.ui.panels.meaning_bar import MeaningBar
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.watching import TERMS, Watching, starts_at_login
from pmm_desktop.ui.widgets import STRETCH, Part, button, check_box, column, form, holder, label, line_edit, row

_THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
_SWITCHES = {
    "reduce_motion": "&Reduce motion",
    "single_click_opens": "A &single click opens a note in the graph",
    "software_rendering": "Dra&w without the graphics card (after a restart)",
}
_ABOUT_SNAPSHOTS = (
    "A private copy of a project's markdown is kept each time that it changes, so that text which git never had can "
    "still be found. Only what the app saw is kept: what is written and overwritten while nothing watches is lost. "
    "secrets.md, and any file that config.md protects, is never copied."
)
_ABOUT_PURGING = (
    "Erase from the snapshots every file that config.md seems to protect, and every file that seems to have been "
    "renamed to a protected one? File > Show problems lists them. Text that only the snapshots hold is lost for good."
)
_ABOUT_THE_CAP = "At the cap, busy files lose old versions first. Text that memory lost is kept."
_ABOUT_DROPPING = (
    "Bring this project's snapshots under the cap by dropping the oldest versions of its busiest files? Text that "
    "memory lost and that only those versions hold can then never be restored."
)
_ABOUT_THE_MODEL = (
    "Optional: an OpenAI-compatible server, such as Ollama or llama.cpp. Write, in Search, sends it your question and "
    f"the first {MOST_SENT} results. Ask the agent can send it a task, and first shows you all that it would send. "
    "Nothing else of your notes is ever sent anywhere."
)


class PreferencesDialog(Dialog):
    def __init__(
        self, parent: QWidget, state: WindowState, watching: Watching, installer: Installer, tab: str = ""
    ) -> None:
        super().__init__(parent, "Preferences")
        self._state, self._watching = state, watching
        self.limits = LimitsForm(load_profiles(state.preferences), state.connection.identity.agent)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._general(), "General")
        self.tabs.addTab(self._background(), "Watching")
        self.tabs.addTab(self._history(), "History")
        self.tabs.addTab(self.limits, "Load limits")
        self.meaning = MeaningBar(state, installer, is_an_offer=True)
        self.tabs.addTab(self._models(), "Models")
        self.tabs.setCurrentIndex(
            max((at for at in range(self.tabs.count()) if self.tabs.tabText(at) == tab), default=0)
        )
        self.lay_out(self.tabs, confirm="Save", size=(560, 400))

    def submit(self) -> None:
        url = self.url.text().strip()
        if url and not url.startswith(("http://", "https://")):
            self.refuse("The server's address must begin with http:// or https://.")
            return
        self._state.prefer(
            theme=self.theme.currentData(),
            notifications=self.notifies.isChecked(),
            snapshot_cap_mb=self.cap.value(),
            endpoint=Endpoint(url, self.model.text().strip(), self.key_variable.text().strip()),
            load_profiles=None if self.limits.profiles == DEFAULT_PROFILES else self.limits.profiles,
            **{field: box.isChecked() for field, box in self.switches.items()},
        )
        self._state.prefer_for_vault(snapshots=self.snapshots.isChecked(), always_recall=self.always_recall.isChecked())
        if (
            self.watches.isChecked() or self._state.preferences.watching
        ):  # Leaving it off doesn't decline the first offer.
            self._watching.choose(is_on=self.watches.isChecked(), at_login=self.at_login.isChecked())
        if self.transcripts.isChecked() or self._state.preferences.transcripts:
            self._state.prefer(transcripts=self.transcripts.isChecked())
        self._state.connection.send(Refresh())
        self.accept()

    def _general(self) -> QWidget:
        self.theme = QComboBox()
        for name, title in _THEMES.items():
            self.theme.addItem(title, name)
        self.theme.setCurrentIndex(self.theme.findData(self._state.preferences.theme))
        preferences = self._state.preferences
        self.switches = {field: check_box(title, getattr(preferences, field)) for field, title in _SWITCHES.items()}
        return _page(form({"&Theme": self.theme}), *self.switches.values())

    def _background(self) -> QWidget:
        preferences, has_tray = self._state.preferences, QSystemTrayIcon.isSystemTrayAvailable()
        self.watches = check_box("&Watch every project", bool(preferences.watching))
        self.at_login = check_box("Start at &login", starts_at_login())
        self.notifies = check_box("Show &notifications", preferences.notifications)
        self.watches.toggled.connect(lambda is_on: self.at_login.setEnabled(is_on and has_tray))
        self.at_login.setEnabled(self.watches.isChecked() and has_tray)
        about = label(f"PMM Desktop can stay in the tray. {TERMS}" if has_tray else f"{NO_TRAY}\n\n{TERMS}", "quiet")
        self.transcripts = check_box("Read the agents' &transcripts", bool(preferences.transcripts))
        own_choice = label(f"{ABOUT_TRANSCRIPTS} A project's own choice, in File > Transcripts, comes first.", "quiet")
        return _page(about, self.watches, self.at_login, self.notifies, self.transcripts, own_choice)

    def _history(self) -> QWidget:
        own = self._state.vault_preferences
        self.snapshots = check_box("&Keep snapshots of this project", own.snapshots)
        self.always_recall = check_box("Search this project's &history without asking", own.always_recall)
        self.cap = QSpinBox(minimum=1, maximum=10**6, value=self._state.preferences.snapshot_cap_mb, suffix=" MB")
        self.size_taken = label("", "quiet")
        question = "Erase every snapshot of this project? Text that only they hold is lost for good."
        self.erase = button("&Erase all…", lambda: confirm(self, "Erase snapshots", question, "Erase", self._erase))
        purge = partial(confirm, self, "Erase copies of protected files", _ABOUT_PURGING, "Erase", self._purge)
        self.purge = button("Erase copies of p&rotected files…", purge)
        drop = partial(confirm, self, "Drop old lost text", _ABOUT_DROPPING, "Drop", self._drop)
        self.drop = button("&Drop old lost text…", drop)
        self.drop.setEnabled(False)
        self._size = 0
        self.cap.valueChanged.connect(self._offer_dropping)
        for part in (self.snapshots, self.always_recall, self.erase, self.purge):
            part.setEnabled(self._state.root is not None)
        self._measure()
        cap = form({"&Cap for each project": self.cap}), label(_ABOUT_THE_CAP, "quiet"), self.size_taken
        erasing = row(self.drop, STRETCH), row(self.erase, self.purge, STRETCH)
        return _page(label(_ABOUT_SNAPSHOTS, "quiet"), self.snapshots, *cap, *erasing, self.always_recall)

    def _models(self) -> QWidget:
        endpoint = self._state.preferences.endpoint
        self.url = line_edit("Server", "http://localhost:11434/v1", endpoint.url)
        self.model = line_edit("Model", "llama3.2", endpoint.model)
        hint = "The environment variable with its key, if it needs one"
        self.key_variable = line_edit("Key variable", hint, endpoint.key_variable)
        fields = form({"Ser&ver": self.url, "&Model": self.model, "&Key": self.key_variable})
        return _page(self.meaning, label("Your language model", "title"), label(_ABOUT_THE_MODEL, "quiet"), fields)

    def _measure(self, _result: None = None) -> None:
        def show(size: int) -> None:
            self.size_taken.setText(f"This project's snapshots take {data_size(size)}.")
            self._size = size
            self._offer_dropping()

        call, fail = Call(features.vault.snapshots.snapshot_size), self.while_open(self.size_taken.setText)
        self._state.connection.ask("snapshot size", call, then=self.while_open(show), otherwise=fail)

    def _offer_dropping(self) -> None:
        self.drop.setEnabled(self._size > self.cap.value() << 20)

    def _drop(self) -> None:
        self._shrink(Call(features.vault.snapshots.drop_lost_text, self.cap.value()))

    def _erase(self) -> None:
        self._state.prefer_for_vault(snapshots=self.snapshots.isChecked())
        self._shrink(Call(features.vault.erasing.erase_snapshots))

    def _purge(self) -> None:
        self._shrink(Call(features.vault.snapshots.purge_protected))

    def _shrink(self, call: Call[None]) -> None:
        self._state.connection.write(call, then=self.while_open(self._measure))


def _page(*parts: Part) -> QWidget:
    return holder(column(*parts, STRETCH, margin=10, spacing=10))
