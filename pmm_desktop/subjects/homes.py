"""Assign a note to the one subject that it is most about, its "home". A note that fits no subject has none."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.subjects.mentions import Mentions
from pmm_desktop.subjects.model import Name

#: The score for a subject's name in a folder, a file name and a title. Filing says more than the text does.
_IN_FOLDER = 4.0
_IN_FILE_NAME = 3.0
_IN_TITLE = 1.8
#: For each doubling of the mentions in its text, and for being all that the text speaks of.
_IN_TEXT = 0.3
_DOMINANT = 1.2
#: This small power of a subject's weight breaks a tie between two that fit a note alike.
_WEIGHT_POWER = 0.03
#: A note needs this fit to belong to a subject, which takes more than a passing mention.
_LEAST_FIT = 1.0
#: A note that fits no subject joins the one that has this share of the notes in its folder.
_MAJORITY = 0.6
#: A journal belongs to a subject that has that same share of its mentions, and at least this many.
_A_DAYS_MENTIONS = 6


def homes_of(
    documents: Mapping[str, Document], mentions: Mapping[str, Mentions], names: Mapping[str, Name]
) -> dict[str, str]:
    """Map the path of a note to the id of its subject, best fit first. Notes with no subject are left out."""
    fits = {path: _fits(documents[path], mentioned, names) for path, mentioned in mentions.items()}
    best = {path: fit.most_common(1)[0] for path, fit in fits.items() if fit}
    homes = {path: id_ for path, (id_, fit) in sorted(best.items(), key=lambda pair: -pair[1][1]) if fit >= _LEAST_FIT}
    folders = defaultdict(list)
    for path in mentions:
        if "/" in path and not _is_about_everything(documents[path]):
            folders[path.rpartition("/")[0]].append(path)
    for paths in folders.values():
        for id_, notes in Counter(homes[path] for path in paths if path in homes).most_common(1):
            if notes >= _MAJORITY * len(paths) and names[id_].gathers_notes:
                homes |= {path: id_ for path in paths if path not in homes}
    return homes


def _fits(note: Document, mentions: Mentions, names: Mapping[str, Name]) -> Counter[str]:
    fits: dict[str, float] = defaultdict(float)
    # Each folder on the way down narrows the one above it.
    for depth, ids in enumerate(reversed(list(filter(None, mentions.in_folders)))):
        for id_ in ids:
            fits[id_] = max(fits[id_], _IN_FOLDER / (1 + depth))
    named = (mentions.filed_as, 2 * _IN_FOLDER), (mentions.in_file_name, _IN_FILE_NAME), (mentions.in_title, _IN_TITLE)
    for ids, worth in named:
        for id_ in dict.fromkeys(ids):
            fits[id_] += worth
    # A person or a tool is named in notes on every matter.
    counts = {id_: count for id_, count in mentions.in_text.items() if names[id_].gathers_notes or id_ in fits}
    total = sum(counts.values())
    for id_, count in counts.items():
        if not _is_about_everything(note) or (note.date and count >= max(_A_DAYS_MENTIONS, _MAJORITY * total)):
            fits[id_] += _IN_TEXT * math.log2(count) + _DOMINANT * count / (total + 1)
    return Counter({id_: fit * names[id_].weight ** _WEIGHT_POWER for id_, fit in fits.items()})


def _is_about_everything(note: Document) -> bool:
    """Whether a note covers many subjects by nature: a journal, a file loaded at start-up or one of PMM's files."""
    return note.is_pmm or note.role in (Role.JOURNAL, Role.LOADED)
