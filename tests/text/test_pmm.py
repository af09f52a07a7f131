import pytest

from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import Cluster, Kind, Record, Relation
from pmm_desktop.text.parsing.parser import parse
from tests.support import PMM


def facts(text, dialect):
    return [entry.fact for entry in parse(to_text(text.encode()), dialect) if entry.fact]


def test_templates_make_no_facts_and_real_entries_follow_the_rule():
    assert facts(PMM["memory/graph.md"], "graph") == [
        Relation("Ana", "owns", ("Kiln",)),
        Relation("Kiln", "depends on", ("Thermocouple",)),
        Relation("PR #30", "fixes", ("Kiln",)),
        Relation("PR #31", "fixes", ("Glaze",)),
    ]


def test_a_decision_has_its_body_date_and_attribution():
    first = next(entry for entry in parse(PMM["memory/decisions.md"], "decisions") if entry.kind is Kind.DECISION)
    assert (first.line, first.last_line, first.date, first.attributions) == (9, 10, "2026-03-16", ("user:ana",))
    assert first.fact == Record("Fire the Kiln at night", "2026-03-16")


def test_a_cluster_keeps_its_first_member():
    assert facts(PMM["memory/vectors.md"], "vectors")[-1] == Cluster("firing", ("Glaze", "Bisque"), "heat and clay")


@pytest.mark.parametrize(
    "line",
    [
        "**2026-03-16 — Use clay**",
        "**2026-03-16** — Use clay",
        "**2026/3/16 - Use clay**",
        "**16 March 2026: Use clay**",
        "**March 16th, 2026 – Use clay**",
        "- **16.03.2026** Use clay",
        "## 2026-03-16 — Use clay",
        "**Mon 2026-03-16** — Use clay",
        "**2026-03-16T10:00:00+02:00** — Use clay",
        "**2026-03-16**\nUse clay",
        "## Use clay\n**Date:** 2026-03-16",
    ],
)
def test_a_record_as_people_type_it(line):
    assert facts(f"# Decisions\n\n{line}\n", "decisions") == [Record("Use clay", "2026-03-16")]


@pytest.mark.parametrize(
    ("dialect", "line", "cause"),
    [
        ("decisions", "**03/04/2026 — Use clay**", "day-first or month-first"),
        ("timeline", "**2026-02-30** — Use clay", "not a date"),
        ("timeline", "**2026-02-03**", "a date but no text"),
        ("graph", "[[A]] → [[B]]", "looks like an edge"),
        ("vectors", "[[A]] ↔ [[B]] | score: high", "score from 0 to 1"),
    ],
)
def test_a_malformed_line_names_its_cause(dialect, line, cause):
    [fault] = facts(line, dialect)
    assert cause in fault.reason


def test_undated_records_are_told_from_subheadings():
    text = (
        "**Use gas**\nCheap.\n\n**Use wood**\n\n**2026-03-16 — Use clay**\n\n**Why**\nSoft.\n\n**Use sand** [user:bo]\n"
    )
    assert [record.title for record in facts(text, "decisions")] == ["Use gas", "Use wood", "Use clay", "Use sand"]


def test_comments_and_code_state_nothing():
    assert facts("<!--\n[[A]] → is → [[B]]\n-->\n```\n[[C]] → is → [[D]]\n```\n", "graph") == []


def test_a_format_section_further_down_is_memory():
    entries = parse("# Preferences\n\n## Tone\n\n- Dry\n\n## Format\n\n- Use [short] lists\n\n---\n", "preferences")
    assert Kind.TEMPLATE not in {entry.kind for entry in entries}
