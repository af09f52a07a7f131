"""For an open vault: which lines the agent loads, how full each loaded file is, and which notes it reads."""

from typing import Any

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.limits import Allowance, Unloaded, total_of
from pmm_desktop.context.budget import Budget
from pmm_desktop.context.budgeting import measured
from pmm_desktop.context.counting_use import UseCounter
from pmm_desktop.context.use import VaultUse
from pmm_desktop.history.sessions.report import sessions_report
from pmm_desktop.problems import Stage
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.vault import Vault


def budget(vault: Vault) -> Budget:
    """Measure each file that the agent loads at start against its limit, section by section."""
    vault.need(Stage.FILES)
    loaded = [document for document in vault.documents.values() if document.role is Role.LOADED]
    limits = {document.path: allowance_of(vault, document.path) for document in loaded}
    unreadable = [refusal for refusal in vault.listing.refusals if vault.role(refusal.file) is Role.LOADED]
    files = [measured(note, limits[note.path], unloaded_lines(vault).get(note.path)) for note in loaded]
    files.sort(key=lambda file: (not file.is_cut, -file.usage.share, -file.usage.used))
    return Budget(files, total_of(limits.values()), vault_use(vault), unreadable)


def budget_json(vault: Vault) -> dict[str, Any]:
    """Return the JSON of `pmm budget`."""
    found = budget(vault)
    files: list[dict[str, Any]] = [
        {
            "file": file.path,
            "used": file.usage.used,
            "limit": file.usage.limit,
            "unit": file.usage.unit,
            "unloaded": [[file.unloaded.first, file.unloaded.last]] if file.unloaded else [],
            "sections": [{"title": part.title, "line": part.line, "used": part.used} for part in file.sections],
        }
        for file in found.files
    ]
    unmeasured: dict[str, Any] = {"used": None, "limit": None, "unit": None, "unloaded": [], "sections": []}
    files += [{"file": problem.file, **unmeasured, "unreadable": problem.message} for problem in found.unreadable]
    never_read = [note.path for note in found.use.never_read] if found.use else None
    return {"agent": vault.layout.agent.id, "files": files, "total": found.total, "neverRead": never_read}


def sessions_json(vault: Vault) -> dict[str, Any]:
    """Return the JSON of `pmm sessions`: the agent's sessions that used the vault, from its transcripts."""
    vault.need(Stage.FILES)
    return {"sessions": sessions_report(vault.transcripts.kept)}


@cached(Stage.FILES)
def unloaded_lines(vault: Vault) -> dict[str, Unloaded]:
    """Return, for each loaded file that is cut short, the lines that never reach the agent."""
    return vault.layout.agent.unloaded(vault.documents, vault.text_of)


@cached(Stage.FILES)
def allowances(vault: Vault) -> dict[str, Allowance]:
    """Return, by path, the size limit of each file that the agent loads at start, and the lines counted against it."""
    return vault.layout.agent.allowances(vault.documents, vault.text_of)


def allowance_of(vault: Vault, path: str) -> Allowance:
    return allowances(vault).get(path) or Allowance(vault.layout.agent.counted_lines(vault.text_of(path)))


@cached(Stage.FILES)
def use_counter(vault: Vault) -> UseCounter | None:
    """Return a counter of how the agent has used each note, or None if no transcript shows it using the vault."""
    kept = vault.transcripts.kept
    return UseCounter(kept, vault.documents) if kept.accesses else None


@cached(Stage.FILES)
def vault_use(vault: Vault) -> VaultUse | None:
    """Return the notes that the agent reads most, and those it never reads. None if no transcript uses the vault."""
    counter = use_counter(vault)
    return counter.of_vault(link_resolver(vault, None)) if counter else None
