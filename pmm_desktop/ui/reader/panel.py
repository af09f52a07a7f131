"""The Reader panel, which shows a note with its history and links, or edits it, or shows a subject's page."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QKeySequence
from PySide6.QtWidgets import QSplitter, QStackedWidget

from pmm_desktop.reader.extract import Extract
from pmm_desktop.reader.overview import SubjectRow
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.repair.repairs import ArchiveNote, Delete, DeleteNote, Rewrite
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.projects.same_rules import SameRule
from pmm_desktop.text.passage import NodeName, Passage, SubjectName, Target, WebAddress
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.dialogs.dialog import confirm
from pmm_desktop.ui.editor_program import open_file
from pmm_desktop.ui.panels.linked_text import LinkedText
from pmm_desktop.ui.panels.panel import Panel
from pmm_desktop.ui.panels.rows import Choice
from pmm_desktop.ui.panels.session_text import use_text
from pmm_desktop.ui.panels.subject_text import page_html
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.reader.about import AboutTabs
from pmm_desktop.ui.reader.editor import Editor
from pmm_desktop.ui.reader.head import Head
from pmm_desktop.ui.reader.preview import Preview
from pmm_desktop.ui.reader.text import ReaderText
from pmm_desktop.ui.reader.trail import Stop, Trail
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.saving import save_version
from pmm_desktop.ui.state import Place, WindowState
from pmm_desktop.ui.subject_menu import SubjectMenu
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import below, column, holder, on_key

_browsing = features.reader.browsing
_subject_page = features.reader.by_subject.subject_page
_note_source = features.repair.planning.note_source
_BLANK = Extract(Passage(""))
_NO_EDITOR = "No program is set to open markdown files. Choose one in your system's settings for default apps."
_CHANGED_MEANWHILE = "The agent has changed this note since you began. Saving keeps its changes too."
_IS_TODAYS = "This is as it is today. The graph shows an earlier day."


class ReaderPanel(Panel):
    title = "Reader"
    #: The Reader has something new, and should be brought into view.
    opened = Signal()
    closed = Signal()
    #: `path` has changed.
    shown = Signal()

    def __init__(self, state: WindowState, projects: Projects, menu: SubjectMenu, repairer: Repairer) -> None:
        super().__init__(state)
        #: The subject's page that is shown, or None while a note is shown.
        self.page: SubjectPage | None = None
        #: The note that has been asked for, until it is shown.
        self._awaited = ""
        #: The extract of the line that was last chosen in the note that is shown.
        self._line = _BLANK
        #: Whether the Reader came into sight only to edit, and so closes afterwards.
        self._closes_after_editing = False
        self._trail, self._projects, self._menu, self._repairer = Trail(), projects, menu, repairer
        self.head = Head(self.go, self.closed.emit)
        self.text, self.about, self.editor = ReaderText(), AboutTabs(self.correct_line, self.delete_line), Editor()
        self.page_text = LinkedText("Subject", margin=SIZES.margin)
        self._note = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        self._note.addWidget(self.text)
        self._note.addWidget(self.about)
        self._note.setSizes([440, 150])
        self.preview = Preview(self.editor, state.connection)
        self._editing = holder(layout := column(self.editor, self.preview, spacing=SIZES.gap))
        layout.setStretchFactor(self.editor, 3)
        layout.setStretchFactor(self.preview, 2)
        self._editing.setContentsMargins(SIZES.margin, 0, SIZES.margin, 0)
        self._stack = QStackedWidget()
        for part in (self._note, self.page_text, self._editing):
            self._stack.addWidget(part)
        self.setLayout(column(self.head, self._stack, spacing=0))
        self.setMinimumWidth(340)
        for source in (self.text.link_followed, self.about.followed, self.page_text.followed):
            source.connect(self.follow)
        self.text.entry_picked.connect(self._pick)
        self.text.forgetting_wanted.connect(repairer.forget)
        self.head.choices.listen_in(self.text)
        on_key(self, QKeySequence.StandardKey.Cancel, lambda: self._cancel() if self.is_editing else self.closed.emit())
        on_key(self, QKeySequence.StandardKey.Save, self.save)
        on_key(self.text, QKeySequence.StandardKey.Delete, self.delete_line)
        state.connection.background_changed.connect(self._follow_subjects)
        state.reading_wanted.connect(self.read)
        state.editing_wanted.connect(self.edit)
        state.selected.connect(self._follow_slider)
        state.place_changed.connect(self._show_head)
        state.leaving.connect(self._set_editing_aside)
        self.reset()

    @property
    def extract(self) -> Extract:
        return self.text.extract

    @property
    def path(self) -> str:
        """The note that is shown, or is about to be. Empty if there is none."""
        return self._awaited or self.extract.place.file

    @property
    def is_waiting(self) -> bool:
        return bool(self._awaited)

    @property
    def is_editing(self) -> bool:
        return self.editor.source is not None

    def reset(self) -> None:
        self._trail = Trail()
        self._show(_BLANK)

    def refresh(self) -> None:
        match self._trail.current:
            case Stop(Passage() as place, node):
                self.connection.ask_quietly("again", Call(_browsing.read, place, node), then=self._update)
            case Stop(SubjectName(name)):
                self.connection.ask("again", Call(_subject_page, name), then=self._update_page, otherwise=self._say)
        if source := self.editor.source:
            self.connection.ask_quietly("source again", Call(_note_source, source.path), then=self._compare_source)

    def follow_sight(self) -> None:
        if not self.is_in_sight:
            self._set_editing_aside()
        elif self.state.place is Place.NOTES and (self.state.root, self.path) in self.editor.drafts:
            self.edit(Passage(self.path))

    def restyle(self) -> None:
        self.text.show_extract(self.extract, in_place=True)
        self.editor.highlighter.restyle()
        if self.page:
            self._show_page(self.page, in_place=True)

    def read(self, target: Passage | NodeName | SubjectName) -> None:
        """Show a note, a graph node's note or a subject. Beside the graph, a note opens as of the slider's day."""
        step = self.state.revision_step if self.state.place.has_graph else None
        self._set_editing_aside()
        match target:
            case Passage() if step is not None and not (target.revision or target.line):
                self._ask(Call(_browsing.read_at_step, target, "", step), target.file)
            case Passage():
                self._ask(Call(_browsing.read, target), target.file)
            case NodeName(node):
                self._ask(Call(_browsing.read_node, node, step), node=node)
            case SubjectName(name):
                self.connection.ask("extract", Call(_subject_page, name), then=self._visit_page)

    def edit(self, place: Passage, *, at_the_view: bool = False) -> None:
        """Edit a note as it is today. The cursor is at `place` or, with `at_the_view`, where the user was reading."""
        is_shown = (self.extract.place.file, self.extract.place.revision) == (place.file, "")
        line = self.text.line_being_read if at_the_view and is_shown else place.line

        def begin(source: Rewrite) -> None:
            assert self.state.root
            self._set_editing_aside()
            self._closes_after_editing = not self.is_in_sight
            self.editor.begin(self.state.root, source, line)
            if (self.extract.place.file, self.extract.place.revision) != (place.file, ""):
                self._ask(Call(_browsing.read, Passage(place.file)), place.file)
            self._show_head()
            self.opened.emit()
            self.editor.setFocus()
            self.editor.centerCursor()

        self.connection.ask("source", Call(_note_source, place.file), then=begin)

    def save(self) -> None:
        if self.editor.is_changed:
            self._repairer.save(self.editor.rewrite, self.preview.plan, lambda _: self._stop_editing())
        elif self.is_editing:
            self._stop_editing()

    def choices_for(self, path: str) -> list[Choice]:
        """What can be done with one of today's notes."""
        marked = self.text.marked_place if path == self.extract.place.file else None
        return [
            Choice("Edit", partial(self.edit, Passage(path), at_the_view=True), "E"),
            Choice("Rename", partial(self._repairer.offer_renaming, path)),
            Choice("Move to…", partial(self._repairer.offer_moving, marked or Passage(path))),
            Choice("Archive", partial(self._repairer.offer, ArchiveNote(path))),
            Choice("Delete", partial(self._repairer.offer, DeleteNote(path))),
            Choice("Show in graph", partial(self.state.show_in_graph, marked or Passage(path)), is_rare=True),
            Choice("Open in another editor", partial(self.open_in_editor, path), is_rare=True),
        ]

    def run_choice(self, title: str) -> None:
        self.head.choices.run(title)

    def offer_corrections(self) -> None:
        if self.page:
            self._menu.offer(self.page.subject, below(self.head.choices))

    def follow(self, target: Target | SubjectRow) -> None:
        if isinstance(target, SubjectRow):
            self.state.show_subject(target)
        elif isinstance(target, WebAddress):
            QDesktopServices.openUrl(QUrl(target.url))
        else:
            self.read(target)
            if isinstance(target, NodeName) or not target.line:
                self.state.select(focus=target.id if isinstance(target, NodeName) else target.file, lit=())

    def go(self, offset: int) -> None:
        if self._trail.can_go(offset):
            self._set_editing_aside()
            stop = self._trail.go(offset)
            self.state.select(focus=stop.node, lit=())
            if isinstance(stop.target, Passage):
                self.connection.ask("extract", Call(_browsing.read, stop.target, stop.node), then=self._show)
            else:
                call = Call(_subject_page, stop.target.name)
                self.connection.ask("extract", call, then=self._show_page, otherwise=self._say)

    def delete_line(self) -> None:
        if (place := self.text.marked_place) and not place.revision:
            self._repairer.offer(Delete((place,)))

    def correct_line(self) -> None:
        if (place := self.text.marked_place) and not place.revision:
            self._repairer.offer_correcting(place)
        else:
            self.state.tell("First click the line of today's note that states the fact.")

    def open_in_editor(self, path: str) -> None:
        def start(location: str) -> None:
            open_file(location, self, lambda: self.state.complain(_NO_EDITOR))

        self.connection.ask("editor", Call(_browsing.location, path), then=start)

    def _ask(self, call: Call[Extract], path: str = "", node: str = "") -> None:
        def visit(extract: Extract) -> None:
            self._trail.arrive_at(Stop(extract.place, node))
            self.opened.emit()
            self._show(extract)
            if (self.state.root, extract.place.file) in self.editor.drafts and not extract.as_of:
                self.edit(Passage(extract.place.file))

        def fail(reason: str) -> None:
            self._awaited = ""
            self.state.complain(reason)

        self._awaited = path
        self.connection.ask("extract", call, then=visit, otherwise=fail)

    def _show_today(self) -> None:
        place = replace(self.extract.place, revision="")
        self._ask(Call(_browsing.read, place), place.file)

    def _cancel(self) -> None:
        if self.editor.is_changed:
            question = "What you typed has not been saved."
            confirm(self, "Discard the edit", question, "Discard", self._stop_editing, otherwise="Keep editing")
        else:
            self._stop_editing()

    def _stop_editing(self) -> None:
        self.editor.end(keeps_draft=False)
        self._show_head()
        self.closed.emit() if self._closes_after_editing or self.state.place is Place.NOTES else self.setFocus()

    def _set_editing_aside(self) -> None:
        if source := self.editor.source:
            if self.editor.is_changed:
                self.state.tell(f"Your edit of {source.path} is not saved. Open that note again to go on with it.")
            self.editor.end(keeps_draft=True)
            self._show_head()

    def _compare_source(self, now: Rewrite) -> None:
        if (source := self.editor.source) and now.path == source.path and now.base != source.base:
            self.head.say(_CHANGED_MEANWHILE)

    def _follow_subjects(self) -> None:
        if self.page:
            self.invalidate()

    def _follow_slider(self, changes: dict[str, object], by_page: bool) -> None:
        if "step" not in changes or not (self.is_in_sight and self.state.view.steps_are_revisions) or self.is_editing:
            return
        stop = self._trail.current
        if not (by_page and stop and isinstance(place := stop.target, Passage)):
            self._show_head()
            return

        def show(extract: Extract) -> None:
            # The line may be missing at this step and back at the next, so the trail keeps its text and number.
            self._trail.move_within(replace(place, revision=extract.place.revision))
            self._show(extract)

        self.connection.ask(
            "extract", Call(_browsing.read_at_step, place, stop.node, self.state.revision_step), then=show
        )

    def _visit_page(self, page: SubjectPage) -> None:
        self._trail.arrive_at(Stop(SubjectName(page.subject.name), page.subject.node))
        self.opened.emit()
        self._show_page(page)

    def _update_page(self, page: SubjectPage) -> None:
        if self.page and page != self.page:
            self._show_page(page, in_place=True)

    def _say(self, notice: str) -> None:
        self._show(replace(_BLANK, notice=notice))

    def _show_page(self, page: SubjectPage, *, in_place: bool = False) -> None:
        self._show(_BLANK, page=page)
        self.page_text.show_page(lambda links: page_html(links, page), in_place=in_place)

    def _update(self, extract: Extract) -> None:
        if extract.place.file == self.path and not self._awaited and extract != self.extract:
            self._show(extract, in_place=True)

    def _pick(self, place: Passage) -> None:
        self._trail.move_within(place)
        self._show_head()
        self.about.setCurrentWidget(self.about.life)
        self.connection.ask("life", Call(_browsing.read, place), then=self._show_line)

    def _show_line(self, extract: Extract) -> None:
        self._line = extract
        self.about.show_life(extract)
        self._show_head()

    def _show(self, extract: Extract, *, in_place: bool = False, page: SubjectPage | None = None) -> None:
        self.page, self._awaited, self._line = page, "", extract
        self.about.setVisible(bool(extract.blocks))
        self.about.show_extract(extract)
        self.text.show_extract(extract, in_place=in_place)
        self._show_head()
        if not in_place:
            self.shown.emit()

    def _show_head(self) -> None:
        head, extract, source = self.head, self.extract, self.editor.source
        shown = self._editing if source else self.page_text if self.page else self._note
        self._stack.setCurrentWidget(shown)
        self.first_stop = self.editor if source else self.page_text if self.page else self.text
        head.back.setEnabled(self._trail.can_go(-1))
        head.forward.setEnabled(self._trail.can_go(1))
        head.close_button.setVisible(self.state.place is not Place.NOTES)
        if source:
            choices = [Choice("Save", self.save, is_primary=True), Choice("Cancel", self._cancel)]
            title = extract.title if extract.place.file == source.path else ""
            head.show_note(source.path, title, "", choices)
            head.say(_CHANGED_MEANWHILE * (head.note.text() == _CHANGED_MEANWHILE))
            return
        path, is_past = extract.place.file, self.state.place.has_graph and self.state.revision_step is not None
        if self.page:
            head.show_note("Subject", self.page.subject.name, "", [Choice("Correct…", self.offer_corrections)])
        else:
            choices = self.choices_for(path) if extract.role else []
            if extract.as_of and extract.blocks:
                save_as = partial(save_version, self, self.state, extract.place)
                choices.append(Choice("Save this version as…", save_as, is_rare=True))
            about = _loading_text(self._line), use_text(extract.use) if extract.use else ""
            head.show_note(path, extract.title, " ".join(filter(None, about)), choices)
        if lines := extract.unloaded:
            cut = f"Shaded lines ({lines.first:,}–{lines.last:,}) never reach the agent: {lines.reason}."
            head.say(f"{cut} {_IS_TODAYS}" if is_past else cut, is_caution=True)
        elif extract.as_of or is_past:
            today = Choice("Show today's", self._show_today) if extract.as_of and extract.role else None
            head.say(extract.as_of or _IS_TODAYS, today)
        elif rule := self._same_rule():
            keep = Choice("Keep it once…", partial(self._repairer.offer_keeping_once, rule))
            head.say(f"The same rule is in {count(len(rule.places) - 1, 'other project')}.", keep)
        else:
            head.say("")

    def _same_rule(self) -> SameRule | None:
        """The note's rule, or that of its chosen line, if other projects have it too."""
        path, line = self.extract.place.file, self._line.marked.line if self._line.marked else 0
        for rule in self._projects.same_rules() if path and self.state.root else ():
            places = rule.places.get(self.state.root or Path(), [])
            if any(own.place.file == path and (own.is_note or own.place.line == line) for own in places):
                return rule
        return None


def _loading_text(extract: Extract) -> str:
    """Say whether the agent is given the chosen line or, with none, the note."""
    if not extract.loads:
        return ""
    words = f"Line {extract.marked.line:,} is {extract.loads.words.lower()}" if extract.marked else extract.loads.words
    elsewhere = " Its history is in the project that records it." * extract.is_borrowed
    return f"{words} · {extract.reason}.{elsewhere}"
