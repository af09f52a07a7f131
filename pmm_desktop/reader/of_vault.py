"""Gather the data for the Overview page from an open vault."""

from collections import Counter

from pmm_desktop.agents.agent import Role
from pmm_desktop.context.given import unloaded_lines
from pmm_desktop.context.of_vault import vault_use
from pmm_desktop.graph.of_vault import nodes_of_subjects
from pmm_desktop.problems import Stage
from pmm_desktop.reader.overview import LoadedFile, Overview, subject_row
from pmm_desktop.subjects.of_vault import last_subjects
from pmm_desktop.vault.vault import Vault


def overview(vault: Vault) -> Overview:
    """The data for the Overview page: a summary of the files and the agent's use of them, and the cached subjects."""
    vault.need(Stage.FILES)
    subjects, nodes, unloaded = last_subjects(vault), nodes_of_subjects(vault), unloaded_lines(vault)
    notes, span = vault.documents.values(), subjects.span
    roles = Counter(note.role for note in notes)
    loaded = [LoadedFile(note.path, note.size, unloaded.get(note.path)) for note in notes if note.role is Role.LOADED]
    rows = [subject_row(subject, span, nodes) for subject in subjects.all]
    return Overview(
        roles={role: roles[role] for role in Role if roles[role]},
        loaded=sorted(loaded, key=lambda file: -file.size),
        subjects=rows if subjects.basis else None,
        use=vault_use(vault),
    )
