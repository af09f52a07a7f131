"""What could not be read, for a command whose stored result spares it from reading the vault."""

from pmm_desktop.problems import Problem, Stage
from pmm_desktop.vault.cache import stored
from pmm_desktop.vault.vault import Vault


def reading_problems(vault: Vault) -> list[Problem]:
    """The problems that loading the files and the history would meet, and that this run has not met itself."""
    return [problem for problem in _met_when_read(vault) if problem not in vault.problems]


@stored(Stage.HISTORY)
def _met_when_read(vault: Vault) -> list[Problem]:
    return vault.history.problems + vault.listing.problems + vault.tree.problems
