"""Consent, what is kept, and what never is."""

import json
import sqlite3
import stat
import zlib
from contextlib import closing
from pathlib import Path

import pygit2
import pytest

from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from pmm_desktop.history.sessions.excerpts import excerpt
from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import features
from pmm_desktop.storage.preferences import load_preferences, update_preferences
from tests.support import KEY, Folder, call, loaded, purge_leaving_notes, stored_bytes, vault_of
from tests.transcripts import Claude, accesses, lost, with_transcripts

NIGHT, DIARY = "- The kiln fires at night\n", "- The safe opens with a quarter turn left\n"
PROTECTING = "# PMM Configuration\n\n## Active Files\n\n- diary.md: protected\n"


def store_of(home):
    (path,) = (home / "data/sessions").iterdir()
    return path


def all_stored(home):
    """With the compression of the store and the index undone."""
    data = stored_bytes(home)
    for path, query in (
        ("data/sessions/*", "select data from effect"),
        ("cache/vaults/*/*.sqlite", "select data from rebuilt"),
    ):
        for file in home.glob(path):
            with closing(sqlite3.connect(file)) as database:
                if database.execute("select 1 from sqlite_master where name = ?", query.split()[-1:]).fetchone():
                    data += b"".join(zlib.decompress(blob) for (blob,) in database.execute(query))
    return data.decode(errors="replace")


def test_nothing_is_opened_before_the_user_agrees(pmm, home, monkeypatch):
    vault = Folder(Path.home() / ".claude/projects/-pots/memory").write({"MEMORY.md": NIGHT})
    Claude(vault.path.parent, vault).write("MEMORY.md", NIGHT)
    with monkeypatch.context() as patch:
        patch.delattr("pmm_desktop.history.sessions.intake.opened")
        with loaded(vault) as workspace:
            status = vault_of(workspace).transcript_status
        assert (bool(status.folders), status.are_read, status.sessions) == (True, False, 0)
        assert "consent" in pmm("sessions", vault).stderr
    assert not (home / "data/sessions").exists()
    assert pmm.json("sessions", vault, "--transcripts", vault.path.parent)["sessions"]
    Claude(vault.path.parent, vault, "s2").read("MEMORY.md", NIGHT)
    assert (len(pmm.json("sessions", vault)["sessions"]), load_preferences().of(vault.path).transcripts) == (1, None)
    update_preferences(lambda stored: stored.with_vault(vault.path, transcripts=True))
    assert len(pmm.json("sessions", vault)["sessions"]) == 2


def test_it_outlives_the_transcripts_and_the_cache_until_it_is_erased(vault, logs, claude, sessions, pmm, home):
    vault.write({"MEMORY.md": NIGHT})
    log = claude().ask("Forget the safe").write("MEMORY.md", NIGHT, was=NIGHT + DIARY)
    before = sessions()
    log.path.unlink()
    with with_transcripts(vault, logs) as workspace:
        call(workspace, features.vault.erasing.erase_snapshots)
        assert (sessions(), lost(workspace)) == (before, [DIARY.strip()])
    assert stat.S_IMODE(store_of(home).stat().st_mode) == 0o600
    pmm("sessions", vault, "--erase")
    assert (pmm.json("sessions", vault)["sessions"], load_preferences().of(vault.path).transcripts) == ([], False)
    assert "safe" not in all_stored(home)


def test_nothing_else_of_a_conversation_is_kept(vault, logs, claude, home):
    vault.write({"MEMORY.md": NIGHT})
    log = claude().ask("Hello").ask("An unrelated quagga").record("assistant", [{"type": "text", "text": "A wombat"}])
    log.call("Write", {"file_path": "/srv/pottery/README.md", "content": "An okapi"}).shell(
        f"echo tapir {vault.path}/MEMORY.md"
    )
    log.ask(f"Save this with {KEY} {'and so on ' * 30} a narwhal").write("MEMORY.md", NIGHT).ask("Then a pangolin")
    claude("s2").ask("A capybara").call("Read", {"file_path": "/srv/pottery/README.md"})
    with with_transcripts(vault, logs) as workspace:
        call(workspace, features.graph.scene.of_vault.encoded_scene, MemoryView())
        assert (
            call(
                workspace,
                features.reader.browsing.read,
                call(workspace, features.reader.browsing.read_node, "MEMORY.md", None).place,
            )
            .use.visits[0]
            .author.request.startswith("Save this with [masked] and")
        )
    stored = all_stored(home)
    assert [
        word for word in ("wombat", "okapi", "tapir", "narwhal", "pangolin", "capybara", KEY[3:15]) if word in stored
    ] == []


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        (f"use {KEY}.", KEY[3:12]),
        ("the password is swordfish, thanks", "swordfish"),
        ("DB_PASSWORD='two words'", "two words"),
        ("log in with hunter22", "hunter22"),
        ("postgres://ana:tulip@db/shop", "tulip"),
        ("ana@example.org 12345678", "1234"),
        ("the app password: qwer tyui opas dfgh", "opas"),
        ("the password for staging was Winter26", "Winter"),
        ("DB_PASS=tulip", "tulip"),
        ("curl -u admin:S3cret!", "S3cret"),
        ("card 4111 1111 1111 1111", "1111"),
        ("密码是tulip，记住", "tulip"),
        ("Authorization: Bearer abc.def", "abc.def"),
        ("AKIA" + "IOSFODNNQEXAMPLE and more", "IOSFODNN"),
        ("-----BEGIN " + "PRIVATE KEY-----\nshort\nlines", "short"),
        ("x " * 96 + KEY, KEY[:6]),
    ],
)
def test_an_excerpt_masks_what_could_be_a_credential(said, secret):
    assert secret not in excerpt(said, 200)


def test_an_excerpt_leaves_ordinary_words():
    said = "Move memory/2026-03-02.md to ARCHITECTURE.md for v1.6.0; the token limit is 200k. См. useEffect, 第3章"
    assert excerpt(said, 200) == said


def test_nothing_of_a_protected_file_is_kept(vault, logs, claude, sessions, home):
    vault.write({"memory/config.md": PROTECTING, "memory/diary.md": DIARY, "memory/secrets.md": DIARY})
    (vault.path / "memory/link.md").symlink_to("secrets.md")
    log = (
        claude()
        .ask("The safe")
        .read("memory/link.md", DIARY)
        .write("memory/secrets.md", DIARY)
        .read("memory/Diary.md", DIARY)
    )
    log.call("Grep", {"pattern": "x"}, f"{vault.path}/memory/diary.md:1:{DIARY}").write("memory/a.md", DIARY)
    log.shell(f"cd {vault.path}/memory; mv a.md b.md").shell(f"cd {vault.path}/memory; mv b.md secrets.md")
    assert sessions() == {"sessions": []}
    assert "safe" not in all_stored(home)


def test_a_request_that_leads_to_a_protected_file_is_not_kept(vault, logs, claude, sessions, home):
    vault.write({"MEMORY.md": NIGHT, "secrets.md": DIARY * 2})
    claude().ask("Put in secrets.md how the safe opens").read("MEMORY.md", NIGHT)
    log = claude("s2").ask("The safe opens to the left").read("MEMORY.md", NIGHT).write("keys.md", DIARY)
    log.shell(f"cd {vault.path}; cat keys.md >> secrets.md && rm keys.md")
    assert accesses(sessions()) == [("read", "MEMORY.md")] * 2
    assert "safe" not in all_stored(home)


def test_a_file_that_is_protected_later_leaves_the_store_and_comes_back_if_it_is_freed(vault, logs, claude, home):
    vault.write({"memory/config.md": "# PMM Configuration\n\n## Save Cadence\n", "memory/diary.md": NIGHT})
    claude().ask("The safe").write("memory/diary.md", NIGHT, was=NIGHT + DIARY)
    for config, expected in ((None, [DIARY.strip()]), (PROTECTING, []), ("## Save Cadence\n", [DIARY.strip()])):
        vault.write({"memory/config.md": config} if config else {})
        with with_transcripts(vault, logs) as workspace:
            assert lost(workspace) == expected
        assert ("safe" in all_stored(home)) == bool(expected)


@pytest.mark.parametrize("is_protected", [True, False])
def test_what_was_kept_of_a_memory_folder_can_still_go_once_it_is_pmms(vault, logs, claude, pmm, home, is_protected):
    vault.write({"memory/MEMORY.md": "- The wheel is new\n", "memory/diary.md": NIGHT})
    claude().write("memory/diary.md", NIGHT, was=NIGHT + DIARY)
    with with_transcripts(vault.path / "memory", logs, snapshot=True) as workspace:
        assert lost(workspace) == [DIARY.strip()]
    (snapshots,) = (home / "data/snapshots").glob("*.git")
    vault.write({"memory/config.md": PROTECTING * is_protected + "## Save Cadence\n"})
    pmm("sessions", vault.path / "memory", *([] if is_protected else ["--erase"]))
    assert "safe" not in all_stored(home)
    kept = {entry.name for entry in pygit2.Repository(snapshots).head.peel().tree}
    assert kept == ({"MEMORY.md"} if is_protected else {"MEMORY.md", "diary.md"})


def test_a_note_that_became_secrets_md_is_no_loss(vault, logs, claude, home):
    vault.write({"MEMORY.md": NIGHT, "secrets.md": DIARY})
    claude().write("MEMORY.md", NIGHT).write("keys.md", DIARY)
    with with_transcripts(vault, logs) as workspace:
        assert (lost(workspace), accesses(json.loads(workspace.sessions_json()))) == ([], [("write", "MEMORY.md")])
        workspace.purge_protected()
    assert "safe" not in all_stored(home)


def test_text_that_is_forgotten_leaves_the_store_and_stays_out(vault, logs, claude, home):
    vault.write({"MEMORY.md": NIGHT})
    claude().ask("Note a quarter turn left").write("MEMORY.md", NIGHT + DIARY).edit("MEMORY.md", DIARY, "")
    with with_transcripts(vault, logs) as workspace:
        purge_leaving_notes(workspace, "quarter turn left")
    claude("s2").ask("Again a quarter turn left").read("MEMORY.md", NIGHT + DIARY)
    with with_transcripts(vault, logs) as workspace:
        assert lost(workspace) == ["- The safe opens with a [forgotten]"]
    assert "quarter" not in all_stored(home)


def test_no_export_has_anything_from_transcripts(vault, logs, claude, pmm, tmp_path):
    vault.write({"MEMORY.md": NIGHT, "kiln.md": "See [[MEMORY]]\n"})
    log = claude("session-xyz").ask("A quagga").write("okapi.md", DIARY).write("MEMORY.md", NIGHT).read("kiln.md", "")
    log.add({"type": "ai-title", "aiTitle": "A wombat"})
    pmm("viz", vault, "--transcripts", logs, "--no-open", "--output", tmp_path / "page.html")
    with with_transcripts(vault, logs, snapshot=True) as w:
        assert "A quagga" in call(w, features.graph.scene.of_vault.scene, MemoryView()).steps[0].message
        exports = [
            (tmp_path / "page.html").read_bytes(),
            w.graphml(Scope.FULL),
            call(w, features.graph.exporting.export_json, MemoryView()),
        ]
        assert all(b"kiln.md" in export and b"okapi" not in export for export in exports)
        for data in (*exports, w.graph_json(Scope.FULL), w.attention_json()):
            assert not any(word in data for word in (b"quagga", b"wombat", b"session-xyz"))
        with pytest.raises(PmmError, match="drawn from transcripts"):
            w.standalone_page(AttentionView())


@pytest.mark.parametrize(("harm", "cause"), [("pragma user_version = 3", "newer"), (None, "can't be used")])
def test_a_store_that_cannot_be_read_is_named_and_left_as_it_is(vault, logs, claude, sessions, pmm, home, harm, cause):
    vault.write({"MEMORY.md": NIGHT})
    claude().write("MEMORY.md", NIGHT)
    sessions()
    with closing(sqlite3.connect(store_of(home))) as database:
        database.execute(harm) if harm else store_of(home).write_bytes(b"damaged" * 999)
    before, done = store_of(home).read_bytes(), pmm("graph", vault, "--transcripts", logs)
    assert (done.returncode, cause in done.stderr, store_of(home).read_bytes()) == (0, True, before)
