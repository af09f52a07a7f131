"""A scene: one view of a vault over all of its time. Nodes and edges travel as arrays, being many."""

from msgspec import Struct

from pmm_desktop.attention.sessions import Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.history.presence import Presence


class View(Struct, frozen=True):
    """Which scene is wanted."""

    is_attention: bool = False
    scope: Scope = Scope.FULL
    project: str = ""
    sources: frozenset[Source] = frozenset(Source)

    @property
    def key(self) -> str:
        """Scenes with the same key share their node positions."""
        return (
            f"attention/{'+'.join(sorted(self.sources))}/{self.project}"
            if self.is_attention
            else f"memory/{self.scope}"
        )


class Style(Struct, frozen=True):
    """A row of the legend."""

    id: str
    label: str
    #: Empty for the theme's own line colour.
    color: str = ""
    shape: str = "circle"


class SceneNode(Struct, frozen=True, array_like=True, gc=False):
    id: str
    label: str
    #: Its place in `groups`.
    group: int
    presence: Presence
    detail: str = ""
    date: str = ""
    #: On the attention map, the steps that used it.
    sessions: tuple[int, ...] = ()


class SceneEdge(Struct, frozen=True, array_like=True, gc=False):
    source: int
    target: int
    #: Its place in `kinds`.
    kind: int
    presence: Presence
    #: Places in `texts`.
    label: int = 0
    section: int = 0


class Evidence(Struct, frozen=True, array_like=True, gc=False):
    """For the edge at the same place on the attention map: its steps, and those that each source vouches for."""

    sessions: list[int]
    journals: list[int]
    commits: list[int]


class Step(Struct, frozen=True, array_like=True, gc=False):
    name: str
    date: str
    message: str
    activity: int
    journals: tuple[str, ...] = ()


class Hull(Struct, frozen=True):
    name: str
    theme: str
    members: list[int]


class ProjectRow(Struct, frozen=True):
    id: str
    label: str
    color: str
    score: int
    dates: list[str]


class Notice(Struct, frozen=True):
    """Why there is little to draw, and what to do about it."""

    title: str
    text: str
    prompt: str = ""


class Scene(Struct, frozen=True):
    key: str
    title: str
    #: "force", "timeline" or "pockets".
    arrangement: str
    groups: list[Style]
    kinds: list[Style]
    nodes: list[SceneNode]
    edges: list[SceneEdge]
    steps: list[Step]
    texts: list[str] = []
    hulls: list[Hull] = []
    evidence: list[Evidence] = []
    projects: list[ProjectRow] = []
    project: str = ""
    notice: Notice | None = None
