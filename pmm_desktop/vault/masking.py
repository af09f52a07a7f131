"""Find the credentials (such as API keys) in a vault's files and history, and hide them in the app's output.

The credentials are cached in the index, so that masking a result seldom has to read the files or the history.
"""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from pmm_desktop.credentials.mask import Mask, with_masked_errors
from pmm_desktop.credentials.scanner import rules_version
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.history.revision import Revision
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.vault.cache import Slices, cached, stored
from pmm_desktop.vault.credential_search import Credential, CredentialSearch
from pmm_desktop.vault.vault import Vault, every_branch

T = TypeVar("T")


def scanner_version(_vault: Vault) -> str:
    """Return the version of the rules that find credentials, so that cached results expire when the rules change."""
    return rules_version()


def mask_for(vault: Vault) -> Mask:
    """Return a `Mask` that hides every credential that the vault has or ever had, even if history isn't loaded."""
    if vault.loader.given_mask is not None:
        return vault.loader.given_mask
    return _mask_of(vault, _past_secrets(vault), _present_secrets(vault))


def last_mask_for(vault: Vault) -> Mask:
    """Return the mask of the last credential scan, or scan if there was none. It may miss credentials added since."""
    past, present = _past_secrets.last(vault), _present_secrets.last(vault)
    return mask_for(vault) if past is None or present is None else _mask_of(vault, past, present)


def masked(vault: Vault, value: T) -> T:
    """Return `value` with the vault's credentials replaced by labels, in any text that it holds."""
    return mask_for(vault).within(value)


def masked_call(vault: Vault, call: Callable[[Vault], T]) -> T:
    """Return `call(vault)`, with credentials masked in its result or in its error. Used by the MCP server."""
    with with_masked_errors(lambda: mask_for(vault)):
        result = call(vault)
    return masked(vault, result)


def credentials_in(vault: Vault) -> list[Credential]:
    """Return each credential that the vault has or once had, with where it is now and the first revision to have it."""
    vault.need(Stage.HISTORY)
    return _located(vault)


def credential_with_key(vault: Vault, key: str) -> Credential:
    for credential in credentials_in(vault):
        if credential.key == key:
            return credential
    raise PmmError("That credential is no longer in the vault.")


@cached()
def _search(vault: Vault) -> CredentialSearch:
    """Return the vault's credential scanner. In the window's worker it scans in a subprocess, whose memory is freed."""
    return CredentialSearch(vault.tree, vault.history, vault.index, apart=vault.loader.is_live)


@cached()
def _mask_of(_vault: Vault, past: list[Secret], present: list[Secret]) -> Mask:
    return Mask(dict.fromkeys([*past, *present]))


@stored(Stage.FILES, scanner_version)
def _present_secrets(vault: Vault) -> Slices[list[Secret]]:
    return (yield from _search(vault).in_files())


@stored(every_branch, scanner_version)
def _past_secrets(vault: Vault) -> list[Secret]:
    loader = vault.loader
    if Stage.HISTORY not in loader.wanted | loader.reached:
        # A script has loaded this vault without history, and its other results must stay so.
        with closing(loader.another()) as with_history:
            return with_history.run(_past_secrets)
    vault.need(Stage.HISTORY)
    return list(_first_revisions(vault))


@cached(every_branch, scanner_version)
def _first_revisions(vault: Vault) -> Slices[dict[Secret, Revision]]:
    yield from vault.history.read_between_commits()
    yield from vault.history.read_other_branches()
    return (yield from _search(vault).in_history())


@cached(Stage.FILES, every_branch, scanner_version)
def _located(vault: Vault) -> Slices[list[Credential]]:
    past = _first_revisions(vault)
    secrets = {secret: past.get(secret) for secret in (*past, *_present_secrets(vault))}
    return (yield from _search(vault).locate(secrets))
