"""Find which note a link leads to, today or at an earlier revision."""

from pmm_desktop.files.documents import names_by_path
from pmm_desktop.history.presence import holds
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault


@cached(Stage.FILES)
def todays_resolver(vault: Vault) -> Resolver:
    """Return a resolver of links among today's notes. It needn't wait for the history."""
    return vault.layout.resolver(names_by_path(vault.documents))


@cached(Stage.HISTORY)
def link_resolver(vault: Vault, step: int | None) -> Resolver:
    """Return a resolver of links among the notes at revision number `step`, or among today's notes if it is None."""
    if step is None:
        return todays_resolver(vault)
    log, today = vault.history.log, names_by_path(vault.documents)
    names = {path: today.get(path, Names()) for path in log.paths if holds(log.file_presence(path), step)}
    return vault.layout.resolver(names)
