"""Gather the data for the Overview page from an open vault."""

from collections import Counter

from msgspec.structs import replace

from pmm_desktop.agents.agent import REMEMBERED, Role
from pmm_desktop.changes.removals import gone
from pmm_desktop.context.of_vault import unloaded_lines, vault_use
from pmm_desktop.findings.of_vault import checkup
from pmm_desktop.graph.of_vault import nodes_of_subjects
from pmm_desktop.probing import call_with_timeout
from pmm_desktop.problems import Stage
from pmm_desktop.reader.overview import Concerns, LoadedFile, Overview, subject_row
from pmm_desktop.subjects.of_vault import last_subjects
from pmm_desktop.vault.vault import Vault

#: Losses count as recent in the week up to the vault's last change.
_RECENT_SECONDS = 7 * 86_400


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


def concerns(vault: Vault) -> Concerns:
    vault.need(Stage.CHANGES)
    checked, stranding = checkup(vault), call_with_timeout(vault.layout.agent.stranding, vault.root)
    if not (last := vault.latest_work()):
        return Concerns(checked, 0, "", stranding)
    start = replace(last, timestamp=last.timestamp - _RECENT_SECONDS)
    recent = (removal for removal in gone(vault) if removal.change.revision.timestamp > start.timestamp)
    losses = sum(removal.counts_as_loss and removal.role in REMEMBERED for removal in recent)
    return Concerns(checked, losses, start.day, stranding)
