"""Collect a file's past and present entries that the graph is built from, and the revisions that had each entry."""

from msgspec import Struct

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.layout import Layout
from pmm_desktop.graph.model import Occurrence
from pmm_desktop.history.presence import ALWAYS, Presence
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.entry import Declaration, Entry, bears_on_graph


class FileHistory(Struct, frozen=True, eq=False, gc=False):
    presence: Presence
    occurrences: list[Occurrence]
    #: The file's role, names and front matter today, or when it last existed.
    role: Role
    names: Names
    declaration: Declaration


def bearing_entries(document: Document | None) -> list[Entry]:
    return list(filter(bears_on_graph, document.entries)) if document else []


def file_history(
    path: str, document: Document | None, current: list[Entry], log: RevisionLog, layout: Layout
) -> FileHistory:
    """Return a file's input to the graph: today's entries (`current`) and removed ones, each with its revisions."""
    lives = log.lives(path)
    gone = dict(lives)
    occurrences = []
    for entry in current:
        life = lives.get(key := (entry.kind, entry.text))
        gone.pop(key, None)
        occurrences.append(Occurrence(path, entry, life.presence if life else ALWAYS, is_current=True))
    # When occurrences are merged the first one wins, so the most recently removed come first.
    past = sorted(gone.values(), key=lambda life: -life.presence[-1])
    occurrences += [Occurrence(path, life.entry, life.presence, is_current=False) for life in past]
    facts = (entry.fact for entry in (current[:1] if document else (life.entry for life in past)))
    declaration = next((fact for fact in facts if isinstance(fact, Declaration)), Declaration())
    role = document.role if document else layout.role(path)
    names = document.names if document else Names(declaration.names, day=layout.journal_date(path))
    return FileHistory(log.file_presence(path) or ALWAYS, occurrences, role, names, declaration)
