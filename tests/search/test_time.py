"""Questions about days, and about the present."""

from datetime import date, timedelta

import pytest

from pmm_desktop.search.question import read_question
from tests.support import first_result

#: A Wednesday.
TODAY = date(2026, 3, 18)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what did we fix yesterday", "03-17", "03-17"),
        ("what broke 3 days ago", "03-15", "03-15"),
        ("what did we do last Friday", "03-13", "03-13"),
        ("what did we fix last week", "03-09", "03-17"),
        ("what did we buy last month", "02-01", "02-28"),
        ("what happened on 10 March", "03-10", "03-10"),
        ("what happened on March 10th, 2026", "03-10", "03-10"),
        ("WHAT HAPPENED ON 2026/3/10", "03-10", "03-10"),
        ("what did we fire in February", "02-01", "02-28"),
        ("Was haben wir gestern gemacht?", "03-17", "03-17"),
        ("Was ist am 10.3. passiert?", "03-10", "03-10"),
        ("¿Qué pasó el 10 de marzo?", "03-10", "03-10"),
        ("Что было вчера?", "03-17", "03-17"),
        ("Что случилось 10 марта?", "03-10", "03-10"),
        ("昨天做了什么", "03-17", "03-17"),
        ("3月10日发生了什么", "03-10", "03-10"),
    ],
)
def test_the_days_that_are_meant(text, first, last):
    period = read_question(text, [], TODAY, TODAY).period
    assert (str(period.first), str(period.last)) == (f"2026-{first}", f"2026-{last}")


@pytest.mark.parametrize("text", ["what may break the kiln", "is port 2026:80 open", "which version is v1.10.3"])
def test_what_only_looks_like_a_date(text):
    assert read_question(text, [], TODAY, TODAY).period is None


def test_a_day_with_no_year_is_the_last_one_that_the_vault_has_seen():
    assert read_question("on 10 March", [], TODAY, date(2024, 11, 2)).period.first == date(2024, 3, 10)


@pytest.mark.parametrize("day", ["2026-03-10", "10 March", "March 10, 2026"])
def test_a_day_gives_its_entries_and_no_bare_date(pmm, vault, day):
    vault.write(
        {
            "memory/2026-03-10.md": "# 2026-03-10\n\n- Relined the kiln\n- Ordered clay\n",
            "memory/2026-03-14.md": "# 2026-03-14\n\n- Nothing much happened\n",
            "MEMORY.md": "## 2026-03-10\n\n- The wheel arrived\n",
        }
    )
    reply = pmm.json("query", vault, f"what happened on {day}")
    assert {hit["text"] for hit in reply["results"][:3]} == {
        "- Relined the kiln",
        "- Ordered clay",
        "- The wheel arrived",
    }
    assert reply["found"]


def test_yesterday_is_a_day_and_not_a_word(pmm, vault):
    yesterday, earlier = date.today() - timedelta(1), date.today() - timedelta(30)
    vault.write(
        {
            f"memory/{yesterday}.md": f"# {yesterday}\n\n- Swept up\n- Fixed the wheel's belt\n",
            f"memory/{earlier}.md": f"# {earlier}\n\n- Fixed what broke yesterday\n",
        }
    )
    assert first_result(pmm, vault, "what did we fix yesterday") == "- Fixed the wheel's belt"


@pytest.mark.parametrize("question", ["what did we fix yesterday", "what happened on 2026-01-05"])
def test_a_day_with_no_entries_is_a_miss(pmm, vault, question):
    vault.write({"memory/2026-03-10.md": "- Fixed the wheel, whatever happened to it\n"})
    assert not pmm.json("query", vault, question)["found"]


@pytest.mark.parametrize(
    "question", ["what is the current firing temperature", "latest firing temperature", "firing temperature now?"]
)
def test_the_newest_statement_leads_and_an_older_one_is_called_so(pmm, vault, question):
    vault.write(
        {
            "memory/2026-01-05.md": "- The firing temperature is 1200\n",
            "memory/2026-03-10.md": "- After the cracks, the firing temperature is 1240\n",
        }
    )
    newest, older, _ = pmm("query", vault, question).stdout.split("\n\n")
    assert newest == "After the cracks, the firing temperature is 1240 (memory/2026-03-10.md, 2026-03-10)"
    assert older == "Older: The firing temperature is 1200 (memory/2026-01-05.md, 2026-01-05)"
