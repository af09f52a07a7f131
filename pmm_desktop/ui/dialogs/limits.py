"""The Preferences tab for the app's figures on how much memory each agent loads. No agent's own setting is changed."""

from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from pmm_desktop.agents import DEFAULT_PROFILES
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.ui.widgets import STRETCH, button, column, form, label, line_edit, row

_AMOUNTS = {
    "max_lines": "&Lines of a file",
    "max_bytes": "&Bytes of a file",
    "max_characters": "C&haracters of a file",
    "total_characters": "Characters in &all",
    "head_percent": "&Percent kept from the top",
}


class LimitsForm(QWidget):
    def __init__(self, profiles: tuple[LoadProfile, ...], first: str) -> None:
        """Build the form. It opens on the limits of the agent named `first`, if `profiles` has that agent."""
        super().__init__()
        self.profiles = profiles
        self.agent = QComboBox()
        self.checked = label("", "quiet")
        self.files = line_edit("Files loaded")
        self.amounts = {field: QSpinBox(maximum=100 if "percent" in field else 10**8) for field in _AMOUNTS}
        fields = form({"A&gent": self.agent, "&Files, in order": self.files})
        for field, box in self.amounts.items():
            box.setSpecialValueText("" if "percent" in field else "No limit")
            box.valueChanged.connect(self._take)
            fields.addRow(_AMOUNTS[field], box)
        hint = label(
            "Context and the Inbox go by these limits. One that you change counts in place of the agent's own "
            "setting, which is left as it is. OpenClaw also has a fixed limit for USER.md.",
            "quiet",
        )
        foot = row(self.checked, button("Restore defaults", self._restore))
        self.setLayout(column(hint, fields, foot, STRETCH, margin=10))
        self.files.textEdited.connect(self._take)
        self.agent.activated.connect(self._fill)
        self.agent.addItems([profile.name for profile in profiles])
        self.agent.setCurrentText(first)
        self._fill()

    def _restore(self) -> None:
        self.profiles = DEFAULT_PROFILES
        self.agent.clear()
        self.agent.addItems([profile.name for profile in self.profiles])
        self._fill()

    def _fill(self) -> None:
        for profile in self.profiles[self.agent.currentIndex() :][:1]:
            self.files.setText(", ".join(profile.files))
            self.files.setCursorPosition(0)
            self.checked.setText(f"As of {profile.checked}")
            for field, box in self.amounts.items():
                box.blockSignals(True)
                box.setValue(getattr(profile, field))
                box.blockSignals(False)

    def _take(self) -> None:
        changes = {field: box.value() for field, box in self.amounts.items()}
        files = tuple(name.strip() for name in self.files.text().split(",") if name.strip())
        changed = partial(replace, files=files, checked=date.today().isoformat(), **changes)
        chosen = self.agent.currentIndex()
        self.profiles = tuple(changed(profile) if at == chosen else profile for at, profile in enumerate(self.profiles))
