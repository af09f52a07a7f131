"""A version that a higher one has followed."""

from collections.abc import Iterator

from pmm_desktop.outdated.claims import Claim, Shape
from pmm_desktop.outdated.cues import Cue
from pmm_desktop.outdated.dating import StatementTime
from pmm_desktop.outdated.tokens import Sort
from pmm_desktop.outdated.wording import Wording
from pmm_desktop.parsing.entry import Kind

#: What a release is of, where it names nothing: the vault's own project.
_OWN_PROJECT = ""
#: These may stand between a name and its version, as in "Python upgraded to 3.13".
_BETWEEN, _MOST_BETWEEN = frozenset({Cue.FIELD, Cue.NOW, Cue.TO, Cue.FROM}), 5
#: A version that is said to be in use, and one that is only named.
_IN_USE, _NAMED = 0.85, 0.65


class NewerVersions(Shape):
    least_likeness = 0.6

    def claims(self, wording: Wording) -> Iterator[Claim]:
        for at, token in enumerate(wording.tokens):
            if token.sort not in (Sort.VERSION, Sort.NUMBER) or "." not in token.value:
                continue
            if wording.is_doubted(at) or wording.is_denied(at) or wording.is_replaced(at):
                continue
            if (name := _name(wording, at)) is not None:
                yield Claim(wording, at, frozenset([name]), "version", token.value)

    def can_age(self, claim: Claim) -> bool:
        """One in a list of releases, or under a date, is history."""
        wording = claim.wording
        if wording.is_dated or wording.cues & {Cue.PAST, Cue.GONE, Cue.LIMIT, Cue.NOT}:
            return False
        kind = wording.sentence.entry.kind
        if _OWN_PROJECT in claim.subject:
            is_alone = len({its.value for its in wording.tokens if its.sort is Sort.VERSION}) == 1
            return Cue.NOW in wording.cues or (kind in (Kind.PARAGRAPH, Kind.ROW, Kind.TOOL) and is_alone)
        is_stated = 0 < wording.label_end < claim.at <= wording.label_end + 3 or (kind is Kind.ITEM and claim.at < 2)
        return is_stated and not wording.sentence.start and Cue.DONE not in wording.cues

    def likeness(self, old: Claim, new: Claim) -> float:
        is_in_use = new.wording.cues_around(new.at) & {Cue.NOW, Cue.DONE} or new.wording.label_end == new.at - 1
        return _IN_USE if is_in_use else _NAMED

    def agrees(self, old: Claim, new: Claim) -> bool:
        return all(one == other for one, other in zip(_numbers(old), _numbers(new), strict=False))

    def overtakes(self, old: Claim, new: Claim) -> bool:
        return _numbers(new) > _numbers(old) and not new.wording.cues & {Cue.OPEN, Cue.LIMIT, Cue.UNSURE}

    def is_later(self, old: Claim, new: Claim, then: StatementTime, now: StatementTime) -> bool:
        return not then.is_after(now) if _OWN_PROJECT in old.subject else now.is_after(then)

    def message(self, old: Claim, new: Claim) -> str:
        return f"The version is given as {old.written}, and later as {new.written}."


def _name(wording: Wording, at: int) -> str | None:
    """Of what has the version. None if that can't be told."""
    is_sure = wording.tokens[at].sort is Sort.VERSION
    if is_sure and Cue.RELEASED in wording.token(at + 1).cues and not wording.token(at - 1).terms:
        return _OWN_PROJECT
    for before in reversed(wording.tokens[max(0, at - _MOST_BETWEEN) : at]):
        if before.sort in (Sort.COLON, Sort.ARROW, wording.tokens[at].sort) or before.cues & _BETWEEN:
            continue
        if is_sure and Cue.RELEASED in before.cues:
            return _OWN_PROJECT
        is_name = before.terms and not before.cues and (is_sure or _is_name_of_number(wording, at, before.written))
        return " ".join(before.terms) if is_name and before.sort is Sort.WORD else None
    return None


def _is_name_of_number(wording: Wording, at: int, written: str) -> bool:
    """ "Python 3.12" has a version, and "Score: 3.5" and "Costs 3.5 euros" have none."""
    return written[0].isupper() and not wording.token(at + 1).terms and wording.token(at - 1).sort is Sort.WORD


def _numbers(claim: Claim) -> list[int]:
    return [int(part[:12]) for part in claim.value.split(".") if part.isdecimal()]
