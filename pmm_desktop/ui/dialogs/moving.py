"""The dialogs that move text: a memory to another project, all of a stranded memory, and a section out of its file."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QWidget

from pmm_desktop.agents import BY_ID
from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.agents.naming import EVERY_PROJECT_NAME, from_home
from pmm_desktop.repair.repairs import AddToGlobal, Leaving, MoveSection, Remember, Repair, TakeNotes
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.ui.dialogs.dialog import choose_folder
from pmm_desktop.ui.dialogs.repair import Done, RepairDialog, Repairs
from pmm_desktop.ui.projects import Project, Projects
from pmm_desktop.ui.widgets import button, form, label, named, row

#: A place's title, and the function that gives the repairs which move the text there.
Destination = tuple[str, Callable[[], Repairs]]


class DestinationDialog(RepairDialog):
    """Previews a move to whichever place is chosen from a list."""

    def __init__(
        self,
        parent: QWidget,
        projects: Projects,
        done: Done,
        destinations: Sequence[Destination],
        *,
        title: str,
        about: str,
        other: Callable[[], object] | None = None,
    ) -> None:
        """With `other`, there is a button that calls it, to choose a place that is not listed."""
        places = named("Destination", QComboBox())
        fields = row(form({"&To": places}), *([button("Another folder…", other)] if other else []))
        fields.setStretch(0, 1)
        super().__init__(parent, projects, {}, done, fields, label(about, "quiet"), title=title, verb="Move")
        self.destinations, self._destinations = places, list(destinations)
        places.currentIndexChanged.connect(lambda at: self.work_out(self._destinations[at][1]()))
        places.addItems([name for name, _ in destinations])

    def add(self, destination: Destination) -> None:
        self._destinations.append(destination)
        self.destinations.addItem(destination[0])
        self.destinations.setCurrentIndex(self.destinations.count() - 1)


def global_root(project: Project) -> Path | None:
    """The root of the vault that records the global file of a project's agent, if the agent has one."""
    agent = BY_ID[project.card.seat.agent] if project.card else None
    root = agent.global_vault(Path.home()) if agent and agent.global_file(Path.home()) else None
    return root.resolve() if root and root.is_dir() else None


def move_memory(parent: QWidget, projects: Projects, done: Done, origin: Project, memory: Leaving) -> RepairDialog:
    def to(root: Path, adding: Repair) -> Callable[[], Repairs]:
        return lambda: {root: [adding], origin.root: [memory.removal]}

    shared = global_root(origin)
    destinations = (
        [(EVERY_PROJECT_NAME, to(shared, AddToGlobal(memory.text)))] if shared and shared != origin.root else []
    )
    for other in _others(projects, origin, shared):
        adding = TakeNotes((memory.note,)) if memory.note and other.agent == origin.agent else Remember(memory.text)
        destinations.append((f"{other.name} ({other.agent})", to(other.root, adding)))
    about = "It leaves this project." if destinations else "There is no other project to move it to."
    return DestinationDialog(parent, projects, done, destinations, title="Move to", about=about)


def move_stranded(parent: QWidget, projects: Projects, done: Done, origin: Project, notes: TakeNotes) -> RepairDialog:
    made: list[Path] = []

    def to(memory: Path) -> Repairs:
        # Only a folder that exists can be opened. Claude Code makes this one too, in a project's first session.
        made.extend(folder for folder in (memory, memory.parent) if not folder.exists())
        with suppress(OSError):  # The preview then says that it can't be opened.
            memory.mkdir(parents=True, exist_ok=True)
        return {memory.resolve(): [notes]}

    def of_project(project: Path) -> Destination:
        return tidy_path(project), lambda: to(ClaudeCode.memory_place(project.resolve()))

    def tidy_up() -> None:
        for folder in made:
            with suppress(OSError):  # It has the notes.
                folder.rmdir()

    likely = [origin.stranding.project] if origin.stranding and origin.stranding.project else []
    others = (other.folder for other in _others(projects, origin, None) if other.agent == origin.agent)
    dialog = DestinationDialog(
        parent,
        projects,
        done,
        [of_project(project) for project in dict.fromkeys([*likely, *filter(None, others)])],
        title=f"Move the memory of {origin.name}",
        about="Choose the folder that the project is in now. Its history follows, and the old folder is left as it is.",
        other=lambda: choose_folder(dialog, "The project's folder", Path.home(), lambda at: dialog.add(of_project(at))),
    )
    dialog.finished.connect(tidy_up)
    return dialog


def move_section(
    parent: QWidget, projects: Projects, done: Done, root: Path, move: MoveSection, folders: dict[str, str]
) -> RepairDialog:
    """`folders` has the title of each folder that the section can go to, by its vault path."""

    def to(folder: str) -> Callable[[], Repairs]:
        return lambda: {root: [replace(move, folder=folder)]}

    destinations = [(from_home(title), to(folder)) for folder, title in folders.items()]
    about = "At its start the agent will be given only the link, and must choose to read the note."
    return DestinationDialog(parent, projects, done, destinations, title="Move out", about=about)


def _others(projects: Projects, origin: Project, shared: Path | None) -> list[Project]:
    """The projects that memory can move to, those of the same agent first."""
    others = (p for p in projects.shown if p.root not in (origin.root, shared) and not (p.stranding or p.trouble))
    return sorted(others, key=lambda other: (other.agent != origin.agent, other.agent, other.name.casefold()))
