"""The commands that review a vault."""

from argparse import Namespace

import msgspec

from pmm_desktop.cli import terminal
from pmm_desktop.cli.loading import load
from pmm_desktop.context.budget import FileBudget
from pmm_desktop.text.words import count
from pmm_desktop.workspace import Workspace

NO_HISTORY = "This vault has no commits and no snapshots. Run pmm snapshot to begin its history."
_MOST_SECTIONS = 5


def digest(workspace: Workspace, options: Namespace) -> None:
    load(workspace, changes=True)
    report = workspace.digest_json(options.since)
    if not workspace.summary().steps:
        terminal.warn(NO_HISTORY)
    if options.json:
        terminal.write(report)
    else:
        lines = (f"{it['last']}  {it['kind']:8}  {it['summary']}" for it in msgspec.json.decode(report)["items"])
        terminal.say("\n".join(lines) or "Nothing changed.")


def budget(workspace: Workspace, options: Namespace) -> None:
    load(workspace, history=False)
    if options.json:
        terminal.write(workspace.budget_json())
        return
    found = workspace.budget()
    parts = list(map(str, found.unreadable))
    parts += [*map(_file_text, found.files), *([f"In all: {found.total}"] if found.total else [])]
    if found.use and found.use.never_read:
        parts.append(f"Never read in {count(found.use.sessions, 'session')} since {found.use.since}:")
        parts += [f"  {note.size:>7,}  {note.path}" for note in found.use.never_read]
    terminal.say("\n".join(parts) or "No file is loaded by itself.")


def _file_text(file: FileBudget) -> str:
    share = "" if file.usage.limit is None else f" ({file.usage.share:.0%})"
    lines = [f"{file.path}: {file.usage}{share}{', near the limit' if file.needs_a_look and not file.is_cut else ''}"]
    if cut := file.unloaded:
        lines.append(f"  Lines {cut.first:,}–{cut.last:,} are never loaded: {cut.reason}.")
    largest = sorted(file.sections, key=lambda section: -section.used)[:_MOST_SECTIONS]
    return "\n".join([*lines, *(f"  {section.used:>7,}  {section.title}" for section in largest)])
