"""Find the root folder of the vault that a path, named or dropped by the user, belongs to."""

import os
from contextlib import suppress
from pathlib import Path

from pmm_desktop import agents
from pmm_desktop.agents.pmm_config import FOLDER
from pmm_desktop.files.inspection import has_pmm_folder
from pmm_desktop.files.projects import has_only_sources, main_vault
from pmm_desktop.files.protection import Protection, configs_around
from pmm_desktop.files.settings import FILE_NAME
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.absence import deleted_vault
from pmm_desktop.storage.folders import demo_folder
from pmm_desktop.text.decoding import display_name

_SYSTEM_FOLDERS = ("/usr", "/etc", "/var", "/opt", "/tmp", "/home", "/Users", "/System", "/Library", "/Volumes", "/mnt")
#: Long enough for a sleeping disk to wake up.
_TIMEOUT_SECONDS = 5
_ROOT_MARKS = agents.ROOT_MARKS | {".git", FILE_NAME}


def find_root(given: Path) -> Path:
    return project_root(named_folder(given))


def project_root(folder: Path) -> Path:
    """Return the root of a code project's main vault, or for any other folder that folder."""
    return main_vault(folder) if not is_too_broad(folder) and has_only_sources(folder) else folder


def named_folder(given: Path) -> Path:
    """Return the folder that a path stands for, from which the paths in a command's result start."""
    path = Path(os.path.realpath(given.expanduser()))
    try:
        path.stat()
    except OSError as error:
        if deleted_vault(path):  # It opens with no notes, so that they can be restored.
            return path
        raise PmmError(f"Can't open {display_name(str(given))}: {error.strerror}.") from error
    folder = path if path.is_dir() else _vault_around(path)
    if folder.name.lower() == FOLDER:
        with suppress(PmmError):
            if has_pmm_folder(folder.parent, Protection(folder.parent, configs_around(folder.parent))):
                return folder.parent
    return folder


def root_of(given: Path) -> Path:
    """Return the vault root for a path that the user gave. Raises PmmError if it is missing or its disk hangs.

    A file gives the vault around it. A folder is its own root, except that PMM's `memory/` gives its parent, and
    a code project gives its memory folder.
    The demo vault's folder is returned as it is, since it may not exist yet.
    """
    if given == demo_folder():
        return given
    if not map_with_timeout(os.path.exists, [given], _TIMEOUT_SECONDS):
        raise PmmError(f"Can't open {display_name(str(given))}: its disk does not answer.")
    return find_root(given)


def is_too_broad(folder: Path) -> bool:
    """Return whether `folder` is a home or system folder, which nobody means to scan whole."""
    system = [*_SYSTEM_FOLDERS, *filter(None, map(os.environ.get, ("SYSTEMROOT", "PROGRAMFILES")))]
    home = Path.home().resolve()
    namesakes = (Path(name) for name in system if Path(name).name.lower() == folder.name.lower())  # /mnt may be dead.
    return folder in (home, *home.parents, Path(folder.anchor), *map(Path.resolve, namesakes))


def _vault_around(file: Path) -> Path:
    for folder in file.parents:
        if is_too_broad(folder):
            break
        with suppress(OSError):
            if not _ROOT_MARKS.isdisjoint(os.listdir(folder)):
                return folder
    return file.parent
