"""Decide which projects a session belongs to."""

import zlib
from collections import Counter
from collections.abc import Iterable

from pmm_desktop.files.settings import Project
from pmm_desktop.graph.attention.pockets import PALETTE, Group, slug
from pmm_desktop.graph.attention.vocabulary import DEFAULT_PROJECTS, KeywordCounter
from pmm_desktop.subjects.model import Subject

UNASSIGNED = Group("unassigned", "Unassigned", "#8b95a5")
#: A session gets at most this many projects that neither its journal nor the user named.
_MOST_GUESSED = 3
#: A default project needs this many of its keywords in a session, and at least one per `_WORDS_TO_A_KEYWORD` words.
_LEAST_KEYWORDS = 2
_WORDS_TO_A_KEYWORD = 120


class Projects:
    """All known projects: built-in, detected in the vault, or the user's, which replace built-ins of the same name."""

    def __init__(self, own: Iterable[Project]) -> None:
        self._defaults = {slug(project.name): project for project in DEFAULT_PROJECTS}
        self._own = {slug(project.name): project for project in own}
        self._projects = self._defaults | self._own
        #: The projects that journals named, or that were found as subjects.
        self._met: dict[str, Project] = {}
        self.vocabulary = KeywordCounter({key: project.keywords for key, project in self._projects.items()})

    def attribute(self, named: list[str], subjects: list[Subject], counts: Counter[str], words: int) -> tuple[str, ...]:
        """Decide which projects a session belongs to, and return their ids. The first rule that finds a project wins:

        1. The projects in `named`, which the session's journal names outright.
        2. The user's projects that have keyword hits in `counts`, plus up to three `subjects` (detected projects).
        3. Up to three built-in projects with the most hits, if the hits are enough for a text of `words` words.
        4. The "unassigned" project.
        """
        self._met |= {slug(subject.name): Project(subject.name, subject.color) for subject in subjects}
        if named:
            for name in named:
                self._met.setdefault(slug(name), Project(name))
            return tuple(dict.fromkeys(map(slug, named)))
        ranked = counts.most_common()
        own = [key for key, _ in ranked if key in self._own]
        found = [key for subject in subjects if (key := slug(subject.name)) not in self._own]
        least = max(_LEAST_KEYWORDS, words / _WORDS_TO_A_KEYWORD)
        leading = [key for key, count in ranked if count >= least and count * 2 > ranked[0][1]]
        return (*own, *found[:_MOST_GUESSED]) or (*leading[:_MOST_GUESSED],) or (UNASSIGNED.id,)

    def group(self, key: str) -> Group:
        if key == UNASSIGNED.id:
            return UNASSIGNED
        project = self._projects.get(key) or self._met[key]
        usual = self._defaults[key].color if key in self._defaults else PALETTE[zlib.crc32(key.encode()) % len(PALETTE)]
        return Group(key, project.name, project.color or usual)
