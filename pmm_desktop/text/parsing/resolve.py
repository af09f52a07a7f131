"""Resolve a link or a mention to the file that it means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from pmm_desktop.text.parsing.declared_names import DeclaredNames, Names
from pmm_desktop.text.parsing.entry import Link, LinkStyle
from pmm_desktop.text.words import CJK

#: Groups of files, best group first. The files of one group fit equally well.
Candidates = tuple[tuple[str, ...], ...]

_NAME_START = re.compile(rf"^|(?<=[ {CJK}])[^ ]")
_ABSOLUTE = re.compile(r"/|~/|[a-z]:/")
#: At most this many files with the same end of their path are offered as candidates for a link.
_MOST_ALIKE = 50
#: A wikilink can mean only this many of those files, shortest path first, as Obsidian takes the shortest.
_MOST_FOR_WIKILINK = 8
#: Any file's ending, except those that are more often the end of a name, such as Node.js or example.org.
_EXTENSION = re.compile(
    r"[^/ ]\.(?!(?:md|js|com|org|net|io|ai|dev|app|NET)$)(?:[a-z][a-z0-9]{0,9}|[A-Z][A-Z0-9]{2,3}|7z|3gp)$"
)


def names_attachment(target: str) -> bool:
    """Whether a link's target looks like the name of a file that is no note."""
    return "." in target and bool(_EXTENSION.search(target))


def _name_starts(written: str) -> list[int]:
    """The offsets at which a path might begin in prose. In "see my notes/a.md", it might begin at any of the words."""
    if written.isascii() and " " not in written:
        return [0]
    front = len(written.partition("/")[0])
    starts = (found.start() for found in _NAME_START.finditer(written))
    return [start for start in starts if start < front or written[start - 1] == " "]


class Resolver:
    """Resolves links to the files in `paths`.

    A link's path may start outside the vault. The part up to the folder `vault_name`, or a match of `usual_folder`, is
    then dropped: in a vault named "notes", `/home/ana/notes/a.md` means `a.md`.
    """

    def __init__(
        self, paths: Mapping[str, Names], vault_name: str = "", usual_folder: re.Pattern[str] | None = None
    ) -> None:
        self._declared = DeclaredNames(paths)
        self._usual_folder, self._own_folder = usual_folder, f"/{vault_name.lower()}/"
        self._by_path: dict[str, list[str]] = defaultdict(list)
        #: By the file's name, by its folder and name, and so on up. Shortest path first.
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path in sorted(sorted(paths), key=lambda path: path.count("/")):
            self._by_path[ending := path.lower()].append(path)
            while ending:
                self._by_ending[ending].append(path)
                ending = ending.partition("/")[2]

    def resolve(self, link: Link, source: str) -> str | None:
        """The file that a link in the note `source` means, or None if no file fits or several fit equally well."""
        candidates = self.candidates(link, source)
        return candidates[0][0] if candidates and len(candidates[0]) == 1 else None

    def candidates(self, link: Link, source: str) -> Candidates:
        """The files that a link may point to, in tiers, best first. Aliases and titles count only if no path fits."""
        return self._by_file_name(link, source) or self.by_declared_name(link, source)

    def by_declared_name(self, link: Link, source: str) -> Candidates:
        return () if link.style is LinkStyle.MENTION else tuple(dict.fromkeys(self._declared.candidates(link, source)))

    def _by_file_name(self, link: Link, source: str) -> Candidates:
        written = link.target if link.target[-3:].lower() == ".md" else f"{link.target}.md"
        starts = [0] if link.style is not LinkStyle.MENTION else _name_starts(written)
        for start in starts:
            target = written[start:].lower()
            if named := self._by_ending.get(target.rpartition("/")[2]):
                if len(named) == 1 and ("/" not in target or named[0].lower() == target):
                    return (tuple(named),)
                folder = source.rpartition("/")[0].lower()
                groups = (self._as_written(group, written) for group in self._groups(link.style, target, folder))
                if found := tuple(dict.fromkeys(group for group in groups if group)):
                    return found
        return ()

    def _groups(self, style: LinkStyle, target: str, folder: str) -> Iterator[list[str]]:
        exact = self._at(target.lstrip("/") if style is not LinkStyle.MENTION else target)
        relative = self._at(posixpath.join(folder, target))
        ending = self._by_ending.get(target, [])[:_MOST_ALIKE]
        if style is LinkStyle.NAME:
            yield exact if "/" in target else ending
            return
        yield from (relative, exact) if style is LinkStyle.MARKDOWN or target[0] == "." else (exact, relative)
        if style in (LinkStyle.WIKI, LinkStyle.MEMORY):
            yield from ([path] for path in ending[:_MOST_FOR_WIKILINK])
            return
        if self._usual_folder and (prefix := self._usual_folder.search(target)):
            yield self._at(target[prefix.end() :])
        if self._own_folder in f"/{target}":
            yield self._at(f"/{target}".partition(self._own_folder)[2])
        if _ABSOLUTE.match(target):
            tails = (target[at + 1 :] for at, character in enumerate(target) if character == "/")
            yield next((self._by_path[tail][-1:] for tail in tails if "/" in tail and tail in self._by_path), [])
        yield sorted(ending)

    def _at(self, path: str) -> list[str]:
        return self._by_path.get(posixpath.normpath(path), [])

    @staticmethod
    def _as_written(group: list[str], written: str) -> tuple[str, ...]:
        if len(group) > 1 and len({path.lower() for path in group}) == 1:
            name = written.rpartition("/")[2]
            return tuple([path for path in group if path.rpartition("/")[2] == name] or group)
        return tuple(group)
