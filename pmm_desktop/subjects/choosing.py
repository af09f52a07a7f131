"""Choose a vault's subjects (projects, topics...) from ranked phrases, merging synonyms and dropping subtopics."""

import re

from msgspec import Struct

from pmm_desktop.subjects.common_words import HOUSEKEEPING
from pmm_desktop.subjects.evidence import Evidence
from pmm_desktop.subjects.model import MOST_OF_A_KIND, SubjectKind
from pmm_desktop.text.stems import singular

#: Two phrases are one subject if they share a word and this share of the lesser one's passages, or this share of the
#: notes that either names.
_SAME_SUBJECT = 0.5
#: At most one in so many of the projects and topics is an ordinary word.
_ORDINARY_EVERY = 4
#: A German slug spells ü as ue.
_UMLAUT = re.compile("(?<=[aou])e")


class Candidate(Struct, eq=False):
    key: str
    evidence: Evidence
    score: float
    kind: SubjectKind
    is_ordinary: bool
    aliases: list[str] = []

    @property
    def folders(self) -> set[str]:
        return self.evidence.own_folders

    @property
    def spelling(self) -> str:
        """The spelling to show: the most frequent, but favouring "Solar Kiln" over "SOLAR KILN" or "solar_kiln"."""

        def worth(spelling: str) -> float:
            looks = 0.6 if spelling.isupper() else 1 if spelling.islower() else 4
            return self.evidence.spellings[spelling] * looks * (0.3 if "_" in spelling else 1)

        return max(self.evidence.spellings, key=worth).replace("_", " ")

    def is_part_of(self, other: "Candidate") -> bool:
        """Whether this candidate's name is a part of the other's name."""
        words, length = other.evidence.words, len(other.evidence.words)
        stretches = ("".join(words[start:end]) for start in range(length) for end in range(start + 1, length + 1))
        return self.key in map(singular, stretches) or (len(self.key) > 4 and other.key.startswith(self.key))


class Choice:
    """Picks a vault's subjects from candidate phrases, fed in best first. `most` limits the projects and topics."""

    def __init__(self, most: int) -> None:
        self.chosen: list[Candidate] = []
        self._most = most

    def consider(self, new: Candidate) -> None:
        rivals = [
            old for old in self.chosen if old.kind is new.kind or (old.kind.gathers_notes and new.kind.gathers_notes)
        ]
        if any(_is_a_detail(new, old) for old in self.chosen):
            return
        wholes = [old for old in rivals if new.is_part_of(old)]
        if len(wholes) > 1 and len(new.evidence.words) == 1 and not new.is_ordinary and not wholes[0].folders:
            self._gather(new, [old for old in wholes if not old.folders])
        elif same := next((old for old in rivals if _is_the_same(new, old) or _is_short_for(new, old, wholes)), None):
            # An alias is worth having if it finds passages that the name doesn't.
            if not new.is_ordinary and len(new.evidence.passages - same.evidence.passages) > 1:
                same.aliases.append(new.spelling)
        elif self._has_room(new, rivals) and not (new.is_ordinary and wholes and not new.folders):
            self.chosen.append(new)

    def _gather(self, name: Candidate, variants: list[Candidate]) -> None:
        """Merge the chosen subjects `variants` into one, `name`: "Kiln migration" and "Kiln audit" become "Kiln"."""
        name.score, name.kind = variants[0].score, variants[0].kind
        self.chosen[self.chosen.index(variants[0])] = name
        self.chosen = [old for old in self.chosen if old not in variants]

    def _has_room(self, new: Candidate, rivals: list[Candidate]) -> bool:
        if new.is_ordinary and sum(old.is_ordinary for old in rivals) * _ORDINARY_EVERY >= self._most:
            return False
        return len(rivals) < MOST_OF_A_KIND.get(new.kind, self._most)


def _is_a_detail(new: Candidate, old: Candidate) -> bool:
    """Whether `new` is only a detail of `old`, as "Kiln budget" is of the project Kiln, or `kiln/photos/` is."""
    if new.is_ordinary and new.folders and old.folders and all(f.startswith(tuple(old.folders)) for f in new.folders):
        return True
    if not old.is_part_of(new):
        return False
    if old.kind is new.kind is SubjectKind.PERSON:
        return False
    if old.kind.gathers_notes or old.kind is new.kind:
        return not old.is_ordinary
    return old.kind is SubjectKind.PERSON or not HOUSEKEEPING.isdisjoint(new.evidence.words)


def _is_short_for(new: Candidate, old: Candidate, wholes: list[Candidate]) -> bool:
    return wholes == [old] and not new.is_ordinary and not new.folders and new.kind.gathers_notes


def _is_the_same(new: Candidate, old: Candidate) -> bool:
    one, other = new.evidence, old.evidence
    if new.kind is SubjectKind.PERSON:
        return new.is_part_of(old) or old.is_part_of(new)
    if old.is_part_of(new):
        return False
    if _UMLAUT.sub("", new.key) == _UMLAUT.sub("", old.key):
        return True
    shared, is_translation = one.notes & other.notes, new.key.isascii() != old.key.isascii()
    named = min(one.notes, other.notes, key=len) if is_translation else one.notes | other.notes
    if len(shared) > 1 and len(shared) >= _SAME_SUBJECT * len(named):
        return True
    shares_a_word = any(singular(word) in old.key for word in one.words if word not in HOUSEKEEPING)
    return shares_a_word and len(one.passages & other.passages) >= _SAME_SUBJECT * len(one.passages)
