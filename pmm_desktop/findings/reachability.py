"""Topic files that an agent won't know of, where its index is its only way to them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.folder import folder_of
from pmm_desktop.files.documents import Document, names_by_path
from pmm_desktop.files.layout import Layout
from pmm_desktop.findings.finding import Finding, Rule, Statement
from pmm_desktop.text.parsing.declared_names import slug
from pmm_desktop.text.parsing.resolve import Resolver

#: Where an index sets a name off from its prose: in code or bold, or alone at the start of an item or a cell.
_SET_OFF = re.compile(r"`([^`\n]+)`|\*\*([^*\n]+)\*\*|(?:^[-*+ \t]+|\| )([^\n:(|—–]+?)(?=$| - | *[:(|—–])", re.M)
_RANGE = re.compile(r"`([\w.*-]+)` ?(?:…|\.\.\.?|–|to|through) ?`([\w.*-]+)`")


def unreachable(documents: Mapping[str, Document], layout: Layout) -> Iterator[Finding]:
    resolver, agent = layout.resolver(names_by_path(documents)), layout.agent
    topics: dict[str, list[Document]] = defaultdict(list)
    for path, document in documents.items():
        if document.role is Role.MEMORY and not path.lower().endswith("readme.md"):
            topics[path[: len(path) - len(agent.inside(path))]].append(document)
    for index in filter(agent.is_index, documents):
        own, text = topics[folder_of(index)], "\n".join(entry.text for entry in documents[index].entries)
        named = _named_in(text, own)
        reached = _reached([index, *named], documents, resolver)
        has_topics = any("\ndescription:" in entry.text for document in own for entry in document.entries[:1])
        for document in own if len(reached) > 1 or has_topics else ():
            if document.path not in reached:
                message = f"{index} doesn't name it and no link leads here, so the agent may never find it."
                yield Finding(Rule.UNREACHABLE, document.path, 1, message, related=(Statement(index, 1),))


def _named_in(text: str, topics: list[Document]) -> list[str]:
    """A name of one word must be set off. Others count anywhere, as do `plan-*` and `plan-2` to `plan-12`."""
    set_off = {slug("".join(parts)) for parts in _SET_OFF.findall(text)}
    patterns, prose = [name for name in set_off if "*" in name.lstrip("*")], slug(re.sub(r"[^\w-]+", " ", text))
    ranges = [[_in_order(slug(end).rstrip("*-")) for end in ends] for ends in _RANGE.findall(text)]

    def is_named(name: str) -> bool:
        is_in_prose = "-" in name and f"-{name}-" in f"-{prose}-"
        is_in_range = any(first[0] == last[0] and first <= _in_order(name) <= last for first, last in ranges)
        return name in set_off or is_in_prose or is_in_range or any(fnmatchcase(name, pattern) for pattern in patterns)

    return [d.path for d in topics if any(is_named(slug(n)) for n in (d.path.rpartition("/")[2], *d.names.declared))]


def _in_order(name: str) -> list[str]:
    """Sorts plan-2 before plan-12."""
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
