"""What can be done with text that is gone, besides restoring it."""

from pathlib import PurePosixPath

from PySide6.QtGui import QGuiApplication

from pmm_desktop.changes.change_list import ChangeRow
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Choices
from pmm_desktop.ui.saving import save_as


def choices_for(panel: Panel, change: object) -> Choices:
    if not isinstance(change, ChangeRow):
        return []
    if not (was := change.was):
        return [("Copy text", lambda: copy_text(change.place))]
    return [
        ("Copy the old text", lambda: copy_text(was)),
        ("Save the old version as…", lambda: save_version(panel, was)),
    ]


def copy_text(place: Passage) -> None:
    QGuiApplication.clipboard().setText(place.text)


def save_version(panel: Panel, place: Passage) -> None:
    name = f"{PurePosixPath(place.file).stem}-{place.revision[:7] or 'now'}.md"
    save_as(panel, panel.state, name, "Markdown (*.md)", Call(features.reader.browsing.content, place))
