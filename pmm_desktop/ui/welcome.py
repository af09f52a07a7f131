"""What the window shows while it has no vault."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QWidget

from pmm_desktop.agents import usual_vaults
from pmm_desktop.parsing.text import display_name
from pmm_desktop.ui.opener import Opener
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.widgets import STRETCH, button, column, holder, label, row


class Welcome(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self._opener = opener
        icon = QLabel()
        icon.setPixmap(QGuiApplication.windowIcon().pixmap(84, 84))
        words = (
            icon,
            label("Drop your agent's memory folder here", "headline"),
            label(
                "See what it knows, when it learned it, and what it has lost.\n"
                "Works with Claude Code, OpenClaw, Codex, PMM and others, and any folder of markdown.",
                "quiet",
            ),
        )
        for part in words:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.choose, self.demo = button("Choose a folder…", opener.choose), button("Explore the demo", opener.open_demo)
        self.found = RowList("Vaults on this computer")
        self.found.confirmed.connect(opener.open)
        zone = holder(column(*words, row(STRETCH, self.choose, self.demo, STRETCH), margin=34, spacing=14), "dropzone")
        content = holder(column(zone, self.found, spacing=16))
        content.setFixedWidth(580)
        layout = column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margin=16)
        self.setLayout(layout)
        self.setFocusProxy(self.choose)

    def look_for_vaults(self) -> None:
        recent = [("Recent", folder) for folder in self._opener.recent]
        places = {
            folder: kind for kind, folder in [*recent, *((found.agent.name, found.folder) for found in usual_vaults())]
        }
        rows = [
            Row(f"<b>{span('', kind)}</b> &nbsp;{span('quiet', tidy_path(folder))}", folder)
            for folder, kind in places.items()
        ]
        self.found.show_rows([Row(span("quiet", "On this computer")), *rows])
        self.found.setVisible(bool(rows))
        self.found.setFixedHeight(min(len(rows) + 1, 7) * (self.fontMetrics().height() + 14))


def tidy_path(folder: Path) -> str:
    home = Path.home()
    return display_name(str(Path("~", folder.relative_to(home)) if folder.is_relative_to(home) else folder))
