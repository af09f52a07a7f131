"""Search an open vault, and keep its text indexes and embeddings up to date."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pmm_desktop.agents.pmm import dialect_named
from pmm_desktop.files.documents import Document
from pmm_desktop.models.catalog import Model, ModelError, installation_stamp, installed_model
from pmm_desktop.problems import Stage, finish
from pmm_desktop.search.hits import Answer
from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.past import past_basis, past_groups
from pmm_desktop.search.search import Search
from pmm_desktop.search.vectors import erase_vectors
from pmm_desktop.storage.index import digest
from pmm_desktop.subjects.of_vault import last_subjects, subjects_basis
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.words import spaced
from pmm_desktop.vault.cache import Slices, cached, cached_per_note
from pmm_desktop.vault.vault import Vault, every_branch

if TYPE_CHECKING:  # It is slow to import, and large.
    from pmm_desktop.search.meaning import Meaning

#: A script has up to this many new texts encoded before its answer. That takes seconds, not minutes.
_MOST_ENCODED_ON_DEMAND = 1000
#: The window's worker answers nothing meanwhile.
_MOST_ENCODED_AFTER_A_SAVE = 60


def answer(vault: Vault, query: str, limit: int | None, *, history: bool, waits_for_past: bool = True) -> Answer:
    """Search by words, and by meaning if a model is installed. If the model fails, the answer's note says so.

    If the query needs history that isn't indexed yet, `waits_for_past=False` returns early with `awaits_history` set.
    """
    ask = _asking(vault, query, limit, history, waits_for_past=waits_for_past)
    try:
        meaning = _meaning(vault)
        note = _catch_up(meaning, _MOST_ENCODED_ON_DEMAND) if meaning and not vault.loader.is_live else ""
        return replace(ask(meaning=meaning), note=note)
    except ModelError as error:
        return replace(ask(), note=f"{error} This search went by words alone.")


def answer_by_words(vault: Vault, query: str, limit: int, *, history: bool) -> Answer:
    """Answer a query without a model. A search of many vaults uses this, as a model is slow to load."""
    return _asking(vault, query, limit, history, waits_for_past=True)()


def completions(vault: Vault) -> list[str]:
    """The keywords and filters that the search box suggests for this vault, such as "deep" and "in FILE"."""
    vault.need(Stage.FILES)
    files = (dialect_named(path) or (f'"{path}"' if " " in path else path) for path in vault.documents)
    names = {name for note in vault.documents.values() for name in _attributions_in(vault, note)}
    filters = [*(f"by {name}" for name in sorted(names)), *(f"in {file}" for file in files)]
    return ["deep", "dump", "since ", "before ", *filters]


def present_index(vault: Vault) -> TextIndex:
    """The text index of the notes as they are now, brought up to date."""
    vault.need(Stage.FILES)
    _index_present(vault)
    finish(_update_present(vault))  # Another process may have changed the index since.
    return _present(vault)


def past_index(vault: Vault) -> TextIndex:
    """The up-to-date text index of commit messages and of text gone from the notes, on any branch or in snapshots."""
    vault.need(Stage.HISTORY)
    finish(_update_past(vault, _index_past(vault)))  # Another process may have changed the index since.
    return _past(vault)


def encode(vault: Vault, *, in_background: bool = False) -> None:
    """Compute the embeddings of new text, for semantic search. If no model is installed, erase the old ones instead."""
    vault.need(Stage.FILES)
    _encode(vault, in_background=in_background)


def model_at_hand(_vault: Vault) -> object:
    """Return a cache key that changes when a model is installed or removed."""
    return installation_stamp()


def same_in_meaning(vault: Vault, sentence: str) -> Passage | None:
    """Return the line of today's notes that says what `sentence` says. None if there is none, or no working model."""
    with suppress(ModelError):
        if meaning := _meaning(vault):
            _catch_up(meaning, _MOST_ENCODED_AFTER_A_SAVE if vault.loader.is_live else _MOST_ENCODED_ON_DEMAND)
            index = present_index(vault)
            with index.reading():
                return meaning.same_as(sentence, index)
    return None


def _asking(vault: Vault, query: str, limit: int | None, history: bool, waits_for_past: bool) -> Callable[..., Answer]:
    def past() -> TextIndex | None:
        is_ready = Stage.HISTORY in vault.loader.reached and _index_past.is_ready(vault)
        return past_index(vault) if waits_for_past or is_ready else None

    present_index(vault)
    return partial(_search(vault).ask, query, limit, past, history=history, aliases=_aliases(vault))


def _catch_up(meaning: "Meaning", most: int) -> str:
    if meaning.backlog(most + 1) <= most:
        finish(meaning.encode(in_background=False))
        return ""
    left = count(meaning.progress.total - meaning.progress.done, "file")
    return f"Search by meaning has yet to encode {left}. Run pmm index, or open the vault in the window."


@cached()
def _present(vault: Vault) -> TextIndex:
    return TextIndex(vault.index, "present")


@cached()
def _past(vault: Vault) -> TextIndex:
    return TextIndex(vault.index, "past")


@cached(Stage.HISTORY)
def _search(vault: Vault) -> Search:
    return Search(_present(vault), vault)


@cached(Stage.FILES)
def _index_present(vault: Vault) -> Slices[None]:
    yield from _update_present(vault)


def _update_present(vault: Vault) -> Slices[None]:
    search = _search(vault)
    return _present(vault).update(search.basis, search.groups)


@cached(Stage.HISTORY, every_branch)
def _index_past(vault: Vault) -> Slices[str]:
    """Update the index of past text, and return a digest of the history and settings that it was made from."""
    yield from vault.history.read_between_commits()
    yield from vault.history.read_other_branches()
    basis = digest((past_basis(vault.history, vault.tree), sorted(vault.config.inactive)))
    yield from _update_past(vault, basis)
    vault.loader.check_snapshots()
    return basis


def _update_past(vault: Vault, basis: str) -> Slices[None]:
    history, config = vault.history, vault.config
    return _past(vault).update(basis, lambda: past_groups(history, vault.tree.entry_ids(), config.is_active))


@cached(Stage.FILES, model_at_hand)
def _encode(vault: Vault, *, in_background: bool) -> Slices[None]:
    if meaning := _meaning(vault):
        yield from meaning.encode(in_background=in_background)
    else:
        erase_vectors(vault.index)


def _meaning(vault: Vault) -> "Meaning | None":
    if meaning := _meaning_by(vault, installed_model()):
        meaning.take_in(_search(vault).documents)
    return meaning


@cached()
def _meaning_by(vault: Vault, model: Model | None) -> "Meaning | None":
    if not model:
        return None
    from pmm_desktop.search.meaning import Meaning

    return Meaning(vault.index, model)


@cached(subjects_basis)
def _aliases(vault: Vault) -> list[list[str]]:
    """Return synonyms for search: the names of each subject that has several, including its note's declared aliases."""
    names = {spaced(subject.name): list(subject.spellings) for subject in last_subjects(vault).all}
    for path, document in vault.documents.items():
        if declared := document.names.declared:
            names.get(spaced(PurePosixPath(path).stem), []).extend(declared)
    distinct = (list(dict.fromkeys(filter(None, map(spaced, spellings)))) for spellings in names.values())
    return [spellings for spellings in distinct if len(spellings) > 1]


@cached_per_note
def _attributions_in(_vault: Vault, note: Document) -> tuple[str, ...]:
    return tuple({name for entry in note.entries for name in entry.attributions})
