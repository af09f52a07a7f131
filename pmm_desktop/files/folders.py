"""The types that tell a watcher which of a vault's folders to watch."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from pmm_desktop.problems import Problem


class WatchedFolders(Struct, frozen=True):
    """The folders in which a change can matter to a vault, besides its root."""

    #: Folders below the root, which are watched with their subfolders.
    inside: Sequence[Path] = ()
    #: Folders with a repository's HEAD and references.
    git: Sequence[Path] = ()
    #: Folders outside the vault with a config.md that protects its files, the agent's configuration or its sources.
    configs: Sequence[Path] = ()
    #: Folders of transcripts that are read, which are watched with their subfolders.
    transcripts: Sequence[Path] = ()
    #: The files that the agent's configuration was read from. One that is included may have any name.
    config_files: Sequence[Path] = ()


class Upkeep(Struct, frozen=True):
    """What the background watcher learns when it snapshots a vault: its name, the folders to watch, and problems."""

    name: str
    folders: WatchedFolders
    #: The problems that keep something from being recorded.
    problems: list[Problem]
