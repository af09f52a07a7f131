"""The notes and subjects that the Reader has visited, for Back and Forward."""

from msgspec import Struct

from pmm_desktop.text.passage import Passage, SubjectName


class Stop(Struct, frozen=True):
    target: Passage | SubjectName
    #: The graph node that it was opened for.
    node: str = ""


class Trail:
    def __init__(self) -> None:
        self._stops: list[Stop] = []
        self._at = -1

    @property
    def current(self) -> Stop | None:
        return self._stops[self._at] if self._stops else None

    def can_go(self, offset: int) -> bool:
        return 0 <= self._at + offset < len(self._stops)

    def go(self, offset: int) -> Stop:
        self._at += offset
        return self._stops[self._at]

    def arrive_at(self, stop: Stop) -> None:
        if stop != self.current:
            self._stops[self._at + 1 :] = [stop]
            self._at += 1

    def move_within(self, place: Passage) -> None:
        """Note another line or version of the current note, without making a stop of it."""
        self._stops[self._at] = Stop(place, self._stops[self._at].node)
