"""Holds the scene (the data that the graph's web page draws), as one full copy and the diffs received since."""

from pmm_desktop.graph.scene.shapes import SceneUpdate


class Scenes:
    """Stores numbered updates to the data that the graph's web page draws. Numbering continues across vaults."""

    def __init__(self) -> None:
        #: The number of the latest update, or 0 if this vault has had none.
        self.number = 0
        self.key = ""
        #: The node positions of each view as JSON, by the view's key.
        self.positions: dict[str, bytes] = {}
        self._count = self._last_of_earlier_vaults = 0
        self._whole = b"null"
        self._differences: list[bytes] = []
        self._has_missed_updates = False

    def clear(self) -> None:
        self.number, self._last_of_earlier_vaults = 0, self._count
        self.positions, self._whole, self._differences, self._has_missed_updates = {}, b"null", [], True

    def is_of_this_vault(self, number: int) -> bool:
        return number > self._last_of_earlier_vaults

    def take(self, update: SceneUpdate, wanted_key: str) -> bool:
        """Store an update to the graph's drawing data, and return whether it was accepted.

        An update for a view other than `wanted_key` is rejected. So is every diff after that, until a full copy comes.
        """
        if update.key != wanted_key or (update.is_difference and self._has_missed_updates):
            self._has_missed_updates = True
            return False
        if update.is_difference:
            self._differences.append(update.data)
        else:
            self.key, self._whole, self._differences, self._has_missed_updates = update.key, update.data, [], False
            self.positions.setdefault(update.key, update.positions or b"null")
        self.number = self._count = self._count + 1
        return True

    def between(self, shown: int, wanted: int) -> bytes:
        """Return the JSON that brings the graph's web page from update number `shown` to update number `wanted`.

        The JSON is `null` if update `wanted` is no longer stored.
        """
        first = self._count - len(self._differences)
        if wanted < first or not self.number:
            return b"null"
        is_on_the_way = first <= shown <= wanted
        whole, positions = (b"null", b"null") if is_on_the_way else (self._whole, self.positions[self.key])
        differences = b",".join(self._differences[shown - first if is_on_the_way else 0 : wanted - first])
        return b'{"whole":%b,"positions":%b,"differences":[%b]}' % (whole, positions, differences)
