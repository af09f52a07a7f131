"""The commands and their options."""

import argparse
import os
from datetime import date
from pathlib import Path
from typing import NoReturn

from pmm_desktop import __version__
from pmm_desktop.problems import PmmError
from pmm_desktop.text.dates import read_date

_EXAMPLES = """examples:
  pmm vaults
  pmm query ~/.openclaw/workspace "why did we drop redis"
  pmm subjects ~/.openclaw/workspace
  pmm digest . --since 2026-03-01
  pmm check ~/.claude/projects/my-app/memory

exit status: 0 on success, 1 when check finds something, 2 on bad input.
The window is a command of its own: pmm-desktop [FOLDER] [--demo]"""
_QUERY = """words or a question, with any of: "a phrase", by user:name, since DATE, before DATE, in FILE, deep, dump.
A lone - reads one query a line from standard input and prints one JSON object a line."""
_SOURCES = "any of journals,commits,transcripts (default: transcripts if there are any, else the other two)"
_VAULTS = "list every vault that was found or added on this computer"
_MODEL = "download or remove the model for search by meaning"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PmmError(f"{message}. See {self.prog} --help.")


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="pmm",
        description="Look into an AI agent's markdown memory.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"PMM Desktop {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *shared: str, default_folders: str = "") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if default_folders:
            sub.add_argument("folders", metavar="FOLDER", type=Path, nargs="*", help=f"default: {default_folders}")
        else:
            sub.add_argument("folder", metavar="FOLDER", type=Path, help="the vault")
        sub.add_argument("--force", action="store_true", help="read FOLDER even if it is a home or system folder")
        sub.add_argument("--transcripts", type=_folder, metavar="DIR", help="read the agent's transcripts below DIR")
        if "scope" in shared:
            scopes = ("full", "graph", "clusters", "timeline")
            sub.add_argument("--scope", type=str.lower, choices=scopes, default="full", help="default: full")
        if "limit" in shared:
            sub.add_argument("--limit", type=_amount, metavar="N", help="at most N results (default: all)")
        if "since" in shared:
            sub.add_argument("--since", metavar="REV|DATE", default="", help="after a revision, or from a day on")
        if "json" in shared:
            sub.add_argument("--json", action="store_true", help="print JSON")
        return sub

    graph = command("graph", "print the memory graph as JSON", "scope")
    graph.add_argument("--at", metavar="REV", default="", help="as it was at a commit or snapshot")
    viz = command("viz", "write the graph as one self-contained HTML page, and open it", "scope")
    viz.add_argument("--output", type=Path, metavar="FILE", help="default: in the cache folder")
    viz.add_argument("--subjects", action="store_true", help="draw it by subject, as the window does at first")
    viz.add_argument("--no-open", action="store_true", help="don't open a browser")
    attention = command("attention", "print the attention map as JSON")
    attention.add_argument("--sources", type=_sources, help=_SOURCES)
    attention.add_argument("--no-automatic", action="store_true", help="leave out scheduled runs and heartbeats")
    attention.add_argument("--today", type=_day, metavar="DATE", help="the last of the 30 days that count as recent")
    attention.add_argument("--output", type=Path, metavar="FILE", help="write to FILE, atomically")
    subjects = command("subjects", "list the projects, people, tools and topics that the vault is about", "json")
    subjects.add_argument("name", metavar="NAME", nargs="?", default="", help="print all that it says on this one")
    command("emerging", "list the projects that you haven't promoted or dismissed", "limit", "json")
    promote = command("promote", "give a phrase a pocket and a project in .pmm-desktop.toml")
    promote.add_argument("phrase", metavar="PHRASE")
    promote.add_argument("--name", help="default: the phrase")
    query = command("query", "answer a question, with citations", "limit", "json")
    query.add_argument("query", metavar="QUERY", help=_QUERY)
    query.add_argument("--history", action="store_true", help="also search deleted text and commit messages")
    query.add_argument("--write", action="store_true", help="have the model set in Preferences write the answer")
    command("digest", "say what mattered in a period, by default the latest week", "since", "json")
    command("changes", "list what was added, edited, moved and removed", "since", "json")
    command("check", "look for what is wrong with the memory", "json")
    command("budget", "measure what the agent loads at the start against its limits", "json")
    sessions = command("sessions", "list the sessions that used the vault, from the agent's transcripts", "json")
    sessions.add_argument("--erase", action="store_true", help="erase what was kept from them, and stop reading them")
    restore = command("restore", "put removed entries back, or take edits back")
    restore.add_argument("ids", metavar="ID", nargs="+", help="a change's id, from digest --json or changes")
    restore.add_argument("--dry-run", action="store_true", help="print the difference, and write nothing")
    restore.add_argument(
        "--choose", metavar="KEY", action="append", default=[], help="where a place is unsure, take the other one"
    )
    forget = command("forget", "take a text out of every note, and out of all that the app stores, for good")
    forget.add_argument("text", metavar="TEXT", help="its case, punctuation and markup don't matter")
    forget.add_argument(
        "--dry-run", action="store_true", help="list its copies and print the difference, and change nothing"
    )
    command("undo", "take back the app's last write to the vault's notes")
    snapshot = command("snapshot", "record a private snapshot now")
    snapshot.add_argument(
        "--purge-protected", action="store_true", help="first erase, from all snapshots, whatever seems to be protected"
    )
    snapshot.add_argument(
        "--not-renamed", metavar="NOTE", help="show a note that seemed to have become a protected file"
    )
    snapshot.add_argument(
        "--drop-lost-text", action="store_true", help="if they are over the cap, drop old lost text for good"
    )
    command("index", "bring the stored index up to date, so that other commands answer at once")
    vaults = commands.add_parser("vaults", help=_VAULTS, description=f"{_VAULTS.capitalize()}.")
    vaults.add_argument("--json", action="store_true", help="print JSON")
    command(
        "watch",
        "snapshot vaults as they change, and tell of losses, until stopped",
        default_folders="all of pmm vaults",
    )
    mcp = command(
        "mcp",
        "serve vaults to an agent, read-only, by MCP on standard input and output",
        default_folders="the memory that belongs to the working folder",
    )
    mcp.add_argument("--all", action="store_true", help="serve all of pmm vaults, so also other agents' memory")
    model = commands.add_parser("model", help=_MODEL, description=f"{_MODEL.capitalize()}.")
    model.add_argument("action", nargs="?", choices=("download", "remove"), help="default: say which is installed")
    origin = model.add_mutually_exclusive_group()
    origin.add_argument("--name", metavar="HUB_ID", help="its name on Hugging Face (default: a multilingual one)")
    origin.add_argument("--from", dest="source", type=Path, metavar="FOLDER", help="copy it from a folder instead")
    return parser.parse_args(arguments)


def _amount(written: str) -> int:
    if not written.isdecimal() or len(written) > 12:
        raise argparse.ArgumentTypeError(f"{written!r} is not a whole number from 0 up")
    return int(written)


def _folder(written: str) -> Path:
    if not written or not os.path.isdir(folder := os.path.realpath(os.path.expanduser(written))):
        raise argparse.ArgumentTypeError(f"{written!r} is not a folder")
    return Path(folder)


def _sources(written: str) -> list[str]:
    names = written.lower().replace(",", " ").split()
    if not names or not {*names} <= {"journals", "commits", "transcripts"}:
        raise argparse.ArgumentTypeError(f"{written!r} is not journals, commits, transcripts or a list of those")
    return names


def _day(written: str) -> date:
    try:
        if not (day := read_date(written)):
            raise ValueError(f"{written!r} is not a date such as 2026-03-16")
        return date.fromisoformat(day)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
