"""A vault's language, and the rarity, stems, tokens and negations of words."""

import pytest

from pmm_desktop.text.cues import without_negations
from pmm_desktop.text.language import Language, language_of_question, language_of_vault, stop_words_among
from pmm_desktop.text.rarity import idf, zipf
from pmm_desktop.text.stems import rough_stem, singular, stems
from pmm_desktop.text.tokens import dictionary_words, diff_tokens, keyword_tokens, name_tokens, simplified
from pmm_desktop.text.words import fold, words

ENGLISH_NOTE = "We fired the kiln on Monday, and it was too hot for all of the bowls that they had made before."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (ENGLISH_NOTE, "en"),
        ("Wir haben den Ofen nicht geheizt, weil er schon wieder kaputt ist und auch keiner dafür Zeit hatte", "de"),
        ("Это было очень давно, когда они ещё только начали, потому что никто тогда этого не знал", "ru"),
        ("我们已经把窑关了，因为这个温度不行，但是他们还是可以自己决定", "zh"),
    ],
)
def test_the_main_language_of_a_vault(text, code):
    vocabulary = set(dictionary_words(fold(text)))
    language = language_of_vault(vocabulary)
    assert (language.main, language.codes[-1]) == (code, "en")
    assert language_of_vault(stop_words_among(vocabulary)) == language


def test_neither_an_empty_vault_nor_talk_of_ai_has_another_language():
    assert language_of_vault(set()) == language_of_vault(set(words(f"{ENGLISH_NOTE} AI ai"))) == Language(("en",))


@pytest.mark.parametrize(
    ("question", "of_vault", "codes"),
    [
        ("wo ist die rechnung", [], ("de", "en")),
        ("where is the invoice", ["de", "en"], ("en",)),
        ("rechnungen", ["de", "en"], ("de", "en")),
        ("窯はどこ", [], ("ja", "en")),
    ],
)
def test_the_language_of_a_question(question, of_vault, codes):
    assert language_of_question(question, words(question), of_vault).codes == codes


@pytest.mark.parametrize(
    ("code", "common", "rare"),
    [("en", "the", "kiln"), ("de", "für", "Töpfer"), ("no", "ikke", "ovn"), ("ru", "что", "печь"), ("zh", "的", "窑")],
)
def test_a_common_word_has_a_higher_frequency(code, common, rare):
    language = Language((code, "en"))
    assert language.zipf(fold(common)) > 6 > language.zipf(fold(rare)) > language.zipf("qzxqzx") == 0
    assert language.commonness(fold(common)) > 2
    assert language.is_stop_word(fold(common))


def test_a_language_with_no_list_has_no_frequencies():
    assert zipf("hy", "և") == 0


def test_a_word_in_fewer_passages_weighs_more():
    assert idf(0, 100) > idf(1, 100) > idf(50, 100) > idf(100, 100) > 0


@pytest.mark.parametrize(
    ("code", "forms"),
    [
        ("en", "tries trying"),
        ("de", "häuser haus"),
        ("uk", "сервери сервера"),
        ("ko", "서버가 서버는"),
        ("vi", "lò lò"),
    ],
)
def test_the_forms_of_a_word_share_a_stem(code, forms):
    assert len(set(stems(code, forms.split()))) == 1


def test_stems_that_need_no_language():
    assert list(map(singular, ["kilns", "glass", "news"])) == ["kiln", "glass", "news"]
    assert list(map(rough_stem, ["backups", "bàn", "12345678", "s"])) == ["backup", "bàn", "12345678", "s"]


def test_tokens_for_special_jobs():
    assert dictionary_words("温度控制器 v1.6.0") == ["温度", "控制器", "v1.6.0"]
    assert name_tokens("PMM-query, C++ and v1.6.") == ["pmm-query", "c++", "and", "v1.6"]
    assert len(set(keyword_tokens("C C++ C#"))) == 3
    assert diff_tokens("रानी 窑炉, a_b\r\n") == ["रानी", " ", "窑", "炉", ",", " ", "a_b", "\r\n"]
    assert simplified("窯爐 kiln") == "窑炉 kiln"


@pytest.mark.parametrize(("text", "rest"), [("Don’t fire", "fire"), ("nie brennen", "brennen"), ("不要烧", "烧")])
def test_negations_of_any_language_are_taken_out(text, rest):
    assert without_negations(text) == [rest]
