"""Find the names of known things in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable

from pmm_desktop.text.words import CJK, MARKS, with_spaces

_LETTERS = rf"[^\W{CJK}]+(?:[{MARKS}]+[^\W{CJK}]*)*"
# Dots and hyphens inside a token keep "v1.6" out of "v1.6.0", and "pmm" out of "pmm-query".
_TOKEN = re.compile(rf"[{CJK}]|{_LETTERS}(?:[.-]{_LETTERS})*[+#]*")


class NameFinder:
    """The longest name wins. A name of one plain word must have its case too: "User" is not every "user"."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in names:
            if len(name) > 1 and not name.isdigit() and (tokens := tuple(_TOKEN.findall(with_spaces(name.lower())))):
                self._names[tokens].append(name)
                self._lengths[tokens[0]].add(len(tokens))

    def find(self, text: str) -> list[str]:
        tokens = _TOKEN.findall(with_spaces(text.lower()))
        found, covered = [], 0
        for at in [at for at, token in enumerate(tokens) if token in self._lengths]:
            for length in sorted(self._lengths[tokens[at]], reverse=True) if at >= covered else ():
                names = self._names.get(tuple(tokens[at : at + length]), [])
                if fitting := [n for n in names if n in text] or (
                    names if length > 1 or not tokens[at].isalpha() else []
                ):
                    found.append(fitting[0])
                    covered = at + length
                    break
        return list(dict.fromkeys(found))
