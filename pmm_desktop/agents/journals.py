"""The names and places that agents and people alike give to journals."""

import re
from datetime import date

#: The folders at the top of a code project that are looked in for journals.
TOP_FOLDERS = ("journal", "journals", "daily")
_DATED_NAME = re.compile(r"(\d{4})([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_JOURNAL_FOLDER = re.compile(r"(\d+[ ._-]*)?(journals?|daily([ _-]?notes?)?|dailies|diary)")


def day_named(path: str) -> str:
    """The ISO date of a path that has a journal's name and place, or nothing. Journals are often committed late."""
    place, _, name = path.lower().rpartition("/")
    found = _DATED_NAME.match(name)
    if not found:
        return ""
    folders = place.split("/") if place else []
    if folders and "memory" not in folders and not folders[0].isdigit():
        is_report = any("report" in folder for folder in folders)
        if is_report or not any(_JOURNAL_FOLDER.fullmatch(folder) for folder in folders):
            return ""
    try:
        return date(int(found[1]), int(found[3]), int(found[4])).isoformat()
    except ValueError:
        return ""
