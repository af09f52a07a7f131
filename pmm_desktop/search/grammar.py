"""Parse a query into free text, quoted phrases, the flags `deep` and `dump`, and filters.

"by", "in", "since" and "before" begin a filter only if an author tag, a file of the vault or a date follows.
"""

import re
from collections.abc import Callable

from msgspec import Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.text.dates import date_at
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.words import fold

LONGEST_QUERY = 2000
_END = r"[,.;?!]*(?!\S)"
_PART = re.compile(
    r'["“](?P<phrase>[^"“”]*)["”]'
    rf"|(?<!\S)by\s+\[?(?P<by>[a-z][\w-]*:[\w@](?:[\w.@-]*\w)?)\]?{_END}"
    r"|(?<!\S)(?P<side>since|before)\s+"
    rf'|(?<!\S)in\s+(?:["“](?P<quoted>[^"“”]+)["”]|(?P<file>[^\s"“]+?){_END})'
    r"|(?<!\S)(?P<flag>deep|dump)(?!\S)",
    re.IGNORECASE,
)
_ENDS_A_PART = re.compile(_END)
_CONTROLS = str.maketrans("\0\x1f", "  ")


class Query(Struct):
    written: str
    #: The free text, with the quoted phrases in it.
    text: str = ""
    #: The quoted phrases, which every hit must contain.
    phrases: list[str] = []
    by: list[str] = []
    since: str = ""
    before: str = ""
    #: The file filters as written, and the files that they stand for.
    scopes: list[str] = []
    files: set[str] = set()
    deep: bool = False
    dump: bool = False

    @property
    def filters(self) -> list[str]:
        dates = " ".join(f"{side} {date}" for side, date in (("since", self.since), ("before", self.before)) if date)
        return [*(f"by {name}" for name in self.by), *filter(None, [dates]), *(f"in {name}" for name in self.scopes)]

    def may_admit(self, path: str, earliest: str, latest: str) -> bool:
        """Whether any entry of a file could pass the filters, given the earliest and latest dates in the file."""
        if self.scopes and path not in self.files:
            return False
        return not (self.since or self.before) or bool(
            latest and self.since <= latest and earliest <= (self.before or earliest)
        )

    def admits(self, path: str, entry: Entry, date: str) -> bool:
        if not self.may_admit(path, date, date):
            return False
        return not self.by or any(name.casefold() in self.by for name in entry.attributions)


def parse_query(written: str, files_named: Callable[[str], set[str]]) -> Query:
    if len(written) > LONGEST_QUERY:
        raise PmmError(f"A query can have at most {LONGEST_QUERY:,} characters.")
    query = Query(written.encode(errors="replace").decode().strip())
    rest, at = query.written.translate(_CONTROLS), 0
    pieces: list[str] = []
    while part := _PART.search(rest, at):
        name = part["quoted"] or part["file"]
        files = files_named(name) if name else set()
        date = date_at(rest, part.end()) if part["side"] else None
        after_date = date and _ENDS_A_PART.match(rest, date.end)
        if (name and not files) or (part["side"] and not after_date):
            if part["file"] and name.lower().endswith(".md") and not pieces and not rest[: part.start()].strip():
                raise PmmError(f"This vault has no file named {name} to search in.")
            pieces.append(rest[at : part.start() + 2])
            at = part.start() + 2
            continue
        pieces += [rest[at : part.start()], f" {part['phrase'] or ''} "]
        at = (after_date or part).end()
        if name:
            query.scopes.append(name)
            query.files |= files
        elif date and date.fault:
            raise PmmError(f"{date.fault}.")
        elif date:
            setattr(query, fold(part["side"]), date.iso)
        elif part["by"]:
            query.by.append(part["by"].casefold())
        elif part["flag"]:
            setattr(query, part["flag"].lower(), True)
        elif part["phrase"].strip():
            query.phrases.append(part["phrase"])
    query.text = " ".join("".join([*pieces, rest[at:]]).split())
    if query.before and query.since > query.before:
        raise PmmError(f"No date is both since {query.since} and before {query.before}.")
    return query
