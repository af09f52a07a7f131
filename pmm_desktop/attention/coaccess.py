"""Lines between the files that sessions used together."""

from collections import Counter, defaultdict
from datetime import date
from itertools import combinations, islice

from msgspec import Struct

from pmm_desktop.attention.pockets import Group, Pockets
from pmm_desktop.attention.projects import Projects
from pmm_desktop.attention.sessions import Session
from pmm_desktop.problems import Problem

#: Lines grow with the square of a session's files, so only its first this many are joined.
MOST_JOINED = 60
RECENT_DAYS = 30


class CoAccess(Struct, frozen=True, gc=False):
    #: The file that came first in most sessions, and the other.
    first: str
    second: str
    sessions: list[Session]

    @property
    def type(self) -> str:
        """The commonest session type; of equals, the latest."""
        return Counter(session.type for session in reversed(self.sessions)).most_common(1)[0][0]

    def recent_count(self, today: date) -> int:
        return sum(0 <= (today - date.fromisoformat(session.date)).days < RECENT_DAYS for session in self.sessions)


class Usage(Struct, frozen=True):
    """What some sessions add up to."""

    sessions: list[Session]
    accesses: dict[str, list[Session]]
    lines: list[CoAccess]

    @property
    def score(self) -> int:
        return sum(len(line.sessions) for line in self.lines)


class AttentionMap(Struct, frozen=True):
    #: Every file's pocket.
    files: dict[str, str]
    pockets: list[Group]
    whole: Usage
    #: By co-access score.
    projects: list[tuple[Group, Usage]]
    journal_count: int
    problems: list[Problem]


def attention_map(paths: list[str], sessions: list[Session], pockets: Pockets, projects: Projects) -> AttentionMap:
    by_project = defaultdict(list)
    for session in sessions:
        for key in session.projects:
            by_project[key].append(session)
    usages = [(projects.group(key), _usage(its_own)) for key, its_own in by_project.items()]
    usages.sort(key=lambda pair: (-pair[1].score, -len(pair[1].sessions), pair[0].id))
    problems = [
        Problem(
            f"The session of {session.date} used {len(session.files):,} files. All are counted, "
            f"but only the first {MOST_JOINED} are joined by lines.",
            "".join(session.journals[:1]),
        )
        for session in sessions
        if len(session.files) > MOST_JOINED
    ]
    files = {path: pockets.of(path) for path in paths}
    return AttentionMap(
        files, pockets.groups, _usage(sessions), usages, sum(len(s.journals) for s in sessions), problems
    )


def _usage(sessions: list[Session]) -> Usage:
    accesses, together = defaultdict(list), defaultdict(list)
    in_order: Counter[tuple[str, str]] = Counter()
    for session in sessions:
        for path in session.files:
            accesses[path].append(session)
        for a, b in combinations(islice(session.files, MOST_JOINED), 2):
            together[(a, b) if a < b else (b, a)].append(session)
            in_order[a, b] += 1
    lines = [
        CoAccess(a, b, shared) if in_order[a, b] * 2 >= len(shared) else CoAccess(b, a, shared)
        for (a, b), shared in sorted(together.items())
    ]
    return Usage(sessions, dict(sorted(accesses.items())), lines)
