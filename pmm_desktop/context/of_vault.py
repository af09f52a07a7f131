"""For an open vault: which lines the agent loads, how full each loaded file is, and which notes it reads."""

from typing import Any

from msgspec.structs import replace

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.limits import Allowance, Unloaded
from pmm_desktop.context.budget import Budget
from pmm_desktop.context.budgeting import budget_of, budget_report
from pmm_desktop.context.counting_use import UseCounter
from pmm_desktop.context.use import VaultUse
from pmm_desktop.history.sessions.report import sessions_report
from pmm_desktop.problems import Stage
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.vault import Vault


def budget(vault: Vault) -> Budget:
    """Each loaded file, measured by section against its limit."""
    vault.need(Stage.FILES)
    loaded = [document for document in vault.documents.values() if document.role is Role.LOADED]
    limits = {document.path: allowance_of(vault, document.path) for document in loaded}
    unreadable = [refusal for refusal in vault.listing.refusals if vault.role(refusal.file) is Role.LOADED]
    return replace(budget_of(loaded, limits, unloaded_lines(vault)), use=vault_use(vault), unreadable=unreadable)


def budget_json(vault: Vault) -> dict[str, Any]:
    return budget_report(budget(vault), vault.layout.agent)


def sessions_json(vault: Vault) -> dict[str, Any]:
    """The agent's sessions that used the vault, from its transcripts."""
    vault.need(Stage.FILES)
    return {"sessions": sessions_report(vault.transcripts.kept)}


@cached(Stage.FILES)
def unloaded_lines(vault: Vault) -> dict[str, Unloaded]:
    """For each loaded file that is cut, the lines that never reach the agent."""
    return vault.layout.agent.unloaded(vault.documents, vault.text_of)


@cached(Stage.FILES)
def allowances(vault: Vault) -> dict[str, Allowance]:
    """For each loaded file that has a limit, its lines and that limit."""
    return vault.layout.agent.allowances(vault.documents, vault.text_of)


def allowance_of(vault: Vault, path: str) -> Allowance:
    return allowances(vault).get(path) or Allowance(vault.layout.agent.counted_lines(vault.text_of(path)))


@cached(Stage.FILES)
def use_counter(vault: Vault) -> UseCounter | None:
    """None where no transcript has a call on the vault's files."""
    kept = vault.transcripts.kept
    return UseCounter(kept, vault.documents) if kept.accesses else None


@cached(Stage.FILES)
def vault_use(vault: Vault) -> VaultUse | None:
    """The notes that the agent reads most, and those that it never reads. None without transcripts."""
    counter = use_counter(vault)
    return counter.of_vault(link_resolver(vault, None)) if counter else None
