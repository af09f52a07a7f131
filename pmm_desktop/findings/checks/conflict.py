"""Two rules that load together and say the opposite."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.agents.source import Loads
from pmm_desktop.context.given import agents_at_work
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.loaded_lines import LoadedLine, loaded_lines
from pmm_desktop.findings.notes import quoted
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import ends_in_a_colon
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.stances import Stance, contradicts, forbids, stances_in
from pmm_desktop.text.words import fold
from pmm_desktop.vault.masking import mask_for, scanner_version
from pmm_desktop.vault.vault import Vault


class _Side(Struct, frozen=True):
    line: LoadedLine
    stance: Stance


@check(
    id="conflict",
    title="Rules that conflict",
    severity=Severity.WARNING,
    rank=2,
    advice="Keep one of them, or the agent picks one by chance.",
    needs=(Stage.HISTORY, scanner_version),
)
def conflict(vault: Vault) -> Found:
    """Two rules that load together, where one forbids what the other asks for, with no "unless" in either"""
    rules = list(filter(_holds_everywhere, loaded_lines(vault)))
    for agent in agents_at_work(vault):
        given = {path for path, source in agent.source_at.items() if source.loads is Loads.START}
        for ban, order in _opposed([line for line in rules if line.place.file in given]):
            yield _finding(vault, ban, order)


def _holds_everywhere(line: LoadedLine) -> bool:
    """Whether a line is a rule that means what it says, and that no lead-in narrows to some cases."""
    if not line.is_rule or ends_in_a_colon(line.entry.text) or (line.is_under_a_ban and not forbids(line.entry.text)):
        return False
    return not any_language_pattern(Cue.GENERAL).sub("", fold(line.lead)).strip("*_:： ")


def _opposed(rules: list[LoadedLine]) -> Iterator[tuple[_Side, _Side]]:
    """Yield each ban with an order that goes against it."""
    sides = [_Side(line, stance) for line in rules for stance in stances_in(line.entry.text)]
    orders_by_term = defaultdict[str, list[_Side]](list)
    for side in sides:
        for term in () if side.stance.is_against else side.stance.matter:
            orders_by_term[term].append(side)
    for ban in (side for side in sides if side.stance.is_against):
        for order in min((orders_by_term[term] for term in ban.stance.matter), key=len):
            is_opposed = order.line is not ban.line and contradicts(ban.stance, order.stance)
            if is_opposed and is_instruction(ban.stance.part) and is_instruction(order.stance.part):
                yield ban, order


def _finding(vault: Vault, ban: _Side, order: _Side) -> Finding:
    def name(line: LoadedLine) -> str:
        is_one_file = ban.line.place.file == order.line.place.file
        return f"line {line.place.line}" if is_one_file else vault.layout.short_name(line.place.file)

    banned, ordered = (quoted(mask_for(vault).text(side.stance.sentence)) for side in (ban, order))
    # A line that says more than the one rule is for the user to edit.
    alone = [side.line for side in (order, ban) if _is_all(side)]
    return Finding(
        order.line.place,
        f"It says {ordered}, and {name(ban.line)} says {banned}.",
        key=f"{ban.line.entry.text} {order.line.entry.text}",
        related=(ban.line.place,),
        fixes=tuple(Fix(f"Remove from {name(line)}", Delete((line.place,), with_children=False)) for line in alone),
        headline=f"Two rules conflict: {banned}",
    )


def _is_all(side: _Side) -> bool:
    return all(other.sentence == side.stance.sentence for other in stances_in(side.line.entry.text))
