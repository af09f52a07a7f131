"""All the credentials that a vault has or had. They are stored, so that an exit seldom has to read history."""

from collections.abc import Generator

from msgspec import Struct

from pmm_desktop.credentials.scanner import rules_version
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.history.revision import Revision
from pmm_desktop.problems import Progress, finish
from pmm_desktop.storage.index import CacheTable, digest
from pmm_desktop.vault.credential_search import CredentialSearch
from pmm_desktop.workspace.vault import Vault

#: Each with the first revision that had it, or None if only the files do.
Found = dict[Secret, Revision | None]


class _Stored(Struct, frozen=True):
    rules: str
    #: What `past` and `all` were found in. Empty where that is not known for certain.
    history_state: str
    vault_state: str
    past: list[Secret]
    all: list[Secret]


class VaultSecrets:
    def __init__(self, vault: Vault, *, apart: bool) -> None:
        """`apart` scans in a helper process."""
        self._vault = vault
        self.search = CredentialSearch(vault.tree, vault.history, vault.index, apart=apart)
        self._table = CacheTable(vault.index, "secrets", _Stored)
        #: Noted before anything is read. If they have moved since, what was read may be older than they are.
        self._first_heads = self._heads()
        self._found: tuple[object, Found] | None = None

    def find(self) -> Generator[Progress, None, Found]:
        """In the files, and in every branch and snapshot. The steps of history must have been read."""
        vault, history = self._vault, self._vault.history
        tips = history.tips()
        yield from history.read_between_commits()
        yield from history.read_other_branches()
        state = vault.version, history.between_commits.state, history.other_branches
        if not self._found or self._found[0] != state:
            past = yield from self.search.in_history()
            present = yield from self.search.in_files()
            self._found = state, {secret: past.get(secret) for secret in (*past, *present)}
            if history.log.source or not history.readers:
                is_as_read = self._heads() == self._first_heads
                self._store(self._history_state(tips) if is_as_read else "", tips, list(past), list(self._found[1]))
        return self._found[1]

    def with_past(self, past: list[Secret]) -> list[Secret]:
        """All of them, given those of history. Only the files must have been read."""
        return list(dict.fromkeys([*past, *finish(self.search.in_files())]))

    def current(self) -> list[Secret] | None:
        """All of them, if nothing has changed since they were stored. No file is read to tell."""
        stored, state = self._stored(), self._vault_state(self._vault.history.tips())
        return stored.all if stored and state and stored.vault_state == state else None

    def with_stored_past(self) -> list[Secret] | None:
        """All of them, if history has not changed since they were stored. Only the files must have been read."""
        stored, tips = self._stored(), self._vault.history.tips()
        if not stored or stored.history_state != self._history_state(tips):
            return None
        self._store(stored.history_state, tips, stored.past, secrets := self.with_past(stored.past))
        return secrets

    def last(self) -> list[Secret] | None:
        """All of them as they were last stored, whatever has changed since."""
        return stored.all if (stored := self._stored()) else None

    def _stored(self) -> _Stored | None:
        stored = self._table.get("")
        return stored if stored and stored.rules == rules_version() else None

    def _store(self, history_state: str, tips: list[str], past: list[Secret], secrets: list[Secret]) -> None:
        stored = _Stored(rules_version(), history_state, self._vault_state(tips), past, secrets)
        if stored != self._stored():
            self._table.put("", stored)

    def _heads(self) -> str:
        history = self._vault.history
        return repr((history.heads(), history.snapshots and history.snapshots.repository.head()))

    def _history_state(self, tips: list[str]) -> str:
        return digest((self._heads(), tips, self._vault.transcripts.edition))

    def _vault_state(self, tips: list[str]) -> str:
        return (fingerprint := self._vault.fingerprint_with_snapshots) and digest((fingerprint, tips))
