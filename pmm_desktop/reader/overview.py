"""What the Overview shows: whose memory it is, what is loaded, its subjects, and what needs a look."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import REMEMBERED, Role, Stranding
from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.context.use import VaultUse
from pmm_desktop.findings.finding import Checkup, Rule
from pmm_desktop.history.changes import Change
from pmm_desktop.history.revision import Revision
from pmm_desktop.subjects.activity import Activity, activity_of
from pmm_desktop.subjects.model import Quote, Subject, SubjectKind, Subjects

if TYPE_CHECKING:  # The window imports this module, and must not load what reads a vault.
    from pmm_desktop.files.documents import Document

#: Losses count as recent in the week up to the vault's last change.
_RECENT_SECONDS = 7 * 86_400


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
    #: None without transcripts.
    use: VaultUse | None = None


class Concerns(Struct, frozen=True):
    """What needs a look."""

    #: How many findings each rule has, gravest first.
    findings: dict[Rule, int]
    #: How many entries went from the agent's own memory in the last week of its history.
    recent_losses: int
    #: The day that this week began.
    since: str
    #: Set if the agent no longer looks for its memory here.
    stranding: Stranding | None = None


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


def concerns_of(
    checkup: Checkup, lost: list[Change], last: Revision | None, role_of: Callable[[Change], Role]
) -> Concerns:
    """`last` is the step up to which losses count as recent."""
    findings = dict(Counter(finding.rule for finding in checkup.findings))
    if not last:
        return Concerns(findings, 0, "")
    start = replace(last, timestamp=last.timestamp - _RECENT_SECONDS)
    recent = (change for change in lost if change.revision.timestamp > start.timestamp)
    return Concerns(findings, sum(role_of(change) in REMEMBERED for change in recent), start.day)
