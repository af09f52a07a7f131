"""Files as the ends of links, over time."""

from functools import reduce

from pmm_desktop.history.presence import NEVER, Presence, difference, union
from pmm_desktop.parsing.entry import Link
from pmm_desktop.parsing.resolve import Candidates, Resolver
from pmm_desktop.vault.layout import Layout

#: A name that this many files have had says nothing about which is meant.
_HOPELESS = 8


class FileIndex:
    """Every file that ever existed."""

    def __init__(self, presences: dict[str, Presence], layout: Layout) -> None:
        self.presences = presences
        self.resolver = Resolver(presences, layout.name)
        self._layout = layout
        self._shared: dict[Candidates, list[tuple[str, Presence]]] = {}

    def is_pmm(self, path: str) -> bool:
        return bool(self._layout.dialect(path))

    def meant_by(self, link: Link, source: str) -> list[tuple[str, Presence]] | None:
        """Each file that the link has meant, and when; None if no file ever fitted.

        So a link follows a note that moves to another folder, and is never a guess between two.
        """
        candidates = self.resolver.candidates(link, source)
        if not candidates:
            return None
        if candidates not in self._shared:
            self._shared[candidates] = self._share_time(candidates)
        return self._shared[candidates]

    def _share_time(self, candidates: Candidates) -> list[tuple[str, Presence]]:
        if len(candidates) == len(candidates[0]) == 1:
            return [(candidates[0][0], self.presences[candidates[0][0]])]
        meant, taken = [], NEVER
        for group in candidates:
            if len(group) > _HOPELESS:
                break
            for path in group:
                rivals = reduce(union, (self.presences[other] for other in group if other != path), taken)
                if alone := difference(self.presences[path], rivals):
                    meant.append((path, alone))
            taken = reduce(union, (self.presences[path] for path in group), taken)
        return meant
