"""The files that are loaded at the start, with the entries that must stay in them, and a `Way` to shrink one."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.source import Source
from pmm_desktop.context.given import unloaded_lines
from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.links import WrittenLink, links_in
from pmm_desktop.repair.repairs import SingleRepair
from pmm_desktop.repair.rule_lines import TAG_LINE, rules_in
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.entry import ROWS, Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.token_count import estimate_tokens
from pmm_desktop.text.words import fold, words
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.vault import Vault

#: A link by reference, `[words][name]`, works only in the file that has the line `[name]: address`.
_BY_REFERENCE = re.compile(r"^ *\[[^\[\]\n]+\]: |(?<![\w\]])\[[^\[\]\n]+\]\[[^\[\]\n]*\]", re.MULTILINE)


class Way(Struct, frozen=True):
    """A `Suggestion` that has not been tried yet."""

    text: str
    path: str
    repairs: tuple[SingleRepair, ...]
    is_ticked: bool = False
    #: The tokens of other files that stop loading.
    unloads: int = 0


class LoadedFile(Struct):
    """A loaded file. Its sets hold positions in `now.entries`."""

    source: Source
    now: FileVersion
    is_index: bool
    rules: set[int]
    #: The entries that the agent's limit cuts off.
    cut_off: range
    #: The entries that no further suggestion may change: they work only here, or a suggestion has them already.
    claimed: set[int]

    @property
    def path(self) -> str:
        return self.now.path

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    def places(self, positions: Iterable[int]) -> tuple[Passage, ...]:
        return tuple(map(self.now.place, sorted(positions)))

    def tokens(self, positions: Iterable[int]) -> int:
        return estimate_tokens("".join(f"{self.now.entries[at].text}\n" for at in positions))

    def may_leave(self, positions: Iterable[int]) -> bool:
        return not any(at in self.rules or at in self.claimed for at in positions)

    def is_index_line(self, at: int) -> bool:
        """Whether an entry is under a heading such as "Index", opens with a link or, in an index file, has any link."""
        entry = self.now.entries[at]
        if opening_link(entry) or (self.is_index and entry.links):
            return True
        titles = (heading.title for heading in entry.headings if heading.level > 1)
        return any(any_language_pattern(Cue.CONTENTS).search(fold(title)) for title in titles)


def loaded_files(vault: Vault, start: Sequence[Source]) -> list[LoadedFile]:
    """Read the sources that may be repaired."""
    agent, files = vault.layout.agent, []
    for path, source in {source.path: source for source in start if source.path}.items():
        if not (now := repairable(vault, path)):
            continue
        cut_off = now.cut_off_by(unloaded_lines(vault).get(path))
        importing = (now.position_of(other.import_line) for other in start if other.importer == source.location)
        claimed = {at for at in importing if at is not None}
        claimed.update(at for at, entry in enumerate(now.entries) if _works_only_here(entry))
        files.append(LoadedFile(source, now, agent.is_index(path), rules_in(now, agent), cut_off, claimed))
    return files


def repairable(vault: Vault, path: str) -> FileVersion | None:
    """A file as it is now. None if it is gone, protected or damaged."""
    try:
        return Draft(vault.layout, writer_of(vault).read).version(path)
    except PmmError:
        return None


def opening_link(entry: Entry) -> WrittenLink | None:
    """The link that an item or a row has before any other word, as the lines of an index do."""
    line = entry.text.partition("\n")[0]
    links = links_in(line) if entry.links and entry.kind in (Kind.ITEM, *ROWS) else []
    return links[0] if links and not words(without_marker(line[: links[0].whole[0]])) else None


def note_behind(vault: Vault, file: LoadedFile, at: int) -> str:
    """The note that an index line leads to, if it is read on demand. Otherwise ""."""
    written = opening_link(file.now.entries[at])
    path = todays_resolver(vault).resolve(written.link, file.path) if written else None
    return path if path and vault.role(path) in (Role.MEMORY, Role.REFERENCE) else ""


def _works_only_here(entry: Entry) -> bool:
    """Whether an entry is front matter, a tool's marker or other markup that means nothing in another file."""
    if entry.kind is Kind.CODE:
        return False
    is_markup = TAG_LINE.search(entry.text) or _BY_REFERENCE.search(entry.text)
    return entry.kind in (Kind.FRONT_MATTER, Kind.COMMENT, Kind.TEMPLATE) or bool(is_markup)
