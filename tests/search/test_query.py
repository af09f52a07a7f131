import contextlib
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmm_desktop.problems import PmmError
from pmm_desktop.search.grammar import parse_query
from pmm_desktop.search.routing import FileNames
from pmm_desktop.service.calls import features
from tests.support import PMM, REFERENCE, call, loaded

FILES = FileNames(["memory/decisions.md", "production.md", "My Note.md"])


def places(pmm, vault, query, *options):
    return [
        (hit["file"].removeprefix("memory/"), hit["line"])
        for hit in pmm.json("query", vault, query, *options)["results"]
    ]


def test_filters_in_any_order():
    query = parse_query('DUMP in decisions kiln By User:Ana "at night" before 18 March 2026 deep since 2026/3/1', FILES)
    assert (query.text, query.phrases, query.deep, query.dump) == ("kiln at night", ["at night"], True, True)
    assert query.filters == ["by user:ana", "since 2026-03-01 before 2026-03-18", "in decisions"]


@pytest.mark.parametrize("text", ["what broke in production", "before the launch", "written by hand", "deeply dumped"])
def test_ordinary_english_is_no_filter(text):
    query = parse_query(text, FILES)
    assert (query.text, query.filters, query.deep, query.dump) == (text, [], False, False)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("since 2026-02-30", "not a date"),
        ("before 03/04/2026", "day-first"),
        ("", "What should"),
        ("in nope.md", "no file named"),
    ],
)
def test_bad_queries_name_the_cause(pmm, pottery, query, cause):
    done = pmm("query", pottery, query)
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("don't", 10),
        ("DON’T", 10),
        ("C++", 12),
        ("v1.6.0", 12),
        ("status: done", 13),
        ("cafe", 13),
        ("МОСКВА", 13),
        ("杯子", 13),
        ("ntroll", 12),
    ],
)
def test_awkward_keywords(pmm, pottery, query, line):
    assert places(pmm, pottery, query)[0] == ("decisions.md", line)


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("by user:ana", [9]),
        ("since 2026-03-18", [12]),
        ("before 2026-03-16 in decisions", [9]),
        ("in decisions.md", [9, 12]),
    ],
)
def test_filters_alone_list_what_passes(pmm, pottery, query, lines):
    assert places(pmm, pottery, query) == [("decisions.md", line) for line in lines]


def test_an_entry_takes_the_date_of_its_heading_or_journal(pmm, vault):
    vault.write({"memory/2026-03-05.md": "- otters\n", "a.md": "## 2026-03-06\n\n- otters\n", "b.md": "- otters\n"})
    assert sorted(hit["date"] for hit in pmm.json("query", vault, "otters since 2026-03-05")["results"]) == [
        "2026-03-05",
        "2026-03-06",
    ]


def test_exact_phrases_come_first_and_quotes_require_them(pmm, vault):
    vault.write({"a.md": "- kiln solar\n- A long line, which among other things has a solar kiln in it\n- kiln\n"})
    assert places(pmm, vault, "solar kiln") == [("a.md", 2), ("a.md", 1), ("a.md", 3)]
    assert places(pmm, vault, '"solar kiln"') == [("a.md", 2)]


def test_a_phrase_is_found_across_bold_and_front_matter_dates_a_note(pmm, vault):
    vault.write({"a.md": "---\ndate: 2026-03-07\n---\n- **Status:** done\n"})
    assert places(pmm, vault, '"status: done" since 2026-03-07') == [("a.md", 4)]


@pytest.mark.parametrize(
    "terms", ["- **Raku** — smoky\n- **Stoneware** — hard", "Raku, Stoneware", "- Kinds: Raku, Stoneware"]
)
def test_taxonomies_as_people_type_them(pmm, pottery, terms):
    assert ("lessons.md", 3) in places(
        pmm, pottery.write({"memory/taxonomies.md": f"## Clays\n{terms}\n"}), "raku deep"
    )


def test_a_common_keyword_is_found_in_every_entry(pmm, vault):
    assert len(places(pmm, vault.write({"a.md": "- clay\n" * 2000 + "- Claymore\n"}), "clay")) == 2001


def test_routing_ranks_first_but_hides_nothing(pmm, pottery):
    found = [file for file, _ in places(pmm, pottery, "what did we decide about the kiln")]
    assert found[0] == "decisions.md"
    assert {"graph.md", "assets.md"} < set(found)


def test_deep_tags_each_route_without_duplicates(pmm, pottery):
    hits = pmm.json("query", pottery, "kiln deep")["results"]
    routes = {hit["text"][17:]: hit["via"] for hit in hits if hit["file"] == "memory/timeline.md"}
    assert routes == {"Bought an Oven for drying": "vectors", "The Thermocouple broke in production": "graph"}
    assert len({(hit["file"], hit["line"]) for hit in hits}) == len(hits)
    assert ("memory/lessons.md", "taxonomy") in {
        (h["file"], h["via"]) for h in pmm.json("query", pottery, "porcelain deep")["results"]
    }


def test_in_other_vaults_the_hop_follows_links(pmm, vault):
    vault.write({"a.md": "Otters eat at the [[weir]].", "weir.md": "Built in 1880.", "c.md": "Unrelated."})
    assert [(hit["file"], hit["via"]) for hit in pmm.json("query", vault, "otters deep")["results"]] == [
        ("a.md", "direct"),
        ("weir.md", "graph"),
    ]


def test_dump(pmm, pottery):
    assert pmm("query", pottery, "cheaper by user:ana dump").stdout == (
        "PMM Query Results\n=================\nQuery: cheaper by user:ana dump\nFilters: by user:ana\nMode: dump\n"
        "Found: 1 result(s) in 1 file(s)\n\n--- decisions.md ---\n**2026-03-16 — Fire the Kiln at night** [user:ana]\n"
        "Context: Power is cheaper, so we don't fire by day.\n\n[Related context]\nKiln: Fires pots\n"
    )


def test_prose(pmm, pottery):
    assert pmm("query", pottery, "why is power cheaper").stdout == (
        "Fire the Kiln at night [user:ana]. Context: Power is cheaper, so we don't fire by day. "
        "(decisions.md, 2026-03-16)\n\nRelated context: Kiln: Fires pots (assets.md)\n\n"
        "Sources: decisions.md, assets.md\n"
    )
    assert pmm("query", pottery, "zebra").stdout == "No record found in the memory files.\n"


def test_history_needs_consent_and_covers_text_messages_and_branches(pmm, pottery):
    had = pottery.commit({"memory/memory.md": "- Raku needs sawdust\n"})
    pottery.git("checkout", "-b", "side")
    side = pottery.commit({"memory/memory.md": "- Try salt with raku\n"})
    pottery.git("checkout", "main")
    gone = pottery.commit({"memory/memory.md": ""}, "tidy\n\nWe gave up raku.")
    refused = pmm("query", pottery, "raku")
    assert (refused.stdout.startswith("No record"), "--history" in refused.stderr) == (True, True)
    hits = pmm.json("query", pottery, "raku", "--history")["results"]
    assert {(hit["via"], hit["commit"]) for hit in hits} == {("history", commit) for commit in (had, side, gone)}
    assert (
        f"--- git history (commit {had[:7]}) ---\n- Raku needs"
        in pmm("query", pottery, "raku dump", "--history").stdout
    )


def test_dont_ask_again_changes_one_word(pmm, pottery):
    before = b"\xef\xbb\xbf" + PMM["memory/config.md"].replace("\n", "\r\n").encode() + b"\xff"
    pottery.commit({"memory/config.md": before, "memory/memory.md": "- Raku\n"})
    with loaded(pottery.write({"memory/memory.md": ""})) as workspace:
        call(workspace, features.repair.settings.always_recall)
    assert (pottery.path / "memory/config.md").read_bytes() == b"- Mode: auto".join(before.rsplit(b"- Mode: prompt", 1))
    assert places(pmm, pottery, "raku") == [("memory.md", 1)]


def test_no_query_raises_an_error(pottery):
    pottery.commit()
    parts = [
        '"',
        "“",
        "by ",
        "in ",
        "since ",
        "before ",
        "deep",
        "dump",
        "user:ana",
        "2026-03-16",
        "decisions",
        "kiln",
        " ",
    ]
    syntax = ["*", "(", "NEAR", "AND", "^", ":", "-", "\0", "\ud800", "杯", "\u0301", "İ", "ſince ", "٢٠٢٦-٠٣-١٦", "²"]
    with loaded(pottery) as workspace:

        @given(st.lists(st.sampled_from(parts + syntax) | st.text(max_size=4), max_size=8).map("".join))
        def ask(query):
            with contextlib.suppress(PmmError):
                assert workspace.ask(query, 5, True).text

        ask()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("by user:raffi in decisions", 12),
        ("since 2026-03-19 in decisions", 11),
        ("before 2026-03-16 in decisions", 10),
        ("enrichment", 0),
    ],
)
def test_the_real_vault(pmm, real_vault, query, found):
    assert len(places(pmm, real_vault, query)) == found
    assert places(pmm, real_vault, query, "--history")


@pytest.mark.slow
@pytest.mark.skipif(not REFERENCE.exists(), reason="LoCoMo is not part of this project, and isn't beside it.")
def test_recall_on_locomo():
    command = [sys.executable, REFERENCE / "tools/score_recall.py", REFERENCE / "data/locomo5.json"]
    report = subprocess.run([*command, "--pmm", f"{sys.prefix}/bin/pmm"], capture_output=True, check=True).stdout
    assert json.loads(report)["recall_at_10"]["pmm"] >= 0.70
