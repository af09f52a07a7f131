"""Vaults in the places where agents usually keep them."""

import os
from pathlib import Path

from msgspec import Struct


class KnownVault(Struct, frozen=True):
    agent: str
    folder: Path


def usual_vaults() -> list[KnownVault]:
    home = Path.home()
    places = [KnownVault("OpenClaw", home / ".openclaw" / name) for name in ("workspace", "vault")]
    if workspace := os.environ.get("WORKSPACE_DIR"):
        places.append(KnownVault("WORKSPACE_DIR", Path(workspace).expanduser()))
    places += [KnownVault("Claude Code", folder) for folder in sorted(home.glob(".claude/projects/*/memory"))]
    return list({place.folder: place for place in places if os.path.isdir(place.folder)}.values())
