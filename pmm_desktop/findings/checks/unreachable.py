"""The check for notes that the agent may never find, because its index file (MEMORY.md) doesn't lead to them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.files.documents import Document, names_by_path
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.notes import checked_notes
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import AddToIndex, Together
from pmm_desktop.text.parsing.declared_names import slug
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import first_and_others
from pmm_desktop.vault.vault import Vault

#: Where an index sets a name off from its prose: in code or bold, or alone at the start of an item or a cell.
_SET_OFF = re.compile(r"`([^`\n]+)`|\*\*([^*\n]+)\*\*|(?:^[-*+ \t]+|\| )([^\n:(|—–]+?)(?=$| - | *[:(|—–])", re.M)
_RANGE = re.compile(r"`([\w.*-]+)` ?(?:…|\.\.\.?|–|to|through) ?`([\w.*-]+)`")


@check(
    id="unreachable",
    title="Not in the index",
    severity=Severity.NOTE,
    rank=10,
    advice="If it still matters, add a line for it to the index.",
    needs=(Stage.FILES,),
)
def unreachable(vault: Vault) -> Found:
    """For Claude Code, a topic file that its `MEMORY.md` doesn't name, and that no chain of links from there reaches.
    Notes in `archive/` are exempt
    """
    documents, agent = vault.documents, vault.layout.agent
    if not agent.follows_index:
        return
    resolver = vault.layout.resolver(names_by_path(documents))
    topics: dict[str, list[Document]] = defaultdict(list)
    for path, document in documents.items():
        if document.role is Role.MEMORY and not (path.lower().endswith("readme.md") or agent.is_archived(path)):
            topics[path[: len(path) - len(agent.inside(path))]].append(document)
    for index in filter(agent.is_index, documents):
        own, text = topics[folder_of(index)], "\n".join(entry.text for entry in documents[index].entries)
        named = _named_in(text, own)
        reached = _reached([index, *named], documents, resolver)
        has_topics = any("\ndescription:" in entry.text for document in own for entry in document.entries[:1])
        missed = [note.path for note in own if note.path not in reached and note.path in checked_notes(vault)]
        if missed and (len(reached) > 1 or has_topics):
            yield _finding(index, missed)


def _finding(index: str, paths: list[str]) -> Finding:
    place, *others = (Passage(path, 1) for path in paths)
    notes, them = (first_and_others(*paths), "them") if others else ("it", "it")
    return Finding(
        place,
        f"{index} doesn't name {notes} and no link leads there, so the agent may never find {them}.",
        key=" ".join(paths),
        related=(*others, Passage(index, 1)),
        fixes=(Fix("Add to the index", Together(tuple(map(AddToIndex, paths)))),),
        headline=f"{len(paths):,} notes are not in the index" if others else f"{place.file} is not in the index",
    )


def _named_in(text: str, topics: list[Document]) -> list[str]:
    """Return the paths of the notes (`topics`) that MEMORY.md's `text` names, even by a glob or a numbered range.

    A one-word name counts only in code, in bold, or at the start of a list item or table cell.
    """
    set_off = {slug("".join(parts)) for parts in _SET_OFF.findall(text)}
    patterns, prose = [name for name in set_off if "*" in name.lstrip("*")], slug(re.sub(r"[^\w-]+", " ", text))
    ranges = [[_in_order(slug(end).rstrip("*-")) for end in ends] for ends in _RANGE.findall(text)]

    def is_named(name: str) -> bool:
        is_in_prose = "-" in name and f"-{name}-" in f"-{prose}-"
        is_in_range = any(first[0] == last[0] and first <= _in_order(name) <= last for first, last in ranges)
        return name in set_off or is_in_prose or is_in_range or any(fnmatchcase(name, pattern) for pattern in patterns)

    return [d.path for d in topics if any(is_named(slug(n)) for n in (d.path.rpartition("/")[2], *d.names.declared))]


def _in_order(name: str) -> list[str]:
    """A sort key that puts plan-2 before plan-12."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _reached(starts: list[str], documents: Mapping[str, Document], resolver: Resolver) -> set[str]:
    reached, pending = set(starts), list(starts)
    while pending:
        source = pending.pop()
        links = (link for entry in documents[source].entries for link in entry.links)
        found = {path for link in links for group in resolver.candidates(link, source)[:1] for path in group}
        pending += found - reached
        reached |= found
    return reached
