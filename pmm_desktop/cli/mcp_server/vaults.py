"""The vaults that the MCP server offers. Each call reopens its vault in a worker process, so no answer is stale."""

from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import TypeVar

from pmm_desktop.problems import PmmError
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.pool import Pace, Pool
from pmm_desktop.service.projects.listing import ListedVault, Reach, looked_into
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.text.decoding import display_name

T = TypeVar("T")
#: Gives the vaults that are served now. Raises PmmError.
Listing = Callable[[], list[ListedVault]]
#: Clients give up on a call after a minute. The reading goes on, so the next call finds it done.
_PATIENCE_SECONDS = 45
_STILL_READING = "It is still being read, or its disk does not answer. Ask again in a minute."
_MOST_NAMED = 30


class ServedVaults:
    """Runs calls on the MCP server's vaults, in worker processes that mask credentials in each result and error."""

    def __init__(self, listing: Listing, transcripts: Path | None, *, first_is_default: bool) -> None:
        self._listing, self._first_is_default = listing, first_is_default
        self._pool = Pool(Pace(patience_seconds=2), transcripts)

    def close(self) -> None:
        self._pool.close()

    def all(self) -> list[ListedVault]:
        return looked_into(self._listing())

    def named(self, name: str) -> ListedVault:
        """Return the served vault with this name or path. Raises PmmError if none matches, or several do.

        An empty `name` means the only vault, or the first vault if `first_is_default` was set.
        """
        vaults, wanted = self.all(), name.strip().casefold().rstrip("/")
        fitting = [vault for vault in vaults if not wanted or wanted in _names_of(vault)]
        if len(fitting) == 1 or (fitting and not wanted and self._first_is_default):
            return fitting[0]
        choice = "; ".join(f"{vault.name} ({_path_text(vault)})" for vault in (fitting or vaults)[:_MOST_NAMED])
        cause = "Say which vault is meant, by its name or path" if fitting else "No such vault is served. There are"
        raise PmmError(f"{cause}: {choice or 'none'}.")

    def ask(self, vault: ListedVault, call: Call[T]) -> T:
        results, failures = self.ask_each([vault], call)
        if failures:
            raise PmmError(f"{vault.name}: {failures[vault]}")
        return results[vault]

    def ask_each(self, vaults: list[ListedVault], call: Call[T]) -> tuple[dict[ListedVault, T], dict[ListedVault, str]]:
        """Make a call in several vaults. Returns the results, and for each vault that gave none, the reason."""
        masked = Call(features.vault.masking.masked_call, call)
        asked = {vault: self._pool.ask(vault.root, masked) for vault in vaults if vault.reach is Reach.THERE}
        done, _ = wait(asked.values(), _PATIENCE_SECONDS)
        results, failures = {}, {vault: vault.reach.trouble for vault in vaults if vault not in asked}
        for vault, result in asked.items():
            if result in done and not result.exception():
                results[vault] = result.result()
            else:
                failures[vault] = str(result.exception()) if result in done else _STILL_READING
        return results, failures


def _path_text(vault: ListedVault) -> str:
    return display_name(str(vault.root))


def _names_of(vault: ListedVault) -> set[str]:
    is_main = vault.project and not vault.agent.is_subagent(vault.root) and vault.agent.is_coding_agent
    project = [display_name(str(vault.project))] if is_main else []
    return {name.casefold() for name in (vault.name, _path_text(vault), tidy_path(vault.root), *project)}
