"""Correct a fact everywhere: find the other lines that state it, and make the user's change in each."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.changes.tracing import Tracer
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.repairs import Copy
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.entry import RECORDS, SCAFFOLDING, Entry
from pmm_desktop.text.parsing.outline import position_at
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.terms import Terms, shared_terms
from pmm_desktop.text.tokens import phrase_tokens
from pmm_desktop.vault.paths import is_of_the_past
from pmm_desktop.vault.vault import Vault

#: A line is a copy if it has this share of the fact's terms, weighted by rarity.
_SHARE_OF_A_COPY = 0.6
#: A line with the very value that changes needs only this share of the other terms.
_SHARE_BESIDE_THE_VALUE = 0.3
#: An address, a path or a long id names one thing wherever it stands.
_UNIQUE_VALUE = re.compile(r"(?=\S{8})\S*\w[./:@_]\w\S*[./:@_\d]\S*|\w{3,}[\w-]*\.[a-z]{2,}")
_MOST_PASSAGES = 200
#: A passage has at most this many entries on either side of its best one.
_NEIGHBOURS = 5


class _Swap(Struct, frozen=True):
    """Tokens that the user replaced, and the words on either side, which tell them from others like them."""

    old: list[str]
    new: str
    neighbours: set[str]

    @property
    def unique_value(self) -> str:
        """The replaced text if it is an address or the like, and otherwise empty."""
        return old if _UNIQUE_VALUE.search(old := "".join(self.old)) else ""


def line_at(vault: Vault, place: Passage) -> Passage:
    """Return today's entry at a line, with its text."""
    vault.need(Stage.FILES)
    entries = vault.entries_at(place.file, "") or []
    entry = entries[position_at(entries, place.line)] if entries else None
    if not entry or not entry.line <= place.line <= entry.last_line:
        raise PmmError(f"There is no text at {place.citation}.")
    return Passage(place.file, entry.line, text=entry.text)


def copies_of(vault: Vault, place: Passage, corrected: str) -> list[Copy]:
    """Return the other lines that state the fact at `place`, as `corrected` would change them. Current ones lead."""
    vault.need(Stage.FILES)
    tracer, swaps = Tracer(vault), list(_swaps(without_marker(place.text), without_marker(corrected)))
    weights = tracer.weights(tracer.terms(place.text))
    values = tracer.weights(tracer.terms(" ".join("".join(swap.old) for swap in swaps)))
    others = {term: weight for term, weight in weights.items() if term not in values}
    is_unique = any(swap.unique_value for swap in swaps)
    copies = []
    for path, entry in _candidates(vault, tracer, weights, values):
        if path == place.file and entry.line == place.line:
            continue
        text, made = _swapped(entry.text, swaps)
        with_heading = f"{entry.section}\n{entry.text}"
        has_the_value = made and (is_unique or _share(others, with_heading) >= _SHARE_BESIDE_THE_VALUE)
        if has_the_value or _share(weights, entry.text) >= _SHARE_OF_A_COPY:
            caveat = _caveat(vault, path, entry, swaps, made)
            lines, new_text = _lines_that_matter(path, entry, text, weights)
            copies.append(Copy(lines, new_text if made else "", caveat))
    roles = list(Role)
    return sorted(copies, key=lambda one: (bool(one.caveat), roles.index(vault.role(one.place.file)), one.place.file))


def _candidates(vault: Vault, tracer: Tracer, weights: Terms, values: Terms) -> Iterator[tuple[str, Entry]]:
    found = set[tuple[str, int]]()
    for wanted, least in ((weights, _SHARE_BESIDE_THE_VALUE), (values, _SHARE_OF_A_COPY)):
        for line, _ in tracer.on_the_matter(wanted, least, _MOST_PASSAGES):
            entries = vault.documents[line.file].entries
            at = position_at(entries, line.line)
            near = range(max(0, at - _NEIGHBOURS), min(at + _NEIGHBOURS + 1, len(entries)))
            found.update((line.file, position) for position in near)
    near_entries = ((path, vault.documents[path].entries[at]) for path, at in sorted(found))
    return ((path, entry) for path, entry in near_entries if entry.kind not in SCAFFOLDING)


def _lines_that_matter(path: str, entry: Entry, corrected: str, weights: Terms) -> tuple[Passage, str]:
    """Narrow a paragraph to the lines that change or, if none does, to the one that is most about the fact."""
    old, new = entry.text.split("\n"), corrected.split("\n")
    if len(old) != len(new):
        return Passage(path, entry.line, text=entry.text), corrected
    changed = [at for at in range(len(old)) if old[at] != new[at]]
    changed = changed or [max(range(len(old)), key=lambda at: _share(weights, old[at]))]
    span = slice(changed[0], changed[-1] + 1)
    return Passage(path, entry.line + span.start, text="\n".join(old[span])), "\n".join(new[span])


def _share(weights: Terms, text: str) -> float:
    return sum(weights[term] for term in shared_terms(weights, text)) / (sum(weights.values()) or 1)


def _caveat(vault: Vault, path: str, entry: Entry, swaps: list[_Swap], made: int) -> str:
    if is_of_the_past(vault, path) or entry.kind in RECORDS:
        return "a record of its day"
    if made < len(swaps):
        return "only part of the change fits" if made else "worded otherwise"
    has_new = swaps and all(_starts_of(phrase_tokens(swap.new), phrase_tokens(entry.text)) for swap in swaps)
    return "has the new words too" if has_new else ""


def _swaps(old: str, new: str) -> Iterator[_Swap]:
    before, after = phrase_tokens(old), phrase_tokens(new)
    spans: list[list[int]] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if spans and not "".join(before[spans[-1][1] : start]).strip():  # Two changed words are one phrase.
            spans[-1][1::2] = end, new_end
        else:
            spans.append([start, end, new_start, new_end])
    for start, end, new_start, new_end in spans:
        # Added words are found again by the word before them or, at the start of the line, after them.
        while not _words_in(before[start:end]) and (start or end < len(before)):
            if _words_in(before[:start]) and new_start:
                start, new_start = start - 1, new_start - 1
            elif end < len(before):
                end, new_end = end + 1, new_end + 1
            else:
                break
        if end > start:
            yield _Swap(before[start:end], "".join(after[new_start:new_end]), _neighbours(before, start, end))


def _swapped(text: str, swaps: list[_Swap]) -> tuple[str, int]:
    """Make the swaps that fit in a line. Return its new text, and how many did."""
    body = without_marker(text)
    tokens, made = _tokens_of(body, swaps), dict[int, _Swap]()
    for swap in swaps:
        taken = {at for start, other in made.items() for at in range(start, start + len(other.old))}
        free = [at for at in _starts_of(swap.old, tokens) if taken.isdisjoint(range(at, at + len(swap.old)))]
        if fits := {at: len(swap.neighbours & _neighbours(tokens, at, at + len(swap.old))) for at in free}:
            made[max(fits, key=fits.__getitem__)] = swap
    for start in sorted(made, reverse=True):
        tokens[start : start + len(made[start].old)] = [made[start].new]
    return text.removesuffix(body) + "".join(tokens), len(made)


def _tokens_of(text: str, swaps: list[_Swap]) -> list[str]:
    """Split a line so that a unique value is found even inside a longer token, as a host's address is in a URL."""
    values = "|".join(re.escape(swap.unique_value) for swap in swaps if swap.unique_value)
    pieces = re.split(rf"(?<![\w.-])({values})(?![\w-]|\.\w)", text) if values else [text]
    return [token for piece in pieces for token in phrase_tokens(piece)]


def _starts_of(phrase: list[str], tokens: list[str]) -> list[int]:
    wanted, folded = ([token.casefold().strip() for token in side] for side in (phrase, tokens))
    return [at for at in range(len(folded)) if folded[at : at + len(wanted)] == wanted] if wanted else []


def _neighbours(tokens: list[str], start: int, end: int) -> set[str]:
    return {*_words_in(tokens[:start])[-2:], *_words_in(tokens[end:])[:2]}


def _words_in(tokens: list[str]) -> list[str]:
    return [token.casefold() for token in tokens if token[0].isalnum()]
