"""A sample vault: half a year in the memory of an agent that helps to run a kayak company."""

import shutil
import tempfile
import time
from contextlib import closing, suppress
from datetime import date
from itertools import pairwise
from pathlib import Path

from pmm_desktop.history.authoring import create_repository
from pmm_desktop.problems import PmmError
from pmm_desktop.service.demo.story import STORY, Chapter, chapters
from pmm_desktop.service.demo.transcripts import transcript_of
from pmm_desktop.service.opening import open_vault
from pmm_desktop.storage.folders import make_private
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.proposals import Proposal, ProposalStore, Quote, TextEdit

#: Where the demo vault keeps a copy of the story that it was made from.
_STORY_COPY = ".git/story.txt"


def has_demo(folder: Path) -> bool:
    """Whether `folder` holds an up-to-date demo vault, made from the same story file that this release ships."""
    with suppress(OSError):
        return (folder / _STORY_COPY).read_bytes() == STORY.read_bytes()
    return False


def make_demo(folder: Path, today: date | None = None) -> None:
    """Write the demo vault to `folder`, replacing any older one. The demo's story ends the day before `today`.

    Its transcripts are written to a folder beside it, which is recorded in the preferences.
    """
    try:
        with tempfile.TemporaryDirectory(dir=make_private(folder.parent)) as scratch:
            story = list(chapters(today or date.today()))
            commits = [(chapter.time, chapter.message, chapter.files) for chapter in story]
            create_repository(Path(scratch, folder.name), "Otter", commits)
            shutil.copyfile(STORY, Path(scratch, folder.name, _STORY_COPY))
            _write_transcripts(story, folder)
            with suppress(FileNotFoundError):
                folder.rename(Path(scratch, "before"))
            Path(scratch, folder.name).rename(folder)
        _store_proposal(folder)
    except OSError as error:
        if not has_demo(folder):  # Another window may have got there first.
            raise PmmError(f"The demo can't be written to {folder}: {error.strerror}.") from error


def _store_proposal(vault: Path) -> None:
    """Have a proposal wait in the Inbox, as if the demo's agent had just made it."""
    edits = (
        TextEdit("MEMORY.md", "The Wind Limit is 14 knots.", "The Wind Limit is 12 knots."),
        TextEdit("tours/harbour-loop.md", "the limit of 14 knots", "the limit of 12 knots"),
    )
    proposal = Proposal(
        id="de3012c4a7b5",
        made_at=int(time.time()),
        title="The Wind Limit is 12 knots, not 14",
        reason="Ines and Tomas lowered it after the capsize on the Harbour Loop. Two notes still give the old limit.",
        edits=edits,
        evidence=(Quote("memory/decisions.md", "Lower the Wind Limit from 14 knots to 12 knots"),),
    )
    with suppress(PmmError), closing(open_vault(vault)) as loader:  # The demo opens without it.
        ProposalStore(loader.record.id).update(lambda _: [proposal])


def _write_transcripts(story: list[Chapter], vault: Path) -> None:
    """Write the demo's transcripts beside its vault. As with any vault, the user is asked before they are read."""
    folder = vault.with_name(f"{vault.name} transcripts")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    for name, text in (transcript_of(after, before.files) for before, after in pairwise(story) if after.request):
        (folder / name).write_text(text, "utf-8")
    with suppress(PmmError):  # The demo opens without them.
        update_preferences(lambda stored: stored.with_vault(vault, transcript_folder=folder.as_uri()))
