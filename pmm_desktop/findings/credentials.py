"""Findings that say where a credential is, and who else may have it. None has its value."""

from collections.abc import Iterable, Iterator

from pmm_desktop.findings.finding import Finding, Rule, Statement
from pmm_desktop.history.revision import RevisionKind
from pmm_desktop.text.words import count
from pmm_desktop.vault.credential_search import Credential, FileLine


def credentials(found: Iterable[Credential]) -> Iterator[Finding]:
    """One for each value, however often it is written. Those in today's files come first."""
    for credential in sorted(found, key=lambda credential: not credential.now):
        place, *others = credential.now or [credential.then]
        also = f", as {'does' if len(others) == 1 else 'do'} {count(len(others), 'other file')}" if others else ""
        holder = _holder(credential, place)
        yield Finding(
            Rule.CREDENTIAL,
            place.file,
            place.line,
            f"{holder} what looks like a credential ({credential.secret.kind}){also}. {_reach(credential)}",
            revision=credential.revision.id if credential.revision and not credential.now else "",
            related=tuple(Statement(other.file, other.line) for other in others),
            key=credential.key,
        )


def _holder(credential: Credential, place: FileLine) -> str:
    if not place.file:
        return "A commit message has" if credential.revision else "The name of a folder or of an unread file has"
    return f"{'Its path' if place.is_in_name else 'It'} {'has' if credential.now else 'had'}"


def _reach(credential: Credential) -> str:
    first = credential.revision
    if first and first.is_in_git:
        return f"That was committed on {first.day} ({first.name}), so every clone has it."
    if credential.now or not first:
        return "No commit has that."
    holders = "the app's snapshots" if first.kind is RevisionKind.SNAPSHOT else "the agent's transcripts"
    return f"No commit has that, but {holders} do."
