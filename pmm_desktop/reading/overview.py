"""What the Overview shows: whose memory it is, what is loaded, its subjects, and what needs a look."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import TYPE_CHECKING

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.health.finding import Checkup, Rule
from pmm_desktop.history.changes import Change
from pmm_desktop.subjects.activity import Activity, activity_of
from pmm_desktop.subjects.model import Quote, Subject, SubjectKind, Subjects

if TYPE_CHECKING:  # The window imports this module, and must not load what reads a vault.
    from pmm_desktop.vault.documents import Document

#: Losses count as recent in this many days up to the vault's last change.
RECENT_DAYS = 7


class SubjectRow(Struct, frozen=True):
    name: str
    kind: SubjectKind
    color: str
    #: Its node in the graph by subject.
    node: str
    files: tuple[str, ...]
    days: int
    last_day: str
    activity: Activity
    quote: Quote | None


class LoadedFile(Struct, frozen=True):
    path: str
    size: int
    unloaded: Unloaded | None


class Overview(Struct, frozen=True):
    roles: dict[Role, int]
    loaded: list[LoadedFile]
    #: None while they are being found for the first time.
    subjects: list[SubjectRow] | None


class Concerns(Struct, frozen=True):
    """What needs a look."""

    #: How many findings each rule has, gravest first.
    findings: dict[Rule, int]
    #: The entries that were lost in the last days of its history.
    recent_losses: int
    #: The first of those days.
    since: str


def overview_of(
    documents: "Mapping[str, Document]", unloaded: Mapping[str, Unloaded], subjects: Subjects, nodes: Mapping[str, str]
) -> Overview:
    """`nodes` has, by a subject's id, the id of the node that the vault itself has for it."""
    roles, span = Counter(note.role for note in documents.values()), subjects.span
    loaded = [LoadedFile(path, d.size, unloaded.get(path)) for path, d in documents.items() if d.role is Role.LOADED]
    rows = [subject_row(subject, span, nodes.get(subject.id, subject.node_id)) for subject in subjects.all]
    return Overview(
        {role: roles[role] for role in Role if roles[role]},
        sorted(loaded, key=lambda file: -file.size),
        rows if subjects.basis else None,
    )


def subject_row(subject: Subject, span: tuple[str, str] | None, node: str) -> SubjectRow:
    return SubjectRow(
        name=subject.name,
        kind=subject.kind,
        color=subject.color,
        node=node,
        files=subject.files,
        days=len(subject.days),
        last_day=subject.days[-1] if subject.days else "",
        activity=activity_of(subject.days, span),
        quote=subject.quote,
    )


def concerns_of(checkup: Checkup, forgotten: list[Change], last_day: str) -> Concerns:
    days = [change.revision.day for change in forgotten if not change.expected]
    since = (date.fromisoformat(last_day) - timedelta(RECENT_DAYS - 1)).isoformat() if last_day else ""
    findings = Counter(finding.rule for finding in checkup.findings)
    return Concerns(dict(findings), sum(day >= since for day in days), since)
