import os
import subprocess
import sys
import unicodedata

import pytest

from pmm_desktop.files import scan
from pmm_desktop.files.layout import MAX_DEPTH, MAX_FILE_BYTES
from tests.support import PMM, RUN, Folder, edges_of, stored_bytes

SAVED_AS = {
    "windows line ends": lambda name, text: (name, text.replace("\n", "\r\n")),
    "old mac line ends": lambda name, text: (name, text.replace("\n", "\r")),
    "byte-order mark": lambda name, text: (name, f"\ufeff{text}"),
    "trailing spaces": lambda name, text: (name, text.replace("\n", "  \n")),
    "no last line end": lambda name, text: (name, text.rstrip()),
    "blank lines on top": lambda name, text: (name, f"\n\n{text}"),
    "decomposed accents": lambda name, text: (name, unicodedata.normalize("NFD", text)),
    "upper-case ending": lambda name, text: (name.replace(".md", ".MD"), text),
}


def ids(graph):
    return {node["id"] for node in graph["nodes"]}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_how_a_file_was_saved_changes_nothing(pmm, pottery, tmp_path, save):
    other = Folder(tmp_path / "керамика 陶").write(dict(save(*pair) for pair in PMM.items()))
    clean, saved = pmm.json("graph", pottery), pmm.json("graph", other)
    assert (ids(saved), saved["edges"], saved["clusters"]) == (ids(clean), clean["edges"], clean["clusters"])
    assert [hit["text"] for hit in pmm.json("query", other, "café")["results"]] == [
        hit["text"] for hit in pmm.json("query", pottery, "café")["results"]
    ]
    assert pmm.json("query", other, "lighthouse")["results"] == []


@pytest.mark.slow
def test_an_ascii_locale_changes_nothing(tmp_path):
    folder = Folder(tmp_path / "память").write({"陶.md": "Москва [[é]]\n", "é.md": ""})
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-c", RUN, "query", folder, "москва"], env=environment, capture_output=True, check=True
    )
    assert done.stdout.decode() == "Москва é (陶.md)\n\nSources: 陶.md\n"


def test_which_files_are_read(pmm, vault):
    skipped = ("node_modules/a.md", ".obsidian/a.md", ".trash/a.md", "env/lib/a.md", "env/pyvenv.cfg", "a.txt")
    vault.write(dict.fromkeys((*skipped, ".claude/b.md", "C.MD", "ignored.md"), "text"))
    vault.commit({".gitignore": "ignored.md"})
    assert ids(pmm.json("graph", vault)) == {".claude/b.md", "C.MD", "ignored.md"}


def test_a_code_project_is_read_only_in_memory(pmm, pottery):
    pottery.write({"README.md": "x"})
    assert "README.md" not in ids(pmm.json("graph", pottery))
    assert ids(pmm.json("graph", pottery.path / "memory")) == ids(pmm.json("graph", pottery))
    pottery.write({"memory/2026-03-01.md": "x"})
    assert "README.md" in ids(pmm.json("graph", pottery))


def test_another_tools_graph_file_is_a_note(pmm, vault):
    vault.write({"memory/graph.md": "Ana works with [[Bo]].\n"})
    assert edges_of(pmm.json("graph", vault), "link") == {("memory/graph.md", "Bo")}


def test_protected_text_reaches_nothing(pmm, pottery, home, tmp_path):
    (tmp_path / "outside.md").write_text("hunter2")
    pottery.commit({"memory/secrets.md": "hunter2 old", "memory/diary.md": "hunter2", "memory/x/SECRETS.MD": "hunter2"})
    pottery.commit({"memory/secrets.md": "hunter2 new", "memory/note.md": "[s](secrets.md) [o](../../outside.md)"})
    (pottery.path / "memory/alias.md").symlink_to("secrets.md")
    (pottery.path / "memory/away.md").symlink_to(tmp_path / "outside.md")
    os.link(pottery.path / "memory/secrets.md", pottery.path / "memory/twin.md")
    commands = [["snapshot"], ["graph"], ["changes"], ["check"], ["viz", "--no-open"], ["query", "hunter", "--history"]]
    assert "hunter2" not in "".join(str(pmm(name, pottery, *rest)) for name, *rest in commands)
    assert b"Thermocouple" in stored_bytes(home)
    assert b"hunter2" not in stored_bytes(home)


def test_one_bad_file_never_stops_the_rest(pmm, vault):
    vault.write(
        {"good.md": "fine", "binary.md": b"\0\1\2", "latin.md": b"ok\ncaf\xe9", os.fsdecode(b"bad\xff.md"): "x"}
    )
    with (vault.path / "huge.md").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    os.mkfifo(vault.path / "pipe.md")
    (vault.path / "loop").symlink_to(".")
    (vault.path / "self.md").symlink_to("self.md")
    assert ids(pmm.json("graph", vault)) == {"good.md", "binary.md", "latin.md", "bad\\xff.md"}
    warnings = pmm("graph", vault).stderr
    for expected in (
        "binary.md:1: It holds zeros or other binary data",
        "latin.md:2: Not valid UTF-8",
        "huge.md: Not read: it is larger",
        "pipe.md: ",
    ):
        assert expected in warnings


def test_too_many_files_are_refused_by_name(pmm, vault, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILES", 2)
    done = pmm("graph", vault.write({"a.md": "", "b.md": "", "c.md": ""}))
    assert (done.returncode, done.stderr) == (
        2,
        "pmm: vault has more than 2 markdown files. Open a folder inside it.\n",
    )


def test_folders_past_the_limit_of_depth_are_named_and_the_rest_is_read(pmm, vault):
    near, far = (f"{'a/' * depth}x.md" for depth in (MAX_DEPTH, MAX_DEPTH + 1))
    vault.commit({near: "- near", far: "- far"})
    assert ids(pmm.json("graph", vault)) == {near}
    done = pmm("snapshot", vault)
    assert ("Recorded" in done.stdout, "deeper than the limit of 100 folders" in done.stderr) == (True, True)


def test_what_is_left_out_is_said_with_its_remedy(pmm, vault, tmp_path):
    other = Folder(tmp_path / "other")
    other.commit({"b.md": "b"})
    vault.commit({"a.md": "a"})
    for name in ("fetched", "unfetched"):
        vault.git("-c", "protocol.file.allow=always", "submodule", "add", other.path, name)
    vault.commit()
    vault.git("submodule", "deinit", "unfetched")
    (vault.path / "linked").symlink_to(other.path)
    warnings = pmm("check", vault).stderr
    for place, remedy in (("fetched/", "Open this"), ("unfetched/", "submodule update"), ("linked", "Open the")):
        assert any(f" {place}: " in f" {line}" and remedy in line for line in warnings.splitlines())


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="Only root can give a folder away.")
def test_a_repository_of_another_user(pmm, vault):
    vault.commit({"a.md": "a"})
    for folder in (vault.path, vault.path / ".git"):
        os.chown(folder, 12345, 12345)
    assert f"git config --global --add safe.directory {vault.path}" in pmm("graph", vault).stderr
