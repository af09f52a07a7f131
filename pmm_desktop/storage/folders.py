"""Where state lives."""

import hashlib
import os
from pathlib import Path

import platformdirs

_APP = "pmm-desktop"


def cache_folder() -> Path:
    return _override("cache") or platformdirs.user_cache_path(_APP, appauthor=False)


def config_folder() -> Path:
    return _override("config") or platformdirs.user_config_path(_APP, appauthor=False)


def data_folder() -> Path:
    return _override("data") or platformdirs.user_data_path(_APP, appauthor=False)


def log_folder() -> Path:
    return _override("log") or platformdirs.user_log_path(_APP, appauthor=False)


def vault_key(root: Path) -> str:
    """A file name that stands for one vault."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def make_private(folder: Path) -> Path:
    """Create a folder that only its owner can enter. Whatever is derived from a vault goes in one."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def _override(name: str) -> Path | None:
    home = os.environ.get("PMM_DESKTOP_HOME")
    return Path(home, name) if home else None
