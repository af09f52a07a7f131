"""Recognise Obsidian vaults. The app supports Obsidian's syntax and daily notes in all other vaults too."""

import re

from pmm_desktop.agents.agent import Agent, Fit
from pmm_desktop.agents.folder import Folder

_HABIT = re.compile(r"^(?:aliases|cssclass(?:es)?):|^%%|^```dataview|!\[\[", re.MULTILINE)
#: Published and synced vaults often lack `.obsidian`. Then this share of the notes must show its habits.
_LEAST_SHARE = 0.25


class Obsidian(Agent, frozen=True):
    id = "obsidian"
    name = "Obsidian"
    is_note_app = True
    root_marks = (".obsidian",)
    skipped_folders = (".obsidian",)

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if folder.has(".obsidian") or folder.share_with(_HABIT.search) >= _LEAST_SHARE else Fit.NONE
