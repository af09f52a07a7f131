"""The stored index: updated by difference, shared between processes, and sound or rebuilt after anything."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from pmm_desktop.files import documents
from pmm_desktop.history import revision_log, versions
from pmm_desktop.search import index as text_index
from pmm_desktop.search import of_vault
from pmm_desktop.storage.index import pack
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.text.parsing.parser import parse
from tests.support import RUN, Folder, loaded, look, stored_bytes


def results(pmm, vault):
    graph = pmm.json("graph", vault)
    del graph["metadata"]["generated"]
    return graph, pmm.json("changes", vault), pmm.json("query", vault, "save kiln", "--history", "--limit", "50")


def calls_to(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(
        module, name, lambda *arguments, **more: calls.append(arguments) or original(*arguments, **more)
    )
    return calls


def test_an_entrys_id_is_that_of_its_text_in_every_process():
    ids = {entry_id(parse(text)[0]) for text in ("- Herons nest here", "* Herons\n  nest here", "Herons nest here")}
    assert ids == {8839697388717520817}


def test_after_a_save_only_that_file_is_parsed_and_indexed(pmm, pottery, monkeypatch):
    for text in ("- Raku needs sawdust\n", "- Salt glazes run\n"):
        pottery.commit({"memory/memory.md": text, "memory/notes.md": text.upper()})
    assert "Poor Man's Memory: 12 files (8 loaded, 4 memory) and 2 commits" in pmm("index", pottery).stdout
    parsed, compared = calls_to(monkeypatch, documents, "parse"), calls_to(monkeypatch, versions, "_packed")
    indexed = calls_to(monkeypatch, text_index, "prepare")
    pottery.write({"memory/memory.md": "- Celadon is green\n"})
    assert pmm.json("query", pottery, "salt glazes", "--history")["results"][-1]["text"] == "- Salt glazes run"
    assert (len(parsed), len(compared)) == (1, 1)
    assert [origin.path for _, origin, _ in indexed] == ["memory/memory.md"] * 2
    pottery.commit()
    pmm("index", pottery)
    assert (len(parsed), len(compared)) == (1, 1)


def test_a_new_process_follows_only_the_commits_after_the_checkpoint(pmm, pottery, monkeypatch):
    monkeypatch.setattr(revision_log, "_COMMITS_TO_A_CHECKPOINT", 3)
    for number in range(4):
        pottery.commit({"memory/memory.md": f"- Shelf {number}\n"})
        pmm("index", pottery)
    followed = calls_to(monkeypatch, revision_log, "revision_of")
    assert "4 commits" in pmm("index", pottery).stdout
    assert [commit.id for commit, _ in followed] == [pottery.git("rev-parse", "HEAD").strip()]
    pottery.git("reset", "--hard", "HEAD~2")
    assert "2 commits" in pmm("index", pottery).stdout


def test_the_past_is_gathered_again_only_when_a_save_bears_on_it(pmm, vault, monkeypatch):
    vault.commit({"a.md": "- Raku needs sawdust\n\n- Salt glazes run\n"})
    vault.commit({"a.md": "- Raku needs sawdust\n"})
    pmm("index", vault)
    gathered = calls_to(monkeypatch, of_vault, "past_groups")

    def past_after_saving(files):
        results = pmm.json("query", vault.write(files), "raku salt", "--history")["results"]
        return sorted(result["text"] for result in results if result["via"] == "history")

    assert past_after_saving({"b.md": "- Celadon is green\n"}) == ["- Salt glazes run"]
    assert not gathered
    assert past_after_saving({"b.md": "- Salt glazes run\n"}) == []
    assert past_after_saving({"a.md": ""}) == ["- Raku needs sawdust"]
    assert past_after_saving({"b.md": None}) == ["- Raku needs sawdust", "- Salt glazes run"]


def test_a_vault_that_moves_inside_its_repository_is_read_from_its_new_place(pmm, vault, monkeypatch, tmp_path):
    vault.commit({"old/a.md": "- Raku needs sawdust\n"})
    pmm("index", vault.path / "old")
    vault.git("mv", "old", "new")
    vault.commit()
    with_index = results(pmm, vault.path / "new")
    monkeypatch.setenv("PMM_DESKTOP_HOME", str(tmp_path / "fresh"))
    assert with_index == results(pmm, vault.path / "new")


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement",
    [
        *(f"update {column} = ?" for column in ("cached set value", "file set state", "file_entries set entries")),
        *(
            f"update {column} = ?"
            for column in ("revision set value", "delta_entries set entries", "change set record")
        ),
        "update present_entry set entry = ?",
        "alter table delta drop column oldest",
        "alter table present_group rename column size to length",
        "delete from delta_entries",
    ],
)
def test_what_is_of_another_shape_or_missing_is_rebuilt(pmm, pottery, home, statement):
    pottery.commit()
    pottery.edit("memory/graph.md", "[[Ana]] → owns → [[Kiln]]\n", "").age().commit()
    right = results(pmm, pottery)
    with closing(sqlite3.connect(next(home.rglob("*.sqlite")))) as db, db:
        db.execute(statement, [pack({"an older": "shape"})] * statement.count("?"))
    assert results(pmm, pottery) == right


def test_an_open_vault_goes_on_when_another_process_moves_the_index_on_or_erases_it(pmm, pottery, home):
    pottery.commit()
    with loaded(pottery) as workspace:
        pmm("index", pottery.edit("memory/lessons.md", "lid", "door"))
        assert "door" in workspace.ask("stoneware cracks", 1, False).hits[0].text
        shutil.rmtree(home / "cache")
        look(workspace)
        assert "lid" in workspace.ask("lid", 1, True).hits[0].text
        assert list(home.rglob("*.sqlite"))


def test_several_processes_at_once_and_kills_at_any_moment(pmm, year, home, monkeypatch, tmp_path):
    vault = Folder(tmp_path / "clone")
    vault.git("clone", year[0].path, ".")
    vault.git("reset", "--hard", "HEAD~750")

    def start(*arguments):
        return subprocess.Popen([sys.executable, "-c", RUN, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    chance = random.Random(0)
    for _ in range(6):
        running = [start("index", vault), start("changes", vault)]
        for process in running:
            time.sleep(chance.uniform(0.2, 1))
            process.kill()
            process.communicate()
    said = [
        process.communicate()
        for process in [start("changes", vault, "--json") for _ in range(2)] + [start("index", vault)]
    ]
    assert [errors for _, errors in said] == [b""] * 3
    with closing(sqlite3.connect(next(home.rglob("*.sqlite")))) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
    survived = results(pmm, vault)
    monkeypatch.setenv("PMM_DESKTOP_HOME", str(tmp_path / "fresh"))
    assert survived == results(pmm, vault)
    assert json.loads(said[0][0]) == json.loads(said[1][0]) == survived[1]


def test_uncommitted_versions_do_not_pile_up(pottery, home):
    pottery.commit()
    with loaded(pottery) as workspace:
        for turn in range(5):
            pottery.write({"memory/memory.md": f"- Firing {turn}\n"})
            list(workspace.load())
    assert [b"Firing %d" % turn in stored_bytes(home) for turn in range(5)] == [False] * 4 + [True]
