"""What is worked out from a vault, each thing once for each version of it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from pmm_desktop.attention.coaccess import AttentionMap, attention_map
from pmm_desktop.attention.pockets import Pockets
from pmm_desktop.attention.projects import Projects
from pmm_desktop.attention.sessions import SessionFinder, Source
from pmm_desktop.graph.builder import GraphBuilder
from pmm_desktop.graph.model import Graph
from pmm_desktop.health.checkup import Checkup, check
from pmm_desktop.health.loading import Unloaded, profile_for, unloaded_lines
from pmm_desktop.history.presence import holds
from pmm_desktop.parsing.dialect import to_text
from pmm_desktop.parsing.resolve import Resolver
from pmm_desktop.problems import finish
from pmm_desktop.query import index
from pmm_desktop.query.past import past_sources
from pmm_desktop.query.search import Search
from pmm_desktop.vault.documents import Document, read_document
from pmm_desktop.workspace.loading import Vault

P = ParamSpec("P")
T = TypeVar("T")


def _once(method: Callable[Concatenate["Derived", P], T]) -> Callable[Concatenate["Derived", P], T]:
    """Keep the latest result until the vault changes or other arguments come."""

    @wraps(method)
    def remembered(self: "Derived", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = self.vault.version, args
        if method not in self.results or self.results[method][0] != key:
            self.results.pop(method, None)
            self.results[method] = key, method(self, *args, **kwargs)
        result: T = self.results[method][1]
        return result

    return remembered


class Derived:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.results: dict[object, tuple[object, Any]] = {}
        self._builder = vault.layout, GraphBuilder(vault.layout)
        self._sessions = SessionFinder(vault.layout.name)
        self._projects = vault.settings.projects, Projects(vault.settings.projects)
        self._search = Search(self._past)

    def close(self) -> None:
        self._search.close()

    @_once
    def graph(self) -> Graph:
        if self._builder[0] != self.vault.layout:
            self._builder = self.vault.layout, GraphBuilder(self.vault.layout)
        return self._builder[1].build(self.vault.documents, self.vault.history.ledger)

    def documents_at(self, step: int) -> dict[str, Document]:
        ledger = self.vault.history.ledger
        blobs = ((path, ledger.blob_at(path, step)) for path in sorted(ledger.paths))
        files = ((path, self.vault.history.read(path, ledger.steps[step].id)) for path, blob in blobs if blob)
        return {
            path: read_document(path, data, self.vault.layout.dialect(path)) for path, data in files if data is not None
        }

    @_once
    def resolver(self, step: int | None) -> Resolver:
        ledger = self.vault.history.ledger
        paths = (
            self.vault.documents if step is None else [p for p in ledger.paths if holds(ledger.file_presence(p), step)]
        )
        return Resolver(paths, self.vault.layout.name)

    @_once
    def attention(self, sources: frozenset[Source]) -> AttentionMap:
        vault = self.vault
        if self._projects[0] != vault.settings.projects:
            self._projects = vault.settings.projects, Projects(vault.settings.projects)
        commits = vault.history.ledger.committed if vault.history.has_commits else []
        sessions = self._sessions.find(vault.documents, commits, self._projects[1], sources)
        return attention_map(list(vault.documents), sessions, Pockets(vault.settings.pockets), self._projects[1])

    @_once
    def search(self) -> Search:
        self._search.update(self.vault.documents, self.vault.history.ledger.paths, self.vault.config)
        return self._search

    @_once
    def unloaded(self) -> dict[str, Unloaded]:
        documents, profile = self.vault.documents, profile_for(self.vault.documents, self.vault.preferences.profiles)
        return unloaded_lines(documents, lambda path: to_text(self.vault.tree.read(path) or b""), profile)

    @_once
    def checkup(self) -> Checkup:
        vault = self.vault
        profile = profile_for(vault.documents, vault.preferences.profiles)
        return check(vault.layout, vault.documents, vault.history, vault.chronicle, profile, self.unloaded())

    def _past(self) -> dict[Hashable, index.Source]:
        history = self.vault.history
        revisions = [*history.ledger.steps, *finish(history.other_branches()), *finish(history.between_commits())]
        return past_sources(revisions, self.vault.chronicle.current_gists(self.vault.documents), history.message)
