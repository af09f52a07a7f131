"""Find a vault's subjects: the names that it declares outright, and the recurring phrases that score best as names."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Generator, Mapping

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.layout import Layout
from pmm_desktop.history.work import Work
from pmm_desktop.problems import Progress
from pmm_desktop.subjects.choosing import Candidate, Choice
from pmm_desktop.subjects.common_words import KNOWN_TOOLS
from pmm_desktop.subjects.declarations import Declared, declared_by_commits, declared_by_pmm, declared_in
from pmm_desktop.subjects.evidence import Evidence, gather_evidence
from pmm_desktop.subjects.model import WORKING, Name, SubjectKind, key_of
from pmm_desktop.subjects.ranking import Ranking
from pmm_desktop.subjects.sources import Setting, folders_of, passages_of
from pmm_desktop.text.tokens import simplified
from pmm_desktop.text.words import words

#: A vault has room for this many projects and topics, and for one more with every few notes, up to a limit.
_FEWEST = 8
_NOTES_FOR_ANOTHER = 4
_MOST = 36
_MOST_CONSIDERED = 600
#: A score below this is chance, and so is one below this share of the best.
_LEAST_SCORE = 0.04
_LEAST_SHARE = 0.02
_PLACES_IF_IN_USE = 3
#: For a name that the vault lists as a project, person or tool, or that is a well-known tool's.
_DECLARED_BOOST = 2.0
#: A person or a tool weighs less than a project that is named as often.
_PERSON_OR_TOOL_SHARE = 0.25
#: The weight of the owner, of whom a vault says little by name.
_OWNERS_WEIGHT = 0.3
#: The weight of PMM's best-connected topic. Where a vault has journals too, the projects in those lead.
_PMMS_SHARE = 0.5
_NOTES_OF_A_PROJECT = 3
#: A subject with less activity than this, about two days of commits to its notes, is a topic and no project.
_ACTIVITY_OF_A_PROJECT = 0.4
_PHRASES_IN_A_SLICE = 400


def discover(
    documents: Mapping[str, Document], work: list[Work], layout: Layout
) -> Generator[Progress, None, list[Name]]:
    """Find a vault's subjects, as `Name` records with the most important first. Yields progress meanwhile."""
    if layout.agent.is_note_app:  # Its commits are backups, and tell nothing of the work.
        work = []
    declared = [*declared_by_pmm(documents), *declared_by_commits(work)]
    for note in documents.values():
        declared += declared_in(note)
        yield WORKING
    kinds = _kinds_declared(declared)
    found, language = yield from gather_evidence(passages_of(documents, work), kinds)
    notes = [note for note in documents.values() if note.role is not Role.GENERATED]
    ranking = Ranking(language, folders_of(notes), _edit_days(work))
    kinds |= _known_tools(found, kinds, ranking)
    certain = [one for one in declared if one.is_certain and key_of(one.name) not in ("", key_of(layout.name))]
    scores = yield from _scores(_unsettled(found, certain, layout), kinds, ranking)
    choice = Choice(min(_MOST, _FEWEST + len(notes) // _NOTES_FOR_ANOTHER))
    for rank, key in enumerate(sorted(scores, key=lambda key: (-scores[key], key))):
        if rank < _MOST_CONSIDERED or key in kinds:
            kind = kinds.get(key) or _kind_of(found[key], ranking)
            is_ordinary = key not in kinds and ranking.is_ordinary(found[key])
            choice.consider(Candidate(key, found[key], scores[key], kind, is_ordinary))
            yield WORKING
    names = {name.id: name for name in _names_declared(certain, found)}
    for name in _names_chosen(choice.chosen):
        stated = names.get(name.id)
        names[name.id] = replace(stated, kind=name.kind, weight=max(name.weight, stated.weight)) if stated else name
    return sorted(names.values(), key=lambda name: -name.weight)


def _known_tools(
    found: Mapping[str, Evidence], kinds: Mapping[str, SubjectKind], ranking: Ranking
) -> dict[str, SubjectKind]:
    tools = (key for key in KNOWN_TOOLS if key in found and ranking.is_known_tool(found[key]))
    return {
        key: SubjectKind.PROJECT if ranking.own_folder_size(found[key]) >= _NOTES_OF_A_PROJECT else SubjectKind.TOOL
        for key in tools
        if kinds.get(key) is not SubjectKind.PROJECT
    }


def _unsettled(found: Mapping[str, Evidence], certain: list[Declared], layout: Layout) -> dict[str, Evidence]:
    """Return the phrases in `found` that still need scoring to decide whether they are subjects, such as projects.

    Left out are the vault's own name, subjects whose kind is already known, and phrases starting with a person's name.
    A name that is only a node of PMM's graph stays in, since ranking may show it to be a project.
    """
    settled = [stated for stated in certain if stated.members or stated.kind is not SubjectKind.TOPIC]
    taken = {key_of(name) for stated in settled for name in (stated.name, *stated.aliases)}
    taken |= {key_of(layout.name), key_of(layout.root.name)}
    taken |= set(map(simplified, taken))
    people = {word for stated in certain if stated.kind is SubjectKind.PERSON for word in words(stated.name)}
    return {key: evidence for key, evidence in found.items() if key not in taken and evidence.words[0] not in people}


def _scores(
    found: Mapping[str, Evidence], declared: Container[str], ranking: Ranking
) -> Generator[Progress, None, dict[str, float]]:
    """Score the phrases and drop low scorers, except `declared` names used in 3 or more notes, folders or commits."""
    scores, in_use = {}, set()
    for number, (key, evidence) in enumerate(found.items()):
        scores[key] = ranking.score(evidence) * (_DECLARED_BOOST if key in declared else 1)
        if key in declared and scores[key] and len(set[str]().union(*evidence.origins.values())) >= _PLACES_IF_IN_USE:
            in_use.add(key)
        if number % _PHRASES_IN_A_SLICE == 0:
            yield WORKING
    least = max(_LEAST_SCORE, _LEAST_SHARE * max(scores.values(), default=0))
    return {key: max(score, least) for key, score in scores.items() if score >= least or key in in_use}


def _kinds_declared(declared: list[Declared]) -> dict[str, SubjectKind]:
    votes: dict[str, Counter[SubjectKind]] = defaultdict(Counter)
    for stated in declared:
        if stated.kind is not SubjectKind.TOPIC:
            votes[key_of(stated.name)][stated.kind] += 1
        if stated.kind is SubjectKind.PERSON and 1 < len(parts := re.split("[ -]", stated.name)) <= 3:
            votes[key_of(parts[0])][stated.kind] += 1
    return {form: counted.most_common(1)[0][0] for key, counted in votes.items() for form in (key, simplified(key))}


def _edit_days(work: list[Work]) -> dict[str, set[str]]:
    days = defaultdict(set)
    for done in work:
        for path in done.notes:
            days[path].add(done.day)
    return days


def _kind_of(evidence: Evidence, ranking: Ranking) -> SubjectKind:
    # A skill that has led to no notes and headed no journal was only installed or used.
    traces = (Setting.FOLDER, Setting.FILE_NAME, Setting.HEADING, Setting.LOADED_HEADING)
    if evidence.origins.get(Setting.STOCK, set()) & evidence.named_wholly and not any(map(evidence.count, traces)):
        return SubjectKind.TOOL
    is_worked_on = ranking.activity(evidence) >= _ACTIVITY_OF_A_PROJECT and not ranking.is_routine(evidence)
    return SubjectKind.PROJECT if is_worked_on else SubjectKind.TOPIC


def _names_chosen(chosen: list[Candidate]) -> list[Name]:
    names, scores = [], [new.score * (1 if new.kind.gathers_notes else _PERSON_OR_TOOL_SHARE) for new in chosen]
    for new, score in zip(chosen, scores, strict=True):
        name = KNOWN_TOOLS[new.key] if new.kind is SubjectKind.TOOL and new.key in KNOWN_TOOLS else new.spelling
        names.append(Name(name, new.kind, score / max(scores), tuple(new.aliases), is_ordinary=new.is_ordinary))
    return names


def _names_declared(certain: list[Declared], found: Mapping[str, Evidence]) -> list[Name]:
    most_ties, names = max((stated.relationships for stated in certain), default=0), []
    for stated in certain:
        aliases = stated.aliases
        first_name = stated.name.split()[0]
        if stated.kind is SubjectKind.PERSON and " " in stated.name and key_of(first_name) in found:
            aliases = (*aliases, first_name)
        share = _PMMS_SHARE if stated.kind is SubjectKind.TOPIC else _PMMS_SHARE / 2
        weight = share * (stated.relationships + 1) / (most_ties + 1) if most_ties else _OWNERS_WEIGHT
        names.append(Name(stated.name, stated.kind, weight, aliases, stated.members, is_certain=True))
    return names
