"""Work out whose vault a folder is, and which of its files may be read."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop import agents
from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.pmm import Pmm, dialect_named
from pmm_desktop.agents.pmm_config import CONFIG_PATH, PmmConfig
from pmm_desktop.parsing.text import to_text
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.protection import Protection, configs_around, configs_inside
from pmm_desktop.vault.scan import Listing, add_file, read_bytes, scan, walk


class Inspection(Struct, frozen=True):
    layout: Layout
    protection: Protection
    config: PmmConfig
    listing: Listing


def inspect(root: Path, *, reads_everything: bool = False) -> Inspection:
    """Unless it `reads_everything`, a vault of an agent with a folder of its own and no journals is a code project."""
    around = configs_around(root)
    layout = Layout(root, agent_with_own_folder(root, Protection(root, around)) or Notes())
    if layout.agent.own_folder and not reads_everything:
        narrow = replace(layout, is_code_project=True)
        if not any(agents.journal_date(path) for path, _ in walk(narrow, Listing())):
            layout = narrow
    listing = scan(layout)
    protection = Protection(root, [*around, *configs_inside(root, listing)])
    protection.apply(listing)
    if not layout.agent.own_folder:
        layout = replace(layout, agent=_recognise(listing))
    own = (config for config in around if config.location.parent == root or config.path.lower() == CONFIG_PATH)
    return Inspection(layout, protection, next((config.config for config in own), PmmConfig()), listing)


def restamped(inspection: Inspection, saved: Collection[Path]) -> Inspection | None:
    """The inspection after some of its files were saved again, or None if that may have changed more than them."""
    layout, listing, fresh = inspection.layout, inspection.listing, Listing()
    for location in saved:
        path = location.relative_to(layout.root).as_posix() if location.is_relative_to(layout.root) else ""
        # These decide who the agent is, and what is protected.
        if path not in listing.files or dialect_named("/".join(location.parts[-2:])):
            return None
        add_file(fresh, path, str(location))
    inodes = {file.stamp.inode for file in listing.protected.values()}
    if len(fresh.files) < len(saved) or any(file.stamp.inode in inodes for file in fresh.files.values()):
        return None
    return replace(inspection, listing=replace(listing, files=listing.files | fresh.files))


def agent_with_own_folder(root: Path, protection: Protection) -> Agent | None:
    """Judged by that folder alone, so that the rest of a large code project is never listed."""
    listing = Listing()
    for path, child in walk(Layout(root, Pmm(), is_code_project=True), Listing(), depth=1):
        if dialect_named(path):
            add_file(listing, path, child.path)
    protection.apply(listing)
    agent = _recognise(listing)
    return agent if agent.own_folder else None


def _recognise(listing: Listing) -> Agent:
    def read(path: str) -> str:
        try:
            return to_text(read_bytes(listing.files[path].location))
        except OSError:
            return ""  # Reported when the file is read as a document.

    return agents.recognise(listing.files, read)
