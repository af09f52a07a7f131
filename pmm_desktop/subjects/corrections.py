"""The user's corrections of subjects (rename, merge, retype, dismiss): recording one, and applying them all."""

from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.files.settings import Correction, Settings
from pmm_desktop.problems import PmmError
from pmm_desktop.subjects.model import Name, SubjectKind, key_of

#: The weight of a subject that only the user has named.
_USERS_WEIGHT = 0.5


def corrections_in(settings: Settings) -> list[Correction]:
    """Return the user's edits to subjects: explicit ones, project keywords (as aliases) and dismissed suggestions."""
    corrections = []
    for project in settings.projects:
        if project.keywords:
            # Names are matched without their punctuation, so a keyword such as C++ would match every C.
            aliases = tuple(keyword for keyword in project.keywords if len(key_of(keyword)) > 1)
            corrections.append(Correction(project.name, aliases, SubjectKind.PROJECT))
    corrections += [Correction(phrase, dismissed=True) for phrase in settings.emerging.dismissed]
    return [*corrections, *settings.subjects]


def corrected(names: list[Name], corrections: list[Correction]) -> list[Name]:
    """Apply the user's corrections to the subjects found, and sort by weight.

    A correction merges or dismisses all the subjects that share a name or alias with it.
    """
    for correction in filter(lambda correction: key_of(correction.name), corrections):
        meant = [name for name in names if _keys(correction) & set(map(key_of, name.spellings))]
        names = [name for name in names if name not in meant]
        if not correction.dismissed:
            names.append(_merged(correction, meant))
    return sorted(names, key=lambda name: -name.weight)


def renamed(settings: Settings, subject: Name, name: str) -> Settings:
    """The settings with a subject renamed. Giving it another subject's name merges the two."""
    if not key_of(name):
        raise PmmError("A subject's name needs a letter or a digit.")
    return _with(settings, Correction(name.strip(), subject.spellings))


def merged(settings: Settings, subject: Name, into: Name) -> Settings:
    if subject.id == into.id:
        raise PmmError(f"“{subject.name}” can't be merged into itself.")
    return _with(settings, Correction(into.name, (*into.aliases, *subject.spellings), into.kind))


def retyped(settings: Settings, subject: Name, kind: SubjectKind) -> Settings:
    return _with(settings, Correction(subject.name, subject.aliases, kind))


def described(settings: Settings, subject: Name, name: str, kind: str, description: str) -> Settings:
    """The settings with a subject's name, kind and description changed. An empty one stays as it is."""
    return _with(settings, Correction(name or subject.name, subject.spellings, kind, description=description))


def dismissed(settings: Settings, subject: Name) -> Settings:
    return _with(settings, Correction(subject.name, subject.aliases, dismissed=True))


def _with(settings: Settings, new: Correction) -> Settings:
    """Return `settings` with `new` replacing its subject's earlier corrections, and inheriting what they said."""
    earlier = [old for old in settings.subjects if _keys(old) & _keys(new)]
    aliases = _others(new.name, *(name for old in earlier for name in (old.name, *old.aliases)), *new.aliases)
    kind = next((one.kind for one in (new, *earlier) if one.kind), "")
    description = next((one.description for one in (new, *earlier) if one.description), "")
    new = replace(new, aliases=(*aliases,), kind=kind, description=description)
    return replace(settings, subjects=(*(old for old in settings.subjects if old not in earlier), new))


def _merged(correction: Correction, meant: list[Name]) -> Name:
    meant = sorted(meant, key=lambda name: (name.id != key_of(correction.name), -name.weight))
    return Name(
        correction.name,
        SubjectKind(correction.kind.lower() or (meant[0].kind if meant else SubjectKind.PROJECT)),
        sum(name.weight for name in meant) or _USERS_WEIGHT,
        (*_others(correction.name, *correction.aliases, *(spelling for name in meant for spelling in name.spellings)),),
        (*dict.fromkeys(member for name in meant for member in name.members),),
        is_certain=True,
        description=correction.description,
    )


def _keys(correction: Correction) -> set[str]:
    return set(map(key_of, (correction.name, *correction.aliases))) - {""}


def _others(name: str, *spellings: str) -> Iterator[str]:
    seen = {"", key_of(name)}
    for spelling in spellings:
        if (key := key_of(spelling)) not in seen:
            seen.add(key)
            yield spelling
