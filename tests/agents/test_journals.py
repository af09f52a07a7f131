import pytest

from pmm_desktop.files.inspection import inspect


@pytest.mark.parametrize(
    "path",
    [
        *("memory/2026-03-10.md", "memory/journal/2026-03-10-deploy-fix.md", "journals/2026_03_10.md", "20260310.md"),
        *("workspace/memory/archive/2026/03/2026-03-10-1430.md", "memory/2026-3-10.md", "memory/daily-2026-03-10.md"),
        *("journal/2026/03/10.md", "2026/03/10/notes.md", "diary/2026-03/10.md", "journal/2026/03-März/10 Di.md"),
        *("journal/2026/March/10.md", "memory/2026-03-10/notes.md", "days/2026-03-10 Tuesday.md", "10.03.2026.md"),
        *("Privat/Tagebuch/10. März 2026.md", "diario/martes 10 de marzo de 2026.md", "notes/Mar 10th, 2026.md"),
        *("daily.journal.2026.03.10.md", "notes/daily.journal.2026.03.10.md", "work.kiln.2026.03.10.md"),
        *("memory/standup-2026-03-10.md", "ana-diary-2026-03-10.md", "memory/kiln20260310.md", "日记2026年3月10日.md"),
        *("journal/trip to the coast 10 March 2026.md", "memory/Протокол_10.03.2026.md", "memory/[2026-03-10].md"),
        *(
            "私人/日记/2026年3月10日 晴.md",
            "日記/2026年/3月/10日.md",
            "Дневник/10 марта 2026.md",
            "logs/2026/2026-03-10.md",
        ),
    ],
)
def test_the_ways_to_name_a_day(vault, path):
    assert inspect(vault.write({path: ""}).path).layout.journal_date(path) == "2026-03-10"


@pytest.mark.parametrize(
    "path",
    [
        *("memory/dreaming/2026-03-10.md", "reports/2026-03-10.md", "memory/2026-02-30.md", "memory/2026-03.md"),
        *("memory/plan-for-2026-03-10.md", "2026-03-10-website/README.md", "blog/2026-03-10-hello.md"),
        *("memory/report-2026-03-10.md", "docs/incident-2026-03-10.md", "memory/reports/kiln-daily-2026-03-10.md"),
        *("memory/kiln-rebuild-2026-03-10.md", "memory/kiln-2026-03-10-rollout.md", "backup-2026-03-10/notes.md"),
    ],
)
def test_what_is_no_journal(vault, path):
    assert inspect(vault.write({path: ""}).path).layout.journal_date(path) == ""


@pytest.mark.parametrize(("other", "day"), [("25-03-2026", "2026-03-10"), ("03-25-2026", "2026-10-03"), ("x", "")])
def test_other_names_settle_which_number_is_the_day_or_else_it_is_said(vault, other, day):
    found = inspect(vault.write({"daily/10-03-2026.md": "", f"daily/{other}.md": ""}).path)
    assert found.layout.journal_date("daily/10-03-2026.md") == day
    assert ["day-first or month-first" in problem.message for problem in found.listing.problems] == [True] * (not day)


def test_a_title_that_names_several_days_is_a_journal(vault):
    paths = ["memory/team-call-2026-03-10.md", "memory/team-call-2026-03-11.md", "memory/kiln-rebuild-2026-03-10.md"]
    layout = inspect(vault.write(dict.fromkeys(paths, "")).path).layout
    assert list(map(layout.journal_date, paths)) == ["2026-03-10", "2026-03-11", ""]
