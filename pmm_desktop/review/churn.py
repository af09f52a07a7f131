"""Removals that are part of keeping a file up to date, and no cause for alarm."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from pmm_desktop.agents.agent import Agent
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.markup import is_finished_task, without_marker
from pmm_desktop.parsing.words import words

Lead = tuple[str, ...]
#: What an entry opens with to say what it is about: the address of a link, a bold label, or a label and a colon.
_LEAD = re.compile(r"\W*\[[^\[\]\n]+\]\(([^()\n]+)\)|\*\*([^*\n]{2,60})\*\*|([^:：\n]{2,40})(?:: |：)")


def is_churn(path: str, lost: Entry, agent: Agent, replaced: Container[Lead]) -> bool:
    is_done_with = lost.kind is Kind.FRONT_MATTER or is_finished_task(lost) or agent.is_passing(path, lost)
    return is_done_with or _lead_of(lost) in replaced


def replaced_leads(removed: Iterable[Entry], added: Iterable[Entry], now: Iterable[Entry]) -> set[Lead]:
    """Those under which a step put one entry for another. One that several share, such as "Decision:", is none."""
    counts = (Counter(filter(None, map(_lead_of, side))) for side in (removed, added, now))
    return set.intersection(*({lead for lead, times in its.items() if times == 1} for its in counts))


def _lead_of(entry: Entry) -> Lead:
    """With its section. Empty if it has none."""
    found = _LEAD.match(without_marker(entry.text))
    return (entry.section, *words(found[found.lastindex or 0])) if found else ()
