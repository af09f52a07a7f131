"""A vault in a few figures."""

from collections import Counter

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.history.sessions.model import TranscriptStatus
from pmm_desktop.problems import Problem
from pmm_desktop.storage.preferences import VaultPreferences
from pmm_desktop.subjects.model import Subjects
from pmm_desktop.workspace.vault import Vault


class Summary(Struct, frozen=True):
    #: Rises whenever loading finds something new.
    version: int
    #: The vault's name and its agent's, and that of the agent that its files point to.
    name: str
    agent: str
    recognised: str
    #: How many files may be read, and how many of those read so far have each role.
    files: int
    roles: dict[Role, int]
    #: The commits or snapshots that are steps, and the id of the last.
    steps: int
    has_commits: bool
    newest: str
    #: Whether every file is old enough for its stamp to be trusted.
    is_settled: bool
    #: Changes whenever the subjects have been found again.
    subjects: str
    preferences: VaultPreferences
    problems: list[Problem]
    transcripts: TranscriptStatus = TranscriptStatus()

    @property
    def step_name(self) -> str:
        return "commit" if self.has_commits else "step" if self.transcripts.are_steps else "snapshot"


def summary_of(vault: Vault, subjects: Subjects, problems: list[Problem]) -> Summary:
    committed = vault.history.log.committed
    roles = Counter(document.role for document in vault.documents.values())
    return Summary(
        version=vault.version,
        name=vault.layout.name,
        agent=vault.layout.agent.name,
        recognised=vault.recognised,
        files=len(vault.listing.files),
        roles={role: roles[role] for role in Role if roles[role]},
        steps=len(committed),
        has_commits=vault.history.has_commits,
        newest=committed[-1].id if committed else "",
        is_settled=vault.is_settled,
        subjects=subjects.basis,
        preferences=vault.own_preferences,
        problems=problems,
        transcripts=vault.transcripts.status(
            are_steps=bool(vault.history.woven.line) and not vault.history.has_commits
        ),
    )
