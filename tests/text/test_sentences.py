"""Where sentences end."""

import pytest

from pmm_desktop.text.sentences import sentence_spans, sentences_by_line


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["The kiln is hot.", "Is it?", "Yes!", "wait;", "then open it"],
        ["Use a glaze, e.g. celadon, as Dr. Ito does.", "Oak vs. ash is open."],
        ["Nimm z.B. Ton.", "Er trocknet."],
        ["It needs v1.6.0 from kiln.example.org today.", "It costs 4.50."],
        ["**Never fire it wet.**", "(It cracks.)", 'She said "stop."', "We did."],
        ["1. Load the kiln.", "Close it."],
        ["Печь горячая.", "Не трогай!"],
        ["भट्ठी गरम है।", "मत छुओ।"],
        ["هل الفرن ساخن؟", "نعم."],
    ],
)
def test_sentences_with_spaces_between_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_chinese_and_japanese_leave_no_space():
    assert sentences("窑很热。别碰！「熱いです。」はい") == ["窑很热。", "别碰！", "「熱いです。」", "はい"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_line_end_counts_only_before_an_item_or_a_label(end):
    expected = [f"The kiln is{end}still hot", "- an item", "2. another", "**Status:** done.", "Next"]
    assert sentences(end.join(expected)) == expected


def test_an_empty_text_has_none():
    assert sentences("") == []


def test_sentences_by_line_end_at_every_line_and_before_an_appended_item():
    found = sentences_by_line("One; two. Three\nfour- five")
    assert [sentence[0] for sentence in found] == ["One; two.", "Three", "four", "- five"]
