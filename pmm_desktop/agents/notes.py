"""The fallback for a folder of markdown that belongs to no known agent."""

from pmm_desktop.agents.agent import Agent, Fit
from pmm_desktop.agents.folder import Folder


class Notes(Agent, frozen=True):
    id = "notes"
    name = "Notes"
    is_note_app = True

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.POSSIBLE
