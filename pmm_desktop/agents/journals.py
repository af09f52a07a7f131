"""Recognise journals (daily notes) and their dates by their paths."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from msgspec import Struct

from pmm_desktop.agents.folder import Folder
from pmm_desktop.problems import Problem
from pmm_desktop.text.dates import WrittenDate, date_at, is_weekday, month_named
from pmm_desktop.text.words import fold

#: The top folders of a code project that are searched for journals.
TOP_FOLDERS = ("journal", "journals", "daily")
#: The words for a journal in the languages whose dates are read, in lower case and without accents (`fold`).
_JOURNAL = (
    r"journals?|journaux|daily(?:[ _-]?(?:notes?|logs?))?|dailies|diary|diaries|(?:work|dev)[ _-]?logs?|tagebuch"
    r"|tagesnotizen|diarios?|bitacora|giornale|dagboek|dagb[oø][gk]|dziennik|denik|naplo|jurnal|gunluk|paivakirja"
    r"|дневник|журнал|щоденник|ημερολογιο|日记|日記|日志|日誌|每日(?:笔记)?|일기|일지|nhat[ _-]?ky"
)
_JOURNAL_FOLDER = re.compile(rf"[\W\d_]*(?:{_JOURNAL})")
#: Matches a folded prefix that calls the file a journal, as "daily.journal." and "ana-diary-" do.
_JOURNAL_PREFIX = re.compile(rf"(?:.*[\W_])?(?:{_JOURNAL}|memory|log|notes?|session|day)[\W_]*")
#: Matches a folded prefix after which the date is a deadline or a subject, as in "plan-for-".
_ABOUT_A_DATE = re.compile(
    r"(?<![a-z])(?:for|until|till|by|due|before|after|since|from|to|as.of|fur|bis|pour|para)[\W_]*$"
)
#: A prefix of one word, or of words with dots between them as Dendron has, names a kind of note. More make a title.
_TWO_WORDS = re.compile(r"[^\W_][ _-]+[^\W_]")
#: Where a date may begin after a prefix: after a separator, or at a digit that follows a letter.
_AFTER_PREFIX = re.compile(r"(?<=[\W_])[^\W_]|(?<=[^\W\d_])\d")
#: Matches the words for documents that are written each day but are no record of it.
_PUBLICATION = re.compile(r"report|bericht|briefing|digest|news|output|draft|post|release|changelog|template|报告|简报")
#: Matches the usual form of a journal's path, which needs no further checks.
_USUAL = re.compile(r"(?:(?:memory|journals?|daily)/)*(?=\d{4}-\d\d-\d\d[^/]*$)")
_YEAR = re.compile(r"\d\d\d\d")
_YEAR_LAST = re.compile(r"(?<!\d)(?<!\d-)(\d\d?)[-_](\d\d?)[-_]\d{4}(?!\d)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?!\d)")
#: As in 2026/03/10, 2026-03/10 and 2026/03-March/10.
_SPREAD = re.compile(r"(?:^|/)(\d{4})年?[/_.-](?:(\d\d?)(?!\d)[^/\d]*|([^/\d]+))/(\d\d?)(?!\d)")
#: The parts of a Moment.js format, which is how Obsidian names its daily notes.
_FORMAT_PART = re.compile(r"\[[^\]]*\]|Y+|M+|Do|D+|d+|.")
#: Each inspection of a vault asks about the same paths several times.
_CACHED_PATHS = 10_000


class _DailyNotes(Struct, frozen=True):
    folder: str = ""
    format: str = ""


class _DatedPath(Struct, frozen=True):
    day: str
    #: The folders above the file or folder whose name has the date, folded.
    folders: list[str]
    #: Whether that name has only the date, or also a word for a journal.
    is_bare: bool
    fault: str = ""
    #: The text before the date, folded.
    prefix: str = ""
    #: Whether words stand beside the date, as in a document's title, and none of them means a journal.
    is_titled: bool = False

    @property
    def series(self) -> str:
        return "/".join([*self.folders, self.prefix])


class Journals(Struct, frozen=True):
    """How one vault names its journals (daily notes). Dates come from paths, as journals are often committed late."""

    #: Matches the paths of Obsidian's daily notes, where they are set up.
    daily_notes: str = ""
    #: Whether 03-04-2026 is in April. None unless other file names show the order.
    day_first: bool | None = None
    #: The titles, with their folders, that files of several dates share.
    series: tuple[str, ...] = ()

    def day_of(self, path: str) -> str:
        """Return the ISO date of the journal (daily note) at `path`, or "" if the path is not a journal's."""
        if self.daily_notes and (found := re.match(self.daily_notes, path, re.IGNORECASE)):
            parts = found.groupdict()
            return _day(parts["year"], parts["month"], parts["day"])
        if (usual := _USUAL.match(path)) and (written := date_at(path, usual.end())):
            return written.iso
        dated = _YEAR.search(path) and _dated_path(path, self.day_first)
        return dated.day if dated and self._is_journal(dated) else ""

    def doubts(self, paths: Iterable[str]) -> Iterator[Problem]:
        """Yield a problem for each file that looks like a journal but has an unclear date, such as 03-04-2026."""
        for path in filter(_YEAR_LAST.search, paths):
            dated = _dated_path(path, self.day_first)
            if dated and dated.fault and self._is_journal(dated) and not self.day_of(path):
                yield Problem(f"It is not read as a journal: {dated.fault}.", path)

    def _is_journal(self, dated: _DatedPath) -> bool:
        """Return whether a path with a date in it is a journal (a daily note), rather than a dated report or post."""
        if dated.prefix and any(map(_PUBLICATION.search, dated.folders)):
            return False
        if dated.is_titled and dated.series not in self.series:
            return any(map(_JOURNAL_FOLDER.fullmatch, dated.folders[-1:]))
        return _is_journal_place(dated)


def journals_of(folder: Folder) -> Journals:
    daily = folder.config(folder.root / ".obsidian" / "daily-notes.json", _DailyNotes)
    numbers = _YEAR_LAST.findall("\n".join(folder.paths))
    orders = {int(first) > 12 for first, second in numbers if (int(first) > 12) != (int(second) > 12)}
    day_first = orders.pop() if len(orders) == 1 else None
    return Journals(_daily_pattern(daily) if daily else "", day_first, _series_among(folder.paths, day_first))


def _series_among(paths: Iterable[str], day_first: bool | None) -> tuple[str, ...]:
    days: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        dated = _YEAR.search(path) and not _USUAL.match(path) and _dated_path(path, day_first)
        if dated and dated.is_titled and _is_journal_place(dated):
            days[dated.series].add(dated.day)
    return tuple(sorted(series for series, written in days.items() if len(written) > 1))


def _daily_pattern(daily: _DailyNotes) -> str:
    pieces, seen = [], set[str]()
    for part in _FORMAT_PART.findall(daily.format or "YYYY-MM-DD"):
        group = {"Y": "year", "M": "month", "D": "day"}.get(part[0], "")
        if group == "year":
            piece = rf"\d{{{len(part)}}}"
        elif part[0] == "d" or part.startswith("MMM"):
            piece = r"[^/\d]+?"
        else:
            piece = (r"\d\d" if part in ("MM", "DD") else r"\d\d?") if group else re.escape(part.strip("[]"))
        pieces.append(f"(?P<{group}>{piece})" if group and group not in seen else piece)
        pieces.append(r"\w{0,2}" if part == "Do" else "")
        seen.add(group)
    place = re.escape(f"{daily.folder.strip('/')}/".lstrip("/"))
    return rf"{place}(?:.*/)??{''.join(pieces)}\.md$" if seen >= {"year", "month", "day"} else ""


@lru_cache(_CACHED_PATHS)
def _dated_path(path: str, day_first: bool | None) -> _DatedPath | None:
    parts = path[:-3].split("/")
    for at in reversed(range(len(parts))):
        if not (found := _date_in(parts[at], day_first)):
            continue
        start, written = found
        prefix, rest = fold(parts[at][:start]), parts[at][written.end :].strip(" _-,.()[]")
        is_called_journal = not any(map(str.isalpha, prefix)) or bool(_JOURNAL_PREFIX.fullmatch(prefix))
        if _PUBLICATION.search(prefix) or _ABOUT_A_DATE.search(prefix):
            continue
        is_bare = is_called_journal and (not rest or is_weekday(rest))
        # A folder such as 2026-03-10-website is a piece of work, and not a day.
        if is_bare or at == len(parts) - 1:
            is_titled = not is_called_journal and (bool(_TWO_WORDS.search(prefix)) or any(map(str.isalpha, rest)))
            return _DatedPath(written.iso, list(map(fold, parts[:at])), is_bare, written.fault, prefix, is_titled)
    if spread := _SPREAD.search(path):
        folders = list(filter(None, fold(path[: spread.start()]).split("/")))
        return _DatedPath(_day(spread[1], spread[2] or spread[3], spread[4]), folders, is_bare=True)
    return None


def _date_in(name: str, day_first: bool | None) -> tuple[int, WrittenDate] | None:
    for start in (0, *(found.start() for found in _AFTER_PREFIX.finditer(name))) if _YEAR.search(name) else ():
        if compact := _COMPACT.match(name, start):
            if day := _day(*compact.groups()):
                return start, WrittenDate(compact.end(), day)
        elif written := date_at(name, start, day_first=day_first):
            return start, written
    return None


def _is_journal_place(dated: _DatedPath) -> bool:
    folders = dated.folders
    if not folders or "memory" in folders or folders[0].isdigit():
        return True
    if any(map(_PUBLICATION.search, folders)):
        return False
    # A top folder whose files have only dates for names holds journals, whatever it is called.
    is_top = all(folder[:1].isdigit() or month_named(folder) for folder in folders[1:])
    return (dated.is_bare and is_top) or any(map(_JOURNAL_FOLDER.fullmatch, folders))


def _day(year: str, month: str, day: str) -> str:
    try:
        number = int(month) if month.isdecimal() else month_named(month) or 0
        return date(int(year) + (2000 if len(year) == 2 else 0), number, int(day)).isoformat()
    except ValueError:
        return ""
