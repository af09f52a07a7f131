"""Something that is spoken of as if it were there, and has since been removed or replaced."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from pmm_desktop.outdated.claims import Claim, Shape
from pmm_desktop.outdated.cues import Cue
from pmm_desktop.outdated.rarity import Rarity
from pmm_desktop.outdated.sources import ComparedFiles
from pmm_desktop.outdated.tokens import Sort, Token
from pmm_desktop.outdated.wording import Wording, terms_of

_THERE = "there"
#: In words, and how many such as "has been" may stand between a name and its cue.
_LONGEST_NAME, _MOST_BETWEEN = 3, 2
#: A longer entry is the story of some work, and names what was there then.
_LONGEST_ENTRY = 500
#: A sentence with one of these tells of the past, and not of what is there.
_NOT_PRESENT = frozenset({Cue.GONE, Cue.PAST, Cue.NOT})
_IDENTIFIER = re.compile(r"\w[_.]\w\w|[a-z][A-Z]|\w-\w+-\w")
#: How rare a name's terms must be together for full likeness: one word that is in few sentences.
_TELLING = 0.8
#: A sentence may name a thing that is gone and still be true, so this shape is never certain.
_AT_BEST = 0.75


class Removals(Shape):
    """Any sentence may name what is gone. So `learn` every removal first, and then only those names make claims."""

    least_likeness = 0.55

    def __init__(self, rarity: Rarity, sources: ComparedFiles) -> None:
        super().__init__(rarity, sources)
        #: By their first words.
        self._names = defaultdict[str, set[tuple[str, ...]]](set)
        #: Of each word that is not an everyday one.
        self._spellings = Counter[str]()

    def learn(self, wording: Wording) -> None:
        self._spellings.update([its.written for its in wording.tokens if its.terms and not its.is_common])
        for _, name in _removed(wording):
            words = tuple(map(_key, name))
            self._names[words[0]].add(words)

    def claims(self, wording: Wording) -> Iterator[Claim]:
        removed = list(_removed(wording))
        for at, name in removed:
            if self._is_name(name, wording):
                yield Claim(wording, at, terms_of(name), " ".join(map(_key, name)), Cue.GONE)
        if removed or wording.cues & _NOT_PRESENT:
            return
        for at, token in enumerate(wording.tokens):
            for words in sorted(self._names.get(_key(token), ())) if token.terms else ():
                name = wording.tokens[at : at + len(words)]
                if tuple(map(_key, name)) == words and wording.token(at + len(words)).sort is not Sort.ARROW:
                    yield Claim(wording, at, terms_of(name), " ".join(words), _THERE)

    def can_age(self, claim: Claim) -> bool:
        wording = claim.wording
        if claim.value != _THERE or wording.cues & {Cue.DONE, Cue.UNSURE}:
            return False
        return len(wording.sentence.entry.text) <= _LONGEST_ENTRY and not wording.is_dated

    def likeness(self, old: Claim, new: Claim) -> float:
        return _AT_BEST * min(1, self.rarity.of(old.subject) / _TELLING)

    def message(self, old: Claim, new: Claim) -> str:
        name = " ".join(its.written for its in old.wording.tokens[old.at : old.at + len(old.aspect.split())])
        return f"This speaks of “{name}”, which is later said to be removed or replaced."

    def _is_name(self, words: list[Token], wording: Wording) -> bool:
        """Not "branch", which may be any, nor "API keys", nor a word that has a capital only to open a sentence."""
        if len(words) > 1 and f"`{' '.join(its.written for its in words)}`" in wording.sentence.source:
            return True
        rare = [its.written for its in words if not its.is_common]
        proper = [its for its in rare if its.istitle() or (its.isupper() and len(words) == 1)]
        return any(map(_IDENTIFIER.search, rare)) or any(
            self._spellings[its] > self._spellings[its.lower()] for its in proper
        )


def _removed(wording: Wording) -> Iterator[tuple[int, list[Token]]]:
    """Each name, after where it is said to be gone: "Foo was removed", "Removed Foo", "switched from Foo to Bar"."""
    for at, token in enumerate(wording.tokens) if wording.cues & {Cue.GONE, Cue.FROM} else ():
        if not token.cues & {Cue.GONE, Cue.FROM} or wording.is_doubted(at) or wording.is_denied(at):
            continue
        if Cue.FROM in token.cues:
            name = _run(wording, at, 1)
            is_switch = Cue.NOW in wording.cues_around(at) and Cue.TO in wording.token(at + len(name) + 1).cues
            names = [name] if is_switch else []
        elif Cue.FROM in wording.cues_around(at):  # It is gone from one place only.
            names = []
        elif not wording.token(at + 1).terms and (name := _run(wording, at, -1)):
            names = [name]
        else:
            is_active = not any(its.terms for its in wording.tokens[wording.phrase(at).start : at])
            names = [_run(wording, at, 1), *_identifiers_after(wording, at)] if is_active else []
        yield from ((at, name) for name in names if name)


def _run(wording: Wording, at: int, step: int) -> list[Token]:
    """The words in a row on one side of a token, past an article, "was" or the like. Empty if they are too many."""
    place, words = at + step, list[Token]()
    for _ in range(_MOST_BETWEEN):
        between = wording.token(place)
        if not between.terms and (between.sort is Sort.WORD or (between.sort is Sort.COLON and step > 0)):
            place += step
    while wording.token(place).terms and wording.token(place).sort is Sort.WORD:
        words.append(wording.tokens[place])
        place += step
    return words[::step] if len(words) <= _LONGEST_NAME else []


def _identifiers_after(wording: Wording, at: int) -> Iterator[list[Token]]:
    """Those of a list, as in "Deleted the unused old_sync.py, FeedCache and OLD_KEY"."""
    others = 0
    for token in wording.tokens[at + 1 :]:
        if token.sort is Sort.WORD and _IDENTIFIER.search(token.written):
            others = _MOST_BETWEEN
            yield [token]
        elif token.written not in (",", ":", "and") and (others := others + 1) > _MOST_BETWEEN:
            return


def _key(token: Token) -> str:
    """With its capitals, unless it is an everyday word: they are all that tells a name from a rare word."""
    return token.written.lower() if token.is_common else token.written.rpartition("/")[2]
