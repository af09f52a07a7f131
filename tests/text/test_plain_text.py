"""Markdown as plain text."""

import time

import pytest

from pmm_desktop.text.labels import field_of
from pmm_desktop.text.plain_text import plain_cells, plain_text, without_tags
from pmm_desktop.text.sentences import sentence_spans


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("> - The **kiln** is _very_ *hot* <!-- why -->", "The kiln is very hot"),
        ("> [!tip] See [[plan|the plan]], [[Ana]] and [this](a.md)", "See the plan, Ana and this"),
        ("## 2. Glazes", "2. Glazes"),
        ("- ## Glazes", "Glazes"),
        ("#urgent is a tag", "#urgent is a tag"),
        (
            "Run `rm *.tmp *` in max_retry_count, __init__.py, 2 * 3 * 4",
            "Run rm *.tmp * in max_retry_count, __init__.py, 2 * 3 * 4",
        ),
        ("```sh\nmake\n```", "make"),
        ("- **窑炉**很热", "窑炉很热"),
        ("* *Печь* горячая", "Печь горячая"),
    ],
)
def test_markup_goes_and_the_words_stay(markdown, expected):
    assert plain_text(markdown) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_line_loses_its_marker_and_a_task_may_keep_a_box(end):
    tasks = end.join(["- [ ] fire", "  1. [x] glaze"])
    assert plain_text(tasks) == "fire glaze"
    assert plain_text(tasks, ("☐ ", "☑ ")) == "☐ fire ☑ glaze"


def test_the_cells_of_a_row():
    assert plain_cells("| **Kiln** | a \\| b | |\n|---|---|---|") == ["Kiln", "a | b", ""]


def test_tags_go_and_links_stay():
    assert without_tags("[[a:b]] is hot[user:ana] [score=0.9 source=x.md]") == "[[a:b]] is hot"


@pytest.mark.parametrize("piece", ["*", "_a ", " ", "\n", "\n> ", "1. ", "[[", ".", ":*"])
def test_a_long_run_of_marks_is_read_quickly(piece):
    text, start = piece * 30_000, time.process_time()
    plain_text(text), field_of(text), list(sentence_spans(text))
    assert time.process_time() - start < 2
