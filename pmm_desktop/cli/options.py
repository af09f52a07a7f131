"""The options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from pmm_desktop.cli.command import Option


def _amount(written: str) -> int:
    if not written.isdecimal() or len(written) > 12:
        raise ValueError(f"{written!r} is not a whole number from 0 up")
    return int(written)


def _existing_folder(written: str) -> Path:
    if not written or not os.path.isdir(folder := os.path.realpath(os.path.expanduser(written))):
        raise ValueError(f"{written!r} is not a folder")
    return Path(folder)


AsJson = Annotated[bool, Option("print JSON")]
DryRun = Annotated[bool, Option("print the difference, and change nothing")]
FindingIds = Annotated[tuple[str, ...], Option("a finding's id, from pmm check", "ID")]
Force = Annotated[bool, Option("read FOLDER even if it is a home or system folder")]
Limit = Annotated[int | None, Option("at most N results (default: all)", "N", _amount)]
NoteName = Annotated[str, Option("a note's path, as other results give it", "FILE")]
Page = Annotated[int, Option("which page of the result, from 1", "N", _amount)]
ScopeName = Annotated[str, Option("default: full", None, str.lower, ("full", "graph", "clusters", "timeline"))]
Since = Annotated[str, Option("after a revision, or from a day on", "REV|DATE")]
Transcripts = Annotated[Path | None, Option("read the agent's transcripts below DIR", "DIR", _existing_folder)]
