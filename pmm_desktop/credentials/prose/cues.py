"""Find cues (words such as "password") in a text, so that the slow credential regexes need only run near them."""

from collections.abc import Iterable

from pmm_desktop.text.words import lower_in_place, positions_of


class CueFinder:
    def __init__(self, text: str) -> None:
        self._lower = lower_in_place(text)
        #: With one byte for each character, which is the quickest to search.
        self._ascii = self._lower.encode("ascii", "replace").decode()

    def positions(self, cues: Iterable[str]) -> list[int]:
        """Return the sorted positions at which any of the lower-case strings `cues` begins."""
        found = set[int]()
        for cue in cues:
            text = self._ascii if cue.isascii() else self._lower if max(cue) in self._lower else ""
            found.update(positions_of(cue, text))
        return sorted(found)

    def lines(self, positions: Iterable[int]) -> list[tuple[int, int]]:
        """Return the start and the end of each line that contains one of the sorted `positions`."""
        lines, end = [], -1
        for at in positions:
            if at > end:
                lines.append((self._ascii.rfind("\n", 0, at) + 1, end := end_of_line(self._ascii, at)))
        return lines


def end_of_line(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)
