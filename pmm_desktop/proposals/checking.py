"""Check what a proposal would do to rules, facts and links, and to what the agent is given at the start."""

from collections.abc import Mapping

from msgspec.structs import replace

from pmm_desktop.context.of_vault import at_the_start
from pmm_desktop.problems import Stage
from pmm_desktop.proposals.cost import changed_imports, sizes, tokens_at_start
from pmm_desktop.proposals.dropped import dropped
from pmm_desktop.proposals.links import broken_links
from pmm_desktop.proposals.new_rules import new_rules
from pmm_desktop.proposals.outcome import before_and_after
from pmm_desktop.proposals.review import Effect, Remark, Review, quoted
from pmm_desktop.storage.proposals import ProposedEdit
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault


def review_of(vault: Vault, edits: Mapping[int, ProposedEdit]) -> Review:
    """Check some edits together, and mask the result. Raises PmmError if one doesn't apply."""
    vault.need(Stage.FILES)
    before, after = before_and_after(vault, edits)
    mask = mask_for(vault)
    remarks = [*new_rules(before, after), *dropped(before, after), *broken_links(before, after)]
    remarks += changed_imports(before, after)
    remarks = _without_repeats(sorted(remarks, key=_gravity))
    masked = [
        Remark(one.effect, replace(one.place, text=mask.text(one.place.text)), mask.text(one.detail)) for one in remarks
    ]
    tokens = sum(given.tokens for given in at_the_start(vault))
    return Review(masked, tokens, tokens + tokens_at_start(after) - tokens_at_start(before), list(sizes(before, after)))


def _gravity(remark: Remark) -> tuple[int, bool]:
    """Within one effect, a plain order goes before a line that only may be a rule."""
    return list(Effect).index(remark.effect), not is_instruction(remark.place.text)


def _without_repeats(remarks: list[Remark]) -> list[Remark]:
    """A rule that changes is found both from its old words and from its new ones. The graver remark stays."""
    kept, changed = [], set[tuple[str, int]]()
    rewordings = {remark.detail for remark in remarks if remark.effect is Effect.CHANGED_RULE}
    for remark in remarks:
        line = remark.place.file, remark.place.line
        is_reworded = remark.effect is Effect.NEW_RULE and f"to {quoted(remark.place.text)}" in rewordings
        if not (is_reworded or (remark.effect is Effect.CHANGED_RULE and line in changed)):
            kept.append(remark)
        if remark.effect in (Effect.REVERSED, Effect.SHORTENED_RULE, Effect.CHANGED_RULE):
            changed.add(line)
    return kept
