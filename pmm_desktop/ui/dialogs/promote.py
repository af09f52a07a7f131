"""The dialog that turns a recurring phrase into a project with its own pocket (a category of files)."""

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from pmm_desktop.files.settings import FILE_NAME, Pocket
from pmm_desktop.graph.attention.candidates import CONVINCING_SESSIONS, Candidate
from pmm_desktop.graph.attention.pockets import matcher
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count, days_text
from pmm_desktop.ui.dialogs.color_box import ColorBox
from pmm_desktop.ui.dialogs.dialog import Dialog
from pmm_desktop.ui.settings_editor import SettingsEditor
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import form, label, line_edit, lines_of, named

_MOST_PREVIEWED = 300


class PromoteDialog(Dialog):
    def __init__(self, parent: QWidget, state: WindowState, candidate: Candidate, editor: SettingsEditor) -> None:
        super().__init__(parent, "Promote to a project")
        self._state, self._editor, self._phrase = state, editor, candidate.recurring.phrase
        days, journals = candidate.recurring.days, candidate.recurring.journals
        evidence = f"“{self._phrase}” has {count(len(candidate.files), 'note')}"
        evidence += f", and came up on {count(len(days), 'day')} ({days_text(days[0], days[-1])})." if days else "."
        latest = ", ".join(path.rpartition("/")[2] for path in journals[-4:])
        covered = matcher(candidate.pocket.patterns)
        others = [path for path in candidate.files if not covered.match(path)]
        beside = f"Also used with it: {', '.join(others[:6])}" if others else ""
        details = "\n".join(filter(None, (latest and f"Latest journals: {latest}", beside)))
        caution = f"With fewer than {CONVINCING_SESSIONS} sessions, this may be chance and not a lasting project."
        self.caution = label(caution, "warning")
        self.name = line_edit("Name", text=candidate.pocket.name)
        self.color = ColorBox(candidate.pocket.color)
        self.patterns = QPlainTextEdit("\n".join(candidate.pocket.patterns), tabChangesFocus=True)
        self.patterns.setPlaceholderText("One a line, such as projects/garden/ or notes/garden-*.md")
        self.patterns.setMaximumHeight(84)
        self.matched = label("", "quiet")
        self.preview = named("Files that match", QListWidget())
        fields = form({"&Name": self.name, "&Colour": self.color, "&Files": self.patterns})
        heading = label(evidence, "title"), label(details, "quiet"), self.caution
        saved = label(f"It is saved in {FILE_NAME} in this project's folder, and can be undone.", "quiet")
        self.lay_out(*heading, fields, self.matched, self.preview, saved, confirm="Promote", size=(520, 480))
        self.caution.setVisible(len(days) < CONVINCING_SESSIONS)
        self.patterns.textChanged.connect(self._find_matches)
        self._find_matches()

    def submit(self) -> None:
        pocket = Pocket(self.name.text().strip(), self.color.color, lines_of(self.patterns))
        call = Call(features.repair.settings.promote, self._phrase, pocket)
        self._editor.change(f"Promoted {pocket.name}.", call, self)

    def _find_matches(self) -> None:
        call = Call(features.graph.attention.of_vault.matching, list(lines_of(self.patterns)))
        self._state.connection.ask("preview", call, then=self.while_open(self._show_matches))

    def _show_matches(self, paths: list[str]) -> None:
        some = f"{count(len(paths), 'file')} will take this colour:"
        self.matched.setText(some if paths else "No file matches, so only sessions will be grouped.")
        self.preview.clear()
        self.preview.addItems(paths[:_MOST_PREVIEWED])
