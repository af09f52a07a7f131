"""Find the rules that several projects of one agent have, each of which could be kept once, in the global file."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.passage import Passage

#: A word, or a sign that may carry meaning, as in `--force` or `C++`. Emphasis and punctuation are left out.
_WORD = re.compile(r"[^\s*_`.,;:!。，；：！]+")
#: Words that change nothing in a rule. Any other difference might, so the user would have to compare the two.
_FILLERS = frozenset({"a", "an", "the", "please"})
#: A shorter line, such as "Run the tests", means something else under each heading.
_MIN_CHARACTERS = 20


class OwnRule(Struct, frozen=True):
    key: str
    place: Passage
    #: Whether the rule opens a note of its own, and is no line of a start-up file.
    is_note: bool


class SameRule(Struct, frozen=True):
    text: str
    #: By each project's root, where the rule stands in it.
    places: dict[Path, list[OwnRule]]


def key_of(text: str) -> str:
    """Return a rule's words without their markup, letter case and punctuation. Empty if they are too few to compare."""
    key = " ".join(word for word in _WORD.findall(without_marker(text).casefold()) if word not in _FILLERS)
    return key if len(key.encode()) >= _MIN_CHARACTERS else ""


def same_rules(rules: Mapping[Path, Sequence[OwnRule]]) -> list[SameRule]:
    """Return the rules that two or more projects have, the commonest first."""
    by_key: dict[str, dict[Path, list[OwnRule]]] = defaultdict(lambda: defaultdict(list))
    for root, own in rules.items():
        for rule in own:
            by_key[rule.key][root].append(rule)
    shared = sorted((dict(places) for places in by_key.values() if len(places) > 1), key=len, reverse=True)
    return [SameRule(without_marker(next(iter(places.values()))[0].place.text), places) for places in shared]
