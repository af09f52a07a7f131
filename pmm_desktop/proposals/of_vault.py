"""Store an agent's proposal for an open vault, reject one, and report on them as JSON."""

from collections.abc import Collection, Iterable
from datetime import date
from itertools import product
from typing import Any

from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.proposals.checking import review_of
from pmm_desktop.proposals.intake import LONGEST_REASON, proposal_from
from pmm_desktop.proposals.request import Request
from pmm_desktop.proposals.review import Remark, Review
from pmm_desktop.repair.accepting import obstacles
from pmm_desktop.storage.proposals import Proposal, ProposedEdit, TextEdit
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault

Json = dict[str, Any]
MOST_WAITING = 20
#: Beyond this many in all, the oldest that don't wait are dropped.
MOST_KEPT = 50
_LONGEST_REMARK = 300
_MOST_FILES = 10


def propose(vault: Vault, request: Request, model: str = "") -> tuple[Proposal, Review]:
    """Check a request and, unless it is a dry run, store it for the Inbox. No note is written. Raises PmmError."""
    vault.need(Stage.FILES)
    proposal = proposal_from(vault, request, model)
    review = review_of(vault, dict(enumerate(proposal.edits)))
    replaced = vault.proposals.with_id(request.replaces) if request.replaces else None
    if replaced and not replaced.is_waiting:
        raise PmmError(f"The owner has decided {replaced.id} already. Read `proposals`, and leave `replaces` out.")
    dismissed = set(vault.own_preferences.dismissed)

    def added(stored: list[Proposal]) -> list[Proposal]:
        if same := next((one for one in stored if one.id == proposal.id and one.rejection is not None), None):
            raise PmmError(f"The owner has rejected these very edits. Their reason: {same.rejection or 'none given'}")
        others = [one for one in stored if one.id != proposal.id and one != replaced]
        return [*_with_room(others, dismissed), proposal]

    if request.dry_run:
        added(vault.proposals.all())
    else:
        vault.loader.require_identity()
        vault.proposals.update(added)
    return proposal, review


def _with_room(stored: list[Proposal], dismissed: Collection[str]) -> list[Proposal]:
    done_with = [one.id for one in stored if not one.is_waiting or one.id in dismissed]
    if len(stored) - len(done_with) >= MOST_WAITING:
        raise PmmError(f"{MOST_WAITING} proposals wait already. Ask the owner to decide some, or give `replaces`.")
    dropped = done_with[: max(0, len(stored) + 1 - MOST_KEPT)]
    return [one for one in stored if one.id not in dropped]


def overlapping(vault: Vault, proposal_id: str, edits: Iterable[ProposedEdit]) -> list[Proposal]:
    """The other waiting proposals that change the same text as `edits`. Accepting one puts the other out of date."""

    def spans(some: Iterable[ProposedEdit]) -> list[tuple[str, range]]:
        starts = ((edit, vault.text_of(edit.file).find(edit.old)) for edit in some if isinstance(edit, TextEdit))
        return [(edit.file, range(start, start + (len(edit.old) or 1))) for edit, start in starts if start >= 0]

    def overlaps(other: Proposal) -> bool:
        pairs = product(own, spans(other.edits[at] for at in other.open_edits))
        return any(path == file and a.start < b.stop and b.start < a.stop for (path, a), (file, b) in pairs)

    own = spans(edits)
    return [
        other for other in vault.proposals.all() if other.is_waiting and other.id != proposal_id and overlaps(other)
    ]


def reject(vault: Vault, proposal_id: str, reason: str | None) -> Proposal:
    """Reject what is open of a proposal, with a reason for the agent. None makes it wait again."""
    proposal = vault.proposals.with_id(proposal_id)
    if not proposal.open_edits:
        raise PmmError("All of that proposal has been accepted. Undo takes it back.")
    vault.proposals.set_rejection(proposal.id, reason and shorten(reason.strip(), LONGEST_REASON))
    return proposal


def listing(vault: Vault) -> list[Json]:
    """Return each proposal's state, newest first."""
    vault.need(Stage.FILES)
    return [state_json(vault, proposal) for proposal in reversed(vault.proposals.all())]


def state_json(vault: Vault, proposal: Proposal) -> Json:
    """What became of a proposal. Its edits are counted from 1."""
    stale = obstacles(vault, proposal) if proposal.is_waiting else {}
    accepted = {at + 1: one for at, one in sorted(proposal.accepted.items()) if not one.is_undone}
    mask = mask_for(vault)
    own_texts = {number: one.own_text for number, one in accepted.items() if one.own_text is not None}
    details = {
        "rejection": proposal.rejection,
        "out_of_date": [{"edit": at + 1, "reason": reason} for at, reason in stale.items()],
        "accepted": list(accepted) if proposal.open_edits else [],
        "changed_by_owner": [
            {"edit": number, "new": shorten(mask.text(text), _LONGEST_REMARK)} for number, text in own_texts.items()
        ],
    }
    return {
        "id": proposal.id,
        "title": proposal.title,
        "date": date.fromtimestamp(proposal.made_at).isoformat(),
        "status": _status(vault, proposal, is_stale=bool(stale)),
        "edits": len(proposal.edits),
        "files": proposal.files[:_MOST_FILES],
        **{key: value for key, value in details.items() if value},
    }


def _status(vault: Vault, proposal: Proposal, *, is_stale: bool) -> str:
    if not proposal.is_waiting:
        return "rejected" if proposal.open_edits else "accepted"
    return "dismissed" if proposal.id in vault.own_preferences.dismissed else "out-of-date" if is_stale else "waiting"


def review_today(vault: Vault, proposal: Proposal) -> Review:
    """Check the open edits of a proposal that still apply."""
    stale = obstacles(vault, proposal)
    return review_of(vault, {at: proposal.edits[at] for at in proposal.open_edits if at not in stale})


def review_json(review: Review) -> Json:
    """A review without its remarks, which may take several pages."""
    sizes = [
        {
            "file": size.file,
            "before": size.before.used,
            "after": size.after.used,
            "limit": size.after.limit,
            "unit": size.after.unit,
            "lines_cut_before": size.cut_before,
            "lines_cut_after": size.cut_after,
        }
        for size in review.sizes
    ]
    tokens = {"before": review.tokens_before, "after": review.tokens_after}
    return {"summary": review.summary, "tokens": tokens, "limits": sizes}


def remark_json(remark: Remark) -> Json:
    place, detail = remark.place, {"detail": shorten(remark.detail, _LONGEST_REMARK)} if remark.detail else {}
    text = shorten(place.text, _LONGEST_REMARK)
    return {"effect": remark.effect, "file": place.file, "line": place.line, "text": text, **detail}
