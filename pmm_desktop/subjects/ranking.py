"""Score how likely a phrase is to be the name of something that the vault is about.

A real subject shows up in several ways: it has notes of its own, is named in the agent's start-up files, heads parts
of journals and turns up in commits. A weekday or a template's heading is frequent in only one of these ways.
"""

import math
import re
from collections.abc import Mapping

from pmm_desktop.subjects.common_words import HOUSEKEEPING, KINDS_OF_WORK, KNOWN_TOOLS
from pmm_desktop.subjects.evidence import IN_PASSING, Evidence
from pmm_desktop.subjects.phrases import COMMONEST_IN_A_NAME, is_cjk
from pmm_desktop.subjects.sources import Setting
from pmm_desktop.text.dates import any_date, is_weekday, month_named
from pmm_desktop.text.language import Language
from pmm_desktop.text.rarity import RAREST_LISTED
from pmm_desktop.text.stems import singular

#: The most that each setting can add to a phrase's breadth of evidence.
_SETTING_WEIGHTS = {
    Setting.FOLDER: 1.2,
    Setting.FILE_NAME: 0.9,
    Setting.LOADED_HEADING: 1.2,
    Setting.HEADING: 0.8,
    Setting.COMMIT: 0.5,
    Setting.TITLE: 0.5,
    Setting.STOCK: 0.5,
    Setting.LOADED_TEXT: 0.5,
    Setting.LEAD: 0.4,
    Setting.TEXT: 0.3,
}
#: Breadth of evidence counts for more than its amount.
_BREADTH_POWER = 1.5
_ACTIVITY_POWER = 0.35
#: A single word is worth less the commoner it is, and less again for being in a dictionary at all. But a folder of
#: its own makes any word a name.
_RARITY_POWER = 2.0
_LISTED_SHARE = 0.7
_FOLDER_FLOOR = 0.35
#: A word of three letters or fewer is most often an abbreviation of the trade.
_SHORT_SHARE = 0.45
#: The factor for a phrase that ends in a word such as "update".
_HOUSEKEEPING_SHARE = 0.35
#: The factor for a phrase that begins like "another module".
_VAGUE_SHARE = 0.4
#: The factor for a phrase that is only the name of a single note.
_ONE_NOTE_SHARE = 0.5
#: The factor for a routine: a name with this many dated reports for each note of memory that mentions it.
_ROUTINE_SHARE = 0.25
_REPORTS_TO_A_MENTION = 10
_IN_MEMORY = (Setting.LOADED_HEADING, Setting.LOADED_TEXT, Setting.HEADING, Setting.LEAD, Setting.TEXT)
#: A word is ordinary below this rarity: about once in a million words. One that always has a capital may be commoner.
_RARE = 0.85
_RARE_FOR_A_NAME = 0.5
_CAPITALS_SEEN = 5
_NEARLY_ALWAYS = 0.85
#: A phase, a version or a hash, such as P13, v2 or d02a59b6.
_SERIAL = re.compile(r"[a-z]{1,2}\d+[a-z]?|(?=.*\d)[0-9a-f]{7,}")
#: A date's pattern, which templates and instructions are full of.
_DATE_PATTERN = re.compile(r"\b(?:yyyy|jjjj|aaaa)(?:mm|\b)|\b(?:mm dd|dd mm|hh mm)\b")
#: How much a day counts on which only its notes were committed.
_EDITED = 0.3


class Ranking:
    """Scores how likely phrases are to name a subject of the vault, such as a project, person or tool.

    `folders` lists the notes in each folder. `edits` has the days on which each note was changed.
    """

    def __init__(self, language: Language, folders: Mapping[str, list[str]], edits: Mapping[str, set[str]]) -> None:
        self._language, self._folders, self._edits = language, folders, edits

    def score(self, evidence: Evidence) -> float:
        """How likely a phrase is to be a subject's name. The score is 0 for a phrase that can't be a name."""
        if evidence.origins.keys() <= {Setting.COMMIT, Setting.REPEATED}:
            return 0
        if not (distinctness := self._distinctness(evidence) * self._substance(evidence)):
            return 0
        breadth = math.pow(self._breadth(evidence), _BREADTH_POWER)
        return breadth * math.pow(1 + self.activity(evidence), _ACTIVITY_POWER) * distinctness * _wholeness(evidence)

    def own_folder_size(self, evidence: Evidence) -> int:
        """How many notes are in the folders whose whole name is the phrase."""
        return sum(len(self._folders[folder]) for folder in evidence.own_folders)

    def activity(self, evidence: Evidence) -> float:
        """Count the days on which a phrase came up, each weighted by how prominent the phrase was on that day.

        Days with only a passing mention, such as in body text, add at most 1 in total.
        """
        in_folders = (path for folder in evidence.origins.get(Setting.FOLDER, ()) for path in self._folders[folder])
        notes = {*in_folders, *evidence.origins.get(Setting.FILE_NAME, ())}
        days = {day: _EDITED for path in notes for day in self._edits.get(path, ())}
        days |= {day: max(weight, days.get(day, 0)) for day, weight in evidence.days.items()}
        passing = sum(weight for weight in days.values() if weight <= IN_PASSING)
        return sum(days.values()) - passing + min(passing, 1)

    def is_routine(self, evidence: Evidence) -> bool:
        """Whether a phrase seems to name a scheduled job: many dated file names have it, but few other notes do."""
        reports = evidence.origins.get(Setting.FILE_NAME, ())
        spoken = {origin for setting in _IN_MEMORY for origin in evidence.origins.get(setting, ())}.difference(reports)
        is_unspoken = len(spoken) * _REPORTS_TO_A_MENTION < len(reports) >= _REPORTS_TO_A_MENTION
        return is_unspoken and sum(bool(any_date(path)) for path in reports) > 0.8 * len(reports)

    def _zipf(self, word: str) -> float:
        """A word's log-scale frequency, or 0 if no word list has it. A lone Chinese character counts as common."""
        return self._language.zipf(word) or COMMONEST_IN_A_NAME * (len(word) == 1 and is_cjk(word))

    def _rarity(self, word: str) -> float:
        """A word's rarity, from 0 for the commonest words to 1 for the rarest and those in no word list."""
        return min(1, max(0, COMMONEST_IN_A_NAME - self._zipf(word)) / (COMMONEST_IN_A_NAME - RAREST_LISTED))

    def is_known_tool(self, evidence: Evidence) -> bool:
        """Whether a phrase names a well-known tool. "Slack" does, while "slack" in lower case is only a word."""
        name = KNOWN_TOOLS.get(singular("".join(evidence.words)))
        is_a_word = len(evidence.words) == 1 and self._rarity(evidence.words[0]) < _RARE
        as_a_name = sum(uses for spelling, uses in evidence.spellings.items() if spelling == name)
        return name is not None and (not is_a_word or as_a_name * 4 >= evidence.uses)

    def is_ordinary(self, evidence: Evidence) -> bool:
        """Whether a phrase is a single common word. Any Chinese phrase of one or two characters counts as such."""
        word, *others = evidence.words
        if is_cjk(word) and len("".join(evidence.words)) <= 2:
            return True
        is_name = evidence.inside >= _CAPITALS_SEEN and self._capitals(evidence) > _NEARLY_ALWAYS
        return not others and self._rarity(word) < (_RARE_FOR_A_NAME if is_name else _RARE)

    def _capitals(self, evidence: Evidence) -> float:
        """The share of a phrase's mid-sentence uses that have a capital. Always 0.5 for German and CJK text."""
        # German gives every noun a capital, so there a capital is no sign of a name.
        if "de" in self._language.codes or all(map(is_cjk, evidence.words)):
            return 0.5
        return (evidence.capitalised + 0.5) / (evidence.inside + 1)

    def _substance(self, evidence: Evidence) -> float:
        """A score factor: low if a phrase is seldom used in sentences, or only names a scheduled job or one note."""
        if self.is_routine(evidence):
            return _ROUTINE_SHARE
        if evidence.count(Setting.FOLDER) or len(evidence.notes) > 1:
            return 1
        discussed = min(1, 0.25 + 1.5 * evidence.discussed / evidence.uses)
        return discussed * (_ONE_NOTE_SHARE if evidence.notes and not evidence.count(Setting.HEADING) else 1)

    def _breadth(self, evidence: Evidence) -> float:
        counts: dict[Setting, float] = {setting: len(origins) for setting, origins in evidence.origins.items()}
        if folders := evidence.origins.get(Setting.FOLDER):
            # A folder that only has the phrase in its name is less surely its own.
            counts[Setting.FOLDER] = sum(
                len(self._folders[folder]) * (1 if folder in evidence.named_wholly else 0.3) for folder in folders
            )
        return sum(_SETTING_WEIGHTS.get(setting, 0) * _saturated(count) for setting, count in counts.items())

    def _distinctness(self, evidence: Evidence) -> float:
        """A score factor for how much a phrase looks like a name: near 0 for ordinary words, about 1 for a name."""
        language, words = self._language, evidence.words
        has_folder = bool(self.own_folder_size(evidence))
        if _is_no_name(words, has_folder=has_folder):
            return 0
        distinctive = [word for word in words if not _is_housekeeping(word) and not language.is_stop_word(word)]
        if not distinctive:
            names_notes = has_folder or evidence.count(Setting.FILE_NAME) > 2
            return _HOUSEKEEPING_SHARE if len(words) > 1 and names_notes and evidence.discussed else 0
        if len(words) == 1:
            return self._distinctness_of_a_word(evidence)
        rarity, capitals = max(map(self._rarity, distinctive)), self._capitals(evidence)
        share = 1.0
        if not has_folder:
            share = _HOUSEKEEPING_SHARE ** (_is_housekeeping(words[-1]) + _is_housekeeping(words[0]) / 2)
            share *= _VAGUE_SHARE if language.is_stop_word(words[0]) and capitals < 0.5 else 1
        return share * (0.8 + 0.3 * rarity) * (0.75 + 0.5 * capitals)

    def _distinctness_of_a_word(self, evidence: Evidence) -> float:
        [word] = evidence.words
        worth = math.pow(self._rarity(word), _RARITY_POWER) * (0.3 + 0.7 * self._capitals(evidence))
        is_short = len(word) <= 3 and not is_cjk(word)
        worth *= _SHORT_SHARE if is_short else _LISTED_SHARE if self._zipf(word) else 1
        return max(worth, _FOLDER_FLOOR * (0.5 + self._rarity(word)) * _saturated(self.own_folder_size(evidence)))


def _is_no_name(words: tuple[str, ...], *, has_folder: bool) -> bool:
    calendar = [word for word in words if is_weekday(word) or month_named(word)]
    # Many short words abbreviate a month in some language.
    is_dated = len(calendar) == len(words) or (not has_folder and any(len(w) > 3 or is_cjk(w) for w in calendar))
    if is_dated or "".join(words) in KINDS_OF_WORK or _DATE_PATTERN.search(" ".join(words)):
        return True
    return all(singular(word) in KINDS_OF_WORK or _SERIAL.fullmatch(word) for word in words)


def _is_housekeeping(word: str) -> bool:
    return word in HOUSEKEEPING or singular(word) in HOUSEKEEPING


def _saturated(count: float) -> float:
    """Scale a count to below 1, with diminishing returns: 1 gives 0.33, and 8 gives 0.8."""
    return count / (count + 2)


def _wholeness(evidence: Evidence) -> float:
    """A score factor that is low if a phrase is usually beside the same word, as "York" is in "New York"."""
    return 1 - 0.9 * (max(evidence.neighbours.values(), default=0) / evidence.uses) ** 2
