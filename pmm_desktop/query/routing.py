"""Which files fit a question. They rank first; the others are still searched."""

from collections.abc import Iterable

from pmm_desktop.parsing.words import fold
from pmm_desktop.vault.layout import pmm_name

_ROUTES = {
    "decision decisions decide decided ratified choose chose chosen pick picked reason why": ("decisions",),
    "preference preferences prefer prefers style": ("preferences", "user"),
    "tone voice voices reasoning lens": ("voices", "soul"),
    "recent recently latest shipped progress": ("last", "progress"),
    "relationship relationships connect connects connected related depends": ("graph", "vectors"),
    "history arc timeline happened": ("timeline",),
    "rule rules directive directives standing instruction instructions": ("standinginstructions", "agents"),
    "people person who tool tools system systems": ("assets", "tools"),
    "fact facts background": ("memory",),
    "process processes workflow workflows": ("processes",),
    "mistake mistakes lesson lessons error errors learned wrong": ("lessons",),
    "category categories naming taxonomy taxonomies": ("taxonomies",),
}
_STEMS = {word: stems for cues, stems in _ROUTES.items() for word in cues.split()}


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3].lower()


def routed_stems(words: Iterable[str]) -> set[str]:
    return {stem for word in words for stem in _STEMS.get(word, ())}


class FileNames:
    """What may follow `in`. A bare word must be a PMM file or one such as SOUL.md, so "in production" stays text."""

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
        return {path for path in named if pmm_name(path) or (path[:-3].isupper() and "/" not in path)}
