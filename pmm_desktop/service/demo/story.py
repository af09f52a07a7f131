"""Turn `story.txt` into the demo vault's commits. Each directive in that file applies to the lines below it:

@ DAYS_AGO MESSAGE     begins a commit
>> PATH [## HEADING]   adds lines to a file, or to one section of it
<< PATH                removes the lines that begin with any line below, or the whole file if no line is given
:: PATH, PATH, …       writes the day's journal, and puts its first sentence on the timeline
?? TITLE               gives the day a transcript, with this request
~~ PATH                adds lines in the transcript alone, which are overwritten before the commit
"""

import math
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from msgspec import Struct

STORY = Path(__file__).with_name("story.txt")
_DIRECTIVE = re.compile(r"^(@|>>|<<|::|\?\?|~~) (.*)\n", re.MULTILINE)
#: PMM keeps only the latest events in its timeline, as many as the story's config.md says.
_EVENTS_KEPT = 36


class Chapter(Struct):
    """One commit of the demo vault."""

    time: int
    message: str
    files: dict[str, str]
    #: The session's title and, on the next line, the user's request. Empty if the commit has no transcript.
    request: str = ""
    #: The notes that the day's journal lists, and the file versions that only the transcript has.
    used: list[str] = []
    drafts: dict[str, str] = {}


def chapters(today: date) -> Iterator[Chapter]:
    files: dict[str, str] = {}
    story = STORY.read_text("utf-8")
    for text in re.split(r"(?m)^(?=@ )", story)[1:]:
        days_ago, message = text.partition("\n")[0].split(" ", 2)[1:]
        day = today - timedelta(days=int(days_ago))
        parts = _DIRECTIVE.split(text.replace("{date}", day.isoformat()).replace("{tides}", _tide_table(day)))
        chapter = Chapter(int(datetime.combine(day, time(17, 30), UTC).timestamp()), message, files := files.copy())
        for sign, argument, body in zip(parts[4::3], parts[5::3], parts[6::3], strict=True):
            _play(chapter, sign, argument, body.strip("\n"), day)
        yield chapter


def _play(chapter: Chapter, sign: str, argument: str, body: str, day: date) -> None:
    match sign:
        case "??":
            chapter.request = f"{argument}\n{body}"
        case "~~":
            chapter.drafts[argument] = chapter.files[argument]
            _add(chapter.drafts, argument, body)
        case ">>":
            _add(chapter.files, argument, body)
        case "<<":
            _remove(chapter.files, argument, body)
        case "::":
            chapter.used = argument.split(", ")
            _write_journal(chapter.files, chapter.used, body, day)


def _add(files: dict[str, str], argument: str, body: str) -> None:
    path, _, heading = argument.partition(" ")
    text = files.get(path, "")
    if heading and heading not in text:
        text += f"\n{heading}\n"
    end = text.find("\n## ", text.index(heading)) if heading else -1
    above, below = (text[:end], text[end:]) if end >= 0 else (text, "")
    last_line = above.rstrip("\n").rpartition("\n")[2]
    runs_on = body[:2] == last_line[:2] and body[:2] in ("- ", "| ", "[[")
    files[path] = f"{above}{'' if runs_on or not above else chr(10)}{body}\n{below}"


def _remove(files: dict[str, str], path: str, body: str) -> None:
    if body:
        starts = tuple(body.split("\n"))
        files[path] = "".join(line for line in files[path].splitlines(True) if not line.startswith(starts))
    else:
        del files[path]


def _write_journal(files: dict[str, str], paths: list[str], summary: str, day: date) -> None:
    listed = "".join(f"- {path}\n" for path in paths)
    files[f"memory/{day}.md"] = f"# {day}\n\n## Summary\n\n{summary}\n\n## Files Accessed\n\n{listed}"
    files["memory/last.md"] = f"# Last Session\n\n**{day}** — {summary}\n"
    events = [line for line in files.get("memory/timeline.md", "").split("\n") if line.startswith("**")]
    events.append(f"**{day}** — {summary.partition('. ')[0].rstrip('.')}")
    files["memory/timeline.md"] = "\n".join(["# Timeline", "", *events[-_EVENTS_KEPT:], ""])


def _tide_table(first: date) -> str:
    def line(days: int) -> str:
        hours, minutes = divmod((372 + days * 50) % 745, 60)
        height = 3.9 + 0.8 * math.cos(days * math.tau / 14.77)
        return f"- High water on {first + timedelta(days=days):%d %b} at {hours:02}:{minutes:02}, {height:.1f} m"

    return "\n".join(map(line, range(184)))
