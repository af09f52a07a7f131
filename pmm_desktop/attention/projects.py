"""Which projects a session belongs to."""

import zlib
from collections import Counter
from collections.abc import Iterable

from pmm_desktop.attention.pockets import PALETTE, Group, slug
from pmm_desktop.attention.vocabulary import DEFAULT_PROJECTS, Vocabulary
from pmm_desktop.vault.settings import Project

UNASSIGNED = Group("unassigned", "Unassigned", "#8b95a5")
_MOST_DEFAULTS = 3


class Projects:
    """The defaults and the user's. One with a default's name replaces it."""

    def __init__(self, own: Iterable[Project]) -> None:
        self._defaults = {slug(project.name): project for project in DEFAULT_PROJECTS}
        self._own = {slug(project.name): project for project in own}
        self._projects = self._defaults | self._own
        self._spellings: dict[str, str] = {}
        self.vocabulary = Vocabulary({key: project.keywords for key, project in self._projects.items()})

    def attribute(self, named: list[str], scores: Counter[str]) -> tuple[str, ...]:
        """A name in the journal decides. Else a keyword of the user's always counts, and a default's if it leads."""
        if named:
            for name in named:
                self._spellings.setdefault(slug(name), name)
            return tuple(dict.fromkeys(map(slug, named)))
        ranked = scores.most_common()
        own = [key for key, _ in ranked if key in self._own]
        leading = [key for key, score in ranked if key not in self._own and score * 2 > ranked[0][1]]
        return (*own, *leading[: max(0, _MOST_DEFAULTS - len(own))]) or (UNASSIGNED.id,)

    def group(self, key: str) -> Group:
        if key == UNASSIGNED.id:
            return UNASSIGNED
        project = self._projects.get(key) or Project(self._spellings[key])
        usual = self._defaults[key].color if key in self._defaults else PALETTE[zlib.crc32(key.encode()) % len(PALETTE)]
        return Group(key, project.name, project.color or usual)
