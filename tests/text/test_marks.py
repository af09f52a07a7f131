"""Marks that spell a word keep it whole and distinct. Vowel points that writers may leave out are ignored."""

import pytest

from pmm_desktop.graph.names import NameFinder
from pmm_desktop.subjects.phrases import runs_of
from pmm_desktop.text.words import spelled_words, words
from tests.support import first_result, loaded

#: Two words that differ only in their marks.
PAIRS = [
    *(("रीना", "रानी"), ("দিন", "দান"), ("பால்", "பல்"), ("ข้าว", "ข่าว"), ("ដី", "ដូ"), ("ကြီး", "ကြေး")),
    *(("ਦਿਲ", "ਦਾਲ"), ("పాలు", "పులి"), ("ເສືອ", "ເສື້ອ"), ("カキ", "カギ"), ("bán", "bàn"), ("мой", "мои")),
]


@pytest.mark.parametrize(("old", "new"), [*PAIRS, ("עֵז", "עֹז"), ("عَلَم", "عِلْم")])
def test_a_change_of_marks_is_an_edit(pmm, vault, old, new):
    vault.commit({"MEMORY.md": f"- Name: {old}\n- The shop on the corner is called {old} by all\n"})
    vault.commit({"MEMORY.md": vault.text("MEMORY.md").replace(old, new)})
    assert {item["kind"] for item in pmm.json("digest", vault)["items"]} == {"changed", "edited"}


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_search_tells_words_apart_by_their_marks(pmm, vault, one, other):
    vault.write({"a.md": f"- Ana said {one} today\n", "b.md": f"- Ana said {other} today\n"})
    for word in (one, other):
        assert first_result(pmm, vault, word) == first_result(pmm, vault, f"{word} Ana") == f"- Ana said {word} today"


@pytest.mark.parametrize("word", [word for pair in PAIRS for word in pair if word not in ("カキ", "カギ")])
def test_a_word_stays_whole(word):
    assert (spelled_words(f"({word})"), len(words(word))) == ([word], 1)
    assert [run.written for run in runs_of(f"{word}।")] == [[word]]


@pytest.mark.parametrize(
    ("written", "asked", "marked"),
    [
        ("שָׁתַלְנוּ עַגְבָנִיּוֹת", "עגבניות", "עַגְבָנִיּוֹת"),
        ("שתלנו עגבניות", "עַגְבָנִיּוֹת", "עגבניות"),
        ("زَرَعْنَا الطَّمَاطِمَ", "الطماطم", "الطَّمَاطِمَ"),
        ("زرعنا الطمـــاطم", "الطَّمَاطِم", "الطمـــاطم"),
        ("زارنا أَحمد اليوم", "احمد", "أَحمد"),
        ("زارنا احمد اليوم", "أحمد", "احمد"),
        ("मैंने ज़मीन खरीदी", "जमीन", "ज़मीन"),
        ("Chúng tôi trồng cà chua", "trong", "trồng"),
        ("เราดื่มน้ำทุกวัน", "น้ำ", "น้ำ"),
        ("ខ្ញុំចូលចិត្តផឹកកាហ្វេ", "កាហ្វេ", "កាហ្វេ"),
    ],
)
def test_a_word_is_found_and_marked_with_or_without_its_points(pmm, vault, written, asked, marked):
    vault.write({"a.md": f"- Ana: {written}\n", "b.md": "- Ana: nothing\n"})
    assert first_result(pmm, vault, asked) == first_result(pmm, vault, f"{asked} Ana") == f"- Ana: {written}"
    with loaded(vault) as workspace:
        hit = workspace.ask(asked, 1, False).hits[0]
    assert [hit.text[start:end] for start, end in hit.matches] == [marked]


def test_a_name_is_not_mentioned_by_another_with_its_consonants():
    assert NameFinder(["रीना", "रानी"]).find("आज रानी आई") == ["रानी"]
    assert NameFinder(["रीना"]).find("आज रानी आई") == []
