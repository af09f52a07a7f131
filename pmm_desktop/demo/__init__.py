"""A sample vault: half a year in the memory of an agent that helps to run a kayak company."""

import shutil
import tempfile
from contextlib import suppress
from datetime import date
from itertools import pairwise
from pathlib import Path

from pmm_desktop.demo.story import Chapter, chapters
from pmm_desktop.demo.transcripts import transcript_of
from pmm_desktop.history.authoring import create_repository
from pmm_desktop.problems import PmmError
from pmm_desktop.sessions.store import SessionStore
from pmm_desktop.storage.folders import make_private
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.vaults import first_record


def make_demo(folder: Path, today: date | None = None) -> None:
    """Write it, unless it is there. Its story ends yesterday."""
    if folder.exists():
        return
    try:
        with tempfile.TemporaryDirectory(dir=make_private(folder.parent)) as scratch:
            story = list(chapters(today or date.today()))
            create_repository(Path(scratch, folder.name), "Otter", [(it.time, it.message, it.files) for it in story])
            _write_transcripts(story, folder)
            Path(scratch, folder.name).rename(folder)
    except OSError as error:
        if not folder.exists():  # Another window may have got there first.
            raise PmmError(f"The demo can't be written to {folder}: {error.strerror}.") from error


def _write_transcripts(story: list[Chapter], vault: Path) -> None:
    """Beside the vault. The user is asked before they are read, as for any other."""
    folder = vault.with_name(f"{vault.name} transcripts")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    for name, text in (transcript_of(it, before.files) for before, it in pairwise(story) if it.request):
        (folder / name).write_text(text, "utf-8")
    with suppress(PmmError):  # The demo opens without them.
        SessionStore(first_record(vault).id).erase()  # An earlier demo had other dates.
        update_preferences(lambda stored: stored.with_vault(vault, transcript_folder=folder.as_uri()))
