"""Poor Man's Memory: files with fixed names under `memory/`, each in a syntax of its own."""

import re
from collections.abc import Collection
from typing import Self

from pmm_desktop.agents.agent import Agent, Concern, ReadText, Retention, Role
from pmm_desktop.parsing.entry import Dialect

FOLDER = "memory"
_BY_PATH = {f"{FOLDER}/{dialect}.md": dialect for dialect in Dialect if dialect}
_LINE = r"(?im)^[ \t]{0,8}(?:[-*+] |\d+\. )?"
_DATED = re.compile(rf"{_LINE}\*\*(?:\[Date|[^*\n]{{0,40}}\d{{4}})")
#: For each file, a template line or an entry that only PMM would write.
_SIGNS = {
    Dialect.GRAPH: re.compile(rf"{_LINE}\[\[[^\[\]\n]+\]\] *(?:→|-+>)[^\[\n]{{1,200}}(?:→|-+>) *\[\["),
    Dialect.VECTORS: re.compile(
        rf"{_LINE}(?:\[\[[^\[\]\n]+\]\] *(?:↔|<-+>)|cluster:.{{0,200}}\[\[|## embedding registry)"
    ),
    Dialect.ASSETS: re.compile(r"(?im)^## (?:people|tools|organi[sz]ations).*\n+\|"),
    Dialect.PROCESSES: re.compile(r"(?im)^\*established: "),
    Dialect.CONFIG: re.compile(r"(?im)^## (?:recall beyond window|save cadence)|^[-*] \w+\.md: (?:in)?active"),
    **dict.fromkeys((Dialect.DECISIONS, Dialect.LESSONS, Dialect.INSTRUCTIONS, Dialect.TIMELINE, Dialect.LAST), _DATED),
}
_PROSE = re.compile(r"(?m)^(?!#|<!--|\[\[).*\w")
_RETENTIONS = {
    **dict.fromkeys((Dialect.DECISIONS, Dialect.LESSONS, Dialect.INSTRUCTIONS, Dialect.GRAPH), Retention.APPEND_ONLY),
    **dict.fromkeys((Dialect.TIMELINE, Dialect.SUMMARIES), Retention.WINDOW),
    Dialect.LAST: Retention.REPLACED,
}
_FILES_FOR = {
    Concern.DECISIONS: (Dialect.DECISIONS,),
    Concern.PREFERENCES: (Dialect.PREFERENCES,),
    Concern.VOICE: (Dialect.VOICES,),
    Concern.RECENT_WORK: (Dialect.LAST, Dialect.PROGRESS),
    Concern.RELATIONSHIPS: (Dialect.GRAPH, Dialect.VECTORS),
    Concern.EVENTS: (Dialect.TIMELINE,),
    Concern.RULES: (Dialect.INSTRUCTIONS,),
    Concern.PEOPLE_AND_TOOLS: (Dialect.ASSETS,),
    Concern.FACTS: (Dialect.MEMORY,),
    Concern.PROCESSES: (Dialect.PROCESSES,),
    Concern.LESSONS: (Dialect.LESSONS,),
    Concern.CATEGORIES: (Dialect.TAXONOMIES,),
}


def dialect_named(path: str) -> Dialect:
    """The dialect that PMM would give a path."""
    return _BY_PATH.get(path.lower(), Dialect.NOTE)


def cited_name(path: str) -> str:
    """PMM cites the files of its folder by name alone."""
    folder, _, name = path.partition("/")
    return name if folder == FOLDER and "/" not in name and name[:1].isalpha() else path


class Pmm(Agent, frozen=True):
    #: Files that have a PMM name but another tool's syntax.
    foreign: frozenset[Dialect] = frozenset()

    name = "Poor Man's Memory"
    own_folder = FOLDER
    root_marks = (FOLDER,)
    files_for = _FILES_FOR

    @classmethod
    def recognise(cls, paths: Collection[str], read: ReadText) -> Self | None:
        texts = {dialect: read(path) for path in paths if (dialect := dialect_named(path)) in _SIGNS}
        signed = {dialect for dialect, text in texts.items() if _SIGNS[dialect].search(text)}
        unsigned = {Dialect.GRAPH, Dialect.VECTORS} - signed
        return cls(frozenset(d for d in unsigned if _PROSE.search(texts.get(d, "")))) if signed else None

    @property
    def dialects(self) -> frozenset[Dialect]:
        return frozenset(_BY_PATH.values()) - self.foreign

    def dialect(self, path: str) -> Dialect:
        dialect = dialect_named(path)
        return Dialect.NOTE if dialect in self.foreign else dialect

    def retention(self, path: str) -> Retention:
        return _RETENTIONS.get(self.dialect(path), Retention.EDITABLE)

    def role(self, path: str) -> Role:
        return Role.LOADED if self.dialect(path) else super().role(path)
