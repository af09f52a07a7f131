"""The form for the limits of what each agent loads."""

from datetime import date

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from pmm_desktop.agents import DEFAULT_PROFILES
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.ui.widgets import STRETCH, button, column, label, line_edit, row

_AMOUNTS = {
    "max_lines": "&Lines of a file",
    "max_bytes": "&Bytes of a file",
    "max_characters": "C&haracters of a file",
    "total_characters": "Characters in &all",
    "head_percent": "&Percent kept from the top",
}


class LimitsForm(QWidget):
    def __init__(self, profiles: tuple[LoadProfile, ...], first: str) -> None:
        """It opens on the profile with the name `first`, if there is one."""
        super().__init__()
        self.profiles = profiles
        self.agent = QComboBox()
        self.checked = label("", "quiet")
        self.files = line_edit("Files loaded")
        self.amounts = {field: QSpinBox(maximum=100 if "percent" in field else 10**8) for field in _AMOUNTS}
        form = QFormLayout()
        form.addRow("A&gent", self.agent)
        form.addRow("&Files, in order", self.files)
        for field, box in self.amounts.items():
            box.setSpecialValueText("" if "percent" in field else "No limit")
            box.valueChanged.connect(self._take)
            form.addRow(_AMOUNTS[field], box)
        hint = label(
            "The budget and Health measure by these limits. One that you change counts in place of the agent's own "
            "setting, which is left as it is. OpenClaw also has a fixed limit for USER.md.",
            "quiet",
        )
        self.setLayout(
            column(hint, form, row(self.checked, button("Restore defaults", self._restore)), STRETCH, margin=10)
        )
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
        self.profiles = tuple(
            replace(profile, files=files, checked=date.today().isoformat(), **changes)
            if at == self.agent.currentIndex()
            else profile
            for at, profile in enumerate(self.profiles)
        )
