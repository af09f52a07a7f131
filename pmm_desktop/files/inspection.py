"""Work out which agent a folder belongs to, and which of the folder's files the app may read."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent, Fit
from pmm_desktop.agents.folder import Folder
from pmm_desktop.agents.journals import journals_of
from pmm_desktop.agents.naming import EVERY_PROJECT_NAME
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.pmm import Pmm, dialect_named
from pmm_desktop.agents.pmm_config import CONFIG_PATH, PmmConfig
from pmm_desktop.agents.project_files import ProjectFiles
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.projects import global_agent, has_only_sources
from pmm_desktop.files.protection import Protection, configs_around, configs_inside
from pmm_desktop.files.scan import Listing, add_file, read_bytes, scan, walk
from pmm_desktop.files.sources import with_sources
from pmm_desktop.problems import PmmError, Problem
from pmm_desktop.storage.absence import is_deleted
from pmm_desktop.storage.folders import project_names_file
from pmm_desktop.storage.preferences import Preferences, load_preferences
from pmm_desktop.storage.vaults import VaultRecord, is_unmounted
from pmm_desktop.text.decoding import readable, to_text

UNMOUNTED = "Its folder is empty, because its disk is unmounted. It is read again when that is back."


class Inspection(Struct, frozen=True):
    layout: Layout
    protection: Protection
    config: PmmConfig
    listing: Listing
    #: The name of the agent that the vault's files suggest, even if the user has chosen another.
    recognised: str
    #: The files whose text decided the layout, in the vault and outside it.
    consulted: frozenset[Path]


def inspect(root: Path, record: VaultRecord | None = None, *, finds_sources: bool = True) -> Inspection:
    """Work out which agent a vault belongs to, the rules for reading it, and which of its files may be read.

    A folder with Poor Man's Memory files but no daily notes is treated as a code project, of which only `memory/` is
    read, unless `record.reads_everything` is set. Without `finds_sources`, the files outside are not looked for.
    """
    record = record or VaultRecord("", root.as_uri())
    preferences = Preferences()
    with suppress(PmmError):  # It is reported with the vault's other problems.
        preferences = load_preferences()
    chosen, around = agents.BY_ID.get(preferences.of(root).agent), configs_around(root)
    narrow = Layout(root, Pmm(), is_code_project=True)
    was_deleted = is_deleted(record)
    is_code_project = (
        not was_deleted
        and not record.reads_everything
        and chosen in (None, Pmm)
        and has_pmm_folder(root, Protection(root, around))
        and not any(narrow.journal_date(path) for path, _ in walk(narrow, Listing()))
    )
    only_sources = not is_code_project and has_only_sources(root, record)
    listing = Listing() if was_deleted or only_sources else scan(narrow if is_code_project else Layout(root))
    if was_deleted:
        listing.problems.append(Problem("Its folder has been deleted. The notes can be restored from the snapshots."))
    elif not listing.files and is_unmounted(record):
        listing.is_unmounted = True
        listing.problems.append(Problem(UNMOUNTED))
    protection = Protection(root, [*around, *configs_inside(root, listing)])
    protection.apply(listing)
    folder = _folder(root, listing)
    recognised = _recognise(folder, only_sources=only_sources)
    kind, journals = chosen or recognised, journals_of(folder)
    agent = agents.set_up(kind, folder, preferences)
    is_global = global_agent(root) is not None
    name = EVERY_PROJECT_NAME if is_global and only_sources else kind.vault_name(folder)
    layout = Layout(
        root,
        replace(agent, folders=()) if only_sources else agent,
        is_code_project,
        name,
        journals,
        record.redaction,
        project=None if is_global else root if only_sources else agent.project_folder(root),
        has_only_sources=only_sources,
    )
    if finds_sources and not listing.is_unmounted:
        protection = protection.with_project(layout.project)
        folder.added_files = preferences.of(root).added_files
        folder.project_files = ProjectFiles(layout.project, project_names_file(record.id)) if layout.project else None
        layout = _add_sources(layout, folder, listing, protection, preferences)
        if folder.project_files:
            folder.project_files.save()
    listing.problems += [*dict.fromkeys(folder.problems), *journals.doubts(listing.files)]
    own = (config for config in around if config.location.parent == root or config.path.lower() == CONFIG_PATH)
    config = next((config.config for config in own), PmmConfig())
    return Inspection(layout, protection, config, listing, recognised.name, frozenset(folder.consulted))


def _recognise(folder: Folder, *, only_sources: bool) -> type[Agent]:
    """Return a vault's agent. In a folder that shows no other sign, that is the coding agent that works there."""
    kind = Notes if only_sources else agents.recognise(folder)
    if kind is not Notes:
        return kind
    working = (agent for agent in agents.working_in(folder.root) if only_sources or agent.memory_of(folder.root))
    return global_agent(folder.root) or next(working, agents.CODING_AGENTS[0] if only_sources else Notes)


def _add_sources(
    layout: Layout, folder: Folder, listing: Listing, protection: Protection, preferences: Preferences
) -> Layout:
    """Return `layout` with its agents' sources, and add those that the scan didn't find to `listing`."""
    hard_links = {file.stamp.inode for file in listing.protected.values()} - {0}

    def may_read(location: Path) -> bool:
        with suppress(OSError):
            return not protection.protects_anywhere(location) and location.stat().st_ino not in hard_links
        return False

    def read(location: Path) -> str:
        with suppress(OSError):  # Reported when the file is read as a document.
            return to_text(readable(read_bytes(str(location)))) if location.is_file() else ""
        return ""

    folder.may_read, folder.read_anywhere = may_read, cache(read)
    layout = with_sources(layout, folder, preferences)
    for path, source in sorted(layout.outside.items()):
        add_file(listing, path, os.path.realpath(source.location))
    # A link that leads to a source is read after all.
    followed = {source.location for source in layout.outside.values()}
    if links := {path for path in listing.links if (layout.root / path).as_posix() in followed}:
        listing.problems = [problem for problem in listing.problems if problem.file not in links]
    return layout


def restamped(inspection: Inspection, saved: Collection[Path]) -> Inspection | None:
    """Return `inspection` with fresh sizes and timestamps for the `saved` files, or None if a full rescan is needed."""
    layout, listing, fresh = inspection.layout, inspection.listing, Listing()
    for location in saved:
        path = location.relative_to(layout.root).as_posix() if location.is_relative_to(layout.root) else ""
        path = path if path in listing.files else location.as_posix()
        # These files decide who the agent is, and what is protected.
        decides_layout = location in inspection.consulted or dialect_named("/".join(location.parts[-2:]))
        if path not in listing.files or path in listing.unread or decides_layout:
            return None
        add_file(fresh, path, str(location))
    inodes = {file.stamp.inode for file in listing.protected.values()}
    if len(fresh.files) < len(saved) or any(file.stamp.inode in inodes for file in fresh.files.values()):
        return None
    return replace(inspection, listing=replace(listing, files=listing.files | fresh.files))


def has_pmm_folder(root: Path, protection: Protection) -> bool:
    """Return whether `root` has a Poor Man's Memory folder. Only `memory/` is scanned, as a project may be large."""
    listing = Listing()
    for path, child in walk(Layout(root, Pmm(), is_code_project=True), Listing(), depth=1):
        if dialect_named(path):
            add_file(listing, path, child.path)
    protection.apply(listing)
    return Pmm.fit(_folder(root, listing)) is Fit.SURE


def note_times(folder: Path) -> dict[str, int]:
    """Return the modification time in nanoseconds of each note under `folder`, by path. Empty if the scan fails."""
    with suppress(PmmError):
        return {path: file.stamp.modified_ns for path, file in scan(Layout(folder)).files.items()}
    return {}


def _folder(root: Path, listing: Listing) -> Folder:
    def read(path: str) -> str:
        try:
            return to_text(readable(read_bytes(listing.files[path].location))) if path in listing.files else ""
        except OSError:
            return ""  # Reported when the file is read as a document.

    # A MEMORY.md that can't be read still says whose vault this is.
    refused = [refusal.file for refusal in listing.refusals if Layout(root).lists(refusal.file)]
    return Folder(root, sorted([*listing.files, *refused]) if refused else listing.files, read)
