"""Keep the graph's web page up to date by sending all its data at first, and only the differences after that."""

import msgspec

from pmm_desktop.graph.scene.drawing import Drawing, difference, whole_scene
from pmm_desktop.graph.scene.shapes import SceneUpdate

#: The window keeps every difference since the last whole scene, for a page that reloads. Past this many, or once
#: they are as long as that scene, it gets a new one.
_MOST_DIFFERENCES = 200
#: A total of this many bytes of differences is always accepted, however small the scene.
_ALWAYS_ACCEPTED_BYTES = 50_000


class SceneFeed:
    def __init__(self) -> None:
        #: The drawing that the page shows. None if the page has only a scene from the cache, or nothing.
        self.drawing: Drawing | None = None
        self._whole = SceneUpdate("", b"")
        self._differences = self._difference_bytes = 0

    def start_with(self, update: SceneUpdate) -> SceneUpdate:
        self.drawing, self._whole = None, update
        self._differences = self._difference_bytes = 0
        return update

    def advance(self, drawing: Drawing) -> SceneUpdate | None:
        """Return the update that makes the page show `drawing`, or None if the page shows it already."""
        last, key = self.drawing, drawing.frame.key
        projects = drawing.frame.projects
        # When history arrives, every node and edge changes. So may every node's place in a new legend.
        if last and _shape_of(last) == _shape_of(drawing):
            self.drawing = drawing
            if last is drawing or not (change := difference(last, drawing)):
                return None
            data = msgspec.json.encode(change)
            self._differences += 1
            self._difference_bytes += len(data)
            if self._differences <= _MOST_DIFFERENCES and self._difference_bytes <= max(
                _ALWAYS_ACCEPTED_BYTES, len(self._whole.data)
            ):
                return SceneUpdate(key, data, is_difference=True, projects=projects)
        update = SceneUpdate(key, msgspec.json.encode(whole_scene(drawing)), projects=projects)
        is_shown = update == self._whole and not self._differences
        self.start_with(update)
        self.drawing = drawing
        return None if is_shown else update


def _shape_of(drawing: Drawing) -> object:
    return drawing.frame.key, drawing.frame.arrangement, drawing.frame.groups, bool(drawing.steps)
