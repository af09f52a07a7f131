"""Resolve links to files over a vault's whole history, and label files for the graph."""

from functools import reduce

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.files.layout import Layout
from pmm_desktop.history.presence import NEVER, NOW, Presence, difference, holds, union
from pmm_desktop.memo import Memo
from pmm_desktop.text.parsing.declared_names import Names, page_name
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Link
from pmm_desktop.text.parsing.resolve import Candidates

#: A name that more files than this have had says nothing about which is meant.
_MOST_NAMESAKES = 8
#: Names that many files share, which say little without their folder.
_GENERIC_NAMES = ("readme", "skill", "index", "summary", "items", "notes", "memory")


def file_label(path: str) -> str:
    folder, _, name = path[:-3].rpartition("/")
    is_generic = is_outside(path) or (folder and name.lower() in _GENERIC_NAMES)
    return f"{folder.rpartition('/')[2]}/{name}" if is_generic else page_name(name)


class FileIndex:
    """An index of every file that the vault ever had, for finding which file a link pointed to in each revision."""

    def __init__(self, presences: dict[str, Presence], names: dict[str, Names], layout: Layout) -> None:
        self.presences, self.names, self.layout = presences, names, layout
        self.resolver = layout.resolver(names)
        #: The paths of the files that are in one of PMM's dialects, in order.
        self.pmm_paths = dict.fromkeys(path for path in presences if layout.agent.dialect(path) in PMM_DIALECTS).keys()
        self._shared = Memo[Candidates, list[tuple[str, Presence]]]()

    def meant_by(self, link: Link, source: str) -> list[tuple[str, Presence]] | None:
        """Return the files that a link has pointed to, each with the revisions in which it did so unambiguously.

        Return None if no file ever matched the link.
        """
        candidates = self.resolver.candidates(link, source)
        if not candidates:
            return None
        if not holds(self.presences[candidates[0][0]], NOW):  # A note that was renamed may declare its old name.
            candidates = tuple(dict.fromkeys(candidates + self.resolver.by_declared_name(link, source)))
        if len(candidates) == len(candidates[0]) == 1:
            return [(candidates[0][0], self.presences[candidates[0][0]])]
        return self._shared.get(candidates, None, self._share_time, candidates)

    def _share_time(self, candidates: Candidates) -> list[tuple[str, Presence]]:
        meant, taken = [], NEVER
        for group in candidates:
            if len(group) > _MOST_NAMESAKES:
                break
            for path in group:
                rivals = reduce(union, (self.presences[other] for other in group if other != path), taken)
                if alone := difference(self.presences[path], rivals):
                    meant.append((path, alone))
            taken = reduce(union, (self.presences[path] for path in group), taken)
        return meant
