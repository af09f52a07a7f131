"""The attention map from transcripts, and what is read and never read."""

from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call
from tests.transcripts import HOUR, MARCH, with_transcripts

NOTES = {"MEMORY.md": "- [Kiln](kiln.md)\n- [Glaze](glaze.md)\n", "kiln.md": "Hot\n", "glaze.md": "Green\n"}


def lines(report):
    return {(edge["fromId"], edge["toId"]): edge["weight"] for edge in report["edges"]}


def test_transcripts_are_the_maps_default_and_scheduled_runs_can_be_left_out(vault, logs, openclaw, pmm):
    vault.write(
        NOTES | {"memory/2026-02-01.md": "Used MEMORY.md and glaze.md.\n", "memory/2026-03-01.md": "kiln.md, glaze.md"}
    )
    by_journals = lines(pmm.json("attention", vault))
    for number, request in enumerate(("Is it hot?", "And now?", "[cron:1 Watch] Look")):
        log = openclaw(f"o{number}", MARCH + number * HOUR).ask(request).read("kiln.md", "Hot\n")
        log.read("MEMORY.md", NOTES["MEMORY.md"])
    openclaw("o4", MARCH + 4 * HOUR).ask("Hello").read("kiln.md", "Hot\n").ask("Read HEARTBEAT.md").read("glaze.md", "")

    def drawn(*options):
        return lines(pmm.json("attention", vault, "--transcripts", logs, *options))

    assert drawn() == drawn("--sources", "transcripts") == {("kiln.md", "MEMORY.md"): 3, ("kiln.md", "glaze.md"): 1}
    assert drawn("--no-automatic") == {("kiln.md", "MEMORY.md"): 2}
    assert drawn("--sources", "journals,commits") == by_journals
    assert drawn("--sources", "journals,transcripts") == drawn() | {("MEMORY.md", "glaze.md"): 1}


def test_a_note_says_how_often_it_was_read_and_when_last(vault, logs, claude):
    vault.write(NOTES)
    log = claude().ask("Is it hot?").read("kiln.md", "Hot\n").read("kiln.md", "Hot\n").later(48 * HOUR).ask("Search it")
    log.call("Grep", {"pattern": "Hot"}, details={"filenames": [f"{vault.path}/kiln.md"]})
    with with_transcripts(vault, logs) as workspace:
        use = call(workspace, features.reader.browsing.read, Passage("kiln.md")).use
        assert (use.reads, use.finds, use.last_day, use.is_never_read) == (2, 1, "2026-03-03", False)
        assert [(visit.deeds, visit.author.request) for visit in use.visits] == [
            ("found", "Search it"),
            ("read twice", "Is it hot?"),
        ]


def test_reads_follow_a_renamed_note_and_outlast_a_draft_that_is_moved_over_one(vault, logs, claude):
    vault.write(NOTES)
    log = claude().read("oven.md", "Hot\n").shell(f"mv {vault.path}/oven.md {vault.path}/kiln.md")
    log.read("glaze.md", "Blue\n").write("draft.md", "Green\n").shell(f"mv {vault.path}/draft.md {vault.path}/glaze.md")
    with with_transcripts(vault, logs) as workspace:
        assert [
            call(workspace, features.reader.browsing.read, Passage(path)).use.reads for path in ("kiln.md", "glaze.md")
        ] == [1, 1]
        assert call(workspace, features.reader.of_vault.overview).use.never_read == []


def test_never_read_is_not_said_of_what_loads_by_itself_or_was_seen_another_way(vault, logs, claude, pmm):
    others = ("by-shell.md", "recalled.md", "attached.md", "sub/CLAUDE.md", "2026-02-01.md", "skills/mix/SKILL.md")
    vault.write(NOTES | dict.fromkeys(others, "Text\n"))
    assert pmm.json("budget", vault)["neverRead"] is None
    log = claude().read("kiln.md", "Hot\n").write("glaze.md", "Green\n").shell(f"cat {vault.path}/by-shell.md")
    log.call("Glob", {"pattern": "*.md"}, f"{vault.path}/glaze.md")
    recalled = {"type": "relevant_memories", "memories": [{"path": f"{vault.path}/recalled.md"}]}
    for attachment in (recalled, {"type": "file", "filename": f"{vault.path}/attached.md"}):
        log.record("attachment", None, attachment=attachment)
    assert pmm.json("budget", vault, "--transcripts", logs)["neverRead"] == ["glaze.md"]
    assert "Never read in 1 session since 2026-03-01" in pmm("budget", vault).stdout
    with with_transcripts(vault, logs) as workspace:
        assert call(workspace, features.reader.of_vault.overview).use.never_read[0].listed_at.line == 2
        assert [
            path
            for path in (*NOTES, *others)
            if call(workspace, features.reader.browsing.read, Passage(path)).use.is_never_read
        ] == ["glaze.md"]
