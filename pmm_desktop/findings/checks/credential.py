"""Credentials in the notes or in history. A finding says where one is and who else may have it, never its value."""

import re

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.history.revision import RevisionKind
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import ForgetCredential, RemoveCredential
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, day_text
from pmm_desktop.vault.credential_search import Credential
from pmm_desktop.vault.masking import credentials_in, scanner_version
from pmm_desktop.vault.vault import Vault, every_branch

#: A scanner's own rule, such as `password\s*=\s*[^ ]{8,}`, is masked like a password, but is none.
_PATTERN = re.compile(r"\\[sdw][*+{]|\][*+]|\]\{\d")


@check(
    id="credential",
    title="Credentials",
    severity=Severity.URGENT,
    rank=20,
    advice="Revoke it and issue another. Keep that out of memory, in secrets.md or the environment.",
    needs=(Stage.HISTORY, every_branch, scanner_version),
)
def credential(vault: Vault) -> Found:
    """What looks like [a key, token or password](credentials.md), now or in history"""
    for found in sorted(credentials_in(vault), key=lambda found: not found.now):
        if _PATTERN.search(found.secret.value):
            continue
        place, *others = found.now or [found.then]
        also = f", as {'does' if len(others) == 1 else 'do'} {count(len(others), 'other file')}" if others else ""
        removal = [Fix("Remove from the files", RemoveCredential(found.key))] if _is_in_a_note(found) else []
        line = max(place.line, 1) if place.file else 0
        yield Finding(
            Passage(place.file, line, found.revision.id if found.revision and not found.now else ""),
            f"{_holder(found, place)} what looks like a credential ({found.secret.kind}){also}. {_reach(found)}",
            key=found.key,
            related=tuple(Passage(other.file, other.line or 1) for other in others),
            fixes=(*removal, Fix("Forget this text", ForgetCredential(found.key))),
            time=found.revision.timestamp if found.revision else 0,
            headline=f"A credential is {'in memory' if found.now else 'in history'}: {found.secret.kind}",
        )


def _is_in_a_note(credential: Credential) -> bool:
    return any(place.line for place in credential.now)


def _holder(credential: Credential, place: Passage) -> str:
    if not place.file:
        return "A commit message has" if credential.revision else "The name of a folder or of an unread file has"
    return f"{'It' if place.line else 'Its path'} {'has' if credential.now else 'had'}"


def _reach(credential: Credential) -> str:
    first = credential.revision
    if first and first.is_in_git:
        return f"That was committed on {day_text(first.day)} ({first.name}), so every clone has it."
    if credential.now or not first:
        return "No commit has that."
    holders = "the app's snapshots" if first.kind is RevisionKind.SNAPSHOT else "the agent's transcripts"
    return f"No commit has that, but {holders} do."
