"""Collect an agent's sources in its order, and decide which of them the app may open."""

import os
import re
import stat
from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.references import imports_in, ordered_reads
from pmm_desktop.agents.source import Loads, Place, Source
from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.token_count import estimate_tokens, tokens_in_bytes

#: No agent loads a larger file.
MAX_SOURCE_BYTES = 4 * 2**20
#: Inside an agent's own folder, these hold the memory and the transcripts of each project.
_OF_OTHER_PROJECTS = frozenset({"projects", "agent-memory", "agent-memory-local", "tmp", "memories", "memories_v2"})
#: The folder, in a project or in an agent's own, for reference text that is moved out of an instruction file.
REFERENCE_FOLDER = "reference"
PROJECT_REFERENCE_FOLDER = f".agents/{REFERENCE_FOLDER}"
ANY_NOTE = r".+\.md"
EVERY_PROJECT = "Yours, in every project"
WHEN_OPENED = "When the agent opens it"


class SourceList:
    """The sources of one agent in one vault. An agent's `gather` fills it."""

    def __init__(self, folder: Folder, project: Path | None, own: Path | None, *, is_guest: bool) -> None:
        """`project` is the folder that the agent works in, and `own` the agent's own folder, such as ~/.claude.

        A guest is another agent than the vault's. Its memory and its global files are only measured, since one agent's
        memory must not be served to another.
        """
        self.folder, self.project, self.own, self._is_guest = folder, project, own, is_guest
        #: The vault paths of the folders for text that is moved out of the project's files, and out of global ones.
        self.reference_folders = ("", "")
        self.places: list[Place] = []
        #: The memory folders that are not the vault's root, as absolute paths that end with a slash.
        #: The first that was added is last, since new notes go to the last of an agent's folders.
        self.memories: list[str] = []
        #: By the real location of each file, in the agent's order.
        self._sources: dict[Path, Source] = {}
        self._real_own = own and _real(own)

    @property
    def sources(self) -> list[Source]:
        return list(self._sources.values())

    def add(
        self,
        location: Path,
        loads: Loads,
        reason: str,
        *,
        is_measured: bool = False,
        **details: Any,  # noqa: ANN401 - the other fields of `Source`.
    ) -> Source | None:
        """List a file, and return its source. Return None if there is no such file, or it is listed already.

        The app won't open a file that `is_measured`, unless it is one of the vault's own notes.
        """
        try:
            status = os.stat(location)
        except (OSError, ValueError):
            return None
        real = _real(location)
        if not stat.S_ISREG(status.st_mode) or not self._gains_by(real, loads):
            return None
        if status.st_size > MAX_SOURCE_BYTES and loads is Loads.START and not self._own_note(real):
            loads, reason = Loads.NEVER, "It is larger than 4 MB"
        if real.name != location.name and loads is Loads.START and not details.get("listing"):
            reason = f"{reason}, as a link to {display_name(real.name)}"
        source = Source(_text(location), loads, reason, self._own_note(real), **details)
        is_readable = real.suffix.lower() == ".md" and self.folder.may_read(real)
        if not source.path and is_readable and not is_measured and self._may_open(location, real, source):
            source = replace(source, path=_text(real))
        elif not source.path:
            is_counted = is_readable and not source.listing
            tokens = estimate_tokens(self.folder.read_at(real)) if is_counted else tokens_in_bytes(status.st_size)
            source = replace(source, tokens=tokens, can_be_added=is_readable and not (is_measured or self._is_guest))
        self._sources.pop(real, None)
        self._sources[real] = source
        return source

    def add_place(self, folder: Path, pattern: str, *, is_loaded: bool = False, keeper: str = "") -> None:
        if not self._is_guest or self._is_in_project(_real(folder)):
            self.places.append(Place(folder_text(folder), pattern, is_loaded, keeper))

    def add_memory(self, memory: Path, loads: Loads, reason: str, *, is_users: bool = True) -> None:
        """List a folder's MEMORY.md and the notes beside it. The folder's own vault records them.

        If the project named the folder, and not the user, it is opened only if it lies in the project.
        """
        real, root = _real(memory), self.folder.root
        is_safe = (is_users or self._is_in_project(real)) and not _real(Path.home()).is_relative_to(real)
        if real == root or self._own_note(real / "MEMORY.md") or self._is_guest or not is_safe:
            self.add(real / "MEMORY.md", loads, reason, is_measured=True)
            return
        self.memories.insert(0, folder_text(real))
        self.add_place(real, ANY_NOTE, keeper=str(real))
        self.add(real / "MEMORY.md", loads, reason, keeper=str(real))
        for note in (note for note in notes_below(real) if note.name != "MEMORY.md" and _real(note) == note):
            self.add(note, Loads.ON_DEMAND, WHEN_OPENED, keeper=str(real))

    def add_reference_notes(self) -> None:
        """List the notes to which reference text was moved, out of the project's files and out of the global ones."""
        folders = self.project and self.project / PROJECT_REFERENCE_FOLDER, self.own and self.own / REFERENCE_FOLDER
        paths = ["", ""]
        for is_shared, folder in enumerate(folders):
            # A link in its place may lead anywhere.
            if folder and not (is_shared and self._is_guest) and (is_shared or _real(folder) == folder):
                self.add_place(folder, ANY_NOTE)
                for note in notes_below(folder):
                    self.add(note, Loads.ON_DEMAND, WHEN_OPENED, is_shared=bool(is_shared))
                paths[is_shared] = folder_text(folder)
        self.reference_folders = paths[0], paths[1]

    def add_imports(self, importer: Source, hops: int) -> None:
        """List the files that a source imports with `@`, and those that they import, up to `hops` deep."""
        for written in imports_in(self.text_of(importer.location)):
            name, line = written.name, written.line
            location = location_of(Path(importer.location).parent, name)
            origin = dict[str, Any](importer=importer.location, import_line=line, is_shared=importer.is_shared)
            if not os.path.isfile(location):
                self._note_misdirected(name, origin)
            elif written.correction:
                fault = f"The punctuation beside @{name} is taken for part of its path, so it never loads."
                # Code is often named in this way only to point at it.
                origin |= {"fault": fault, "correction": written.correction} if name.lower().endswith(".md") else {}
                self.add(location, Loads.NEVER, f"Punctuation touches its import on line {line}", **origin)
            elif not hops:
                fault = f"@{name} is too many imports away from the first file, so it never loads."
                self.add(location, Loads.NEVER, "Imported too deep", fault=fault, **origin)
            else:
                is_inside = importer.is_shared or (self.project and location.is_relative_to(self.project))
                reason = f"Imported on line {line}" if is_inside else f"Imported on line {line}, once you approve it"
                if source := self.add(location, importer.loads, reason, **origin):
                    self.add_imports(source, hops - 1)

    def add_ordered_reads(self, base: Path) -> None:
        """List the files that a loaded file tells the agent to read at each start. Their paths start from `base`."""
        for source in self.sources:
            if source.loads is not Loads.START or source.listing:
                continue
            holder = Path(source.location)
            for name, line in ordered_reads(self.text_of(source.location)):
                location = next(filter(os.path.isfile, (location_of(at, name) for at in (holder.parent, base))), None)
                known = self._sources.get(_real(location)) if location else None
                if not location or (known and (known.loads is Loads.START or known.is_ordered)):
                    continue
                reason = f"Read at each start, as {holder.name} asks on line {line}"
                if known:
                    ordered = replace(known, loads=Loads.ON_DEMAND, reason=reason, fault="", is_ordered=True)
                    self._sources[_real(location)] = ordered
                else:
                    self.add(
                        location, Loads.ON_DEMAND, reason, importer=source.location, import_line=line, is_ordered=True
                    )

    def named_below(self, names: Collection[str]) -> list[Path]:
        """The files with these names in the project's subfolders."""
        return self.folder.project_files.named_below(names) if self.folder.project_files else []

    def text_of(self, location: str | Path) -> str:
        """The text of a markdown file. Empty for any other file, and for a protected one."""
        real = _real(Path(location))
        return self.folder.read_at(real) if real.suffix.lower() == ".md" else ""

    def _gains_by(self, real: Path, loads: Loads) -> bool:
        """Whether a file is not listed yet, or only as loading later than `loads`."""
        order = list(Loads)
        return real not in self._sources or order.index(loads) < order.index(self._sources[real].loads)

    def _own_note(self, real: Path) -> str:
        root = self.folder.root
        path = _text(real.relative_to(root)) if real.is_relative_to(root) else ""
        return path if path in self.folder.named(path.rpartition("/")[2]) else ""

    def _may_open(self, location: Path, real: Path, source: Source) -> bool:
        """Whether the app may index, snapshot, serve and write a file.

        A cloned repository may be a stranger's, and its imports and links can name any file.
        """
        if ".git" in real.parts:
            return False
        if real.as_uri() in self.folder.added_files:
            return True
        if self._is_in_project(real) or self._is_guest:
            return self._is_in_project(real)
        if self._real_own and real.is_relative_to(self._real_own) and source.importer:
            return real.relative_to(self._real_own).parts[0] not in _OF_OTHER_PROJECTS
        # The agent's own rules name the file. Only the user can have put a link in the agent's own folder.
        is_users = bool(self.own and location.is_relative_to(self.own))
        return not source.importer and (is_users or real == location)

    def _is_in_project(self, real: Path) -> bool:
        """An agent can be started in the home folder too, which makes no project of all that is in it."""
        project = self.project
        return bool(project and real.is_relative_to(project) and not _real(Path.home()).is_relative_to(project))

    def _note_misdirected(self, name: str, origin: dict[str, Any]) -> None:
        """List a file that an import was meant for, if its path is written from a folder above the importer's."""
        importer = Path(origin["importer"])
        top = self.own if origin["is_shared"] else self.project
        for folder in (above for above in importer.parent.parents if top and above.is_relative_to(top)):
            meant = location_of(folder, name)
            right = Path(os.path.relpath(meant, importer.parent)).as_posix()
            fault = f"@{name} is looked for beside {importer.name}, so it never loads. Write @{right}."
            correction = f"@{name}", f"@{right}"
            reason = f"Its import in {importer.name} has the wrong path"
            if re.search(r"[./]", name) and self.add(
                meant, Loads.NEVER, reason, fault=fault, correction=correction, **origin
            ):
                return


def notes_below(folder: Path) -> list[Path]:
    """The markdown files at any depth in a folder of rules, also through symbolic links."""
    found, seen = list[Path](), set[str]()
    for above, folders, names in os.walk(folder, followlinks=True) if os.path.isdir(folder) else ():
        real = os.path.realpath(above)
        # A link may lead in a circle, or to the whole disk.
        if real in seen or _real(folder).parent.is_relative_to(real):
            folders.clear()
            continue
        seen.add(real)
        found += [Path(above, name) for name in names if name.endswith(".md")]
    return sorted(found)


def folder_text(folder: Path) -> str:
    """Return the start that the vault paths of the files in an outside folder have."""
    return f"{_text(_real(folder)).rstrip('/')}/"


def location_of(folder: Path, name: str) -> Path:
    """Return the file that a path in an instruction file in `folder` names."""
    return Path(os.path.normpath(folder / os.path.expanduser(name.replace("\0", ""))))


def _real(location: Path) -> Path:
    return Path(os.path.realpath(location))


def _text(location: Path) -> str:
    return display_name(location.as_posix())
