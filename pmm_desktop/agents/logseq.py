"""Logseq: outline notes under `pages/` and `journals/`. Links in its style are resolved in other vaults too."""

import re

from pmm_desktop.agents.agent import Agent, Fit
from pmm_desktop.agents.folder import Folder

_OUTLINE = re.compile(r"\s*- |[\w-]+:: ")
#: With no other sign, more than this share of the pages must be outlines.
_LEAST_SHARE = 0.5


class Logseq(Agent, frozen=True):
    id = "logseq"
    name = "Logseq"
    is_note_app = True
    root_marks = ("logseq",)
    skipped_folders = ("logseq/bak", "logseq/.recycle", "logseq/version-files")

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        if folder.has("logseq/config.edn") or (folder.has("pages") and folder.has("journals")):
            return Fit.SURE
        return Fit.SURE if folder.has("pages") and folder.share_with(_OUTLINE.match) > _LEAST_SHARE else Fit.NONE

    def is_memory(self, path: str) -> bool:
        return path.lower().startswith("pages/")
