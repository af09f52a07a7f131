"""The subjects of an open vault."""

from difflib import get_close_matches

from pmm_desktop.history.work import Work, work_in
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.subjects.corrections import corrections_in
from pmm_desktop.subjects.finder import SubjectFinder
from pmm_desktop.subjects.model import Subject, Subjects
from pmm_desktop.vault.cache import Slices, cached
from pmm_desktop.vault.vault import Vault


def last_subjects(vault: Vault) -> Subjects:
    """The subjects as any process last found them, which may be before the last save. Nothing is worked out."""
    return _finder(vault).latest


def subjects_basis(vault: Vault) -> str:
    """An input for `cached` that changes whenever the subjects are found again. Empty if they never were."""
    return last_subjects(vault).basis


@cached(Stage.HISTORY)
def find_subjects(vault: Vault) -> Slices[Subjects]:
    """The subjects of the notes and commits that have been read."""
    finder = _finder(vault)
    yield from finder.update(vault.documents, commits_on_notes(vault), vault.layout, corrections_in(vault.settings))
    return finder.latest


def current_subjects(vault: Vault) -> Subjects:
    """Fresh subjects for a script. The window takes the last ones found, and renews them in a quiet moment."""
    vault.need_wanted_history()
    if vault.loader.is_live and subjects_basis(vault):
        return last_subjects(vault)
    return find_subjects(vault)


def all_subjects(vault: Vault) -> list[Subject]:
    """The current subjects, the most important first."""
    return current_subjects(vault).all


def subject_named(vault: Vault, name: str) -> Subject:
    """The subject with this name or alias. The error for an unknown name suggests a similar one."""
    subjects = current_subjects(vault)
    if subject := subjects.named(name):
        return subject
    names = {subject.name.lower(): subject.name for subject in subjects.all}
    near = [known for known in names if name.lower() in known] or get_close_matches(name.lower(), names)
    raise PmmError(f"No subject is called “{name}”." + (f" Did you mean “{names[near[0]]}”?" if near else ""))


@cached(Stage.HISTORY)
def commits_on_notes(vault: Vault) -> list[Work]:
    history = vault.history
    return work_in(history.log.committed if history.has_commits else [], vault.documents)


@cached()
def _finder(vault: Vault) -> SubjectFinder:
    return SubjectFinder(vault.index)
