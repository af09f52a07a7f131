"""The Inbox's detail of a proposal, where the owner ticks, changes, accepts or rejects its edits."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct

from pmm_desktop.reader.rows import ProposalPage
from pmm_desktop.repair.repairs import Accept, Plan
from pmm_desktop.service.calls import Call, features
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.detail import Detail
from pmm_desktop.ui.dialogs.proposal import ChangeDialog, RejectDialog
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import Choice, span
from pmm_desktop.ui.places.inbox_rows import Case, day_of
from pmm_desktop.ui.places.list_place import ListPlace
from pmm_desktop.ui.places.proposal_text import Change, Tick, Unfold, proposal_html

_UNWRITTEN = "Nothing is written until you accept"


class _Marks(Struct):
    """What the owner has done to a proposal before deciding it. Edits are named by their positions."""

    unticked: set[int] = set()
    own_texts: dict[int, str] = {}
    unfolded: set[str] = set()


class ProposalDetail:
    def __init__(self, place: ListPlace, other_choices: Callable[[Case], list[Choice]]) -> None:
        self._place, self._other_choices = place, other_choices
        self._marks = defaultdict[tuple[Path, str], _Marks](_Marks)
        #: The page that is shown. None while there is none.
        self.page: ProposalPage | None = None
        #: Whether its check is of the edits as they are ticked and changed now. Until then none can be accepted.
        self._is_checked = False
        self._followed: object = None

    def show(self, case: Case) -> None:
        marks = self._marks[case.key]
        call = Call(
            features.reader.proposal.proposal_page, case.finding.id, frozenset(marks.unticked), dict(marks.own_texts)
        )
        self._place.ask_for_detail(case.root, call, partial(self._take, case), then=self._keep_the_keyboard)

    def follow(self, case: Case, link: Tick | Change | Unfold) -> None:
        marks, self._followed = self._marks[case.key], link
        match link:
            case Tick(position):
                marks.unticked ^= {position}
                self._check_again(case)
            case Change(position):
                self._offer_changing(case, position)
            case Unfold(part):
                marks.unfolded.add(part)
                self._place.detail.show_detail(self._describe(case), in_place=True)

    def _take(self, case: Case, page: ProposalPage | None) -> Detail:
        self.page, self._is_checked = page, page is not None
        return self._describe(case)

    def _check_again(self, case: Case) -> None:
        self._is_checked = False
        self._place.detail.show_detail(self._describe(case), in_place=True)
        self._keep_the_keyboard()
        self._place.renew_detail()

    def _keep_the_keyboard(self) -> None:
        self._place.detail.text.focus_link(self._followed)

    def _describe(self, case: Case) -> Detail:
        page, marks = self.page, self._marks[case.key]
        edits = page.edits if page else []
        applying = [edit.position for edit in edits if not edit.obstacle]
        ticked = [position for position in applying if position not in marks.unticked]
        can_accept = bool(page and page.review and ticked and self._is_checked)
        title = f"Accept {len(ticked):,} of {len(edits):,}" if 0 < len(ticked) < len(edits) else "Accept"
        choices = [
            Choice(title, partial(self._accept, case, ticked, len(edits)), "A", can_accept, is_primary=True),
            Choice("Change", partial(self._offer_changing, case), "E", is_enabled=bool(applying)),
            Choice("Reject", partial(self._offer_rejecting, case), "R"),
            *self._other_choices(case),
        ]
        if len(applying) > 1:
            is_all = ticked == applying
            tick = partial(self._untick, case, set(applying) if is_all else set())
            choices.append(Choice("Tick none" if is_all else "Tick all", tick, is_rare=True))

        def body(links: Links) -> str:
            return proposal_html(links, page, marks.unticked, marks.unfolded) if page else span("quiet", "Checking…")

        state = f"You have accepted {count(page.accepted, 'edit')} of it" if page and page.accepted else _UNWRITTEN
        return Detail(case.title, f"Proposed: {day_of(case.finding)}. {state}.", choices, body)

    def _untick(self, case: Case, positions: set[int]) -> None:
        self._marks[case.key].unticked = positions
        self._check_again(case)

    def _accept(self, case: Case, ticked: list[int], open_edits: int) -> None:
        def done(_plan: Plan) -> None:
            marks.unticked.clear()
            if len(ticked) == open_edits:
                self._place.projects.drop_findings(case.root, [case.finding.id])

        marks = self._marks[case.key]
        own_texts = tuple((position, text) for position, text in marks.own_texts.items() if position in ticked)
        self._place.repairer.offer_in({case.root: [Accept(case.finding.id, tuple(ticked), own_texts)]}, done)

    def _offer_changing(self, case: Case, position: int | None = None) -> None:
        def done(texts: dict[int, str]) -> None:
            marks = self._marks[case.key]
            marks.own_texts |= texts
            marks.unticked -= texts.keys()
            if self._place.list.values == [case]:
                self._check_again(case)

        if self.page:
            ChangeDialog(self._place, [edit for edit in self.page.edits if not edit.obstacle], position, done).open()

    def _offer_rejecting(self, case: Case) -> None:
        RejectDialog(self._place, partial(self._place.repairer.reject, case.root, case.finding.id)).open()
