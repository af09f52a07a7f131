"""A file of secrets that git tracks."""

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.problems import Stage
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault, git_index


@check(
    id="secrets-tracked",
    title="secrets.md is in git",
    severity=Severity.URGENT,
    rank=10,
    advice="Run git rm --cached on it, add it to .gitignore, and change the secrets that it held.",
    needs=(Stage.FILES, git_index),
)
def secrets_tracked(vault: Vault) -> Found:
    """A `secrets.md` in git's index, by name alone"""
    for path in _tracked_secrets(vault):
        yield Finding(Passage(path, 1), "Git tracks this file, so every clone has it.")


@cached(git_index)
def _tracked_secrets(vault: Vault) -> list[str]:
    git = vault.history.git
    return git.repository.tracked_secrets(git.repository.tracked_paths()) if git else []
