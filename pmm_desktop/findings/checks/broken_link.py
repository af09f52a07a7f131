"""Links and paths that lead nowhere."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.changes.events import grouped
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.findings.notes import CHECKING, by_cause, checked_notes, has_a_dated_name
from pmm_desktop.findings.project_code import project_code
from pmm_desktop.problems import Stage
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.dates import any_date
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.entry import Entry, Link, LinkStyle
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, first_and_others
from pmm_desktop.text.words import fold
from pmm_desktop.vault.cache import Slices, stored
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.vault import Vault, git_index


class _Suspect(Struct, frozen=True):
    """A link that leads to no note. It is broken unless its target is some other file on disk."""

    finding: Finding
    #: The target as it is written, and as a path from the top of the vault.
    target: str
    path: str
    #: If set, the text is meant as a path only where this folder exists.
    required_folder: str = ""


# It needs nothing, and so runs every time: a file that is no note can come and go without the vault changing.
@check(
    id="broken-link",
    title="Broken links",
    severity=Severity.WARNING,
    rank=60,
    advice="Correct the link or remove it.",
    needs=(),
)
def broken_link(vault: Vault) -> Found:
    """A link to a `.md` file that isn't there or to a note that was deleted, and in a loaded file a path such as
    `plans/trip.md` that is in neither the memory folder nor its project. Concept names, examples, journals, archives
    and documents are exempt
    """
    work_folder, broken = vault.layout.agent.work_folder(vault.root) or vault.root, []
    for suspect in _suspects(vault):
        bases = vault.root, work_folder, (vault.root / suspect.finding.file).parent
        is_meant = not suspect.required_folder or any(os.path.isdir(base / suspect.required_folder) for base in bases)
        locations = vault.root / suspect.path, *(base / suspect.target for base in bases)
        if is_meant and not any(map(os.path.lexists, locations)) and not _is_the_codes(vault, suspect, locations):
            broken.append(suspect)
    # The agent may never open its other notes, so their links are one matter, to tidy at one go.
    is_read = grouped(broken, lambda one: vault.layout.agent.is_note_app or vault.role(one.finding.file) is Role.LOADED)
    for _, alike in by_cause(is_read[True], lambda one: one.target, lambda one: one.finding.file):
        yield _joined(alike)
    if is_read[False]:
        yield _joined(is_read[False])


def _is_the_codes(vault: Vault, suspect: _Suspect, locations: Iterable[Path]) -> bool:
    """Whether git ignores the target, which is then in no clone, or it left the code and so is a stale reference."""
    if not (code := project_code(vault)):
        return False
    inside = (location.relative_to(code.top) for location in locations if location.is_relative_to(code.top))
    if any(code.repository.ignores(path.as_posix()) for path in inside):
        return True
    gone = code.gone(suspect.target)
    return gone is not None and not code.is_a_note(gone)


def _joined(suspects: list[_Suspect]) -> Finding:
    first, targets = suspects[0].finding, list(dict.fromkeys(suspect.target for suspect in suspects))
    files = list(dict.fromkeys(suspect.finding.file for suspect in suspects))
    message = first.message
    if targets[1:] and files[1:]:
        message = f"{len(files):,} notes link to {first_and_others(*targets)}, none of which exists."
    elif targets[1:]:
        message = f"It links to {first_and_others(*targets)}, none of which exists."
    elif files[1:]:
        message = f"{message} So {'does' if len(files) == 2 else 'do'} {count(len(files) - 1, 'other note')}."
    related = tuple(dict.fromkeys(suspect.finding.place for suspect in suspects))[1:]
    return replace(first, message=message, key=" ".join([*files, *targets]), related=related)


@stored(Stage.HISTORY, git_index)
def _suspects(vault: Vault) -> Slices[list[_Suspect]]:
    links, suspects = _Links(vault), list[_Suspect]()
    for note in checked_notes(vault).values():
        if _is_checked(vault, note):
            suspects += links.suspects_in(note)
            yield CHECKING
    return suspects


def _is_checked(vault: Vault, note: Document) -> bool:
    """A journal speaks of its own day, a skill's links are examples, and a shared file's are those of any project."""
    layout, source = vault.layout, vault.layout.outside.get(note.path)
    if (
        has_a_dated_name(note)
        or is_stock(layout.short_name(note.path) if source else note.path)
        or layout.agent.is_archived(note.path)
        or (source and source.is_shared)
    ):
        return False
    return note.role is not Role.REFERENCE or any(note.path in agent.source_at for agent in layout.agents)


class _Links:
    def __init__(self, vault: Vault) -> None:
        layout, history = vault.layout, vault.history
        self._vault = vault
        self._now = todays_resolver(vault)
        self._once = layout.resolver(dict.fromkeys(history.log.paths - vault.documents.keys(), Names()))
        self._work_folder = layout.agent.work_folder(layout.root)

    def suspects_in(self, note: Document) -> Iterator[_Suspect]:
        reported = set[Link]()
        for entry in note.entries:
            for link in entry.links:
                if link not in reported and (suspect := self._suspect(link, entry, note)):
                    yield suspect
                    if not suspect.required_folder:
                        reported.add(link)

    def _suspect(self, link: Link, entry: Entry, note: Document) -> _Suspect | None:
        """Return a `_Suspect` if the link seems meant for a file and leads to no note, or else None.

        A wikilink to nothing is taken for the name of a concept, unless it ends in .md or its note once existed.
        """
        source, target, text = note.path, link.target, entry.text
        is_mention = link.style is LinkStyle.MENTION
        if link.style is LinkStyle.NAME or (is_mention and note.role is not Role.LOADED):
            return None
        # Between an agent's notes a wikilink is a "see also", and the note stands without it.
        is_an_aside = link.style not in (LinkStyle.MARKDOWN, LinkStyle.MEMORY) and note.role is not Role.LOADED
        if (is_an_aside and self._vault.layout.agent.has_notes_on_code) or self._now.candidates(link, source):
            return None
        was_there, required_folder = bool(self._once.candidates(link, source)), ""
        if not was_there and any_language_pattern(Cue.EXAMPLE).search(fold(text)):
            return None
        if is_mention:
            target = target if f"`{target}`" in text else target.rpartition(" ")[2]
            is_meant, required_folder = self._is_pointer(target, text, was_there=was_there)
        elif link.style is LinkStyle.MEMORY:
            is_meant = was_there or f"`mem:{target}`" in text
        else:
            is_meant = was_there or target.lower().endswith(".md")
        if not was_there and self._is_about_code(note):
            # Such a file also names other repositories' files, and tells of its past.
            is_meant, required_folder = is_meant and not any_date(text), posixpath.dirname(target)
        if not is_meant or not (path := self._path_to_check(target, source)):
            return None
        line = entry.line + text.count("\n", 0, max(0, text.find(link.target)))
        fate = "no longer exists" if was_there else "doesn't exist"
        message = f"It {'points' if is_mention else 'links'} to {target}, which {fate}."
        return _Suspect(
            Finding(Passage(source, line), message, key=f"{source} {target}"), target, path, required_folder
        )

    def _is_about_code(self, note: Document) -> bool:
        agent = self._vault.layout.agent
        return agent.has_notes_on_code and note.role is not Role.MEMORY and not agent.is_index(note.path)

    def _is_pointer(self, target: str, text: str, *, was_there: bool) -> tuple[bool, str]:
        """Decide whether a file name in prose, such as plans/trip.md, is meant as a link.

        Returns (is a link, required folder). (True, "plans") means that it is a link only if plans/ exists.
        """
        is_set_off = f"`{target}`" in text or f"@{target}" in text
        if "/" not in target.removeprefix(
            "./"
        ):  # It may be any project's file, or a start-up file that comes and goes.
            is_common = target.removesuffix(".md").isupper()  # As SKILL.md and README.md are.
            return was_there and is_set_off and not is_common and not self._vault.layout.agent.is_loaded(target), ""
        # Skills are installed in several places, and `source=notes/a.md` says where a line came from.
        if is_stock(target) or f"={target}" in text:
            return False, ""
        if was_there:
            return True, ""
        if (code := project_code(self._vault)) and code.tracks(target):
            return False, ""
        is_certain = is_set_off and self._work_folder is not None and not target.removeprefix("./").startswith(".")
        return True, "" if is_certain else posixpath.dirname(target.removeprefix("./"))

    def _path_to_check(self, target: str, source: str) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        is_elsewhere = target.startswith(("~", "/")) or path.startswith("../")
        if is_elsewhere or any(mark in path for mark in "{<$*\0:"):
            return ""
        file, vault = path if path.lower().endswith(".md") else f"{path}.md", self._vault
        if vault.protection.protects(file) or vault.listing.is_unread(file) or self._is_in_a_submodule(path):
            return ""
        return path

    def _is_in_a_submodule(self, path: str) -> bool:
        git = self._vault.history.git
        empty = (folder for folder in self._vault.listing.empty_folders if path.startswith(f"{folder.rstrip('/')}/"))
        return git is not None and any(map(git.repository.is_submodule, empty))
