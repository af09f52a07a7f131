"""What is stored of a project's instruction files. The fixtures are never made again."""

import shutil
from pathlib import Path

from pmm_desktop.storage.preferences import load_preferences, preferences_path
from pmm_desktop.storage.vaults import known_vaults
from tests.desktop import claude_memory
from tests.formats.test_released import V1, V2, released_store
from tests.support import Folder


def test_snapshots_of_a_file_outside_the_memory_open_under_another_home(pmm):
    shop = Folder(Path.home() / "code/shop").write({"app.py": "", "CLAUDE.md": "- Never deploy on a Friday\n"})
    memory = claude_memory("code/shop", {"MEMORY.md": "- A hold lasts ten minutes\n"})
    shutil.unpack_archive(V2 / "snapshots-with-sources.tar.gz", released_store(memory), filter="data")
    [lost] = [change for change in pmm.json("changes", shop)["changes"] if change["kind"] == "removed"]
    assert (lost["file"], lost["text"]) == ("CLAUDE.md", "- Ask before a refund")
    assert "Nothing has changed" in pmm("snapshot", shop).stdout
    assert pmm("restore", shop, lost["id"]).returncode == 0
    assert shop.text("CLAUDE.md") == "- Never deploy on a Friday\n- Ask before a refund\n"


def test_the_records_of_a_repository_and_of_the_memory_that_inherited_from_it():
    preferences_path().parent.mkdir(parents=True)
    shutil.copy(V1 / "vaults-with-projects.json", preferences_path().with_name("vaults.json"))
    repository, memory = known_vaults()
    assert (repository.has_only_sources, memory.has_only_sources) == (True, False)
    assert (repository.inherited, memory.inherited) == ((), (repository.id,))


def test_preferences_with_an_added_file():
    preferences_path().parent.mkdir(parents=True)
    shutil.copy(V1 / "preferences-with-added-files.json", preferences_path())
    assert load_preferences().of(Path("/vault")).added_files == ("file:///notes/style.md",)
