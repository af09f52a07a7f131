"""A `Drawing` is what a graph view shows. The graph's web page gets it whole, or as changes from the last drawing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, count
from operator import is_not
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.graph.scene.shapes import (
    Hull,
    NamedEdge,
    NamedHull,
    Scene,
    SceneDifference,
    SceneEdge,
    SceneNode,
    Step,
)

R = TypeVar("R")
T = TypeVar("T")


class Rows(Generic[R]):
    """A lazy list of rows, such as a graph's nodes or edges: `row_of(thing)` for each of `things`, and then `more`.

    Rows are made on demand, so that `changes_from` can skip the things that two lists share.
    """

    def __init__(self, things: Sequence[T], row_of: Callable[[T], R], more: Sequence[R] = ()) -> None:
        self.more = more
        self.things: Sequence[Any] = things
        self.row_of: Callable[[Any], R] = row_of

    def __iter__(self) -> Iterator[R]:
        return chain(map(self.row_of, self.things), self.more)

    def __len__(self) -> int:
        return len(self.things) + len(self.more)

    def changes_from(self, old: "Rows[R]") -> tuple[list[R], list[R]]:
        """Return the rows that were removed since `old`, and the rows that were added."""
        differing = compress(count(), map(is_not, old.things, self.things))
        start = next(differing, min(len(old.things), len(self.things)))
        before, after = old.things[start:], self.things[start:]
        shared = set(map(id, before)).intersection(map(id, after))
        went = Counter([old.row_of(thing) for thing in before if id(thing) not in shared] + [*old.more])
        came = Counter([self.row_of(thing) for thing in after if id(thing) not in shared] + [*self.more])
        return list((went - came).elements()), list((came - went).elements())


def ready_rows(rows: Sequence[R]) -> Rows[R]:
    return Rows(rows, lambda row: row)


class Drawing(Struct, frozen=True):
    #: The scene without its nodes, edges, steps and hulls.
    frame: Scene
    nodes: Rows[SceneNode]
    edges: Rows[NamedEdge]
    steps: Rows[Step]
    hulls: list[NamedHull] = []


def whole_scene(drawing: Drawing) -> Scene:
    nodes = list(drawing.nodes)
    at = {node.id: index for index, node in enumerate(nodes)}
    texts, edges, evidence = {"": 0}, [], []
    for edge in drawing.edges:
        label, section = texts.setdefault(edge.label, len(texts)), texts.setdefault(edge.section, len(texts))
        edges.append(SceneEdge(at[edge.source], at[edge.target], edge.kind, edge.presence, label, section))
        if edge.evidence:
            evidence.append(edge.evidence)
    return replace(
        drawing.frame,
        nodes=nodes,
        edges=edges,
        steps=list(drawing.steps),
        texts=list(texts),
        hulls=[
            Hull(hull.name, hull.theme, [at[name] for name in hull.members], hull.presences) for hull in drawing.hulls
        ],
        evidence=evidence,
    )


def difference(old: Drawing, new: Drawing) -> SceneDifference | None:
    """Return the changes that turn one drawing of the graph into the next, or None if both show the same."""
    went, nodes = new.nodes.changes_from(old.nodes)
    removed_edges, edges = new.edges.changes_from(old.edges)
    pairs = enumerate(zip(old.steps.things, new.steps.things, strict=False))
    kept = next((at for at, (a, b) in pairs if a is not b and a != b), min(len(old.steps), len(new.steps)))
    has_same_rest = kept == len(old.steps) == len(new.steps) and (old.frame, old.hulls) == (new.frame, new.hulls)
    if has_same_rest and not (went or nodes or removed_edges or edges):
        return None
    return SceneDifference(
        frame=new.frame,
        hulls=new.hulls,
        nodes=nodes,
        removed_nodes=sorted({node.id for node in went} - {node.id for node in nodes}),
        edges=edges,
        removed_edges=removed_edges,
        kept_steps=kept,
        steps=list(map(new.steps.row_of, new.steps.things[kept:])),
    )
