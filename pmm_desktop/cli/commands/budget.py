"""`pmm budget` lists all that the agent is given, with its cost, and measures the start-up files against the limits."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from pmm_desktop.agents.naming import from_home
from pmm_desktop.agents.source import Loads
from pmm_desktop.cli.command import Json, Option, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import MOST_ROWS
from pmm_desktop.cli.options import AsJson
from pmm_desktop.text.phrasing import count

if TYPE_CHECKING:
    from pmm_desktop.context.budget import Budget, FileBudget, Given

AgentId = Annotated[str, Option("another agent that works in the project, such as codex", "AGENT")]
_MOST_SECTIONS = 5
_MOST_SECTIONS_FOR_AGENTS = 12
_HEADINGS = {Loads.START: "At every start", Loads.ON_DEMAND: "Only when needed", Loads.NEVER: "Never"}
_FOR_AGENTS = """List what the agent is given. `sources` has each file in order, whether it `loads` at the start, on
demand or never, why, and its estimated tokens. `tokens` is the total at the start. `files` measures the start-up files
against their limits, with their largest sections. `unloaded` has the first and last lines that are never given."""


def _with_largest_sections(result: Json, _arguments: Json) -> Json:
    """Keep only the largest sections of each file, largest first."""
    for file in result["files"]:
        file["sections"] = sorted(file["sections"], key=lambda section: -section["used"])[:_MOST_SECTIONS_FOR_AGENTS]
    return result


@report(tool=Tool("budget", _FOR_AGENTS, _with_largest_sections, most_rows=MOST_ROWS))
def budget(vault: Vault, *, agent: AgentId = "", json: AsJson = False) -> Output:
    """List what the agent is given, and measure it against its limits."""
    from pmm_desktop.context import of_vault

    if json:
        return Output(of_vault.budget_json(vault, agent))
    found = of_vault.budget(vault, agent)
    parts = [*map(str, found.unreadable), *_sources_text(found)]
    parts += [*map(_file_text, found.files), *([f"In all: {found.total}"] if found.total else [])]
    if found.use and found.use.never_read:
        parts.append(f"Never read in {count(found.use.sessions, 'session')} since {found.use.since}:")
        parts += [f"  {note.size:>7,}  {note.path}" for note in found.use.never_read]
    return Output("\n".join(parts) or "No file is loaded by itself.")


def _sources_text(found: "Budget") -> list[str]:
    if not found.tokens:
        return []
    lines = [f"{found.agents[found.agent]} is given about {found.tokens:,} tokens at every start. {found.method}"]
    for loads, sources in groupby(found.sources, lambda given: given.source.loads):
        lines += [f"{_HEADINGS[loads]}:", *_rows(list(sources))]
    for difference in found.last_start.differences if found.last_start else ():
        lines.append(f"In the last session, {from_home(difference.location)}: {difference.message}")
    if others := [agent for agent in found.agents if agent != found.agent]:
        lines.append(f"Also works here: {', '.join(others)}. Name one with --agent.")
    return [*lines, ""]


def _rows(sources: list["Given"]) -> list[str]:
    skills, notes = [one for one in sources if one.source.listing], [one for one in sources if one.is_note]
    files = (one for one in sources if not (one.source.listing or one.is_note))
    rows = [(one.tokens, "  " * one.depth + one.name, one.source.reason) for one in files]
    for noun, group in (("skill", skills), ("note", notes)):
        if group:
            rows.append((sum(one.tokens for one in group), count(len(group), noun), group[0].source.reason))
    return [f"  {tokens:>7,}  {name}: {reason}" for tokens, name, reason in rows]


def _file_text(file: "FileBudget") -> str:
    share = "" if file.usage.limit is None else f" ({file.usage.share:.0%})"
    lines = [f"{file.path}: {file.usage}{share}{', near the limit' if file.needs_a_look and not file.is_cut else ''}"]
    if cut := file.unloaded:
        lines.append(f"  Lines {cut.first:,}–{cut.last:,} are never loaded: {cut.reason}.")
    largest = sorted(file.sections, key=lambda section: -section.used)[:_MOST_SECTIONS]
    return "\n".join([*lines, *(f"  {section.used:>7,}  {section.title}" for section in largest)])
