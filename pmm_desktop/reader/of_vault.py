"""Gather the data for the Overview page from an open vault."""

from collections import Counter

from pmm_desktop.agents.agent import Role
from pmm_desktop.context.of_vault import at_the_start, vault_use
from pmm_desktop.graph.of_vault import nodes_of_subjects
from pmm_desktop.problems import Stage
from pmm_desktop.reader.overview import LoadedFile, Overview, subject_row
from pmm_desktop.subjects.of_vault import last_subjects
from pmm_desktop.vault.vault import Vault


def overview(vault: Vault) -> Overview:
    """The data for the Overview page: a summary of the files and the agent's use of them, and the cached subjects."""
    vault.need(Stage.FILES)
    subjects, nodes = last_subjects(vault), nodes_of_subjects(vault)
    notes, span = vault.documents.values(), subjects.span
    roles = Counter(note.role for note in notes)
    given = at_the_start(vault)
    loaded = [LoadedFile(one.file.path, one.name, one.file.unloaded) for one in given if one.file]
    rows = [subject_row(subject, span, nodes) for subject in subjects.all]
    return Overview(
        roles={role: roles[role] for role in Role if roles[role]},
        loaded=loaded,
        tokens=sum(one.tokens for one in given),
        subjects=rows if subjects.basis else None,
        use=vault_use(vault),
    )
