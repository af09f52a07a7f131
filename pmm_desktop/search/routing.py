"""Map query words to files: "decide" boosts decisions.md, and the filter `in NAME` selects files by name."""

from collections.abc import Iterable

from pmm_desktop.agents import stems_for
from pmm_desktop.agents.agent import Concern
from pmm_desktop.agents.pmm import dialect_named
from pmm_desktop.text.words import fold

_CUES = {
    Concern.DECISIONS: "decision decisions decide decided ratified choose chose chosen pick picked reason why",
    Concern.PREFERENCES: "preference preferences prefer prefers style",
    Concern.VOICE: "tone voice voices reasoning lens",
    Concern.RECENT_WORK: "recent recently latest shipped progress",
    Concern.RELATIONSHIPS: "relationship relationships connect connects connected related depends",
    Concern.EVENTS: "history arc timeline happened",
    Concern.RULES: "rule rules directive directives standing instruction instructions",
    Concern.PEOPLE_AND_TOOLS: "people person who tool tools system systems",
    Concern.FACTS: "fact facts background",
    Concern.PROCESSES: "process processes workflow workflows",
    Concern.LESSONS: "mistake mistakes lesson lessons error errors learned wrong",
    Concern.CATEGORIES: "category categories naming taxonomy taxonomies",
}
_STEMS = {word: stems_for(concern) for concern, cues in _CUES.items() for word in cues.split()}


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3].lower()


def routed_stems(words: Iterable[str]) -> set[str]:
    return {stem for word in words for stem in _STEMS.get(word, ())}


class FileNames:
    """Resolves the query filter `in NAME` to file paths.

    A bare word matches only a PMM file or a top-level file in capitals (SOUL.md), so "in production" is not a filter.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = {path: f"/{fold(path)}" for path in paths}

    def __call__(self, written: str) -> set[str]:
        name = fold(written).replace("\\", "/").removeprefix("./").lstrip("/")
        if name.endswith("/"):
            return {path for path, folded in self._paths.items() if folded.startswith(f"/{name}")}
        file = name if name.endswith(".md") else f"{name}.md"
        named = {path for path, folded in self._paths.items() if folded.endswith(f"/{file}")}
        if "/" in name:
            return {path for path in named if self._paths[path] == f"/{file}"} or named
        if name == file or not name.isalpha():
            return named
        return {path for path in named if dialect_named(path) or (path[:-3].isupper() and "/" not in path)}
