"""The instruction files that Claude Code is given, in its order."""

import re
from pathlib import Path
from typing import Any

import msgspec

from pmm_desktop.agents.claude_settings import Settings, managed_folder
from pmm_desktop.agents.folder import folders_down_to
from pmm_desktop.agents.gathering import ANY_NOTE, EVERY_PROJECT, SourceList, notes_below
from pmm_desktop.agents.globs import any_fits
from pmm_desktop.agents.repositories import is_sparse
from pmm_desktop.agents.source import Loads
from pmm_desktop.text.parsing.front_matter import front_matter_end

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_MAX_IMPORT_HOPS = 4
#: A comma that is not inside braces.
_BETWEEN_GLOBS = re.compile(r",(?![^{]*\})")


class Instructions:
    """Adds Claude Code's instruction files to a `SourceList`."""

    def __init__(self, found: SourceList, settings: Settings, own: Path) -> None:
        self._found, self._settings, self._own = found, settings, own
        self._chain = folders_down_to(found.project) if found.project else []
        claude_files = (folder / name for folder in self._chain for name in CLAUDE_FILES)
        has_claude_md = any(file.is_file() and file != own / "CLAUDE.md" for file in claude_files)
        #: Why AGENTS.md is not loaded. Empty if it is.
        self._instead_of_agents_md = {
            "claude-md-and-agents-md": "",
            "claude-md": "Your settings leave AGENTS.md out",
        }.get(settings.instruction_files, "CLAUDE.md takes its place" if has_claude_md else "")

    def add_at_the_start(self) -> None:
        managed = managed_folder() / "CLAUDE.md"
        if source := self._found.add(managed, Loads.START, "Your organisation's", is_measured=True, is_shared=True):
            self._found.add_imports(source, _MAX_IMPORT_HOPS)
        self._add(self._own / "CLAUDE.md", Loads.START, EVERY_PROJECT, is_shared=True)
        self._add_rules(self._own / "rules", "Your rule, in every project", is_shared=True)
        self._found.add_place(self._own, rf"CLAUDE\.md|rules/{ANY_NOTE}", is_loaded=True)
        for folder in self._chain:
            self.add_those_of(folder, Loads.START, "In a folder above" if folder != self._found.project else "")
        if project := self._found.project:
            names = r"CLAUDE\.local\.md|(?:\.claude/)?(?:CLAUDE|AGENTS)\.md"
            self._found.add_place(project, rf"{names}|\.claude/rules/{ANY_NOTE}", is_loaded=True)

    def add_those_of(self, folder: Path, loads: Loads, why_shared: str) -> None:
        """Add one folder's instruction files. `why_shared` is the reason for all, if it is not the project's folder."""
        is_shared = bool(why_shared)
        for name in CLAUDE_FILES[:2]:
            self._add(folder / name, loads, why_shared or "The project's", is_shared=is_shared)
        for name in AGENTS_FILES:
            if self._instead_of_agents_md:
                self._add(folder / name, Loads.NEVER, self._instead_of_agents_md, is_shared=is_shared)
            else:
                self._add(folder / name, loads, why_shared or "The project's", is_shared=is_shared)
        if loads is Loads.START:
            self._add_rules(folder / ".claude" / "rules", why_shared or "The project's rule", is_shared=is_shared)
        self._add(folder / CLAUDE_FILES[2], loads, why_shared or "Yours, in this project", is_shared=is_shared)

    def add_nested(self, project: Path) -> None:
        """Add the instruction files below the project's top, which load when the agent reads a file beside them."""
        for file in self._found.named_below(("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")):
            if file.name == "AGENTS.md" and self._instead_of_agents_md:
                self._add(file, Loads.NEVER, self._instead_of_agents_md)
            else:
                self._add(file, Loads.ON_DEMAND, f"With files in {file.parent.relative_to(project).as_posix()}/")
        self._found.add_place(project, r".+/(?:CLAUDE(?:\.local)?|AGENTS)\.md")

    def _add_rules(self, folder: Path, reason: str, *, is_shared: bool) -> None:
        for file in notes_below(folder):
            if not (globs := _globs_of(self._found.text_of(file))):
                self._add(file, Loads.START, reason, is_shared=is_shared)
            elif is_shared or self._may_have(globs):
                self._add(file, Loads.ON_DEMAND, f"With {', '.join(globs)}", is_shared=is_shared, globs=globs)
            else:
                fault = f"No file in the project fits its paths, {', '.join(globs)}, so it never loads."
                self._add(file, Loads.NEVER, f"No file fits {', '.join(globs)}", globs=globs, fault=fault)

    def _may_have(self, globs: tuple[str, ...]) -> bool:
        """A sparse checkout has only some of the project's files on disk."""
        project, files = self._found.project, self._found.folder.project_files
        return not (project and files) or any(map(files.may_have, globs)) or is_sparse(project)

    def _add(self, file: Path, loads: Loads, reason: str, **details: Any) -> None:  # noqa: ANN401 - as `SourceList.add`.
        if not file.is_file():
            return
        settings = self._settings
        if settings.instruction_files == "managed-only":
            loads, reason, details["fault"] = Loads.NEVER, "Your settings allow only managed files", ""
        elif settings.excludes and any_fits([file.as_posix(), file.resolve().as_posix()], settings.excludes):
            loads, reason, details["fault"] = Loads.NEVER, "Left out by claudeMdExcludes", ""
        if (source := self._found.add(file, loads, reason, **details)) and loads is not Loads.NEVER:
            self._found.add_imports(source, _MAX_IMPORT_HOPS)


def _globs_of(rule: str) -> tuple[str, ...]:
    """Return the globs in a rule's `paths`. A rule with none, or with front matter that is no YAML, always loads."""
    front_matter = rule[: front_matter_end(rule)].strip()[3:-3]
    try:
        fields = msgspec.yaml.decode(front_matter) if "paths" in front_matter else None
    except msgspec.DecodeError:
        return ()
    written = fields.get("paths") if isinstance(fields, dict) else None
    listed = written if isinstance(written, list) else [written] if written else []
    globs = tuple(filter(None, (glob.strip() for one in listed for glob in _BETWEEN_GLOBS.split(str(one)))))
    return () if "**" in globs else globs
