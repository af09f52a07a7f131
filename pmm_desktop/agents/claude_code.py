"""Claude Code: an index, `MEMORY.md`, that links to a file for each topic."""

from collections.abc import Collection
from pathlib import Path
from typing import Self

from pmm_desktop.agents.agent import Agent, KnownVault, ReadText, Role
from pmm_desktop.agents.journals import day_named
from pmm_desktop.storage.preferences import LoadProfile


class ClaudeCode(Agent, frozen=True):
    name = "Claude Code"
    load_profile = LoadProfile(name, checked="2026-12-25", files=("MEMORY.md",), max_lines=200, max_bytes=25_000)
    follows_index = True
    root_marks = ("MEMORY.md",)
    identity_files = ("CLAUDE.md",)

    @classmethod
    def recognise(cls, paths: Collection[str], read: ReadText) -> Self | None:
        """It has an index, and keeps no journals."""
        agent = cls()
        return agent if any(map(agent.is_index, paths)) and not any(map(day_named, paths)) else None

    @classmethod
    def places(cls, home: Path) -> list[KnownVault]:
        return [KnownVault(cls.name, folder) for folder in sorted(home.glob(".claude/projects/*/memory"))]

    def role(self, path: str) -> Role:
        return Role.LOADED if self.is_index(path) else Role.MEMORY
