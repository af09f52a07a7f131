"""Finding a note by a name other than its file's: an alias, a title, a permalink, or its day."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote

from msgspec import Struct

from pmm_desktop.text.dates import date_at
from pmm_desktop.text.parsing.entry import Declaration, Entry, Kind, Link, LinkStyle

_SEPARATORS = re.compile(r"[\s_:-]+")
#: A note's title is one of its first few entries.
ENTRIES_AT_THE_TOP = 3
#: A name that more notes than this have says nothing about which is meant.
_MOST_ALIKE = 50


class Names(Struct, frozen=True, array_like=True, gc=False):
    """The names that one note has besides its path: aliases, a title and a day."""

    declared: tuple[str, ...] = ()
    #: The note's first heading.
    title: str = ""
    #: The ISO date of a journal.
    day: str = ""


def names_of(entries: list[Entry]) -> Names:
    top = entries[:ENTRIES_AT_THE_TOP]
    declared = [name for entry in top if isinstance(entry.fact, Declaration) for name in entry.fact.names]
    titles = (e.headings[-1].title for e in top if e.kind is Kind.HEADING and e.headings[-1].level == 1)
    return Names(tuple(declared), next(titles, ""))


def slug(name: str) -> str:
    """A name in lower case with hyphens between its words, so that different spellings of it compare equal."""
    return _SEPARATORS.sub("-", name.casefold().removesuffix(".md")).strip("-/")


def page_name(stem: str) -> str:
    """The page name for a file's stem. Logseq saves the page `a/b` as `a___b.md` or `a%2Fb.md`."""
    return unquote(stem.replace("___", "/"))


class DeclaredNames:
    def __init__(self, notes: Mapping[str, Names]) -> None:
        self._notes = notes

    def candidates(self, link: Link, source: str) -> Iterator[tuple[str, ...]]:
        """Yield groups of notes that a link in the note `source` may mean, best first. Its own folder is preferred."""
        name, folder = link.target, source.rpartition("/")[0]
        groups = [self._exact.get(name.casefold(), [])]
        # A PMM name is literal, and a markdown link is a path.
        if link.style in (LinkStyle.WIKI, LinkStyle.MEMORY):
            date = date_at(name)
            day = date.iso if date and date.end == len(name) else ""
            groups += [self._loose.get(key, []) for key in (("name", slug(name)), ("day", day), ("title", slug(name)))]
        for group in groups:
            group = group[:_MOST_ALIKE]
            near = tuple(path for path in group if path.rpartition("/")[0] == folder)
            yield from filter(None, (near, tuple(group)))

    @cached_property
    def _exact(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, names in sorted(self._notes.items()):
            for name in {name.casefold() for name in names.declared if name}:
                paths[name].append(path)
        return paths

    @cached_property
    def _loose(self) -> dict[tuple[str, str], list[str]]:
        paths = defaultdict(list)
        for path, names in sorted(self._notes.items()):
            named = {("name", slug(name)) for name in (path, page_name(path[:-3].rpartition("/")[2]), *names.declared)}
            for key in (*named, ("day", names.day), ("title", slug(names.title))):
                if key[1]:
                    paths[key].append(path)
        return paths
