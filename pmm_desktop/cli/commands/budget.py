"""`pmm budget` measures the files that the agent loads at the start against its limits."""

from typing import TYPE_CHECKING

from pmm_desktop.cli.command import Json, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import MOST_QUOTES
from pmm_desktop.cli.options import AsJson
from pmm_desktop.text.phrasing import count

if TYPE_CHECKING:
    from pmm_desktop.context.budget import FileBudget

_MOST_SECTIONS = 5
_FOR_AGENTS = """Measure the files that are loaded at every start against their limits, with their largest sections.

`unloaded` has the first and last of the lines that the agent is never given."""


def _largest_sections_first(result: Json, _arguments: Json) -> Json:
    for file in result["files"]:
        file["sections"].sort(key=lambda section: -section["used"])
    return result


@report(tool=Tool("budget", _FOR_AGENTS, _largest_sections_first, most_rows=MOST_QUOTES))
def budget(vault: Vault, *, json: AsJson = False) -> Output:
    """Measure what the agent loads at the start against its limits."""
    from pmm_desktop.context import of_vault

    if json:
        return Output(of_vault.budget_json(vault))
    found = of_vault.budget(vault)
    parts = list(map(str, found.unreadable))
    parts += [*map(_file_text, found.files), *([f"In all: {found.total}"] if found.total else [])]
    if found.use and found.use.never_read:
        parts.append(f"Never read in {count(found.use.sessions, 'session')} since {found.use.since}:")
        parts += [f"  {note.size:>7,}  {note.path}" for note in found.use.never_read]
    return Output("\n".join(parts) or "No file is loaded by itself.")


def _file_text(file: "FileBudget") -> str:
    share = "" if file.usage.limit is None else f" ({file.usage.share:.0%})"
    lines = [f"{file.path}: {file.usage}{share}{', near the limit' if file.needs_a_look and not file.is_cut else ''}"]
    if cut := file.unloaded:
        lines.append(f"  Lines {cut.first:,}–{cut.last:,} are never loaded: {cut.reason}.")
    largest = sorted(file.sections, key=lambda section: -section.used)[:_MOST_SECTIONS]
    return "\n".join([*lines, *(f"  {section.used:>7,}  {section.title}" for section in largest)])
