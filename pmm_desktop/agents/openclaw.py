"""OpenClaw: a workspace with start-up files at its top, and journals under `memory/`."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Self

from pmm_desktop.agents.agent import Agent, Concern, KnownVault, ReadText, Role
from pmm_desktop.storage.preferences import LoadProfile

WORKSPACE_FOLDER = re.compile(r"(?:^|/)(?:workspace[\w-]*|vault|clawd)/")
_PROFILE = LoadProfile(
    "OpenClaw",
    checked="2026-12-25",
    files=("AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md", "BOOTSTRAP.md", "MEMORY.md"),
    recognised_by=("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", "AGENTS.md", "USER.md", "TOOLS.md"),
    max_characters=20_000,
    total_characters=60_000,
    head_percent=75,
)
_FILES_FOR = {
    Concern.PREFERENCES: ("user",),
    Concern.VOICE: ("soul",),
    Concern.RULES: ("agents",),
    Concern.PEOPLE_AND_TOOLS: ("tools",),
    Concern.FACTS: ("memory",),
}


class OpenClaw(Agent, frozen=True):
    name = _PROFILE.name
    load_profile = _PROFILE
    root_marks = ("SOUL.md",)
    identity_files = tuple(
        f"{stem}.md" for stem in ("MEMORY", "SOUL", "USER", "IDENTITY", "AGENTS", "TOOLS", "HEARTBEAT", "BOOTSTRAP")
    )
    tool_folders = ("mission-control/", ".learnings/")
    generated_folders = ("dreaming", ".dreams")
    vault_folder = WORKSPACE_FOLDER
    files_for = _FILES_FOR

    @classmethod
    def recognise(cls, paths: Collection[str], read: ReadText) -> Self | None:
        return cls() if _PROFILE.recognises(paths) else None

    @classmethod
    def places(cls, home: Path) -> list[KnownVault]:
        places = [KnownVault(cls.name, home / ".openclaw" / name) for name in ("workspace", "vault")]
        if workspace := os.environ.get("WORKSPACE_DIR"):
            places.append(KnownVault("WORKSPACE_DIR", Path(workspace).expanduser()))
        return places

    def role(self, path: str) -> Role:
        return Role.GENERATED if path.lower() == "dreams.md" else super().role(path)
