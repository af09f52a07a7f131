"""The tabs below a note: its history or that of the chosen line, the sessions that used it, and its links."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget

from pmm_desktop.changes.change_list import ChangeRow
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.reader.extract import Extract, Version
from pmm_desktop.text.passage import Passage, Reference
from pmm_desktop.text.phrasing import day_text
from pmm_desktop.ui.panels.excerpts import change_badge, change_excerpt
from pmm_desktop.ui.panels.rows import Row, RowList, span
from pmm_desktop.ui.panels.session_text import author_html, visit_html
from pmm_desktop.ui.widgets import flat_button, holder, named, row


class AboutTabs(QTabWidget):
    #: Carries the target of the row that the user clicked.
    followed = Signal(object)

    def __init__(self, correct_line: Callable[[], object], delete_line: Callable[[], object]) -> None:
        super().__init__()
        self.life, self.visits = RowList("History"), RowList("Sessions")
        self.links, self.backlinks = RowList("Links"), RowList("Backlinks")
        for rows in (self.life, self.visits, self.links, self.backlinks):
            self.addTab(rows, rows.accessibleName())
            rows.confirmed.connect(self.followed)
        named("About this note", self.tabBar()).setUsesScrollButtons(False)
        self.delete_line = flat_button("Delete this line", "Delete the chosen line, with what is under it", delete_line)
        self.correct_line = flat_button("Correct…", "Correct the chosen line, here and in its copies", correct_line)
        self._for_the_line = holder(row(self.correct_line, self.delete_line, spacing=0))
        self.setCornerWidget(self._for_the_line, Qt.Corner.TopRightCorner)

    def show_extract(self, extract: Extract) -> None:
        visits = extract.use.visits if extract.use else []
        file = extract.place.file
        self.visits.show_rows(
            [Row(visit_html(visit), Passage(file, revision=visit.revision), is_html=True) for visit in visits]
        )
        self.setTabVisible(self.indexOf(self.visits), bool(visits))
        for rows, references in ((self.links, extract.links), (self.backlinks, extract.backlinks)):
            rows.show_rows(list(map(_reference, references)))
            self.setTabText(self.indexOf(rows), f"{rows.accessibleName()} {len(references)}")
            self.setTabVisible(self.indexOf(rows), bool(references))
        self.show_life(extract)

    def show_life(self, extract: Extract) -> None:
        """List the changes to the chosen line or, if none is chosen, to the note."""
        self.setTabText(0, f"History of line {extract.marked.line:,}" if extract.marked else "History")
        self._for_the_line.setVisible(bool(extract.marked and not extract.place.revision))
        if not extract.marked:
            rows = [_version(version) for version in extract.versions]
            self.life.show_rows(rows, "No history of this note is known yet.")
            return
        names = ", ".join(extract.marked.attributions)
        rows = [Row(f"{span('quiet', 'Attributed to')} {span('', names)}", is_html=True)] if names else []
        rows += [
            Row(_event(change, is_first=not at), change.place, is_html=True) for at, change in enumerate(extract.life)
        ]
        self.life.show_rows(rows, "No history of this line is known yet.")


def _reference(reference: Reference) -> Row:
    return Row(reference.title, reference.target, trailing=reference.detail, hint=reference.title)


def _version(version: Version) -> Row:
    is_plain = version.deed == "Changed" and version.message
    text = version.message if is_plain else " · ".join(filter(None, (version.deed, version.message)))
    hint = f"{version.name}: {version.message}"
    return Row(text, version.place, trailing=day_text(version.day), hint=hint)


def _event(change: ChangeRow, *, is_first: bool) -> str:
    is_birth = change.kind is ChangeKind.ADDED
    birth = "Written again" if not is_first else "First seen" if change.is_first_seen else "First written"
    badge = f"<b>{span('added', birth)}</b>" if is_birth else change_badge(change)
    about = " · ".join(
        filter(None, (day_text(change.day), change.revision_name, change.author and f"by {change.author}"))
    )
    origin = span("", f"from {change.route[0]}") if change.route and change.kind is ChangeKind.MOVED else ""
    author = author_html(change.session) if change.session else ""
    # A revision that is no commit has a message that only names the file.
    message = span("", change.message) if change.revision_name.startswith("commit") else ""
    detail = message if is_birth else origin or change_excerpt(change)
    return "<br>".join(filter(None, (f"<small>{badge}</small> {span('small', about)}", detail, author)))
