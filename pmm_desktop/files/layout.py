"""The rules for which of a vault's files the app reads, and each one's role. Today's rules apply to history too."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent, Role, is_outside, is_stock
from pmm_desktop.agents.folder import ReadText
from pmm_desktop.agents.gathering import folder_text
from pmm_desktop.agents.journals import TOP_FOLDERS, Journals
from pmm_desktop.agents.limits import Allowance, Unloaded
from pmm_desktop.agents.naming import from_home
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.source import Place, Source
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.resolve import Resolver

MAX_FILE_BYTES = 16 * 2**20
MAX_FILES = 100_000
MAX_DEPTH = 100

_NEVER_READ = (
    ".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".pytest_cache",
    ".vscode", ".idea", ".history", ".trash", ".trashes", ".stversions",
)  # fmt: skip
_USUAL_INNER_FOLDERS = ("rules/", ".claude/rules/")
_SKIPPED_ENDINGS = tuple(f"/{folder}" for folder in (*_NEVER_READ, *agents.SKIPPED_FOLDERS))


class Layout(Struct, frozen=True, dict=True):
    root: Path
    agent: Agent = Notes()
    #: Whether the vault is a code project of PMM's, of which only the agent's own folder is scanned.
    is_code_project: bool = False
    #: The vault's display name: its agent's own name, or its project's.
    name: str = ""
    journals: Journals = Journals()
    #: The forgotten text, which is removed from every version of every file as it is read.
    redaction: Redaction = Redaction()
    #: The folder that the agent works in, if it has one.
    project: Path | None = None
    #: Whether the root is not scanned at all, so that the vault has only its agents' sources.
    has_only_sources: bool = False
    #: The other agents that work in the project.
    guests: tuple[Agent, ...] = ()

    @property
    def agents(self) -> tuple[Agent, ...]:
        return self.agent, *self.guests

    @cached_property
    def outside(self) -> dict[str, Source]:
        """The sources that the app reads and the scan of the root doesn't find, by their absolute paths."""
        listed = (pair for agent in reversed(self.agents) for pair in agent.source_at.items())
        return {path: source for path, source in listed if is_outside(path)}

    @cached_property
    def source_folders(self) -> list[str]:
        """The outside folders that git's history is read in: those that hold a recorded source, and those above."""
        places = (place for agent in self.agents for place in agent.source_places if not place.keeper)
        ends = [path for path, source in self.outside.items() if not source.keeper]
        # The last of a project's files may be deleted, and is still part of its history.
        ends += [f"{place.folder}{inner}" for place in places if place.is_loaded for inner in _USUAL_INNER_FOLDERS]
        return sorted({path[: at + 1] for path in ends for at, character in enumerate(path) if character == "/"})

    def short_name(self, location: str) -> str:
        """Return a file's absolute path as the user knows it: from the vault's root, its project or the home folder."""
        folders = (self._root_text, *([folder_text(self.project)] if self.project else []))
        is_global = self.has_only_sources and not self.project
        inside = (location.removeprefix(folder) for folder in folders if location.startswith(folder) and not is_global)
        return next(inside, from_home(location))

    def keeper_of(self, path: str) -> Path | None:
        """Return the root of the vault that records and reports a file, if that is another vault."""
        found = (self.outside.get(path) or self._place_of(path)) if is_outside(path) else None
        return Path(found.keeper) if found and found.keeper else None

    def records(self, path: str) -> bool:
        """Return whether a file is part of this vault's snapshots and history."""
        return self.covers(path) and not self.keeper_of(path)

    def enters(self, folder: str) -> bool:
        """Return whether the scan goes into `folder`, given that it has reached the folder's parent."""
        if self.is_code_project and not self.is_own(f"{folder}/") and folder.lower() not in TOP_FOLDERS:
            return False
        return not is_skipped(folder) and folder.count("/") < MAX_DEPTH

    def lists(self, path: str) -> bool:
        """Return whether a file counts as a note, even if it is protected. Assumes that its folder is not skipped."""
        is_markdown = path[-3:].lower() == ".md" and not path.rpartition("/")[2].startswith(("._", ".#"))
        if not is_markdown or not self.is_code_project:
            return is_markdown
        # A journal shows that the folder is more than a code project.
        return self.is_own(path) or ("/" in path and bool(self.journal_date(path)))

    def covers(self, path: str) -> bool:
        """Return whether the vault has the file at `path` whenever that exists."""
        if is_outside(path):
            return path in self.outside or bool(self._place_of(path))
        return not self.has_only_sources and self.scans(path)

    def scans(self, path: str) -> bool:
        """Return whether a scan would list `path` as a note: neither the file nor any folder above it is skipped."""
        above = (path[:at] for at, character in enumerate(path) if character == "/")
        return self.lists(path) and all(map(self.enters, above))

    def is_own(self, path: str) -> bool:
        """Return whether `path` is inside the agent's own folder, such as the `memory/` of a code project."""
        return path.lower().startswith(f"{self.agent.folder_in_project}/")

    def role(self, path: str) -> Role:
        if self._is_generated(path):
            return Role.GENERATED
        if any(agent.is_loaded(path) for agent in self.agents):
            return Role.LOADED
        if is_outside(path):
            return self._role_outside(path)
        if self.journals.day_of(path):
            return Role.JOURNAL
        source = self.agent.source_at.get(path)
        is_rule = source is not None and bool(source.globs)
        return Role.MEMORY if is_rule or (self.agent.is_memory(path) and not is_stock(path)) else Role.REFERENCE

    def journal_date(self, path: str) -> str:
        """Return the ISO date of a journal (a daily note), or "" if the file is no journal or is generated."""
        day = "" if is_outside(path) else self.journals.day_of(path)
        return "" if day and self._is_generated(path) else day

    def unloaded(self, paths: Collection[str], read: ReadText) -> dict[str, Unloaded]:
        """Return, for each start-up file that is cut short, the lines that never reach one of the project's agents."""
        return {path: cut for agent in reversed(self.agents) for path, cut in agent.unloaded(paths, read).items()}

    def allowances(self, paths: Collection[str], read: ReadText) -> dict[str, Allowance]:
        """Return, by path, each start-up file's size limit, and the lines that count against it."""
        return {path: one for agent in reversed(self.agents) for path, one in agent.allowances(paths, read).items()}

    def resolver(self, names: Mapping[str, Names]) -> Resolver:
        """Return a resolver that finds the targets of links among the files in `names`."""
        return Resolver(names, display_name(self.root.name), agents.VAULT_FOLDER)

    def _role_outside(self, path: str) -> Role:
        """An instruction file in a subfolder documents the code beside it, and is rewritten along with that code."""
        source = self.outside.get(path)
        if not source and (place := self._place_of(path)) and place.is_loaded:
            return Role.LOADED
        return Role.MEMORY if self.agent.inside(path) or (source and source.globs) else Role.REFERENCE

    def _place_of(self, path: str) -> Place | None:
        place = next((place for agent in self.agents for place in agent.source_places if place.holds(path)), None)
        inside = path.removeprefix(self._root_text)
        if not place or (inside != path and self.covers(inside)):
            return None
        folders = path[len(place.folder) :].split("/")[:-1]
        return None if ".." in folders or any(map(is_skipped, folders)) else place

    @cached_property
    def _root_text(self) -> str:
        return folder_text(self.root)

    def _is_generated(self, path: str) -> bool:
        return not is_outside(path) and (
            not agents.GENERATED_FOLDERS.isdisjoint(path.lower().split("/")) or self.agent.is_generated(path)
        )


def is_skipped(folder: str) -> bool:
    """Return whether the app skips `folder` because it belongs to a tool, as `.git` and `node_modules` do."""
    lower = f"/{folder.lower()}"
    return lower.endswith(_SKIPPED_ENDINGS) or lower.rpartition("/")[2].startswith(".trash-")
