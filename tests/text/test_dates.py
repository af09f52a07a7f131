from datetime import date

import pytest
from babel.dates import format_date

from installers.calendar_names import LANGUAGES
from pmm_desktop.text.dates import any_date, leading_date, read_date


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_every_month_as_each_language_writes_it(language):
    days = [date(2026, month, 12 + month) for month in range(1, 13)]
    written = {format_date(day, form, language): day.isoformat() for day in days for form in ("long", "full")}
    assert {text: any_date(f"Notes, {text}: done") for text in written} == written


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-10", "2026/3/10", "2026_03_10", "10.03.2026", "10. 3. 2026", "2026. 3. 10.", "2026-Mar-10"),
        *("10 March 2026", "Mar 10th, 2026", "10th of March 2026", "10-MAR-2026", "Tue, Mar. 10, 2026"),
        *("10. März 2026", "Dienstag, den 10. März 2026", "10 de marzo de 2026", "terça-feira, 10 de março de 2026"),
        *("mar. 10 mars 2026", "10 марта 2026 г.", "2026 年 3 月 10 日", "2026년 3월 10일", "10 Mart 2026"),
    ],
)
def test_one_day_in_many_spellings(written):
    assert read_date(written) == leading_date(f"- **{written}** — x") == leading_date(written) == "2026-03-10"


@pytest.mark.parametrize("text", ["3 things 2026", "Sprint 10 2026", "March 2026", "v1.2026.3.10", "port 8080"])
def test_what_only_looks_like_a_date(text):
    assert read_date(text) == any_date(text) == ""


@pytest.mark.parametrize(("text", "cause"), [("03/04/2026", "day-first or month-first"), ("31. Juni 2026", "calendar")])
def test_a_date_that_means_no_one_day_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_date(text)
