"""Finding subjects in text, however their names are cased, joined or accented."""

from collections.abc import Sequence

from pmm_desktop.subjects.model import Name, key_of
from pmm_desktop.text.stems import singular
from pmm_desktop.text.words import words


class Matcher:
    def __init__(self, names: Sequence[Name]) -> None:
        #: By key, the ids of the subjects that it means: the one with that name, or else the clusters that it is in.
        self._meant: dict[str, list[str]] = {}
        for name in names:
            for key in dict.fromkeys(map(key_of, name.members)):
                self._meant.setdefault(key, []).append(name.id)
        self._meant |= {key_of(spelling): [name.id] for name in reversed(names) for spelling in name.aliases}
        self._meant |= {name.id: [name.id] for name in names}
        self._meant.pop("", None)
        for key in [key for key in self._meant if singular(f"{key}s") == key]:
            self._meant.setdefault(f"{key}s", self._meant[key])
        self._beginnings = {key[:length] for key in self._meant for length in range(1, len(key) + 1)}

    def find(self, text: str) -> list[str]:
        """Return the ids of the subjects (projects, people and so on) that a text mentions, in order, with repeats.

        Names match whole words, and the longest wins. A member of a PMM cluster that is not itself a subject gives the
        id of each cluster that it is in.
        """
        found: list[str] = []
        tokens, beginnings, free = words(text), self._beginnings, 0
        for start in [at for at, token in enumerate(tokens) if token in beginnings]:
            if start < free:
                continue
            key, meant = "", list[str]()
            for at in range(start, len(tokens)):
                if (key := key + tokens[at]) not in beginnings:
                    break
                if key in self._meant:
                    meant, free = self._meant[key], at + 1
            found += meant
        return found
