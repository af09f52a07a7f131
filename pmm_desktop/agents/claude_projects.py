"""From the name of a folder under Claude Code's `projects/` to the project that it stands for.

The name is the project's path with a hyphen for every character but a letter or digit, so only the disk can tell
`my/app` from `my-app`.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from pmm_desktop.probing import call_with_timeout, map_with_timeout
from pmm_desktop.text.decoding import display_name

_ENCODED = re.compile(r"(?:(?P<drive>[A-Za-z])-)?-(?P<path>.+)")
#: A longer path is cut short, and can't be followed.
_LONGEST_NAME = 200
#: What usually stands before a project's own name.
_USUAL_START = re.compile(
    r"(?:mnt-\w-)?(?:(?:home|Users)-[^-]+-|root-)?"
    r"(?:(?:code|src|dev|git|github|repos?|source|work|workspaces?|projects?|documents|desktop|developer)-)*",
    re.IGNORECASE,
)


def encoded_project(root: Path) -> str:
    """The P of `projects/P/memory` or `projects/P`. Empty for any other folder."""
    project = root.parent if root.name == "memory" else root
    return project.name if project.parent.name == "projects" and _ENCODED.fullmatch(project.name) else ""


def records_name(project: Path) -> str:
    """The P of `projects/P` for the project that Claude Code, as this program's parent, works in."""
    return os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or _encoded(str(project))


def project_folder(encoded: str) -> Path | None:
    """None if it has been renamed or deleted, is on another computer, or is on a disk that doesn't answer."""
    return call_with_timeout(_followed, encoded)


def project_folders(names: list[str]) -> dict[str, Path]:
    """By its encoded name, the folder of each project that is still there."""
    return {name: folder for name, folder in map_with_timeout(_followed, names).items() if folder}


def project_name(encoded: str) -> str:
    if folder := project_folder(encoded):
        return display_name(folder.name)
    path = _ENCODED.sub(r"\g<path>", encoded.replace(f"{_encoded(str(Path.home()))}-", "-", 1))
    return _USUAL_START.sub("", path, count=1).strip("-") or path


def is_gone(encoded: str) -> bool:
    return len(encoded) <= _LONGEST_NAME and not _followed(encoded)


def successor(records: Path) -> tuple[Path, Path] | None:
    """For the folder of a project that has gone: where the project may be now, and its folder under `projects/`.

    That is the only other of the same name or, beside the old place, the only one first used since this last was.
    """
    moved, renamed, last_used = [], [], max(_times_of_use(records), default=0)
    for name, folder in project_folders(os.listdir(records.parent)).items():
        is_beside, other = records.name.startswith(f"{_encoded(str(folder.parent))}-"), records.with_name(name)
        if records.name.endswith(f"-{_encoded(folder.name)}"):
            moved.append((folder, other))
        elif is_beside and 0 < last_used < min(_times_of_use(other), default=0):
            renamed.append((folder, other))
    return found[0] if len(found := moved or renamed) == 1 else None


def _times_of_use(records: Path) -> list[float]:
    return [file.stat().st_mtime for pattern in ("*.jsonl", "memory/*.md") for file in records.glob(pattern)]


def _encoded(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _followed(encoded: str) -> Path | None:
    found = _ENCODED.fullmatch(encoded)
    return _descend(Path(f"{found['drive']}:/" if found["drive"] else "/"), found["path"]) if found else None


def _descend(folder: Path, rest: str) -> Path | None:
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            encoded = _encoded(name)
            if encoded == rest and (folder / name).is_dir():
                return folder / name
            if rest.startswith(f"{encoded}-") and (found := _descend(folder / name, rest[len(encoded) + 1 :])):
                return found
    return None
