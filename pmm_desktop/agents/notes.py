"""Any folder of markdown, such as an Obsidian or Logseq vault."""

from collections.abc import Collection
from typing import Self

from pmm_desktop.agents.agent import Agent, ReadText


class Notes(Agent, frozen=True):
    name = "Notes"
    root_marks = (".obsidian", "logseq")
    skipped_folders = (".obsidian", "logseq/bak", "logseq/.recycle", "logseq/version-files")

    @classmethod
    def recognise(cls, paths: Collection[str], read: ReadText) -> Self:
        return cls()
