"""The HTML of a proposal: what the app found, then the agent's own words, then each edit."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from pmm_desktop.agents.naming import from_home
from pmm_desktop.proposals.review import Effect, Remark, Review
from pmm_desktop.reader.rows import ProposalPage, ShownEdit
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.ui.icons import icon_picture
from pmm_desktop.ui.panels.difference import card, card_with_head, pair_rows, text_card
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span

#: So many remarks of one kind, quotes or lines of moved text are shown until the owner asks for all.
_FIRST_FEW = 3
_LONGEST_REMARK = 240
_GRAVE = {Effect.RISKY, Effect.REVERSED, Effect.LOST_RULE}
_MILD = {Effect.LOST_FACT, Effect.UNLOADED_FACT, Effect.RULE_ELSEWHERE}


class Tick(Struct, frozen=True):
    """A link that ticks or unticks the edit at a position."""

    position: int


class Change(Struct, frozen=True):
    """A link that lets the owner change the text of the edit at a position."""

    position: int


class Unfold(Struct, frozen=True):
    """A link that shows all of a list: an effect's remarks, the quotes, or the text that an edit moves."""

    part: str


def proposal_html(links: Links, page: ProposalPage, unticked: Collection[int], unfolded: Collection[str]) -> str:
    writer = _Writer(links, unfolded)
    edits = (writer.edit_card(edit, is_ticked=edit.position not in unticked) for edit in page.edits)
    return "".join([writer.check_card(page), writer.words_card(page), *edits])


class _Writer:
    def __init__(self, links: Links, unfolded: Collection[str]) -> None:
        self._links, self._unfolded = links, unfolded

    def check_card(self, page: ProposalPage) -> str:
        if page.review:
            rows = "".join(self._review_rows(page.review))
        else:
            rows = self._row("circle-alert", "warning", span("", page.problem))
        if page.rivals:
            heading = f"{count(len(page.rivals), 'other proposal')} would be out of date afterwards"
            titles = span("small", " · ".join(page.rivals))
            rows += self._row("arrow-right-left", "warning", f"<b>{heading}</b><br>{titles}")
        return card("What the app found", "in the ticked edits" * (len(page.edits) > 1), rows, columns=2)

    def words_card(self, page: ProposalPage) -> str:
        reason = span("", page.reason).replace("\n", "<br>")
        shown, rest = self._folded("quotes", len(page.evidence))
        lines = [reason, *map(self._quote, page.evidence[:shown]), *rest]
        caption = "only its quotes are checked" if page.evidence else "not checked, and it quotes no note"
        return text_card(f"What {page.model or 'the agent'} says", caption, *lines)

    def edit_card(self, edit: ShownEdit, *, is_ticked: bool) -> str:
        links, name = self._links, span("text", from_home(edit.title))
        caption = ", ".join(filter(None, (edit.caption, "with your change" * edit.is_changed)))
        head = f"<b>{links.link(edit.place, name) if edit.place.line else name}</b>"
        head += span("quiet", caption and f" · {caption}")
        if edit.obstacle:
            sign, head = "", f"{head} · {span('warning', f'Out of date: {edit.obstacle}')}"
        else:
            box = icon_picture("square-check", "accent") if is_ticked else icon_picture("square", "quiet")
            sign = links.link(Tick(edit.position), links.picture(box))
            head += f" · {links.link(Change(edit.position), 'Change')}"
        return card_with_head(sign, head, "".join(self._edit_rows(edit)))

    def _edit_rows(self, edit: ShownEdit) -> Iterator[str]:
        """Text that moves word for word is folded. New text never is."""
        leaving = [at for at, pair in enumerate(edit.pairs) if edit.is_a_move and not pair.new]
        shown, rest = self._folded(f"edit {edit.position}", len(leaving))
        hidden = set(leaving[shown:])
        for at, pair in enumerate(edit.pairs):
            if at not in hidden:
                yield pair_rows(pair)
            elif at == leaving[shown]:
                yield f'<tr><td></td><td class="beside" colspan="2">{rest[0]}</td></tr>'

    def _review_rows(self, review: Review) -> Iterator[str]:
        if not review.remarks:
            yield self._row("circle-check", "added", span("", review.summary))
        for effect, number in review.counts.items():
            tone = "removed" if effect in _GRAVE else "quiet" if effect in _MILD else "warning"
            remarks = [remark for remark in review.remarks if remark.effect is effect]
            first = number if effect is Effect.RISKY else 0 if effect is Effect.UNLOADED_FACT else _FIRST_FEW
            shown, rest = self._folded(effect, number, first)
            yield self._row("triangle-alert", tone, f"<b>{span('', effect.sentence(number))}</b>")
            for line in (*map(self._remark, remarks[:shown]), *rest):
                yield f'<tr><td></td><td class="beside">{line}</td></tr>'
        sizes = (f"{from_home(size.file)}: {size.sentence}" for size in review.sizes)
        yield self._row("gauge", "quiet", "<br>".join(span("", line) for line in (review.tokens_sentence, *sizes)))

    def _remark(self, remark: Remark) -> str:
        place = remark.place
        text = place.text if remark.effect is Effect.RISKY else shorten(place.text, _LONGEST_REMARK)
        return self._cited(span("", text), place, remark.detail)

    def _quote(self, quote: Passage) -> str:
        words = span("", f"“{plain_text(quote.text)}”")
        return self._cited(words, quote, "" if quote.line else "no longer there")

    def _cited(self, html: str, place: Passage, detail: str) -> str:
        citation = span("", from_home(place.citation if place.line else place.file))
        link = self._links.link(Passage(place.file, place.line), citation)
        return f"{html}<br><small>{link}{span('quiet', detail and f' · {detail}')}</small>"

    def _row(self, icon: str, tone: str, html: str) -> str:
        picture = self._links.picture(icon_picture(icon, tone))
        return f'<tr><td class="sign" width="34">{picture}</td><td class="beside">{html}</td></tr>'

    def _folded(self, part: str, number: int, first: int = _FIRST_FEW) -> tuple[int, Sequence[str]]:
        """Return how many items of a list to show and, if that is not all, a link to the rest."""
        if part in self._unfolded or number <= max(first, _FIRST_FEW) + 1:
            return number, []
        words = f"Show {number - first:,} more" if first else "Show them"
        return first, [f"<small>{self._links.link(Unfold(part), words)}</small>"]
