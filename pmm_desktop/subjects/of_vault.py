"""The subjects of an open vault, cached in its index until the notes, commits or corrections change."""

from difflib import get_close_matches

from msgspec import Struct

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.files.documents import Document
from pmm_desktop.history.work import Work, without_stock_prefixes, work_in
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.storage.index import CacheTable, Index, digest
from pmm_desktop.subjects.corrections import corrected, corrections_in
from pmm_desktop.subjects.discovery import discover
from pmm_desktop.subjects.locating import locate
from pmm_desktop.subjects.model import Name, Subject, Subjects
from pmm_desktop.vault.cache import Slices, cached
from pmm_desktop.vault.vault import Vault


class _Discovered(Struct, frozen=True):
    """The subject names found in a vault, before the user's corrections. Cached separately, as finding them is slow."""

    basis: str
    names: list[Name]


class _Store:
    def __init__(self, index: Index) -> None:
        self.names = CacheTable(index, "subject names", _Discovered)
        self.subjects = CacheTable(index, "subjects", Subjects)
        self.latest = self.subjects.get("") or Subjects()


def last_subjects(vault: Vault) -> Subjects:
    """The cached subjects, which may be older than the latest edits. This never recomputes them."""
    return _store(vault).latest


def subjects_basis(vault: Vault) -> str:
    """A hash of the notes, commits and corrections behind the cached subjects, for cache keys. Empty if no cache."""
    return last_subjects(vault).basis


@cached(Stage.HISTORY)
def find_subjects(vault: Vault) -> Slices[Subjects]:
    """Find the subjects in the notes and commits loaded so far, or reuse the cached ones if nothing has changed."""
    store, documents, layout = _store(vault), _own_notes(vault), vault.layout
    work, corrections = commits_on_notes(vault), corrections_in(vault.settings)
    files = [(path, note.blob, note.role) for path, note in documents.items()]
    names_basis = digest((files, [done.id for done in work], layout.name, layout.agent.id))
    if (basis := digest((names_basis, corrections))) != store.latest.basis:
        discovered, work = store.names.get(""), without_stock_prefixes(work)
        if not discovered or discovered.basis != names_basis:
            discovered = _Discovered(names_basis, (yield from discover(documents, work, layout)))
            store.names.put("", discovered)
        store.latest = Subjects((yield from locate(corrected(discovered.names, corrections), documents, work)), basis)
        store.subjects.put("", store.latest)
    return store.latest


def current_subjects(vault: Vault) -> Subjects:
    """The vault's up-to-date subjects. The window's worker process gets the cached subjects, if any, even if stale."""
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
    steps = vault.history.log.committed
    on_notes = [
        step for step in steps if step.is_in_git and not (step.deltas and all(is_outside(d.path) for d in step.deltas))
    ]
    return work_in(on_notes, _own_notes(vault))


def _own_notes(vault: Vault) -> dict[str, Document]:
    """Instruction files say how to work, and their paths where the project lies. Neither tells what it is about."""
    documents = vault.documents
    return (
        {path: note for path, note in documents.items() if not is_outside(path)} if vault.layout.outside else documents
    )


@cached()
def _store(vault: Vault) -> _Store:
    return _Store(vault.index)
