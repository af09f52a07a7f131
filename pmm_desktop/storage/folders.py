"""The folders in which the app keeps its cache, configuration, data and logs."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import platformdirs

_APP = "pmm-desktop"
PROJECT_NAMES = "project-names"
#: The environment variables that move the app's folders.
FOLDER_VARIABLES = ("PMM_DESKTOP_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def cache_folder() -> Path:
    return _override("cache") or platformdirs.user_cache_path(_APP, appauthor=False)


def config_folder() -> Path:
    return _override("config") or platformdirs.user_config_path(_APP, appauthor=False)


def data_folder() -> Path:
    return _override("data") or platformdirs.user_data_path(_APP, appauthor=False)


def log_folder() -> Path:
    return _override("log") or platformdirs.user_log_path(_APP, appauthor=False)


def own_folders() -> list[Path]:
    """Return every folder that the app writes to without being asked, with symbolic links resolved."""
    return [folder.resolve() for folder in (cache_folder(), config_folder(), data_folder(), log_folder())]


def indexes_folder() -> Path:
    return cache_folder() / "vaults"


def project_names_file(vault_id: str) -> Path | None:
    """The cache of the file names in a vault's project. It holds under any rules, and is erased with the index."""
    return indexes_folder() / vault_id / PROJECT_NAMES if vault_id else None


def snapshots_folder() -> Path:
    return data_folder() / "snapshots"


def sessions_folder() -> Path:
    return data_folder() / "sessions"


def undo_folder() -> Path:
    return data_folder() / "undo"


def proposals_folder() -> Path:
    return data_folder() / "proposals"


def demo_folder() -> Path:
    return cache_folder().resolve() / "demo" / "Tidewater"


def path_of(uri: str) -> Path:
    """Convert a file URI to a path. Vault locations are stored as URIs, which can hold names that are not UTF-8."""
    parts = urlsplit(uri)
    location = os.fsdecode(unquote_to_bytes(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))
    return Path(location.removeprefix("/") if os.name == "nt" and not parts.netloc else location)


def make_private(folder: Path) -> Path:
    """Create a folder that only its owner can enter. All data that is derived from a vault goes in such a folder."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def _override(name: str) -> Path | None:
    home = os.environ.get("PMM_DESKTOP_HOME")
    return Path(home, name) if home else None
