"""Word forms, question words and identifiers, with no model."""

import pytest

from tests.support import first_result


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("Отчёт по серверу готов", "сервера"),
        ("Отчёт по серверу готов", "отчеты"),
        ("Звіт про сервери готовий", "сервера"),
        ("Wir haben die Rechnungen für das Atelier und auch für den Ofen schon bezahlt", "Wo ist die Rechnung?"),
        ("Las facturas del taller ya están pagadas", "¿Dónde está la factura?"),
        ("Les journaux du four sont dans le tiroir", "Où est le journal ?"),
        ("As configurações do forno mudaram", "Qual é a configuração?"),
        ("Le fatture del forno sono pagate", "Dove è la fattura?"),
        ("De rekeningen van de oven zijn betaald", "Waar is de rekening?"),
        ("Raporty z pieca są gotowe", "Gdzie jest raport?"),
        ("Οι αναφορές του φούρνου είναι έτοιμες", "αναφορά"),
        ("서버가 어제 재시작되었다", "서버는"),
        ("窑炉的温度控制器已经更换", "温度控制器是什么时候换的？"),
        ("窯の温度計を交換しました", "温度計はいつ交換した？"),
        ("She tries a new glaze", "trying glazes"),
        ("Call `fetchKilnTemperature()` first", "what is the temperature of the kiln"),
        ("Set MAX_RETRY_COUNT to 4", "how many retries"),
        ("It is in glaze-recipes.json", "where is the recipe"),
    ],
)
def test_other_forms_of_a_word_are_found(pmm, vault, line, query):
    vault.write({"MEMORY.md": f"- Otters swim upstream\n\n## Notes\n\n- {line}\n"})
    assert first_result(pmm, vault, query) == f"- {line}"


@pytest.mark.parametrize(
    ("question", "answer", "echo"),
    [
        ("¿Por qué el informe es a las 10?", "El informe sale a las 10, cuando abre el taller", "Por qué:"),
        ("Warum ist der Ofen kalt?", "Der Ofen bleibt bis Montag kalt", "Warum ist der so?"),
        ("Почему печь холодная?", "Печь холодная до понедельника", "Почему так?"),
        ("Pourquoi le four est-il froid ?", "Le four reste froid", "Pourquoi est-il là ?"),
        ("为什么窑炉是冷的？", "窑炉停用到周一", "为什么是这样的"),
        ("Why is the kiln cold?", "The kiln stays cold until Monday", "Why is the"),
    ],
)
def test_question_words_are_no_content(pmm, vault, question, answer, echo):
    vault.write({"a.md": f"{echo}\n", "b.md": f"{answer}\n"})
    assert [hit["text"] for hit in pmm.json("query", vault, question)["results"]] == [answer]


def test_a_query_of_stop_words_alone_is_searched_as_it_is(pmm, vault):
    assert first_result(pmm, vault.write({"a.md": "- clay\n- Tickets for The Who\n"}), "the who").endswith("The Who")
