"""Two rules that load together and say the opposite."""

from collections import defaultdict
from collections.abc import Iterator

from pmm_desktop.agents.source import Loads
from pmm_desktop.context.given import agents_at_work
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.loaded_lines import LoadedLine, loaded_lines
from pmm_desktop.findings.notes import quoted
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.text.rules import is_instruction
from pmm_desktop.text.stances import Stance, contradicts, stances_in
from pmm_desktop.vault.masking import mask_for, scanner_version
from pmm_desktop.vault.vault import Vault


@check(
    id="conflict",
    title="Rules that conflict",
    severity=Severity.WARNING,
    rank=2,
    advice="Keep one of them, or the agent picks one by chance.",
    needs=(Stage.HISTORY, scanner_version),
)
def conflict(vault: Vault) -> Found:
    """Two rules that load together, where one forbids what the other asks for, and neither has an "unless" or a "when" """
    rules = [line for line in loaded_lines(vault) if line.is_rule and not line.lead and not line.is_under_a_ban]
    for agent in agents_at_work(vault):
        given = {path for path, source in agent.source_at.items() if source.loads is Loads.START}
        for ban, order in _opposed([line for line in rules if line.place.file in given]):
            yield _finding(vault, ban, order)


def _opposed(rules: list[LoadedLine]) -> Iterator[tuple[tuple[LoadedLine, Stance], tuple[LoadedLine, Stance]]]:
    bans, orders_by_term = [], defaultdict[str, list[tuple[LoadedLine, Stance]]](list)
    for line in rules:
        for stance in stances_in(line.entry.text):
            if stance.is_against:
                bans.append((line, stance))
            for term in () if stance.is_against else stance.matter:
                orders_by_term[term].append((line, stance))
    for line, ban in bans:
        for other, order in min((orders_by_term.get(term, []) for term in ban.matter), key=len):
            is_opposed = other is not line and contradicts(ban, order)
            if is_opposed and is_instruction(ban.part) and is_instruction(order.part):
                yield (line, ban), (other, order)


def _finding(vault: Vault, *sides: tuple[LoadedLine, Stance]) -> Finding:
    (ban, _), (order, _) = sides
    first, second = (quoted(mask_for(vault).text(stance.sentence)) for _, stance in sides)
    names = [vault.layout.short_name(line.place.file) for line, _ in sides]
    # A line that says more than the one rule is for the user to edit.
    alone = [
        (line, title)
        for (line, stance), title in zip(sides[::-1], ("ban", "order"), strict=True)
        if _is_all(line, stance)
    ]
    return Finding(
        order.place,
        f"It says {second}, and {names[0] if names[0] != names[1] else f'line {ban.place.line}'} says {first}.",
        key=f"{ban.entry.text} {order.entry.text}",
        related=(ban.place,),
        fixes=tuple(Fix(f"Keep only the {kept}", Delete((line.place,), with_children=False)) for line, kept in alone),
        headline=f"Two rules conflict: {first}",
    )


def _is_all(line: LoadedLine, stance: Stance) -> bool:
    return all(other.sentence == stance.sentence for other in stances_in(line.entry.text))
