"""Build a `Subject` (a project, person, tool or topic) from each `Name`, with the notes and days that mention it.

A name is dropped if it is uncertain, has no note of its own, and is mentioned in few notes.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Mapping
from itertools import permutations

from msgspec.structs import asdict, replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.history.work import Work
from pmm_desktop.problems import Progress
from pmm_desktop.subjects.homes import homes_of
from pmm_desktop.subjects.matcher import Matcher
from pmm_desktop.subjects.mentions import Mentions, mentions_in
from pmm_desktop.subjects.model import WORKING, Name, Subject, names_first
from pmm_desktop.subjects.quotes import introduction

#: A subject is one of a day's main things if it leads, or has this many mentions and this share of the leader's.
_MAIN_MENTIONS = 3
_MAIN_SHARE = 0.3
#: How many mentions a commit counts for, if it names a subject or changes one of the subject's notes.
_COMMITTED = 3
#: A subject with no note of its own must be spoken of in so many, or in half of a very small vault.
_LEAST_NOTES = 3
_MOST_RELATED = 6
_LEAST_TOGETHER = 2
#: Far enough apart to tell neighbours by, on a light ground and a dark.
_COLORS = (
    "#60a5fa", "#f472b6", "#34d399", "#fbbf24", "#a78bfa", "#fb7185", "#22d3ee", "#a3e635", "#fb923c",
    "#818cf8", "#e879f9", "#2dd4bf", "#d4a373", "#4ade80", "#f87171", "#38bdf8",
)  # fmt: skip


def locate(
    names: list[Name], documents: Mapping[str, Document], work: list[Work]
) -> Generator[Progress, None, list[Subject]]:
    by_id, matcher = {name.id: name for name in names}, Matcher(names)
    mentions: dict[str, Mentions] = {}
    for path, note in documents.items() if names else ():
        if note.role is not Role.GENERATED:
            mentions[path] = yield from mentions_in(note, matcher)
    homes = homes_of(documents, mentions, by_id)
    yield WORKING
    files, spoken = defaultdict(list), defaultdict[str, Counter[str]](Counter)
    for path, id_ in homes.items():
        files[id_].append(path)
    for path, mentioned in mentions.items():
        for id_, count in mentioned.in_text.items():
            spoken[id_][path] = count
    by_day = yield from _by_day(mentions.values(), work, homes, matcher)
    days, main_days = defaultdict(list), defaultdict(list)
    for day, counts in sorted(by_day.items()):
        most = max((count for id_, count in counts.items() if by_id[id_].gathers_notes), default=0)
        for id_, count in counts.items():
            days[id_].append(day)
            if count >= min(most, max(_MAIN_MENTIONS, _MAIN_SHARE * most)):
                main_days[id_].append(day)
    related, colors = _related(mentions.values()), _colors_for(sorted(by_id, key=lambda i: not by_id[i].gathers_notes))
    subjects, least = list[Subject](), min(_LEAST_NOTES, max(1, len(mentions) // 2))
    for id_, name in by_id.items():
        if name.is_certain or files[id_] or len(spoken[id_]) >= least:
            subject = Subject(
                **asdict(name),
                color=colors[id_],
                files=(*files[id_],),
                mentioned_in=(*(path for path, _ in spoken[id_].most_common()),),
                days=(*days[id_],),
                main_days=(*main_days[id_],),
                related=related.get(id_, ()),
            )
            taken = {other.quote.text for other in subjects if other.quote}
            subjects.append(replace(subject, quote=introduction(subject, documents, mentions, matcher, taken)))
            yield WORKING
    return names_first(subjects)


def _by_day(
    mentions: Iterable[Mentions], work: list[Work], homes: Mapping[str, str], matcher: Matcher
) -> Generator[Progress, None, dict[str, Counter[str]]]:
    by_day = defaultdict[str, Counter[str]](Counter)
    for mentioned in mentions:
        for day, counts in mentioned.on_days.items():
            by_day[day].update(counts)
    for done in work:
        yield WORKING
        ids = dict.fromkeys([*matcher.find(done.message), *(homes[path] for path in done.notes if path in homes)])
        by_day[done.day].update(dict.fromkeys(ids, _COMMITTED))
    return by_day


def _related(mentions: Iterable[Mentions]) -> dict[str, tuple[str, ...]]:
    """The ids of each subject's closest few subjects, by the Jaccard similarity of the sections that mention them."""
    sections, pairs = Counter[str](), Counter[tuple[str, str]]()
    for mentioned in mentions:
        for ids in mentioned.together:
            sections.update(ids)
            pairs.update(permutations(ids, 2))
    closeness = {
        (one, other): shared / (sections[one] + sections[other] - shared)
        for (one, other), shared in pairs.items()
        if shared >= _LEAST_TOGETHER
    }
    related = defaultdict(list)
    for one, other in sorted(closeness, key=lambda pair: (-closeness[pair], pair)):
        related[one].append(other)
    return {id_: (*others[:_MOST_RELATED],) for id_, others in related.items()}


def _colors_for(ids: Iterable[str]) -> dict[str, str]:
    colors: dict[str, str] = {}
    free: list[str] = []
    for id_ in ids:
        free = free or list(_COLORS)
        wanted = zlib.crc32(id_.encode()) % len(_COLORS)
        colors[id_] = next(color for color in _COLORS[wanted:] + _COLORS[:wanted] if color in free)
        free.remove(colors[id_])
    return colors
