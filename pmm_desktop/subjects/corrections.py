"""What the user has said of the subjects: making a correction, and applying them all."""

from collections.abc import Iterator

from msgspec.structs import replace

from pmm_desktop.files.settings import Correction, Settings
from pmm_desktop.problems import PmmError
from pmm_desktop.subjects.model import Name, SubjectKind, key_of

#: That of a subject which only the user has named.
_USERS_WEIGHT = 0.5


def corrections_in(settings: Settings) -> list[Correction]:
    """A project of the user's is a subject too, and a phrase dismissed from Emerging is none."""
    return [
        *(
            Correction(p.name, (*filter(_is_a_name, p.keywords),), SubjectKind.PROJECT)
            for p in settings.projects
            if p.keywords
        ),
        *(Correction(phrase, dismissed=True) for phrase in settings.emerging.dismissed),
        *settings.subjects,
    ]


def corrected(names: list[Name], corrections: list[Correction]) -> list[Name]:
    """Each correction replaces all the subjects that have one of its names. Weightiest first."""
    for correction in filter(lambda correction: key_of(correction.name), corrections):
        meant = [name for name in names if _keys(correction) & set(map(key_of, name.spellings))]
        names = [name for name in names if name not in meant]
        if not correction.dismissed:
            names.append(_merged(correction, meant))
    return sorted(names, key=lambda name: -name.weight)


def renamed(settings: Settings, subject: Name, name: str) -> Settings:
    """To give it another subject's name is to merge the two."""
    if not key_of(name):
        raise PmmError("A subject's name needs a letter or a digit.")
    return _with(settings, Correction(name.strip(), subject.spellings))


def merged(settings: Settings, subject: Name, into: Name) -> Settings:
    if subject.id == into.id:
        raise PmmError(f"“{subject.name}” can't be merged into itself.")
    return _with(settings, Correction(into.name, (*into.aliases, *subject.spellings), into.kind))


def retyped(settings: Settings, subject: Name, kind: SubjectKind) -> Settings:
    return _with(settings, Correction(subject.name, subject.aliases, kind))


def dismissed(settings: Settings, subject: Name) -> Settings:
    return _with(settings, Correction(subject.name, subject.aliases, dismissed=True))


def _with(settings: Settings, new: Correction) -> Settings:
    """It takes the place of the earlier corrections of the same subjects, and keeps what they said besides."""
    earlier = [old for old in settings.subjects if _keys(old) & _keys(new)]
    aliases = _others(new.name, *(name for old in earlier for name in (old.name, *old.aliases)), *new.aliases)
    new = replace(new, aliases=(*aliases,), kind=new.kind or next((old.kind for old in earlier if old.kind), ""))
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
    )


def _is_a_name(keyword: str) -> bool:
    """Names are matched without their punctuation, and C++ is not every C."""
    return len(key_of(keyword)) > 1


def _keys(correction: Correction) -> set[str]:
    return set(map(key_of, (correction.name, *correction.aliases))) - {""}


def _others(name: str, *spellings: str) -> Iterator[str]:
    """Those that are not the name, nor an earlier one spelled differently."""
    seen = {"", key_of(name)}
    for spelling in spellings:
        if (key := key_of(spelling)) not in seen:
            seen.add(key)
            yield spelling
