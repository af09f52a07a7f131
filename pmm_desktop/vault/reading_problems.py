"""Report what can't be read in a vault, even when a command answers from the cache and reads nothing."""

from pmm_desktop.problems import Problem, Stage
from pmm_desktop.vault.cache import stored
from pmm_desktop.vault.vault import Vault


def reading_problems(vault: Vault) -> list[Problem]:
    """Return the problems with reading the vault's files and history that are not already in `vault.problems`."""
    return [problem for problem in _met_when_read(vault) if problem not in vault.problems]


@stored(Stage.HISTORY)
def _met_when_read(vault: Vault) -> list[Problem]:
    return vault.history.problems + vault.listing.problems + vault.tree.problems
