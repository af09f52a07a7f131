"""Something that was still to do, and has since been done."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from pmm_desktop.agents.agent import Role
from pmm_desktop.outdated.claims import Claim, Shape
from pmm_desktop.outdated.cues import Cue
from pmm_desktop.outdated.dating import StatementTime
from pmm_desktop.outdated.rarity import Rarity
from pmm_desktop.outdated.sources import ComparedFiles
from pmm_desktop.outdated.tokens import Sort
from pmm_desktop.outdated.wording import Wording, terms_of
from pmm_desktop.parsing.entry import Kind
from pmm_desktop.parsing.words import CJK_CHARACTER

_OPEN = frozenset({Cue.OPEN, Cue.OPEN_ALONE})
_ANY = _OPEN | {Cue.DONE}
#: The aspect of a task that has no ticket. One that has goes by that.
_IN_WORDS = "status"
#: A task is known by so many of its first words.
_LONGEST_TASK = 8
#: In tokens. "Not installed on the Pi" is a state, and "not built by talk of good will" a thought.
_MOST_AFTER_NOT_DONE = 3
#: How rare the shared terms must be together for full likeness: two words that are in few entries.
_TELLING = 1.4
#: Numbers such as #2 and P1 are used again and again, so the words around two must have this much in common.
_SAME_NUMBERING = 0.4
#: These as often mean "good" as "done", so a line with one must repeat this much of a task.
_CHECK_MARKS, _REPEATED_BY_A_MARK = frozenset("✅✓✔"), 0.7
#: The likeness where the very ticket is done, what it loses if that was only "next", and where it is merely named.
_SAME_TICKET, _ONLY_NEXT, _TICKET_NEARBY = 0.9, 0.1, 0.82
#: Word of what was done often says more than the task did, so one side's share counts only to this power.
_LESSER_SIDE = 0.3


class Statuses(Shape):
    least_likeness = 0.55

    def __init__(self, rarity: Rarity, sources: ComparedFiles) -> None:
        super().__init__(rarity, sources)
        self._files_with_ticks: set[str] = set()
        #: By their letters.
        self._tickets = defaultdict[str, set[str]](set)

    def learn(self, wording: Wording) -> None:
        if wording.token(0).written == "☑":
            self._files_with_ticks.add(wording.sentence.path)
        for token in wording.tokens:
            if token.sort is Sort.TICKET:
                self._tickets[_series(token.value)].add(token.value)

    def claims(self, wording: Wording) -> Iterator[Claim]:
        if not wording.cues & _ANY:
            yield from _listed(wording)
            return
        for at, token in enumerate(wording.tokens):
            if token.cues & _ANY and (state := _state(wording, at)):
                subject = _subject(wording, at)
                if ticket := self._ticket(wording, at):
                    yield Claim(wording, at, frozenset([ticket]), ticket, state)
                if not ticket or state is Cue.DONE:
                    yield Claim(wording, at, subject, _IN_WORDS, state)
                if state is Cue.DONE and not wording.cues & {*_OPEN, Cue.NOT}:
                    numbers = (its.value for its in wording.tokens if its.sort is Sort.TICKET and its.value[0] == "#")
                    yield from (Claim(wording, at, frozenset([its]), its, state) for its in numbers if its != ticket)

    def can_age(self, claim: Claim) -> bool:
        wording = claim.wording
        is_ticked = Cue.DONE in wording.tokens[0].cues
        # The boxes of a checklist, or of a routine with its times, are never meant to be ticked.
        is_checklist = any(Cue.UNSURE in its.cues for its in wording.title)
        is_routine = any(its.sort is Sort.CLOCK for its in wording.tokens)
        if is_ticked or (wording.tokens[0].written == "☐" and (is_checklist or is_routine)):
            return False
        if self.role(claim) is Role.REFERENCE and not self._is_tracked(claim):
            return False
        return claim.value == Cue.OPEN and Cue.PAST not in wording.cues_around(claim.at)

    def likeness(self, old: Claim, new: Claim) -> float:
        rarity = self.rarity
        if old.aspect != _IN_WORDS:
            around = rarity.of((old.wording.surroundings & new.wording.surroundings) - old.subject)
            is_direct = self._ticket(new.wording, new.at) == old.aspect
            is_next = Cue.OPEN_ALONE in old.wording.tokens[old.at].cues and old.wording.token(old.at - 1).written == ""
            return (
                (_SAME_TICKET - _ONLY_NEXT * is_next if is_direct else _TICKET_NEARBY)
                if around >= _SAME_NUMBERING
                else 0
            )
        tickets = {its.value for its in old.wording.tokens if its.sort is Sort.TICKET}
        if tickets and tickets.isdisjoint(new.wording.terms):
            return 0
        told = min(1, rarity.of(old.subject & new.wording.terms) / _TELLING)
        repeated = rarity.share(old.subject, new.wording.terms)
        if _are_in_one_list(old, new) or (new.written in _CHECK_MARKS and repeated < _REPEATED_BY_A_MARK):
            return 0
        of_old = (repeated + rarity.share(old.subject, new.wording.surroundings)) / 2
        of_new = rarity.share(new.subject, old.wording.surroundings)
        if old.at and _act(old) == _act(new):
            return float(min(1, 2 * told) * max(of_old, of_new) * min(of_old, of_new) ** _LESSER_SIDE)
        return float(told * of_old * of_new**_LESSER_SIDE)

    def is_later(self, old: Claim, new: Claim, then: StatementTime, now: StatementTime) -> bool:
        """A ticket that is done is not planned again. Like words on one day, though, are mostly of two things."""
        return "" < then.day < now.day if old.aspect == _IN_WORDS else not then.is_after(now)

    def message(self, old: Claim, new: Claim) -> str:
        name = next((its.written for its in old.wording.tokens if its.value == old.aspect), "This")
        return f"{name} is noted as still to do, and later as done."

    def _ticket(self, wording: Wording, at: int) -> str:
        """One of a series. A name such as MP3 or S3 only looks like one."""
        ticket = _nearest_ticket(wording, at)
        return ticket if ticket.startswith("#") or len(self._tickets.get(_series(ticket), ())) > 1 else ""

    def _is_tracked(self, claim: Claim) -> bool:
        """A reference file is mostly instructions. It tracks work by tickets, marks, or boxes that get ticked."""
        if claim.wording.tokens[0].written == "☐":
            return claim.wording.sentence.path in self._files_with_ticks
        return claim.aspect != _IN_WORDS or not claim.written[0].isalpha()


def _state(wording: Wording, at: int) -> Cue | None:
    token, before, after = wording.tokens[at], wording.token(at - 1), wording.token(at + 1)
    is_in_workflow = before.sort is Sort.ARROW and (after.sort is Sort.ARROW or wording.token(at - 2).cues & _ANY)
    if wording.is_doubted(at) or is_in_workflow or (after.sort is Sort.ARROW and at):
        return None
    if wording.is_denied(at):
        is_undone = Cue.DONE in token.cues and Cue.NOT in before.cues and Cue.FORBID not in before.cues
        is_prose = wording.phrase(at).stop - at - 1 > _MOST_AFTER_NOT_DONE
        return Cue.OPEN if is_undone and not is_prose else None
    if Cue.DONE in token.cues:
        is_awaited = any(its.cues & _OPEN for its in wording.tokens[wording.phrase(at).start : at])
        is_part = before.sort is Sort.NUMBER  # As in "40% done" and "step 2 done".
        return None if is_awaited or is_part or wording.tokens[0].written == "☐" else Cue.DONE
    is_state = after.sort is Sort.COLON or (at > 0 and before.sort is not Sort.WORD and after.sort is not Sort.WORD)
    is_of_ticket = _nearest_ticket(wording, at) and not (before.sort is Sort.WORD and after.is_common)
    return Cue.OPEN if Cue.OPEN in token.cues or is_state or is_of_ticket else None


def _subject(wording: Wording, at: int) -> frozenset[str]:
    if not at:
        return terms_of(wording.words_after(at, _LONGEST_TASK))
    subject = terms_of([*wording.words_before(at), *wording.words_after(at)])
    return terms_of(wording.title) if not subject and 0 < wording.label_end < at else subject


def _series(ticket: str) -> str:
    return "".join(takewhile(str.isalpha, ticket))


def _nearest_ticket(wording: Wording, at: int) -> str:
    """Looking back first, as in "#12 (open)", and then on, as in "next: #13"."""
    stop = wording.phrase(at).stop
    for place in (at - 1, at - 2, at + 1, at + 2, at - 3, at + 3, at - 4):
        if place < stop and wording.token(place).sort is Sort.TICKET:
            return wording.tokens[place].value
    return ""


def _listed(wording: Wording) -> Iterator[Claim]:
    """An item is as open or as done as the list that it is in, such as "Next steps"."""
    sentence = wording.sentence
    if sentence.start or sentence.entry.kind is not Kind.ITEM or not wording.tokens:
        return
    cues = {cue for token in wording.title for cue in token.cues}
    # What has been done is often added to the end of a file, under whatever heading is last.
    is_open = bool(cues & _OPEN) and Cue.GONE not in wording.cues and not wording.tokens[0].written.endswith("ed")
    is_denied = Cue.NOT in (cues if is_open else cues | wording.cues)
    if is_open != (Cue.DONE in cues) and not is_denied and len(terms_of(wording.title)) <= 1:
        subject = terms_of(wording.words_after(-1, _LONGEST_TASK))
        yield Claim(wording, 0, subject, _IN_WORDS, Cue.OPEN if is_open else Cue.DONE)


def _are_in_one_list(old: Claim, new: Claim) -> bool:
    """Two boxes there are two tasks."""
    before, after = old.wording.sentence, new.wording.sentence
    are_boxes = (old.written, new.wording.tokens[0].written) == ("☐", "☑")
    return are_boxes and (before.path, before.entry.headings) == (after.path, after.entry.headings)


def _act(claim: Claim) -> str:
    """What is the same in "not installed" and "installed". In Chinese the first character tells them apart."""
    return claim.written[1:] if CJK_CHARACTER.match(claim.written) else claim.written.lower()
