"""Writes and edits as steps, losses and authors."""

import json
import os
import random
import time

import pytest

from pmm_desktop.changes.items import Show
from pmm_desktop.graph.model import Scope
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.desktop import until
from tests.support import SAVED, call, forgotten_rows, history_items, look, problems_of
from tests.transcripts import HOUR, MARCH, lost, steps, with_transcripts

NIGHT, GLAZE, RENT = "- The kiln fires at night", "- Celadon needs a reducing flame", "- Rent is due on the third"
WHEEL = "- Bo has borrowed the small wheel"
INDEX = "MEMORY.md"


def note(*lines):
    return "".join(f"{line}\n" for line in ("# Memory", "", *lines))


def versions(workspace, path=INDEX):
    timeline = json.loads(workspace.graph_json(Scope.FULL))["timeline"]
    return [
        (
            step["message"],
            call(workspace, features.reader.browsing.content, Passage(path, revision=step["hash"])).decode(),
        )
        for step in timeline
    ]


def test_with_no_git_the_calls_are_the_steps_and_what_they_overwrote_can_be_restored(vault, logs, claude, pmm):
    vault.write({INDEX: note(RENT)})
    log = claude().ask("Remember the firing time").write(INDEX, note(NIGHT)).write("glaze.md", note(GLAZE))
    log.later().edit(INDEX, NIGHT, f"{NIGHT}\n{RENT}", note(NIGHT))
    claude("s2", log.now + HOUR).ask("Tidy up").write(INDEX, note(RENT), note(NIGHT, RENT))
    with with_transcripts(vault, logs, snapshot=True) as w:
        assert steps(w)[:4] == ["Wrote MEMORY.md", "Wrote glaze.md", "Edited MEMORY.md", "Wrote MEMORY.md"]
        assert steps(w)[4:] == ["Gone some time later, in no transcript: glaze.md"]
        assert lost(w) == [GLAZE, NIGHT]
        assert "Tidy up" in {item.session and item.session.request for item in history_items(w, Show.REMOVED)}
        (born,) = call(w, features.reader.browsing.read, Passage(INDEX, 3)).life
        assert (born.session.session, born.session.request, born.day) == (
            "s1",
            "Remember the firing time",
            "2026-03-01",
        )
        assert w.ask("celadon", 1, True).hits[0].is_from_transcript
    removed = [change for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed"]
    assert {change["text"]: change["session"] for change in removed} == {NIGHT: "s2", GLAZE: None, "# Memory": None}
    assert pmm("restore", vault, *(change["id"] for change in removed)).returncode == 0
    assert (vault.text(INDEX), vault.text("glaze.md")) == (note(NIGHT, RENT), note(GLAZE))


@pytest.mark.parametrize("long", [False, True])
def test_what_the_first_write_overwrote_comes_from_its_original_or_its_patch(vault, logs, claude, long):
    vault.write({INDEX: note(RENT)})
    claude().write(INDEX, note(RENT), was=note(NIGHT, RENT), long=long)
    with with_transcripts(vault, logs) as w:
        assert versions(w) == [("First seen: MEMORY.md", note(NIGHT, RENT)), ("Wrote MEMORY.md", note(RENT))]
        assert [item.kind for item in history_items(w)] == ["lost"]


def test_with_git_the_commits_stay_the_steps_and_gain_authors_and_what_they_missed(vault, logs, openclaw, pmm):
    vault.commit({INDEX: note(RENT, WHEEL)}, "one", "2026-03-01T09:00:00Z")
    log = openclaw().ask("Note the firing").later().edit(INDEX, RENT, f"{RENT}\n{NIGHT}")
    openclaw("o2", log.now + HOUR).ask("[cron:1 Tidy] Shorten it").write(INDEX, note(RENT, GLAZE))
    vault.commit({INDEX: note(RENT, GLAZE)}, "two", "2026-03-02T09:00:00Z")
    with with_transcripts(vault, logs) as w:
        assert (steps(w), lost(w)) == (["one", "two"], [WHEEL, NIGHT])
        assert [
            (row.message, row.session.cause) for row in call(w, features.reader.browsing.read, Passage(INDEX, 4)).life
        ] == [("two", "scheduled")]
        w.apply(w.plan(Restore((forgotten_rows(w, "night")[0].id,))))
    assert NIGHT in vault.text(INDEX)
    sessions = {(change["kind"], change["text"]): change["session"] for change in pmm.json("changes", vault)["changes"]}
    assert [sessions[key] for key in (("added", RENT), ("added", GLAZE), ("removed", WHEEL))] == [None, "o2", "o2"]


def test_a_failed_call_loses_nothing(vault, logs, claude, openclaw):
    vault.write({INDEX: note(NIGHT)})
    log = claude().write(INDEX, note(NIGHT)).write(INDEX, note(RENT), fails=True).write("a.md", GLAZE, fails=True)
    log.edit(INDEX, NIGHT, "", fails=True).shell(f"rm {vault.path}/{INDEX}", fails=True)
    log.shell(f"rm {vault.path}/{INDEX} || true")
    openclaw(at=MARCH + HOUR).edit(INDEX, NIGHT, GLAZE, fails=True)
    with with_transcripts(vault, logs) as w:
        assert (steps(w), lost(w)) == (["Wrote MEMORY.md"], [])


def test_a_part_of_a_file_is_no_version(vault, logs, claude, openclaw):
    whole = note(NIGHT, RENT, "- The token is abcdefghijklmnop")
    vault.write({INDEX: whole})
    claude().write(INDEX, whole).read(INDEX, whole, limit=3)
    claude(subagent="a", at=MARCH + 50).read(INDEX, whole, limit=3).read(INDEX, whole.rstrip())
    log = openclaw(at=MARCH + HOUR).read(INDEX, f"{note(NIGHT)}\n[2 more lines in file. Use offset=4 to continue.]")
    log.read(INDEX, whole.replace("abcdefghijklmnop", "abcdef…mnop")).read(INDEX, whole[:30])
    with with_transcripts(vault, logs) as w:
        assert versions(w) == [("Wrote MEMORY.md", whole)]


def test_an_edit_with_no_text_before_it_is_taken_back_from_the_text_after_and_says_so(vault, logs, claude):
    vault.write({INDEX: note(RENT, GLAZE)})
    claude().edit(INDEX, f"{NIGHT}\n", "", note(RENT, NIGHT, GLAZE), long=True)
    with with_transcripts(vault, logs) as w:
        assert versions(w)[0] == ("First seen: MEMORY.md (rebuilt, not confirmed)", note(RENT, NIGHT, GLAZE))
        assert "no copy confirms it" in call(w, features.reader.browsing.read, forgotten_rows(w)[0].place).as_of


def test_edits_around_a_change_that_left_no_trace_are_no_steps_but_keep_their_author(vault, logs, openclaw):
    vault.write({INDEX: note(NIGHT, GLAZE, WHEEL)})
    openclaw().write(INDEX, note(NIGHT)).later().ask("Add the glaze").edit(INDEX, NIGHT, f"{NIGHT}\n{GLAZE}")
    with with_transcripts(vault, logs) as w:
        assert [text for _, text in versions(w)] == [note(NIGHT), note(NIGHT, GLAZE, WHEEL)]
        assert "1 edit of MEMORY.md" in str(*problems_of(w))
        assert [
            row.session and row.session.request
            for n in (4, 5)
            for row in call(w, features.reader.browsing.read, Passage(INDEX, n)).life
        ] == [
            "Add the glaze",
            None,
        ]
        assert call(w, features.reader.browsing.read, Passage(INDEX)).use.visits[0].has_gap


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_stamp_or_a_line_end_is_no_step(vault, logs, claude, saved):
    written, stamp = f"---\nname: kiln\n---\n{NIGHT}\n", "originSessionId: s1\nmodified: 2026-03-01\n---\n-"
    vault.write({"kiln.md": saved(f"{written}{RENT}\n".replace("---\n-", stamp))})
    claude().write("kiln.md", written).later().edit("kiln.md", NIGHT, f"{NIGHT}\n{RENT}")
    with with_transcripts(vault, logs, snapshot=True) as w:
        assert steps(w) == ["Wrote kiln.md", "Edited kiln.md"]


def test_a_shell_command_that_removes_or_moves_a_file_is_a_step(vault, logs, claude):
    vault.write({"pots/kiln.md": note(NIGHT, RENT)})
    log = claude().write("glaze.md", note(GLAZE)).write("kiln.md", note(NIGHT)).later().ask("Start afresh")
    log.shell(f"cd {vault.path} && rm glaze.md").shell(f"mv {vault.path}/kiln.md {vault.path}/pots")
    log.later().edit("pots/kiln.md", NIGHT, f"{NIGHT}\n{RENT}")
    with with_transcripts(vault, logs) as w:
        assert steps(w)[2:] == ["Removed glaze.md", "Moved kiln.md to pots/kiln.md", "Edited pots/kiln.md"]
        assert [(row.place.text, row.session.request) for row in forgotten_rows(w)] == [(GLAZE, "Start afresh")]


def test_a_move_that_did_nothing_is_no_step(vault, logs, claude):
    vault.write({"a.md": note(NIGHT), "b.md": note(GLAZE)})
    log = claude().write("a.md", note(NIGHT)).write("b.md", note(GLAZE))
    log.shell(f"cd {vault.path}; mv -n a.md b.md").shell(f"cd {vault.path}; mv b.md old/b.md; ls")
    with with_transcripts(vault, logs) as w:
        assert steps(w) == ["Wrote a.md", "Wrote b.md"]


def test_a_masked_read_is_used_where_it_is_all_that_is_left(vault, logs, openclaw):
    vault.write({INDEX: note(RENT)})
    openclaw().read(INDEX, note(NIGHT, "- token: ***")).write(INDEX, note(RENT))
    with with_transcripts(vault, logs) as w:
        assert (steps(w)[0], NIGHT in lost(w)) == ("First seen: MEMORY.md (rebuilt, not confirmed)", True)


def test_a_persons_change_to_front_matter_is_not_the_agents(vault, logs, claude):
    written = f"---\ndescription: by the agent\n---\n{NIGHT}\n"
    vault.write({INDEX: written.replace("the agent", "Ana")})
    claude().write(INDEX, written)
    with with_transcripts(vault, logs) as w:
        assert versions(w)[0] == ("Wrote MEMORY.md", written)


def test_an_entry_that_a_person_puts_back_is_not_the_old_sessions(vault, logs, claude, pmm):
    claude().write(INDEX, note(RENT, NIGHT), was=note(RENT))
    for day, lines in enumerate(([RENT, NIGHT], [RENT], [RENT, NIGHT]), 2):
        vault.commit({INDEX: note(*lines)}, when=f"2026-03-0{day}T09:00:00Z")
    changes = pmm.json("changes", vault, "--transcripts", logs)["changes"]
    assert [change["session"] for change in changes if change["text"] == NIGHT] == ["s1", None, None]


def test_openclaws_edits_in_one_call_are_all_of_the_text_before(vault, logs, openclaw):
    vault.write({INDEX: note("- First beta", "- Second gamma")})
    edits = [{"oldText": "alpha", "newText": "beta"}, {"oldText": "beta", "newText": "gamma"}]
    openclaw().write(INDEX, note("- First alpha", "- Second beta")).call("edit", {"path": INDEX, "edits": edits})
    with with_transcripts(vault, logs) as w:
        assert steps(w) == ["Wrote MEMORY.md", "Edited MEMORY.md"]


def test_openclaws_appends_and_patches(vault, logs, openclaw):
    vault.write({INDEX: note(WHEEL, RENT), "b.md": f"{GLAZE}!\n"})
    log = openclaw().write(INDEX, note(NIGHT).rstrip()).write("old.md", "- Clay is kept in the cellar\n").later()
    log.call("write", {"path": INDEX, "content": f"{RENT}\n"}, "Appended content to MEMORY.md.").later()
    patch = f"*** Update File: {INDEX}\n@@\n-{NIGHT}\n+{WHEEL}\n {RENT}\n*** Add File: a.md\n+{GLAZE}\n"
    log.call("apply_patch", {"input": f"*** Begin Patch\n{patch}*** Delete File: old.md\n*** End Patch"}).later()
    move = f"*** Update File: a.md\n*** Move to: b.md\n@@\n-{GLAZE}\n+{GLAZE}!\n"
    log.call("apply_patch", {"input": f"*** Begin Patch\n{move}*** End Patch\n"})
    with with_transcripts(vault, logs) as w:
        assert [text for _, text in versions(w)][2:] == [note(NIGHT, RENT), note(WHEEL, RENT), note(WHEEL, RENT)]
        assert (steps(w)[-1], lost(w)) == ("Moved a.md to b.md", ["- Clay is kept in the cellar", NIGHT])


@pytest.mark.parametrize("snapshot", [False, True])
def test_a_note_that_no_transcript_has_is_there_from_when_it_was_saved_and_is_no_news(vault, logs, claude, snapshot):
    vault.write({"old.md": note(GLAZE)}).age().write({INDEX: note(NIGHT), "between.md": note(RENT)})
    os.utime(vault.path / "between.md", (MARCH + HOUR, MARCH + HOUR))
    claude().write(INDEX, note(NIGHT))
    with with_transcripts(vault, logs, snapshot) as w:
        assert steps(w) == ["First seen: old.md", "Wrote MEMORY.md", "First seen: between.md"]
        assert [item.files for item in history_items(w)] == [(INDEX,)]


def test_a_note_names_its_session_with_no_transcript(vault, pmm):
    tops = {"a.md": "originSessionId: 0a1b-2c", "b.md": "metadata:\n  originSessionId: '3d4e-5f'"}
    vault.write({INDEX: note(RENT)} | {path: f"---\n{top}\n---\n{NIGHT} {path}\n" for path, top in tops.items()})
    pmm("snapshot", vault)
    sessions = {change["file"]: change["session"] for change in pmm.json("changes", vault)["changes"]}
    assert sessions == {INDEX: None, "a.md": "0a1b-2c", "b.md": "3d4e-5f"}


@pytest.mark.parametrize("is_transcript_late", [False, True])
def test_a_live_session_and_the_snapshots_tell_of_each_change_once(vault, logs, openclaw, pmm, is_transcript_late):
    vault.write({INDEX: note(RENT)})
    log = openclaw(at=None).ask("Work")
    with with_transcripts(vault, logs, snapshot=True) as w:
        for old, new in ((RENT, f"{RENT}\n{NIGHT}"), (NIGHT, GLAZE)):
            vault.edit(INDEX, old, new)
            if is_transcript_late:
                look(w)
            log.edit(INDEX, old, new)
            look(w)
        vault.append(INDEX, f"{WHEEL}\n")
        last_second = int(time.time())
        until(lambda: int(time.time()) > last_second)  # A snapshot's clock has whole seconds.
        look(w)
        assert [text for _, text in versions(w)] == [
            note(RENT),
            note(RENT, NIGHT),
            note(RENT, GLAZE),
            note(RENT, GLAZE, WHEEL),
        ]
        assert steps(w)[1:] == ["Edited MEMORY.md", "Edited MEMORY.md", "Changed, in no transcript: MEMORY.md"]
    vault.append(INDEX, "- One more\n")
    snapshot = pmm("snapshot", vault).stdout.split()[-1].rstrip(".")
    assert len(pmm.json("graph", vault, "--at", snapshot)["timeline"]) == 5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_no_version_is_given_as_exact_that_the_file_never_had(vault, logs, claude, seed):
    chance, log = random.Random(seed), claude()
    lines = [f"- Fact {chance.randbytes(6).hex()}" for _ in range(12)]
    had = [note(*lines)]
    for _ in range(25):
        old, fresh = chance.choice(lines), f"- Fact {chance.randbytes(6).hex()}"
        new = chance.choice([fresh, f"{old}\n{fresh}"])
        was, deed = had[-1], chance.choice(["edit"] * 5 + ["write", "read", "by hand", "failure"])
        known = chance.choice([{}, {}, {"was": was, "long": True}, {"was": was}])
        if deed not in ("read", "failure"):
            had.append(was.replace(old, new))
            lines = had[-1].splitlines()[2:]
        log.later()
        if deed == "read":
            log.read(INDEX, was)
        elif deed == "write":
            log.write(INDEX, had[-1], was, long=True)
        elif deed != "by hand":
            log.edit(INDEX, old, new, fails=deed == "failure", **known)
    vault.write({INDEX: had[-1]})
    with with_transcripts(vault, logs, snapshot=seed % 2) as w:
        exact = [text for message, text in versions(w) if "not confirmed" not in message]
        assert [text for text in had if text in exact] == exact
        assert len(exact) > len(had) / 4
        assert all(text in "".join(had) and text not in had[-1] for text in lost(w))
