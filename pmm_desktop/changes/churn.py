"""Recognise churn: removals that are part of keeping a file up to date, and no cause for alarm."""

import re
from collections.abc import Callable, Container, Iterable

from pmm_desktop.agents.agent import Agent
from pmm_desktop.changes.events import grouped
from pmm_desktop.text.labels import Labelled, bold_lead, field_of, link_lead
from pmm_desktop.text.markup import is_finished_task, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.words import CJK_CHARACTER, words

Lead = tuple[str, ...]
#: Matches a case-folded label that marks its value as temporary, such as "status".
_STATUS_LABEL = re.compile(
    r"\b(?:status|state|progress|phase|stage|step|next|last|latest|current(?:ly)?|now|today|updated|focus|blocke(?:d|rs?)"
    r"|pending|waiting|working|todo|stand|aktuell\w*|nachste\w*|letzte\w*|etat|statut|estado|stato|статус|состояние|상태)\b"
    r"|状 态|狀 態|状 態|状 況|进 度|進 捗|当 前|現 在|下 一 步|ス テ ー タ ス"
)
#: A value has become a stub if it loses this many words, and is halved or keeps none of its words.
_FEWEST_WORDS_OF_A_CUT = 4
#: A status is often cut down to "done", so it is a stub only if it loses this many words.
_FEWEST_WORDS_OF_A_CUT_STATUS = 20
#: A value is a counter if more than this share of its words are numbers.
_NUMBERS_IN_A_COUNTER = 0.3
#: The usual length of a word in Chinese and Japanese.
_CHARACTERS_IN_A_WORD = 2


def is_churn(path: str, lost: Entry, agent: Agent, replaced: Container[Lead]) -> bool:
    is_done_with = lost.kind is Kind.FRONT_MATTER or is_finished_task(lost) or agent.is_temporary(path, lost)
    return is_done_with or _lead_of(lost) in replaced


def replaced_leads(
    removed: Iterable[Entry], added: Iterable[Entry], afterwards: Callable[[], list[Entry]], today: Iterable[Entry]
) -> set[Lead]:
    """Find the labelled entries that a revision only updated, as when "Status: done" replaces "Status: open".

    Returns the section and label of each. Labels that occur twice in a section are skipped, as are entries that lost
    most of their text. `afterwards` returns the file's entries just after the revision; `today` has its current ones.
    """
    old, new = _by_unique_lead(removed), _by_unique_lead(added)
    if not (leads := old.keys() & new.keys()):
        return set()
    # A burst of saves may have cut an entry down by degrees, so it is compared as it is today, if it is still there.
    latest = new | _by_unique_lead(today)
    unique = leads & _by_unique_lead(afterwards()).keys()
    return {lead for lead in unique if not _is_stub(old[lead], latest[lead], lead)}


def _by_unique_lead(entries: Iterable[Entry]) -> dict[Lead, Entry]:
    return {lead: alike[0] for lead, alike in grouped(entries, _lead_of).items() if lead and len(alike) == 1}


def _is_stub(before: Entry, after: Entry, lead: Lead) -> bool:
    old, new = _value_of(before), _value_of(after)
    is_status = _STATUS_LABEL.search(" ".join(lead[1:])) or (_is_counter(old) and _is_counter(new))
    cut = _length(old) - _length(new)
    is_halved = cut >= _length(old) / 2
    if is_status:
        return is_halved and cut >= _FEWEST_WORDS_OF_A_CUT_STATUS
    return cut >= _FEWEST_WORDS_OF_A_CUT and (is_halved or set(old).isdisjoint(new))


def _value_of(entry: Entry) -> list[str]:
    return words(labelled.value if (labelled := _labelled(entry)) else without_marker(entry.text))


def _is_counter(value: list[str]) -> bool:
    return sum(word[0].isdigit() for word in value) > _NUMBERS_IN_A_COUNTER * len(value)


def _length(value: list[str]) -> float:
    return sum(1 / _CHARACTERS_IN_A_WORD if CJK_CHARACTER.match(word) else 1 for word in value)


def _lead_of(entry: Entry) -> Lead:
    """Return an entry's section title and the words of its label (such as "Status:"), or () if it has no label."""
    return (entry.section, *words(labelled.label)) if (labelled := _labelled(entry)) else ()


def _labelled(entry: Entry) -> Labelled | None:
    return link_lead(entry.text) or bold_lead(entry.text) or field_of(entry.text)
