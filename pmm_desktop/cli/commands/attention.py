"""`pmm attention` prints the attention map, which shows where the agent's writing went, as JSON."""

from datetime import date
from pathlib import Path
from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.running import work_out
from pmm_desktop.text.dates import read_date

_SOURCES = "any of journals,commits,transcripts (default: transcripts if there are any, else the other two)"


def _sources(written: str) -> list[str]:
    names = written.lower().replace(",", " ").split()
    if not names or not {*names} <= {"journals", "commits", "transcripts"}:
        raise ValueError(f"{written!r} is not journals, commits, transcripts or a list of those")
    return names


def _day(written: str) -> date:
    if not (day := read_date(written)):
        raise ValueError(f"{written!r} is not a date such as 2026-03-16")
    return date.fromisoformat(day)


@action()
def attention(
    loader: Loader,
    *,
    sources: Annotated[list[str] | None, Option(_SOURCES, None, _sources)] = None,
    no_automatic: Annotated[bool, Option("leave out scheduled runs and heartbeats")] = False,
    today: Annotated[date | None, Option("the last of the 30 days that count as recent", "DATE", _day)] = None,
    output: Annotated[Path | None, Option("write to FILE, atomically", "FILE", Path)] = None,
) -> None:
    """Print the attention map as JSON."""
    from pmm_desktop.graph.attention.of_vault import attention_json, attention_problems
    from pmm_desktop.graph.attention.sources import Source
    from pmm_desktop.graph.scene.views import AttentionView
    from pmm_desktop.storage.output import write_output

    view = AttentionView("", frozenset(map(Source, sources)) if sources else None, not no_automatic)
    data = work_out(loader, attention_json, view, today)
    if (problems := loader.run(attention_problems, view)) is None:
        terminal.warn(f"There are no {' or '.join(sources or ('journals', 'commits'))} to draw sessions from.")
    for problem in problems or ():
        terminal.warn(problem)
    if output:
        write_output(output, data + b"\n", loader.root)
    else:
        terminal.write(data)
