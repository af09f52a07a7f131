"""Find the notes that cover the same ground, by the rare words that they share. A reader judges which to merge."""

from collections import Counter, defaultdict
from itertools import combinations
from math import sqrt

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.tracing import Tracer
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.text.rarity import idf
from pmm_desktop.vault.cache import Slices, stored
from pmm_desktop.vault.paths import is_of_the_past
from pmm_desktop.vault.vault import Vault

#: The cosine of two notes' terms, weighted by rarity.
_LEAST_LIKENESS = 0.22
#: A note joins a group only if it is nearly as like a member as the first two are. Otherwise groups drift.
_SHARE_TO_JOIN = 0.85
#: A term in more notes than this doesn't make two of them candidates. That keeps the work linear.
_MOST_NOTES_OF_A_TERM = 12
_FEWEST_SHARED_TERMS = 3
_LARGEST_GROUP = 6


class Group(Struct, frozen=True):
    files: list[str]
    #: That of its two most alike notes, from 0 to 1.
    likeness: float


@stored(Stage.FILES)
def repeated_notes(vault: Vault) -> Slices[list[Group]]:
    """Return groups of memory's notes that are alike, most alike first. Journals and archives are left as they are."""
    tracer, terms = Tracer(vault), dict[str, set[str]]()
    for path, note in vault.documents.items():
        if note.role is Role.MEMORY and not (note.is_pmm or is_of_the_past(vault, path)):
            terms[path] = set(tracer.terms(vault.text_of(path)))
            yield Progress("Comparing the notes")
    groups: list[Group] = []
    for likeness, one, other in sorted(_alike_pairs(terms), reverse=True):
        holders = [group for group in groups if one in group.files or other in group.files]
        if not holders:
            groups.append(Group([one, other], round(likeness, 2)))
        elif len(holders) == 1 and likeness >= _SHARE_TO_JOIN * holders[0].likeness:
            files = holders[0].files
            files += [path for path in (one, other) if path not in files and len(files) < _LARGEST_GROUP]
    return groups


def _alike_pairs(terms: dict[str, set[str]]) -> list[tuple[float, str, str]]:
    notes_of = defaultdict[str, list[str]](list)
    for path in sorted(terms):
        for term in terms[path]:
            notes_of[term].append(path)
    squares = {term: idf(len(paths), len(terms) + _MOST_NOTES_OF_A_TERM) ** 2 for term, paths in notes_of.items()}
    lengths = {path: sqrt(sum(map(squares.__getitem__, own))) for path, own in terms.items()}
    rare = (paths for paths in notes_of.values() if len(paths) <= _MOST_NOTES_OF_A_TERM)
    shared = Counter(pair for paths in rare for pair in combinations(paths, 2))
    pairs = (
        (sum(map(squares.__getitem__, terms[one] & terms[other])) / (lengths[one] * lengths[other]), one, other)
        for (one, other), number in shared.items()
        if number >= _FEWEST_SHARED_TERMS
    )
    return [pair for pair in pairs if pair[0] >= _LEAST_LIKENESS]
