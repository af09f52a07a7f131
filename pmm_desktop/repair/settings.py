"""Change a vault's settings: correct a subject, accept or dismiss a suggested project, or always search history.

Each function that writes `.pmm-desktop.toml` returns the settings before and after, for Undo.
"""

from collections.abc import Callable
from functools import partial

from pmm_desktop.agents.pmm_config import with_automatic_recall
from pmm_desktop.files.settings import FILE_NAME, Pocket, Settings, decode_settings, read_settings
from pmm_desktop.graph.attention import promotion
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.lines import Lines, lines_of
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.subjects import corrections
from pmm_desktop.subjects.model import Subject, SubjectKind
from pmm_desktop.subjects.of_vault import subject_named
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.entry import Dialect
from pmm_desktop.vault.vault import Vault

SettingsChange = tuple[Settings, Settings]


def settings(vault: Vault) -> Settings:
    """Return the settings as they are on disk now. Raises PmmError if the file is broken."""
    return read_settings(vault.root)


def rename_subject(vault: Vault, name: str, new_name: str) -> SettingsChange:
    return _correct(vault, name, partial(corrections.renamed, name=new_name))


def merge_subjects(vault: Vault, name: str, into: str) -> SettingsChange:
    return _correct(vault, name, partial(corrections.merged, into=subject_named(vault, into)))


def retype_subject(vault: Vault, name: str, kind: SubjectKind) -> SettingsChange:
    return _correct(vault, name, partial(corrections.retyped, kind=kind))


def dismiss_subject(vault: Vault, name: str) -> SettingsChange:
    return _correct(vault, name, corrections.dismissed)


def promote(vault: Vault, phrase: str, pocket: Pocket) -> SettingsChange:
    before = settings(vault)
    return replace_settings(vault, before, promotion.promoted(before, phrase, pocket))


def dismiss_phrase(vault: Vault, phrase: str) -> SettingsChange:
    before = settings(vault)
    return replace_settings(vault, before, promotion.dismissed(before, phrase))


def replace_settings(vault: Vault, before: Settings, after: Settings) -> SettingsChange:
    """Write the settings `after`. Raises PmmError if the file no longer holds the settings `before`."""
    writer = writer_of(vault)
    found = writer.read(FILE_NAME)
    if decode_settings(to_text(found or b"")) != before:
        raise PmmError(f"{FILE_NAME} was edited in the meantime, so it is left as it is.")
    writer.apply_without_undo([FileEdit(FILE_NAME, found, settings_bytes(found, after))])
    return before, after


def settings_bytes(found: bytes | None, new: Settings) -> bytes:
    """Return the settings file `found`, edited to hold the settings `new`. The other lines keep their bytes."""
    from pmm_desktop.files.settings_writer import with_settings  # Few runs need tomlkit, which is slow to import.

    text = to_text(found or b"")
    return Lines.of(found or b"").rewritten(0, lines_of(text), lines_of(with_settings(text, new))).data


def always_recall(vault: Vault) -> None:
    """Save the user's choice that searches should fall back on history automatically.

    It goes in Poor Man's Memory's config.md if that is set to prompt, and otherwise in the app's preferences.
    """
    vault.need(Stage.FILES)
    path = next((note.path for note in vault.documents.values() if note.dialect is Dialect.CONFIG), "")
    writer = writer_of(vault)
    if (found := writer.read(path) if path else None) and (changed := with_automatic_recall(found)):
        writer.apply_without_undo([FileEdit(path, found, changed)])
    else:
        update_preferences(lambda stored: stored.with_vault(vault.root, always_recall=True))


def _correct(vault: Vault, name: str, correct: Callable[[Settings, Subject], Settings]) -> SettingsChange:
    before = settings(vault)
    return replace_settings(vault, before, correct(before, subject_named(vault, name)))
