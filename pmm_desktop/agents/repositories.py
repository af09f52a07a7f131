"""Which project a working folder is part of, as git has it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def checkout_among(folders: Iterable[Path]) -> Path | None:
    """The first that is the top of a repository or a worktree."""
    return next((folder for folder in folders if (folder / ".git").exists()), None)


def main_checkout(checkout: Path) -> Path:
    """The repository that a linked worktree was made from. Any other checkout is its own."""
    with suppress(OSError, ValueError):
        records = _path_in(checkout / ".git")
        # A folder can't join a repository by its own word: the repository must list it too.
        if _path_in(records / "gitdir") == checkout / ".git":
            shared = _path_in(records / "commondir")
            return shared.parent if shared.name == ".git" else shared
    return checkout


def _path_in(file: Path) -> Path:
    return (file.parent / file.read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
