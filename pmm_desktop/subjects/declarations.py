"""The subjects that a vault states outright: in PMM's files, a note's type, a folder such as `people/`, or a list."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import Struct

from pmm_desktop.agents import AGENTS
from pmm_desktop.agents.agent import REMEMBERED, Role, is_stock
from pmm_desktop.agents.naming import STATED_NAME, stated_name
from pmm_desktop.files.documents import Document
from pmm_desktop.files.journal import projects_named
from pmm_desktop.history.work import Work
from pmm_desktop.subjects.common_words import HOUSEKEEPING, kind_called, kind_listed_under
from pmm_desktop.subjects.model import SubjectKind
from pmm_desktop.subjects.phrases import runs_of
from pmm_desktop.subjects.sources import name_in
from pmm_desktop.text.markup import cells, plain, without_marker
from pmm_desktop.text.parsing.entry import Asset, Cluster, Declaration, Entry, Kind, Relation
from pmm_desktop.text.words import words

#: A name ends where its description begins.
_NAME = re.compile(r"[\W\d_]*([^\W\d_](?:(?! [—–→=-] |\. )[^:：(（,，;|/\n])*)")
_MARKED = re.compile(r"\*\*[^*\n]+\*\*|\[\[[^\]\n]+\]\]|\[[^\]\n]+\]|`[^`\n]+`")
#: A node of PMM's graph with this many relationships is a subject, if it is among so many with the most.
_LEAST_RELATIONSHIPS = 4
_MOST_HUBS = 20
_AGENT_WORDS = frozenset(words(agent.name)[0] for agent in AGENTS)
_PMM_KINDS = {Kind.PERSON: SubjectKind.PERSON, Kind.TOOL: SubjectKind.TOOL}


class Declared(Struct, frozen=True, gc=False):
    name: str
    kind: SubjectKind
    #: The name is a subject whatever else the vault says. Otherwise the declaration only adds to the evidence.
    is_certain: bool = False
    aliases: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    #: For a node of PMM's graph: how many relationships it has, or its members have.
    relationships: int = 0


def declared_in(note: Document) -> Iterator[Declared]:
    if note.role is Role.GENERATED or note.is_pmm or is_stock(note.path):
        return
    for folder, name in pairwise(note.path[:-3].split("/")):  # As in `projects/kiln/plan.md` and `people/ana.md`.
        if not note.date and (kind := kind_called(folder)):
            yield from _if_a_name(name_in(name), kind)
    if note.role not in REMEMBERED:
        return
    entries = note.entries
    if note.date:
        yield from (Declared(name, SubjectKind.PROJECT) for name in projects_named(note))
    elif note.path.lower() == "user.md" and (name := stated_name("\n".join(e.text for e in entries), *STATED_NAME)):
        yield Declared(name, SubjectKind.PERSON, is_certain=True)
    for entry in entries:
        if isinstance(entry.fact, Declaration) and (kind := kind_called(entry.fact.note_type)):
            yield from _if_a_name(note.names.title or note.path[:-3].rpartition("/")[2], kind)
        elif (kind := _kind_listed(entry)) and (name := _name_listed(entry, kind)):
            yield from _if_a_name(name, kind)


def declared_by_pmm(documents: Mapping[str, Document]) -> list[Declared]:
    """The subjects named in Poor Man's Memory (PMM) files: clusters, people, tools, and the most linked other names."""
    entries = [entry for note in documents.values() if note.is_pmm for entry in note.entries if entry.fact]
    relations = [entry.fact for entry in entries if isinstance(entry.fact, Relation)]
    degrees = Counter(name for relation in relations for name in (relation.source, *relation.targets))
    declared: dict[str, Declared] = {}
    for entry in entries:
        match entry.fact:
            case Cluster(name, members):
                members = (*dict.fromkeys((*declared[name].members, *members) if name in declared else members),)
                ties = sum(degrees[member] + 1 for member in members)
                declared[name] = Declared(name, SubjectKind.TOPIC, True, members=members, relationships=ties)
            case Asset(name, written_as) if entry.kind in _PMM_KINDS:
                aliases = (written_as,) if written_as != name else ()
                declared[name] = Declared(name, _PMM_KINDS[entry.kind], True, aliases, relationships=degrees[name])
    taken = {name for known in declared.values() for name in (known.name, *known.aliases, *known.members)}
    free = [(name, ties) for name, ties in degrees.most_common() if ties >= _LEAST_RELATIONSHIPS and name not in taken]
    hubs = free[:_MOST_HUBS]
    return [*declared.values(), *(Declared(name, SubjectKind.TOPIC, True, relationships=ties) for name, ties in hubs)]


def declared_by_commits(work: list[Work]) -> Iterator[Declared]:
    """The commit authors who seem to be people. One-word names and those that suggest an AI agent are skipped."""
    for author in dict.fromkeys(done.author for done in work):
        if " " in author and not any(word in HOUSEKEEPING or word in _AGENT_WORDS for word in words(author)):
            yield from _if_a_name(author, SubjectKind.PERSON)


def _kind_listed(entry: Entry) -> SubjectKind | None:
    above = entry.headings[:-1] if entry.kind is Kind.HEADING else entry.headings
    is_listed = entry.kind in (Kind.HEADING, Kind.ROW) or (entry.kind is Kind.ITEM and entry.text[0] not in " \t")
    return kind_listed_under(above[-1].title) if above and is_listed else None


def _name_listed(entry: Entry, kind: SubjectKind) -> str:
    if entry.kind is Kind.HEADING:
        return entry.headings[-1].title
    text = cells(entry.text)[0] if entry.kind is Kind.ROW else without_marker(entry.text)
    name = marked[0] if (marked := _MARKED.match(text)) else text
    return "" if kind is SubjectKind.PERSON and plain(name)[:1].islower() else name


def _if_a_name(written: str, kind: SubjectKind) -> Iterator[Declared]:
    if (found := _NAME.match(plain(written))) and (runs := runs_of(found[1])):
        yield Declared(runs[0].spelled(0, len(runs[0].written)), kind)
