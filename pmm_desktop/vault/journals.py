"""Which files are journals, and of which day."""

import re
from datetime import date

_DATED_NAME = re.compile(r"(\d{4})([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_JOURNAL_FOLDER = re.compile(r"(\d+[ ._-]*)?(journals?|daily([ _-]?notes?)?|dailies|diary)")


def journal_date(path: str) -> str:
    """The ISO date of a journal, or nothing for any other file. The name decides: journals are committed late."""
    place, _, name = path.lower().rpartition("/")
    found = _DATED_NAME.match(name)
    if not found:
        return ""
    folders = place.split("/") if place else []
    if "dreaming" in folders or ".dreams" in folders:
        return ""
    if folders and "memory" not in folders and not folders[0].isdigit():
        is_report = any("report" in folder for folder in folders)
        if is_report or not any(_JOURNAL_FOLDER.fullmatch(folder) for folder in folders):
            return ""
    try:
        return date(int(found[1]), int(found[3]), int(found[4])).isoformat()
    except ValueError:
        return ""
