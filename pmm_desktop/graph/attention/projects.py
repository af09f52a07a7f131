"""Which projects a session belongs to."""

import zlib
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from pmm_desktop.files.settings import Project
from pmm_desktop.graph.attention.pockets import PALETTE, Group, slug
from pmm_desktop.graph.attention.vocabulary import DEFAULT_PROJECTS, KeywordCounter
from pmm_desktop.subjects.model import Subject

UNASSIGNED = Group("unassigned", "Unassigned", "#8b95a5")
#: A session has room for so many projects that neither its journal nor the user named.
_MOST_GUESSED = 3
#: A default project needs this many of its keywords in a session, and one in so many of its words.
_LEAST_KEYWORDS, _WORDS_TO_A_KEYWORD = 2, 120


class ProjectSigns(Struct, frozen=True):
    """What one session shows of its projects."""

    #: By its journals, under a heading such as `## Project`.
    named: list[str]
    #: The vault's own projects that it was mainly spent on, weightiest first.
    subjects: list[Subject]
    #: By project, how often its keywords occur among so many words.
    keywords: Counter[str]
    words: int


class Projects:
    """The user's, the vault's own and the defaults. One of the user's with a default's name replaces it."""

    def __init__(self, own: Iterable[Project]) -> None:
        self._defaults = {slug(project.name): project for project in DEFAULT_PROJECTS}
        self._own = {slug(project.name): project for project in own}
        self._projects = self._defaults | self._own
        #: Those that journals named, or that are subjects.
        self._met: dict[str, Project] = {}
        self.vocabulary = KeywordCounter({key: project.keywords for key, project in self._projects.items()})

    def attribute(self, signs: ProjectSigns) -> tuple[str, ...]:
        """A name in the journal decides. Else the user's keywords and the subjects do, and only then the defaults."""
        self._met |= {slug(subject.name): Project(subject.name, subject.color) for subject in signs.subjects}
        if signs.named:
            for name in signs.named:
                self._met.setdefault(slug(name), Project(name))
            return tuple(dict.fromkeys(map(slug, signs.named)))
        ranked = signs.keywords.most_common()
        own = [key for key, _ in ranked if key in self._own]
        found = [key for subject in signs.subjects if (key := slug(subject.name)) not in self._own]
        least = max(_LEAST_KEYWORDS, signs.words / _WORDS_TO_A_KEYWORD)
        leading = [key for key, count in ranked if count >= least and count * 2 > ranked[0][1]]
        return (*own, *found[:_MOST_GUESSED]) or (*leading[:_MOST_GUESSED],) or (UNASSIGNED.id,)

    def group(self, key: str) -> Group:
        if key == UNASSIGNED.id:
            return UNASSIGNED
        project = self._projects.get(key) or self._met[key]
        usual = self._defaults[key].color if key in self._defaults else PALETTE[zlib.crc32(key.encode()) % len(PALETTE)]
        return Group(key, project.name, project.color or usual)
