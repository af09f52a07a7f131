"""Recognise churn: removals that are part of keeping a file up to date, and no cause for alarm."""

import re
from collections.abc import Callable, Container, Iterable

from pmm_desktop.agents.agent import Agent
from pmm_desktop.changes.events import grouped
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.dates import leading_date
from pmm_desktop.text.labels import Labelled, bold_lead, field_of, link_lead, short_label
from pmm_desktop.text.markup import ends_in_a_colon, is_finished_task, is_open_task, without_marker
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.rules import is_instruction, obliges
from pmm_desktop.text.words import CJK, CJK_CHARACTER, fold, words

Lead = tuple[str, ...]
_SPACE_IN_CJK = re.compile(f"(?<=[{CJK}]) ")
#: A field of a form that was never filled in, as in `Name: _(pick one)_`.
_PLACEHOLDER = re.compile(r"(?:\A|:\**\s+)[_*]\(.*\)[_*]\Z", re.DOTALL)
#: A report opens with one of these, but so does a "do" in a list of rules.
_DONE_MARK = re.compile(r"\W*[✅✔☑]")
_MOST_WORDS_OF_A_STATUS_LABEL = 3
#: A value has become a stub if it loses this many words, and is halved or keeps none of its words.
_FEWEST_WORDS_OF_A_CUT = 4
#: A status is often cut down to "done", so it is a stub only if it loses this many words.
_FEWEST_WORDS_OF_A_CUT_STATUS = 20
#: A value is a counter if more than this share of its words are numbers.
_NUMBERS_IN_A_COUNTER = 0.3
#: The usual length of a word in Chinese and Japanese.
_CHARACTERS_IN_A_WORD = 2


def is_churn(path: str, lost: Entry, agent: Agent, replaced: Container[Lead]) -> bool:
    is_temporary = agent.is_temporary(path, lost) and not _names_a_lesson(short_label(lost.text))
    is_done_with = lost.kind is Kind.FRONT_MATTER or is_finished_task(lost) or is_temporary
    return is_done_with or _lead_of(lost) in replaced


def is_passing(entry: Entry) -> bool:
    """Whether a line was never meant to last: a status, a task, a dated report, a lead-in or an empty form field."""
    text = without_marker(entry.text)
    holds_a_place = _PLACEHOLDER.search(text) or any_language_pattern(Cue.WAITING).match(fold(text).lstrip("*_( "))
    if holds_a_place or is_open_task(entry.text) or (ends_in_a_colon(text) and "\n" not in text):
        return True
    labelled = _labelled(entry)
    label = labelled.label if labelled else ""
    is_a_status = len(label.split()) <= _MOST_WORDS_OF_A_STATUS_LABEL and names_a_status(label)
    if (
        is_a_status
        or (_DONE_MARK.match(text) and not is_instruction(text))
        or any_language_pattern(Cue.DONE).search(fold(label))
    ):
        return True
    is_of_its_day = leading_date(labelled.value if labelled else "") or leading_date(text)
    is_under_a_status = any(names_a_status(heading.title) for heading in entry.headings if heading.level > 1)
    if is_under_a_status:
        return not (obliges(text) and is_instruction(text))
    return bool(is_of_its_day) and not is_instruction(text)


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
    is_status = names_a_status(" ".join(lead[1:])) or (_is_counter(old) and _is_counter(new))
    cut = _length(old) - _length(new)
    is_halved = cut >= _length(old) / 2
    if is_status:
        return is_halved and cut >= _FEWEST_WORDS_OF_A_CUT_STATUS
    return cut >= _FEWEST_WORDS_OF_A_CUT and (is_halved or set(old).isdisjoint(new))


def _names_a_lesson(label: str) -> bool:
    return bool(any_language_pattern(Cue.LESSON).search(fold(label)))


def names_a_status(title: str) -> bool:
    # A lead's words are joined by spaces, also in scripts that have none.
    return bool(any_language_pattern(Cue.STATUS).search(_SPACE_IN_CJK.sub("", fold(title))))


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
