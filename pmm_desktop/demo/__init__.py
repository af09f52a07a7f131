"""A sample vault: half a year in the memory of an agent that helps to run a kayak company."""

import tempfile
from datetime import date
from pathlib import Path

from pmm_desktop.demo.story import commits
from pmm_desktop.history.authoring import create_repository
from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import make_private


def make_demo(folder: Path, today: date | None = None) -> None:
    """Write it, unless it is there. Its story ends yesterday."""
    if folder.exists():
        return
    try:
        with tempfile.TemporaryDirectory(dir=make_private(folder.parent)) as scratch:
            create_repository(Path(scratch, folder.name), "Otter", commits(today or date.today()))
            Path(scratch, folder.name).rename(folder)
    except OSError as error:
        if not folder.exists():  # Another window may have got there first.
            raise PmmError(f"The demo can't be written to {folder}: {error.strerror}.") from error
