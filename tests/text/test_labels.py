"""Labels and their values."""

import pytest

from pmm_desktop.text.labels import Labelled, bold_lead, field_of, link_lead, setting_label, short_label


@pytest.mark.parametrize(
    "line",
    [
        *("Status: done", "- Status: done", "  3. **Status:** done", "- **Status**: done", "_Status:_ done"),
        *("- [x] Status: done", "Status = done", "Status：done", "Status:\r\n  done"),
    ],
)
def test_the_ways_to_write_a_field(line):
    assert field_of(line) == Labelled("Status", "done")


@pytest.mark.parametrize(
    ("label", "colon", "value"), [("状态", ":", "完成"), ("Статус", ": ", "готов"), ("A", ":", "")]
)
def test_other_scripts_and_an_empty_value(label, colon, value):
    assert field_of(label + colon + value) == Labelled(label, value)


@pytest.mark.parametrize(
    "line", ["", "Fired at 10:30", "See https://example.org", "One\nStatus: done", "a " * 30 + ": b"]
)
def test_what_is_no_field(line):
    assert field_of(line) is None


def test_a_dash_separates_only_when_asked():
    assert field_of("- Kiln — on the roof") is None
    assert field_of("- Kiln — on the roof", dashes=True) == Labelled("Kiln", "on the roof")


def test_a_long_label_is_no_short_one():
    assert short_label("- Kiln: hot") == "Kiln"
    assert short_label("This is what Ana said about the kiln: hot") == ""


def test_bold_words_and_links_lead_a_line():
    assert bold_lead("- **Ana** throws pots") == Labelled("Ana", " throws pots")
    assert link_lead("- [Kiln](notes/kiln.md) is hot") == Labelled("notes/kiln.md", " is hot")
    assert bold_lead("Ask **Ana**") is link_lead("See [Kiln](kiln.md)") is None


def test_a_setting_has_a_short_value():
    assert setting_label("- Cone: 6 or 7") == "Cone"
    assert setting_label("- Cone: it depends on the clay") == ""
