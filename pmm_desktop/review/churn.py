"""Removals that are part of keeping a file up to date, and no cause for alarm."""

import re
from collections.abc import Iterable

from pmm_desktop.agents.agent import Agent
from pmm_desktop.parsing.entry import Entry, Kind
from pmm_desktop.parsing.markup import is_finished_task, without_marker
from pmm_desktop.parsing.words import words

#: What an entry opens with to say what it is about: the address of a link, a bold label, or a label and a colon.
_LEAD = re.compile(r"\W*\[[^\[\]\n]+\]\(([^()\n]+)\)|\*\*([^*\n]{2,60})\*\*|([^:：\n]{2,40})(?:: |：)")


def is_churn(path: str, lost: Entry, added: Iterable[Entry], agent: Agent) -> bool:
    """`added` are the entries that came into the file in the same step."""
    if lost.kind is Kind.FRONT_MATTER or is_finished_task(lost) or agent.is_passing(path, lost):
        return True
    return bool(lead := _lead_of(lost)) and any(_lead_of(entry) == lead for entry in added)


def _lead_of(entry: Entry) -> list[str]:
    found = _LEAD.match(without_marker(entry.text))
    return words(found[found.lastindex or 0]) if found else []
