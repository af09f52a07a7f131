"""What holds for every text. Run with --hypothesis-profile=fuzz to search for longer."""

from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import PREAMBLE
from pmm_desktop.text.parsing.html import Renderer
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.text.parsing.reparse import ParsedText, next_text, reparse, version_of

PIECES = [
    *(
        "# T",
        "## Format",
        "## People",
        "### 2026-03-01 x",
        "---",
        "===",
        "```",
        "<!--",
        "-->",
        "<div>",
        "> ",
        "- ",
        "1. ",
    ),
    *("  ", "    ", "\t", "|", "|---|---|", "| a | b |", "**", "[[", "]]", "[[A]]", " → r → ", " ↔ ", "| score: 0.5"),
    *("Cluster: c → [", "**2026-03-01 — d**", "**2026-13-01** — e", "[user:a]", "[x](y.md)", "z.md", "a: b", "é陶"),
    *("%%", "§", "## Decisions", "**Lessons**", "**2026-03-01**", "alias:: x", "[fact] f", "name: n"),
    *["\n"] * 10,
    *["\n\n"] * 5,
]
markdown = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map(
    lambda pieces: to_text("".join(pieces).encode())
)
dialects = st.sampled_from(
    [
        "",
        "graph",
        "vectors",
        "assets",
        "decisions",
        "timeline",
        "processes",
        "last",
        "summaries",
        "memory",
        "§",
        "basic-memory",
    ]
)


@given(markdown, dialects)
def test_every_line_is_in_one_entry_at_its_place(text, dialect):
    lines, covered = text.split("\n"), set()
    for entry in parse(text, dialect):
        assert text.startswith(entry.text, entry.offset)
        assert text.count("\n", 0, entry.offset) + 1 == entry.line
        span = range(entry.line, entry.last_line + 1)
        assert covered.isdisjoint(span)
        covered.update(span)
    assert covered >= {number for number, line in enumerate(lines, 1) if line}


@given(markdown, markdown, markdown, markdown, dialects)
def test_parsing_only_the_change_equals_parsing_all(head, old, new, tail, dialect):
    filler = f"{'padding ' * (PREAMBLE // 8)}end\n\n" + "- one\n- two\n\nthree\n\nfour\n\n"
    before, after = (f"{filler}{head}{middle}{tail}\n\n{filler[-30:] * 2}" for middle in (old, new))
    entries = parse(before, dialect)
    result = reparse(ParsedText(before, entries), after, dialect)
    assert result.version.entries == parse(after, dialect)
    replayed = Counter(e.key for e in [*entries, *result.added]) - Counter(e.key for e in result.removed)
    assert replayed == Counter(entry.key for entry in result.version.entries)


@given(st.lists(st.tuples(markdown, markdown, st.booleans()), max_size=4), dialects)
def test_so_does_parsing_several_changes_in_a_short_file(parts, dialect):
    between = "\n\n- one\n- two\n\nthree\n\nfour\n\nfive\n"
    before = between.join(old for old, _, _ in parts)
    after = between.join(new if is_changed else old for old, new, is_changed in parts)
    assert reparse(version_of(parse(before, dialect)), after, dialect).version.entries == parse(after, dialect)


saved = st.lists(st.sampled_from([b"\n", b"\r", b" ", b"e", "\u0301".encode(), b"\xef\xbb\xbf", b"\xe9", b"\0"])).map(
    b"".join
)


@given(saved, saved, saved)
def test_converting_only_the_change_equals_converting_all(head, old, new):
    assert next_text(to_text(head + old), head + old, head + new) == to_text(head + new)


@given(markdown, dialects)
@example("<img src=x onerror=alert(1)> ![a](https://example.org/a.png) [b](javascript:x) <div>", "")
def test_the_reader_passes_on_no_markup_of_the_vault(text, dialect):
    html = "".join(Renderer(lambda _: None, is_pmm=bool(dialect)).render(entry, []) for entry in parse(text, dialect))
    assert not any(tag in html for tag in ("<img", "<div", "<!--", 'href="j'))


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["", "graph", "decisions", "§"])
@pytest.mark.parametrize(
    "piece", ["[[[[", "[", "<!--", "*a", "a.md/", "> ", "|", "`", "1", " \t", "%%", "\n%%", "2026 "]
)
def test_a_megabyte_of_one_thing(piece, dialect):
    text = "x" + piece * (2**20 // len(piece)) + "x"
    assert "\n".join(entry.text for entry in parse(to_text(text.encode()), dialect)) == text
