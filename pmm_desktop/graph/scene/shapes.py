"""The data types of a scene: what the graph page draws. Types with many instances are sent as compact JSON arrays."""

from msgspec import Struct

from pmm_desktop.history.presence import Presence


class Style(Struct, frozen=True):
    """The label, colour and shape of one group of nodes or kind of edge: a row of the graph's legend."""

    id: str
    label: str
    #: Empty for the theme's own line colour.
    color: str = ""
    shape: str = "circle"
    #: Whether the group is hidden until the user turns it on.
    hidden: bool = False


class SceneNode(Struct, frozen=True, array_like=True, gc=False):
    id: str
    label: str
    #: An index into `Scene.groups`.
    group: int
    presence: Presence
    detail: str = ""
    date: str = ""
    #: On the attention map, the steps that used the file. For a subject, the step of each of its days.
    sessions: tuple[int, ...] = ()
    #: In the graph by subject, the id of the node's region.
    region: str = ""


class SceneEdge(Struct, frozen=True, array_like=True, gc=False):
    source: int
    target: int
    #: An index into `Scene.kinds`.
    kind: int
    presence: Presence
    #: Indexes into `Scene.texts`.
    label: int = 0
    section: int = 0


class Evidence(Struct, frozen=True, array_like=True, gc=False):
    """The sessions behind an attention map edge: those that used both its files, each as a time slider position.

    `journals` is the subset of `sessions` for which a journal shows the use, and `commits` the subset for a commit.
    """

    sessions: tuple[int, ...]
    journals: tuple[int, ...]
    commits: tuple[int, ...]


class Step(Struct, frozen=True, array_like=True, gc=False):
    name: str
    date: str
    message: str
    activity: int
    journals: tuple[str, ...] = ()
    #: The old and the new path of each file that the step renamed.
    renamed: tuple[tuple[str, str], ...] = ()


class Hull(Struct, frozen=True):
    name: str
    theme: str
    members: list[int]
    #: For each member, the steps at which it was one.
    presences: tuple[Presence, ...]


class Region(Struct, frozen=True):
    """An area of the drawn graph. It holds the nodes of one project or topic, or a group of nodes with no subject."""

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
    """A message that the graph page shows when there is little to draw, with advice on what to do."""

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
    """An edge that refers to its ends by id, not by index, so that it stays valid from one scene to the next."""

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
    """An update for the graph page: the nodes, edges and time slider steps that changed since the last scene."""

    #: The next scene without its nodes, edges, steps and hulls.
    frame: Scene
    hulls: list[NamedHull]
    #: The nodes that are new or have changed.
    nodes: list[SceneNode]
    removed_nodes: list[str]
    #: A changed edge is both in `edges` and in `removed_edges`.
    edges: list[NamedEdge]
    removed_edges: list[NamedEdge]
    #: How many of the old steps stay. `steps` follow them.
    kept_steps: int
    steps: list[Step]


class SceneUpdate(Struct, frozen=True):
    """A message to the graph page, with a whole scene or a difference."""

    key: str
    #: JSON: a whole scene, or the difference from the last.
    data: bytes
    is_difference: bool = False
    #: On the attention map, its projects.
    projects: list[ProjectRow] = []
    #: The saved node positions as JSON, if there are any. Sent only with a view's first scene.
    positions: bytes = b""
