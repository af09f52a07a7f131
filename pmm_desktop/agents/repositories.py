"""Find the git repository that a working folder belongs to."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path


def checkout_among(folders: Iterable[Path]) -> Path | None:
    """Return the first of `folders` that is the top of a git repository or worktree."""
    return next((folder for folder in folders if (folder / ".git").exists()), None)


def top_of(folder: Path) -> Path | None:
    """Return the top folder of the git repository that contains `folder`, or None."""
    return checkout_among((folder, *folder.parents))


def folders_from_top(folder: Path, marks: Sequence[str] = (".git",)) -> list[Path]:
    """Return the folders from the nearest one that has any of `marks` down to `folder`, or else `folder` alone."""
    upwards = [folder, *folder.parents]
    top = next((at for at, above in enumerate(upwards) if any((above / mark).exists() for mark in marks)), 0)
    return upwards[top::-1]


def main_checkout(checkout: Path) -> Path:
    """Return the repository that a linked worktree was made from, or `checkout` itself if it is no linked worktree."""
    with suppress(OSError, ValueError):
        records = _path_in(checkout / ".git")
        # A folder's own `.git` file is not trusted: the repository must list the worktree too.
        if _path_in(records / "gitdir") == checkout / ".git":
            shared = _path_in(records / "commondir")
            return shared.parent if shared.name == ".git" else shared
    return checkout


def is_sparse(folder: Path) -> bool:
    """Whether a folder lies in a checkout that has only some of the repository's files."""
    if not (checkout := top_of(folder)):
        return False
    with suppress(OSError, ValueError):
        records = checkout / ".git" if (checkout / ".git").is_dir() else _path_in(checkout / ".git")
        return (records / "info" / "sparse-checkout").is_file()
    return False


def _path_in(file: Path) -> Path:
    return (file.parent / file.read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
