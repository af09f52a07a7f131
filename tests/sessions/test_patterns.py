"""A note that a command reads through a pattern has been read."""

import pytest

from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call
from tests.transcripts import with_transcripts

NOTES = {"a.md": "- Otters\n", "b.md": "- Herons\n", "birds/c.md": "- Terns\n"}
TOP = {"a.md", "b.md"}


@pytest.mark.parametrize(
    ("command", "read"),
    [
        ("cat *.md", TOP),
        ("head -n 20 birds/*", {"birds/c.md"}),
        ("cd birds && cat * 2>/dev/null", {"birds/c.md"}),
        ("cat {a,b}.md", {"a.md", "b.md"}),
        ("tail ?.md", {"a.md", "b.md"}),
        ("cat [a-a].md [z-a].md", {"a.md"}),
        ("cat **/*.md", set(NOTES)),
        ('for f in *.md; do echo "$f"; cat "$f"; done', TOP),
        ("find . -name '*.md' -exec cat {} +", set(NOTES)),
        ("find birds -type f | xargs cat", {"birds/c.md"}),
        ("ls *.md | head -3", set()),
        ("wc -l *.md", set()),
        ("find . -name '*.md' | head", set()),
        ("grep '.*' notes.txt", set()),
        ("cat ../*.md *.txt", set()),
    ],
)
def test_the_notes_that_a_command_reads(vault, logs, openclaw, command, read):
    vault.write(NOTES | {"MEMORY.md": "- Index\n", "secrets.md": "- Marzipan\n"})
    openclaw().read("MEMORY.md", "- Index\n").call("exec", {"command": command})
    with with_transcripts(vault, logs) as workspace:
        assert {
            path
            for path in NOTES
            if not call(workspace, features.reader.browsing.read, Passage(path)).use.is_never_read
        } == read


def test_claude_codes_commands_too(vault, logs, claude, pmm):
    vault.write(NOTES | {"MEMORY.md": "- Index\n"})
    claude().read("a.md", NOTES["a.md"]).shell(f"cat {vault.path}/birds/*")
    assert pmm.json("budget", vault, "--transcripts", logs)["neverRead"] == ["b.md"]
