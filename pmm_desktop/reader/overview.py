"""The data of the Overview page: counts of files, the files that the agent loads at start, and subjects."""

from collections.abc import Mapping

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.context.use import VaultUse
from pmm_desktop.subjects.activity import Activity, activity_of
from pmm_desktop.subjects.model import Quote, Subject, SubjectKind


class SubjectRow(Struct, frozen=True):
    name: str
    kind: SubjectKind
    color: str
    #: The id of the subject's node in the graph by subject.
    node: str
    files: tuple[str, ...]
    days: int
    last_day: str
    activity: Activity
    quote: Quote | None
    description: str


class LoadedFile(Struct, frozen=True):
    path: str
    name: str
    unloaded: Unloaded | None


class Overview(Struct, frozen=True):
    roles: dict[Role, int]
    #: In the agent's order.
    loaded: list[LoadedFile]
    tokens: int
    #: None while the subjects are being found for the first time.
    subjects: list[SubjectRow] | None
    #: None without transcripts.
    use: VaultUse | None = None


def subject_row(subject: Subject, span: tuple[str, str] | None, nodes: Mapping[str, str]) -> SubjectRow:
    return SubjectRow(
        name=subject.name,
        kind=subject.kind,
        color=subject.color,
        node=nodes.get(subject.id, subject.node_id),
        files=subject.files,
        days=len(subject.days),
        last_day=subject.days[-1] if subject.days else "",
        activity=activity_of(subject.days, span),
        quote=subject.quote,
        description=subject.description,
    )
