"""What a watcher is told of a vault."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from pmm_desktop.problems import Problem


class WatchedFolders(Struct, frozen=True):
    """The folders in which a change can matter to a vault, besides its root."""

    #: Those below the root, with all that is in them.
    inside: Sequence[Path] = ()
    #: Those with a repository's HEAD and references.
    git: Sequence[Path] = ()
    #: Those outside it with a config.md that protects its files, or with its agent's configuration.
    configs: Sequence[Path] = ()
    #: Those with transcripts that are read, with all that is in them.
    transcripts: Sequence[Path] = ()
    #: The files that the agent's configuration was read from. One that is included may have any name.
    config_files: Sequence[Path] = ()


class Upkeep(Struct, frozen=True):
    """What a watcher needs to know after it has had a vault recorded."""

    name: str
    folders: WatchedFolders
    #: Those that keep something from being recorded.
    problems: list[Problem]
