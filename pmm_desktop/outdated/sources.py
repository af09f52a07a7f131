"""Which files are compared, and on which side."""

import re
from collections.abc import Mapping

from msgspec import Struct

from pmm_desktop.agents.agent import Agent, Retention, Role, is_stock
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.parsing.dates import any_date
from pmm_desktop.vault.documents import Document

#: Of reference files, which may be a whole library. The most revised are read first.
_MOST_REFERENCE_BYTES = 400_000
#: Nobody keeps a larger file true. It is a log, unless the agent loads it.
_LARGEST_NOTE = 100_000
#: In a path. A note that is only about backups is not one.
_PUT_AWAY = re.compile(r"archiv|changelog|backups?/|归档", re.IGNORECASE)


class ComparedFiles(Struct, frozen=True):
    #: Files that say how things are, and so can be out of date. Weightiest first.
    standing: list[Document]
    #: Files that say how things were on a day. They can only be the later word.
    records: list[Document]
    #: Of both, by path.
    roles: dict[str, Role]
    #: The files that speak of the agent itself. Any other has a matter of its own, such as one client's server.
    general: set[str]


def sources_among(documents: Mapping[str, Document], log: RevisionLog, agent: Agent) -> ComparedFiles:
    standing, records = list[Document](), list[Document]()
    for role in (Role.LOADED, Role.MEMORY, Role.JOURNAL):
        for document in (its for its in documents.values() if its.role is role):
            is_record = _is_record(document) or agent.retention(document.path) is Retention.WINDOW
            (records if is_record else standing).append(document)
    standing += _kept_up(documents, log)
    roles = {its.path: its.role for its in standing + records}
    general = {path for path, role in roles.items() if role in (Role.LOADED, Role.JOURNAL)}
    return ComparedFiles(standing, records, roles, general.union(agent.identity_files))


def _is_record(document: Document) -> bool:
    if document.role is Role.JOURNAL or any_date(document.path):
        return True
    return document.role is not Role.LOADED and bool(document.size > _LARGEST_NOTE or _PUT_AWAY.search(document.path))


def _kept_up(documents: Mapping[str, Document], log: RevisionLog) -> list[Document]:
    """The reference files that have been revised. One that was saved once is a report, or somebody else's text."""
    own = (
        its for its in documents.values() if its.role is Role.REFERENCE and not (is_stock(its.path) or _is_record(its))
    )
    kept, left = [], _MOST_REFERENCE_BYTES
    for document in sorted(own, key=lambda its: its.size / max(1, len(log.deltas(its.path)))):
        if len(log.deltas(document.path)) > 1 and (left := left - document.size) >= 0:
            kept.append(document)
    return kept
