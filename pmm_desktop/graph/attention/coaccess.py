"""Build the attention map: a graph of files, in which an edge (a "line" here) joins files used in the same session."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import islice
from math import comb

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.graph.attention.pockets import Group, Pockets
from pmm_desktop.graph.attention.projects import Projects
from pmm_desktop.graph.attention.sessions import MapSession
from pmm_desktop.problems import Problem
from pmm_desktop.subjects.model import Subject, Subjects

#: Lines grow with the square of a session's files, so only its first this many are joined.
MOST_JOINED = 60
RECENT_DAYS = 30


class CoAccess(Struct, frozen=True, gc=False):
    #: `first` is the file that most of the sessions used before the other.
    first: str
    second: str
    sessions: list[MapSession]

    @property
    def type(self) -> str:
        """The most common work type, such as "coding", of the sessions that used both files. Ties go to the latest."""
        return Counter(session.type for session in reversed(self.sessions)).most_common(1)[0][0]

    def recent_count(self, today: date) -> int:
        return sum(0 <= (today - date.fromisoformat(session.date)).days < RECENT_DAYS for session in self.sessions)


class SessionTotals(Struct, frozen=True):
    """The sessions of one project or of the whole attention map, and for each file the sessions that used it."""

    sessions: list[MapSession]
    accesses: dict[str, list[MapSession]]

    @property
    def score(self) -> int:
        """A project's score: the file pairs used in each session (of `MOST_JOINED` files at most), summed."""
        return sum(comb(min(len(session.files), MOST_JOINED), 2) for session in self.sessions)

    def lines(self) -> Iterator[CoAccess]:
        """Yield the attention map's edges: one for each pair of files that were used in the same session.

        Only a session's first `MOST_JOINED` files count. Edges are too many to store, so each call computes them.
        """
        joined = {s.id: {path: at for at, path in enumerate(islice(s.files, MOST_JOINED))} for s in self.sessions}
        for path, sessions in self.accesses.items():
            together = defaultdict(list)
            for session in sessions:
                for other in joined[session.id] if path in joined[session.id] else ():
                    if path < other:
                        together[other].append(session)
            for other, shared in sorted(together.items()):
                times_first = sum(joined[session.id][path] < joined[session.id][other] for session in shared)
                yield CoAccess(path, other, shared) if times_first * 2 >= len(shared) else CoAccess(other, path, shared)


class AttentionMap(Struct, frozen=True):
    #: Each file's pocket id, by path.
    files: dict[str, str]
    #: The subject of each file that has one.
    subjects: dict[str, Subject]
    generated: frozenset[str]
    pockets: list[Group]
    whole: SessionTotals
    #: Each project with its sessions, highest co-access score first.
    projects: list[tuple[Group, SessionTotals]]
    problems: list[Problem]


def attention_map(
    documents: Mapping[str, Document],
    sessions: list[MapSession],
    pockets: Pockets,
    projects: Projects,
    subjects: Subjects,
) -> AttentionMap:
    by_project = defaultdict(list)
    for session in sessions:
        for key in session.projects:
            by_project[key].append(session)
    totals = [(projects.group(key), _totals_of(of_project)) for key, of_project in by_project.items()]
    totals.sort(key=lambda pair: (-pair[1].score, -len(pair[1].sessions), pair[0].id))
    problems = [
        Problem(
            f"The session of {session.date} used {len(session.files):,} files. All are counted, "
            f"but only the first {MOST_JOINED} are joined by lines.",
            "".join(session.journals[:1]),
        )
        for session in sessions
        if len(session.files) > MOST_JOINED
    ]
    return AttentionMap(
        files={path: pockets.of(path) for path in documents},
        subjects=subjects.by_file(),
        generated=frozenset(path for path, document in documents.items() if document.role is Role.GENERATED),
        pockets=pockets.groups,
        whole=_totals_of(sessions),
        projects=totals,
        problems=problems,
    )


def _totals_of(sessions: list[MapSession]) -> SessionTotals:
    accesses = defaultdict(list)
    for session in sessions:
        for path in session.files:
            accesses[path].append(session)
    return SessionTotals(sessions, dict(sorted(accesses.items())))
