"""Find where a text mentions any of a given list of names, such as those of the graph's nodes."""

from collections import defaultdict
from collections.abc import Iterable

from pmm_desktop.text.tokens import name_tokens


class NameFinder:
    """Finds known names in a text, longest first. A one-word name must match in case: "User" is not "user"."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in names:
            if len(name) > 1 and not name.isdigit() and (tokens := tuple(name_tokens(name))):
                self._names[tokens].append(name)
                self._lengths[tokens[0]].add(len(tokens))

    def find(self, text: str) -> list[str]:
        tokens = name_tokens(text)
        found, covered = [], 0
        for at in [at for at, token in enumerate(tokens) if token in self._lengths]:
            for length in sorted(self._lengths[tokens[at]], reverse=True) if at >= covered else ():
                names = self._names.get(tuple(tokens[at : at + length]), [])
                may_differ_in_case = length > 1 or not tokens[at].isalpha()
                if fitting := [name for name in names if name in text] or (names if may_differ_in_case else []):
                    found.append(fitting[0])
                    covered = at + length
                    break
        return list(dict.fromkeys(found))
