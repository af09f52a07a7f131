"""Find the project that a folder under Claude Code's `projects/` stands for.

The folder's name is the project's path with a hyphen for every character but a letter or digit, so only the disk can
tell `my/app` from `my-app`.
"""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pmm_desktop.probing import call_with_timeout, map_with_timeout
from pmm_desktop.text.decoding import display_name, to_text

_ENCODED = re.compile(r"(?:(?P<drive>[A-Za-z])-)?-(?P<path>.+)")
#: Claude Code truncates a longer name, which then can't be decoded.
_LONGEST_NAME = 200
#: Matches the folders that usually come before a project's own name in its path.
_USUAL_START = re.compile(
    r"(?:mnt-\w-)?(?:(?:home|Users)-[^-]+-|root-)?"
    r"(?:(?:code|src|dev|git|github|repos?|source|work|workspaces?|projects?|documents|desktop|developer)-)*",
    re.IGNORECASE,
)


def encoded_project(root: Path) -> str:
    """Return NAME if `root` is `projects/NAME` or `projects/NAME/memory` and NAME is an encoded path, or else ""."""
    project = root.parent if root.name == "memory" else root
    return project.name if project.parent.name == "projects" and _ENCODED.fullmatch(project.name) else ""


def records_name(project: Path) -> str:
    """Return the name of a project's folder in `~/.claude/projects/`. An environment variable can override it."""
    return os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or _encoded(str(project))


def project_folder(encoded: str) -> Path | None:
    """Return the project folder that a name in `~/.claude/projects/` encodes. None if it is gone or slow to find."""
    return call_with_timeout(_decoded, encoded)


def project_folders(names: list[str]) -> dict[str, Path]:
    """Map names in `~/.claude/projects/` to the project folders that they encode, if those are found in time."""
    return {name: folder for name, folder in map_with_timeout(_decoded, names).items() if folder}


def project_name(encoded: str) -> str:
    if folder := project_folder(encoded):
        return display_name(folder.name)
    path = _ENCODED.sub(r"\g<path>", encoded.replace(f"{_encoded(str(Path.home()))}-", "-", 1))
    return _USUAL_START.sub("", path, count=1).strip("-") or path


def is_gone(encoded: str) -> bool:
    return len(encoded) <= _LONGEST_NAME and not _decoded(encoded)


def successor(records: Path) -> tuple[Path, Path] | None:
    """Guess where a project was moved or renamed to, given `records`, its old folder in `~/.claude/projects/`.

    Return the new project folder and its folder in `projects/`, or None unless there is exactly one candidate: a
    project of the same name or, failing that, one in the same parent folder first used after the old one's last use.
    """
    moved, renamed, last_used = [], [], max(_times_of_use(records), default=0)
    for name, folder in project_folders(os.listdir(records.parent)).items():
        is_beside, other = records.name.startswith(f"{_encoded(str(folder.parent))}-"), records.with_name(name)
        if records.name.endswith(f"-{_encoded(folder.name)}"):
            moved.append((folder, other))
        elif is_beside and 0 < last_used < min(_times_of_use(other), default=0):
            renamed.append((folder, other))
    return found[0] if len(found := moved or renamed) == 1 else None


def was_copied(memory: Path) -> bool:
    """Whether a stranded memory folder's notes have been copied to that of a project which is still there."""
    names = [note.relative_to(memory).as_posix() for note in memory.rglob("*.md")]
    others = (other / "memory" for other in memory.parent.parent.iterdir() if other != memory.parent)
    return any(is_copy(names, _index_of(memory), other) and not is_gone(other.parent.name) for other in others)


def is_copy(names: Collection[str], index: str, memory: Path) -> bool:
    """Whether `memory` has the notes with these names, and most lines of their index. The agent may have edited it."""
    if not names or not all((memory / name).is_file() for name in names):
        return False
    lines = _lines_of(index)
    if not lines:
        return len(names) > 1
    missing = lines - _lines_of(_index_of(memory))
    # With no other note to go by, two projects' indexes may well have most lines in common.
    return 2 * len(missing) < len(lines) if len(names) > 1 else not missing


def _lines_of(index: str) -> set[str]:
    """An index's lines without its headings, or the targets of its links: a copied note may have had to be renamed."""
    lines = re.sub(r"\]\([^()\n]*\)", "]", index).split("\n")
    return {line.strip() for line in lines if line.strip() and not line.startswith("#")}


def _index_of(memory: Path) -> str:
    with suppress(OSError):
        return "" if (memory / "MEMORY.md").is_symlink() else to_text((memory / "MEMORY.md").read_bytes())
    return ""


def _times_of_use(records: Path) -> list[float]:
    return [file.stat().st_mtime for pattern in ("*.jsonl", "memory/*.md") for file in records.glob(pattern)]


def _encoded(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _decoded(encoded: str) -> Path | None:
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
