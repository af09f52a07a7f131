"""A scene: one view of a vault over all of its time. Nodes and edges travel as arrays, being many."""

from msgspec import Struct

from pmm_desktop.history.presence import Presence


class Style(Struct, frozen=True):
    """A row of the legend."""

    id: str
    label: str
    #: Empty for the theme's own line colour.
    color: str = ""
    shape: str = "circle"
    #: Until the user asks for it.
    hidden: bool = False


class SceneNode(Struct, frozen=True, array_like=True, gc=False):
    id: str
    label: str
    #: Its place in `groups`.
    group: int
    presence: Presence
    detail: str = ""
    date: str = ""
    #: On the attention map, the steps that used it. For a subject, the step of each of its days.
    sessions: tuple[int, ...] = ()
    #: In the graph by subject, the id of the region that it is in.
    region: str = ""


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
    """For the edge at the same place on the attention map: its steps, and those that journals and commits vouch for."""

    sessions: tuple[int, ...]
    journals: tuple[int, ...]
    commits: tuple[int, ...]


class Step(Struct, frozen=True, array_like=True, gc=False):
    name: str
    date: str
    message: str
    activity: int
    journals: tuple[str, ...] = ()
    #: The old and the new path of each file that it renamed.
    renamed: tuple[tuple[str, str], ...] = ()


class Hull(Struct, frozen=True):
    name: str
    theme: str
    members: list[int]
    #: When each of them was a member.
    presences: tuple[Presence, ...]


class Region(Struct, frozen=True):
    """A node that holds others."""

    id: str
    color: str
    #: From 0 to 1.
    weight: float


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
    #: Only the window shows these two.
    advice: str = ""
    prompt: str = ""


class Scene(Struct, frozen=True):
    key: str
    title: str
    #: "force", "regions", "timeline" or "pockets".
    arrangement: str
    groups: list[Style]
    kinds: list[Style]
    nodes: list[SceneNode] = []
    edges: list[SceneEdge] = []
    steps: list[Step] = []
    texts: list[str] = []
    hulls: list[Hull] = []
    regions: list[Region] = []
    evidence: list[Evidence] = []
    projects: list[ProjectRow] = []
    project: str = ""
    notice: Notice | None = None


class NamedEdge(Struct, frozen=True, array_like=True, gc=False):
    """An edge by the ids of its ends, which stay the same from one scene to the next."""

    source: str
    target: str
    kind: int
    presence: Presence
    label: str = ""
    section: str = ""
    evidence: Evidence | None = None


class NamedHull(Struct, frozen=True):
    name: str
    theme: str
    members: tuple[str, ...]
    presences: tuple[Presence, ...]


class SceneDifference(Struct, frozen=True, rename="camel"):
    """What makes one scene of a view into the next."""

    #: The next scene without its nodes, edges, steps and hulls.
    frame: Scene
    hulls: list[NamedHull]
    #: Those that are new or have changed.
    nodes: list[SceneNode]
    removed_nodes: list[str]
    #: An edge that has changed is in both.
    edges: list[NamedEdge]
    removed_edges: list[NamedEdge]
    #: How many steps stay, and those that follow them.
    kept_steps: int
    steps: list[Step]


class SceneUpdate(Struct, frozen=True):
    """What the page is sent."""

    key: str
    #: JSON: a whole scene, or the difference from the last.
    data: bytes
    is_difference: bool = False
    #: Labels by id.
    projects: dict[str, str] = {}
    #: JSON, with the first scene of a view, if its nodes have been placed before.
    positions: bytes = b""
