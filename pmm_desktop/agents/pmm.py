"""Poor Man's Memory (PMM), an agent plugin: files with fixed names under `memory/`, each in a syntax of its own."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from pmm_desktop.agents.agent import Agent, Concern, Fit, Retention, is_outside
from pmm_desktop.agents.claude_code import ClaudeCode
from pmm_desktop.agents.folder import Folder, ReadText
from pmm_desktop.agents.gathering import SourceList
from pmm_desktop.agents.limits import Allowance, Unloaded
from pmm_desktop.agents.notes import Notes
from pmm_desktop.agents.pmm_config import CONFIG_PATH, FOLDER, read_config
from pmm_desktop.agents.source import Loads, Place, Source
from pmm_desktop.text.dates import leading_date
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, Dialect, Entry

_BY_PATH = {f"{FOLDER}/{dialect}.md": dialect for dialect in PMM_DIALECTS}
_LINE = r"(?im)^[ \t]{0,8}(?:[-*+] |\d+\. )?"
_WIKILINK = r"\[\[[^\[\]\n]+\]\]"
_DATED = re.compile(rf"{_LINE}\*\*(?:\[Date|\[?(?:\d{{4}}\W?\w|[^*\n:]{{0,12}}\d\d?[^*\n:]{{1,16}}\d{{4}}))")
#: For each file, a pattern for a template line or an entry that only PMM would write.
_SIGNS = {
    Dialect.GRAPH: re.compile(rf"{_LINE}{_WIKILINK} *(?:→|-+>)[^\[\n]{{1,200}}(?:→|-+>) *\[\["),
    Dialect.VECTORS: re.compile(rf"{_LINE}(?:{_WIKILINK} *(?:↔|<-+>)|cluster:.{{0,200}}\[\[|## embedding registry)"),
    Dialect.ASSETS: re.compile(r"(?im)^## (?:people|tools|organi[sz]ations).*\n+\|"),
    Dialect.PROCESSES: re.compile(r"(?im)^\*established: "),
    Dialect.CONFIG: re.compile(r"(?im)^## (?:recall beyond window|save cadence)|^[-*] \w+\.md: (?:in)?active"),
    **dict.fromkeys((Dialect.DECISIONS, Dialect.LESSONS, Dialect.INSTRUCTIONS, Dialect.TIMELINE, Dialect.LAST), _DATED),
}
#: The plugin, whose configuration gives files a strategy, reads these only when it needs them.
_ON_DEMAND = (Dialect.ASSETS, Dialect.TAXONOMIES)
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
    """Return the dialect that PMM uses for the file at `path`, judging by the name alone."""
    return _BY_PATH.get(path.lower(), Dialect.NOTE)


def cited_name(path: str) -> str:
    """Return a path as PMM cites it: by name alone for a file in PMM's own folder, and otherwise in full."""
    folder, _, name = path.partition("/")
    return name if folder == FOLDER and "/" not in name and name[:1].isalpha() else path


class Pmm(Agent, frozen=True):
    #: Files that have a PMM name but another tool's syntax.
    foreign: tuple[Dialect, ...] = ()
    #: Files that are switched off, or read only on demand.
    not_loaded: tuple[Dialect, ...] = ()
    #: The agent in which PMM runs as a plugin. The vault may have that agent's own files too.
    host: Agent = Notes()

    id = "pmm"
    name = "Poor Man's Memory"
    folder_in_project = FOLDER
    root_marks = (FOLDER,)
    files_for = _FILES_FOR

    @classmethod
    def fit(cls, folder: Folder) -> Fit:
        return Fit.SURE if any(_has_pmm_syntax(folder, dialect) for dialect in _SIGNS) else Fit.NONE

    @classmethod
    def at(cls, folder: Folder) -> Self:
        unsigned = (dialect for dialect in (Dialect.GRAPH, Dialect.VECTORS) if not _has_pmm_syntax(folder, dialect))
        foreign = tuple(dialect for dialect in unsigned if _PROSE.search(folder.read(f"{FOLDER}/{dialect}.md")))
        config = read_config(folder.read(CONFIG_PATH))
        off = config.inactive | {name for name, how in config.strategies.items() if how in ("skip", "tail:0")}
        on_demand = _ON_DEMAND if config.strategies else ()
        not_loaded = tuple(sorted(d for d in PMM_DIALECTS if f"{d}.md" in off or d in on_demand))
        return cls(foreign=foreign, not_loaded=not_loaded)

    @classmethod
    def places_in(cls, project: Path) -> list[Path]:
        return [project / FOLDER] if (project / CONFIG_PATH).is_file() else []

    @property
    def dialects(self) -> frozenset[Dialect]:
        return PMM_DIALECTS.difference(self.foreign)

    def dialect(self, path: str) -> Dialect:
        dialect = dialect_named(path)
        return Dialect.NOTE if dialect in self.foreign else dialect

    def retention(self, path: str) -> Retention:
        return _RETENTIONS.get(self.dialect(path), Retention.EDITABLE)

    def window_size(self, path: str, read: ReadText) -> int | None:
        return read_config(read(CONFIG_PATH)).window_sizes.get(f"{self.dialect(path)}.md")

    def is_temporary(self, path: str, entry: Entry) -> bool:
        return self.dialect(path) is Dialect.PROGRESS or self.host.is_temporary(path, entry)

    def work_folder(self, root: Path) -> Path | None:
        """Return None, so that file paths which PMM's notes mention are not checked against a working folder.

        The notes name files as they were at the time of writing, and must not be rewritten.
        """
        return None

    @property
    def runner(self) -> Agent:
        return self.host

    def project_folder(self, root: Path) -> Path | None:
        return root

    def gather(self, found: SourceList) -> None:
        """Add PMM's own files, after those of the agent that it runs in."""
        self.host.gather(found)
        for path in filter(self.dialect, found.folder.paths):
            if self.dialect(path) in self.not_loaded:
                found.add(found.folder.root / path, Loads.ON_DEMAND, "config.md leaves it out at the start")
            else:
                found.add(found.folder.root / path, Loads.START, "Loaded by PMM at every start")

    def with_sources(self, sources: tuple[Source, ...], places: tuple[Place, ...], found: SourceList) -> Self:
        return replace(self, sources=sources, source_places=places, host=self.host.with_sources(sources, places, found))

    def transcript_folders(self, root: Path) -> list[Path]:
        return (ClaudeCode() if isinstance(self.host, Notes) else self.host).transcript_folders(root)

    def origin_session(self, front_matter: str) -> str:
        return self.host.origin_session(front_matter)

    def is_loaded(self, path: str) -> bool:
        return dialect not in self.not_loaded if (dialect := self.dialect(path)) else self.host.is_loaded(path)

    def is_generated(self, path: str) -> bool:
        return self.host.is_generated(path)

    def is_memory(self, path: str) -> bool:
        return self.is_index(path) or path.lower().startswith(f"{FOLDER}/")

    def folder_for_notes(self, path: str) -> str:
        return self.host.folder_for_notes(path) if is_outside(path) else f"{FOLDER}/"

    @property
    def file_for_facts(self) -> str:
        return f"{FOLDER}/{Dialect.MEMORY}.md"

    def allowances(self, paths: Collection[str], read: ReadText) -> dict[str, Allowance]:
        return self.host.allowances([path for path in paths if not self.dialect(path)], read)

    def unloaded(self, paths: Collection[str], read: ReadText) -> dict[str, Unloaded]:
        loaded = {f"{self.dialect(path)}.md": path for path in paths if self.dialect(path) and self.is_loaded(path)}
        strategies = read_config(read(loaded.get("config.md", ""))).strategies
        cuts = {loaded[name]: _left_out(read(loaded[name]), how) for name, how in strategies.items() if name in loaded}
        others = [path for path in paths if not self.dialect(path)]
        return self.host.unloaded(others, read) | {path: cut for path, cut in cuts.items() if cut}


def _left_out(text: str, strategy: str) -> Unloaded | None:
    lines = text.rstrip().split("\n")
    name, _, amount = strategy.partition(":")
    if name == "header":
        sections = [number for number, line in enumerate(lines, 1) if line.startswith("## ")]
        reason = "PMM loads only its first section, as config.md asks"
        return Unloaded(sections[1], len(lines), reason, is_meant=True) if len(sections) > 1 else None
    # The hook counts only these lines as entries, so it loads the whole of a file whose dates have no brackets.
    starts = [at for at, line in enumerate(lines) if line.startswith(("**[", "**Session"))]
    if name != "tail" or not amount.isdecimal() or not 0 < (kept := int(amount)) < len(starts):
        return None
    dates = [leading_date(lines[at]) for at in starts]
    reason = f"PMM loads only the last {kept} of its entries"
    if max(dates[:-kept]) > max(dates[-kept:]):
        return Unloaded(1, starts[-kept], f"{reason}, and the newest are not last. Reorder them, or set it to full")
    return Unloaded(1, starts[-kept], f"{reason}, as config.md asks", is_meant=True)


def _has_pmm_syntax(folder: Folder, dialect: Dialect) -> bool:
    return bool(_SIGNS[dialect].search(folder.read(f"{FOLDER}/{dialect}.md")))
