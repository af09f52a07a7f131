"""Write a command's output to a file that the user chose, but never over a note."""

from pathlib import Path

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically


def write_output(path: Path, data: bytes, vault: Path | None, *, unless_same: bool = False) -> None:
    """Write `data` to `path`, unless that would add a note to the vault or change its settings or git history.

    An existing markdown file is refused wherever it is, since it may be a note of another vault.
    """
    for meant in (path.parent.resolve() / path.name, path.resolve()):
        inside = meant.relative_to(vault).parts if vault and meant.is_relative_to(vault) else ()
        if meant.suffix.lower() == ".md" and (inside or meant.exists()):
            raise PmmError(f"{path} would add or replace a note. Choose another name.")
        if ".git" in inside or (inside and meant.suffix.lower() == ".toml"):
            raise PmmError(f"{path} is part of the vault's settings or history. Choose another name.")
    if not (unless_same and path.is_file() and path.read_bytes() == data):
        write_atomically(path, data)
