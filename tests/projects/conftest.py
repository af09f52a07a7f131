from pathlib import Path

import pytest

from tests.desktop import claude_memory
from tests.support import Folder


@pytest.fixture
def user():
    return Folder(Path.home())


@pytest.fixture
def shop(user):
    """A repository of code, with a CLAUDE.md."""
    repository = Folder(user.path / "code/shop")
    repository.commit({"CLAUDE.md": "# Shop\n\n- Never deploy on a Friday\n", "app.py": "", "src/api/seats.py": ""})
    return repository


@pytest.fixture
def memory(shop):
    return claude_memory("code/shop", {"MEMORY.md": "- [Seats](seats.md) — holds\n", "seats.md": "A hold lasts.\n"})


@pytest.fixture
def listed(pmm, user):
    """Gives a folder's sources that load in one way, in order, as paths from the home folder."""

    def sources(folder, loads="start", *options):
        paths = (Path(one["path"]) for one in pmm.json("budget", folder, *options)["sources"] if one["loads"] == loads)
        names = (path.relative_to(user.path.parent).as_posix().removeprefix("user/") for path in paths)
        return [f"memory/{name.partition('/memory/')[2]}" if "/projects/" in name else name for name in names]

    return sources
