"""From the name of a folder under Claude Code's `projects/` to the project that it stands for.

The name is the project's path with a hyphen for every character but a letter or digit, so only the disk can tell
`my/app` from `my-app`.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from pmm_desktop.parsing.text import display_name

_ENCODED = re.compile(r"(?:(?P<drive>[A-Za-z])-)?-(?P<path>.+)")
#: What usually stands before a project's own name.
_USUAL_START = re.compile(
    r"(?:mnt-\w-)?(?:(?:home|Users)-[^-]+-|root-)?"
    r"(?:(?:code|src|dev|git|github|repos?|source|work|workspaces?|projects?|documents|desktop|developer)-)*",
    re.IGNORECASE,
)


def encoded_project(root: Path) -> str:
    """That of `projects/P/memory` or `projects/P`. Empty for any other folder."""
    project = root.parent if root.name == "memory" else root
    return project.name if project.parent.name == "projects" and _ENCODED.fullmatch(project.name) else ""


def project_folder(encoded: str) -> Path | None:
    """None if it has been renamed or deleted, or is on another computer."""
    found = _ENCODED.fullmatch(encoded)
    return _descend(Path(f"{found['drive']}:/" if found["drive"] else "/"), found["path"]) if found else None


def project_name(encoded: str) -> str:
    if folder := project_folder(encoded):
        return display_name(folder.name)
    path = _ENCODED.sub(r"\g<path>", encoded)
    return _USUAL_START.sub("", path, count=1).strip("-") or path


def _descend(folder: Path, rest: str) -> Path | None:
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            encoded = re.sub(r"[^A-Za-z0-9]", "-", name)
            if encoded == rest and (folder / name).is_dir():
                return folder / name
            if rest.startswith(f"{encoded}-") and (found := _descend(folder / name, rest[len(encoded) + 1 :])):
                return found
    return None
