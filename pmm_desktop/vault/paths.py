"""Give a vault's results the paths that the user's scripts expect."""

import os
import re
from pathlib import Path

import msgspec

from pmm_desktop.agents.agent import Role
from pmm_desktop.credentials.mask import Encoded
from pmm_desktop.files.relative_paths import RelativePaths
from pmm_desktop.problems import PmmError
from pmm_desktop.text.decoding import display_name
from pmm_desktop.vault.vault import Vault


def relative_paths(vault: Vault, folder: Path | None = None) -> RelativePaths:
    """Return what rewrites the vault's paths to start from `folder`, which is by default the vault's root."""
    return RelativePaths(vault.root, folder or vault.root, {*vault.listing.files, *vault.history.log.paths})


#: In a path: a folder for archives or backups, or a day.
_OF_THE_PAST = re.compile(r"(?:archiv|backup)[^/]*/|(?<!\d)20\d\d([-_]?)[01]\d\1[0-3]\d(?!\d)", re.IGNORECASE)


def path_named(vault: Vault, written: str) -> str:
    """Return the vault's path for a file as a caller names it. That file need not exist, or be a note.

    A relative name starts from the caller's folder. It may also start from the project, if that has such a note.
    """
    name = os.path.expanduser(display_name(written.strip().replace("\\", "/").replace("\0", "")))
    if not name:
        raise PmmError("Name a file.")
    paths = []
    for start in filter(None, (vault.loader.start, vault.layout.project)):
        location = Path(os.path.normpath(start / name))
        is_inside = location.is_relative_to(vault.root) and not vault.layout.has_only_sources
        paths += [location.relative_to(vault.root).as_posix()] if is_inside else []
        paths.append(location.as_posix())
    known = {path.casefold(): path for path in vault.documents} | {path: path for path in vault.documents}
    return next(filter(None, map(known.get, [*paths, *map(str.casefold, paths)])), paths[0])


def with_relative_paths(vault: Vault, encoded: bytes, folder: Path | None = None) -> Encoded:
    """Return a command's encoded JSON with its paths from `folder`."""
    layout = vault.layout
    if not (layout.source_folders or layout.outside or folder not in (None, vault.root)):
        return Encoded(encoded)
    return Encoded(msgspec.json.encode(relative_paths(vault, folder).in_json(msgspec.json.decode(encoded))))


def is_of_the_past(vault: Vault, path: str) -> bool:
    """Whether a note was true on its day, and so needs no correcting: a journal, a dated file, or a backup."""
    return vault.role(path) is Role.JOURNAL or bool(_OF_THE_PAST.search(vault.layout.short_name(path)))
