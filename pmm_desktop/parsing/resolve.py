"""Which file a link or mention means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pmm_desktop.parsing.entry import Link, LinkStyle
from pmm_desktop.parsing.words import CJK

#: Groups of files, best group first. The files of one group fit equally well.
Candidates = tuple[tuple[str, ...], ...]

_NAME_START = re.compile(rf"^|(?<=[ {CJK}])[^ ]")
_WORKSPACE = re.compile(r"(?:^|/)(?:workspace[\w-]*|vault|clawd)/")
_ABSOLUTE = re.compile(r"/|~/|[a-z]:/")


def _name_starts(written: str) -> list[int]:
    """Where the path may begin in a mention that has words glued to its front. Never past a folder."""
    return [found.start() for found in _NAME_START.finditer(written.partition("/")[0] or "/")]


class Resolver:
    def __init__(self, paths: Iterable[str], vault_name: str = "") -> None:
        self._vault_folder = f"/{vault_name.lower()}/"
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            lower = path.lower()
            self._by_path[lower].append(path)
            self._by_name[lower.rpartition("/")[2]].append(path)

    def resolve(self, link: Link, source: str) -> str | None:
        """The one file meant. Never a guess between several."""
        candidates = self.candidates(link, source)
        return candidates[0][0] if candidates and len(candidates[0]) == 1 else None

    def candidates(self, link: Link, source: str) -> Candidates:
        written = link.target if link.target[-3:].lower() == ".md" else f"{link.target}.md"
        folder = source.rpartition("/")[0].lower()
        starts = [0] if link.style is not LinkStyle.MENTION else _name_starts(written)
        for start in starts:
            target = written[start:].lower()
            if named := self._by_name.get(target.rpartition("/")[2]):
                if len(named) == 1 and "/" not in target:
                    return (tuple(named),)
                groups = (self._as_written(group, written) for group in self._groups(link.style, target, folder, named))
                if found := tuple(dict.fromkeys(group for group in groups if group)):
                    return found
        return ()

    def _groups(self, style: LinkStyle, target: str, folder: str, named: list[str]) -> Iterator[list[str]]:
        exact = self._at(target.lstrip("/") if style is not LinkStyle.MENTION else target)
        relative = self._at(posixpath.join(folder, target))
        if style is LinkStyle.NAME:
            yield exact if "/" in target else named
            return
        yield from (relative, exact) if style is LinkStyle.MARKDOWN or target[0] == "." else (exact, relative)
        if style is not LinkStyle.WIKI:
            if prefix := _WORKSPACE.search(target):
                yield self._at(target[prefix.end() :])
            if self._vault_folder in f"/{target}":
                yield self._at(f"/{target}".partition(self._vault_folder)[2])
            if _ABSOLUTE.match(target):
                inside = [path for path in named if "/" in path and target.endswith(f"/{path.lower()}")]
                yield sorted(inside, key=len)[-1:]
        ending = [path for path in named if f"/{path.lower()}".endswith(f"/{target}")]
        if style is LinkStyle.WIKI:
            # Obsidian takes the shortest path.
            yield from ([path] for path in sorted(ending, key=lambda path: path.count("/"))[:8])
        else:
            yield ending

    def _at(self, path: str) -> list[str]:
        return self._by_path.get(posixpath.normpath(path), [])

    @staticmethod
    def _as_written(group: list[str], written: str) -> tuple[str, ...]:
        """Among paths that differ only in case, the spelling decides."""
        if len(group) > 1 and len({path.lower() for path in group}) == 1:
            name = written.rpartition("/")[2]
            return tuple([path for path in group if path.rpartition("/")[2] == name] or group)
        return tuple(group)
