"""What is worked out from a vault, each thing once for each version of it."""

from collections.abc import Generator, Iterator, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.limits import Allowance, Unloaded
from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.context.counting_use import UseCounter
from pmm_desktop.context.use import VaultUse
from pmm_desktop.credentials.mask import Mask
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.files.documents import Document, blob_id, make_document, names_by_path
from pmm_desktop.findings.checkup import check
from pmm_desktop.findings.credentials import credentials
from pmm_desktop.findings.finding import Checkup, Finding
from pmm_desktop.findings.loading import near_limit, not_loaded
from pmm_desktop.graph.attention.coaccess import AttentionMap, attention_map
from pmm_desktop.graph.attention.pockets import Pockets
from pmm_desktop.graph.attention.projects import Projects
from pmm_desktop.graph.attention.promotion import Proposer
from pmm_desktop.graph.attention.sessions import SessionFinder
from pmm_desktop.graph.attention.sources import Source, usual_sources
from pmm_desktop.graph.attention.transcribed import transcribed_sessions
from pmm_desktop.graph.builder import GraphBuilder
from pmm_desktop.graph.model import Graph
from pmm_desktop.graph.regions import Seating, regions_among
from pmm_desktop.graph.scene.attention import attention_drawing
from pmm_desktop.graph.scene.drawing import Drawing
from pmm_desktop.graph.scene.memory import memory_drawing
from pmm_desktop.graph.scene.subjects import by_subject
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.graph.scopes import within
from pmm_desktop.history.changes import Change
from pmm_desktop.history.presence import holds
from pmm_desktop.history.sessions.model import day_of
from pmm_desktop.history.sessions.report import listed_sessions
from pmm_desktop.history.work import Work, work_in
from pmm_desktop.memo import Memo, memoized
from pmm_desktop.models.catalog import Model, installed_model
from pmm_desktop.problems import PmmError, Progress, finish
from pmm_desktop.search.dating import Dating
from pmm_desktop.search.index import TextIndex
from pmm_desktop.search.past import past_basis, past_groups
from pmm_desktop.search.search import Search
from pmm_desktop.search.vocabulary import spaced
from pmm_desktop.storage.index import digest
from pmm_desktop.subjects.corrections import corrections_in
from pmm_desktop.subjects.finder import SubjectFinder
from pmm_desktop.subjects.model import Subjects
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.parsing.declared_names import Names, names_of
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.text.parsing.resolve import Resolver
from pmm_desktop.vault.credential_search import Credential
from pmm_desktop.workspace.secrets import VaultSecrets
from pmm_desktop.workspace.vault import Vault

if TYPE_CHECKING:  # It is slow to import, and large.
    from pmm_desktop.search.meaning import Meaning


T = TypeVar("T")


class _Found(Struct, Generic[T], frozen=True):
    """The result of work that is done in slices, which a `Memo` can't hold, and the vault's version that it is of."""

    version: int
    value: T


class Derived:
    def __init__(self, vault: Vault, *, is_long_lived: bool) -> None:
        """A process that `is_long_lived` leaves work that takes much memory to a helper."""
        self.vault = vault
        self.secrets = VaultSecrets(vault, apart=is_long_lived)
        self.memo = Memo[str, Any]()
        self._builder = GraphBuilder(vault.layout)
        self._sessions = SessionFinder(vault.layout)
        self._finder, self._seating = SubjectFinder(vault.index), Seating()
        self._checkup: _Found[Checkup] | None = None
        self._attributions = Memo[str, tuple[str, ...]]()
        self._present, self.past = TextIndex(vault.index, "present"), TextIndex(vault.index, "past")

    @property
    def version(self) -> int:
        return self.vault.version

    @property
    def subjects(self) -> Subjects:
        """As they were last found, which may be before the last save."""
        return self._finder.latest

    def find_subjects(self) -> Generator[Progress, None, None]:
        vault = self.vault
        return self._finder.update(vault.documents, self.work(), vault.layout, corrections_in(vault.settings))

    @memoized
    def work(self) -> list[Work]:
        history = self.vault.history
        return work_in(history.log.committed if history.has_commits else [], self.vault.documents)

    @memoized
    def graph(self) -> Graph:
        return self._builder.build(self.vault.documents, self.vault.history.log)

    def drawing(self, view: AnyView) -> Drawing:
        is_plain = isinstance(view, MemoryView) and not view.by_subject
        return self._drawing(view, Subjects() if is_plain else self.subjects)

    def documents_at(self, step: int) -> dict[str, Document]:
        layout, history, documents = self.vault.layout, self.vault.history, {}
        for path in sorted(history.log.paths):
            if history.log.blob_at(path, step) and (data := history.read(path, history.log.steps[step].id)) is not None:
                entries = parse(to_text(data), layout.agent.dialect(path))
                read = partial(_given, entries)
                documents[path] = make_document(layout, path, blob_id(data), len(data), names_of(entries), read)
        return documents

    @memoized
    def resolver(self, step: int | None) -> Resolver:
        log, names = self.vault.history.log, names_by_path(self.vault.documents)
        if step is not None:
            names = {path: names.get(path, Names()) for path in log.paths if holds(log.file_presence(path), step)}
        return self.vault.layout.resolver(names)

    def attention(self, view: AttentionView) -> AttentionMap:
        usual = usual_sources(has_transcripts=bool(listed_sessions(self.vault.transcripts.kept)))
        return self._attention(usual if view.sources is None else view.sources, view.with_automatic, self.subjects)

    @memoized
    def use_counter(self) -> UseCounter | None:
        kept = self.vault.transcripts.kept
        return UseCounter(kept, self.vault.documents) if kept.accesses else None

    @memoized
    def use(self) -> VaultUse | None:
        return counter.of_vault(self.resolver(None)) if (counter := self.use_counter()) else None

    def proposer(self) -> Proposer:
        return Proposer(self.vault.documents, self.vault.settings, self.resolver(None), self.subjects)

    def attributions(self) -> set[str]:
        documents = self.vault.documents
        self._attributions.keep_only(documents)
        return set[str]().union(
            *(self._attributions.get(path, d.blob, _attributions_in, d) for path, d in documents.items())
        )

    def search(self) -> Search:
        """With the present text indexed."""
        search = self._search()
        finish(self._present.update(search.basis, search.groups))
        return search

    def present(self) -> TextIndex:
        self.search()
        return self._present

    def meaning(self) -> "Meaning | None":
        """None if no model is installed. Raises ModelError if its record can't be read."""
        meaning: Meaning | None = self.memo.get("meaning", model := installed_model(), self._meaning_by, model)
        if meaning:
            meaning.take_in(self._search().documents)
        return meaning

    def aliases(self) -> list[list[str]]:
        """The names of each subject that has several, as search takes them."""
        subjects, documents = self.subjects, self.vault.documents
        aliases: list[list[str]] = self.memo.get("aliases", subjects.basis, _aliases_of, subjects, documents)
        return aliases

    def index_past(self) -> Iterator[Progress]:
        history = self.vault.history
        yield from history.read_between_commits()
        yield from history.read_other_branches()
        yield from self.refresh_past()

    def refresh_past(self) -> Generator[Progress, None, None]:
        vault, history = self.vault, self.vault.history
        state = vault.version, history.between_commits.state, history.other_branches
        basis = self.memo.get(
            "past", state, lambda: digest((past_basis(history, vault.tree), sorted(vault.config.inactive)))
        )
        return self.past.update(basis, lambda: past_groups(history, vault.tree.entry_ids(), vault.config.is_active))

    @memoized
    def forgotten(self) -> list[Change]:
        return self.vault.forgotten()

    def losses(self) -> dict[int, Change]:
        """By its id, each entry that is forgotten other than on purpose, the agent's or the user's."""
        lost, own = self.vault.lost_among(self.forgotten()), self.vault.repaired_entries()
        return {entry: change for entry, change in lost.items() if entry not in own}

    @memoized
    def unloaded(self) -> dict[str, Unloaded]:
        return self.vault.layout.agent.unloaded(self.vault.documents, self.vault.text_of)

    @memoized
    def allowances(self) -> dict[str, Allowance]:
        return self.vault.layout.agent.allowances(self.vault.documents, self.vault.text_of)

    def mask(self) -> Mask:
        """For a caller that has had history read. `Workspace.mask` needs nothing to be loaded."""
        return self.mask_of(list(finish(self.secrets.find())))

    def mask_of(self, secrets: list[Secret]) -> Mask:
        mask: Mask = self.memo.get("mask", secrets, Mask, secrets)
        return mask

    def credential(self, key: str) -> Credential:
        for credential in finish(self.secrets.search.locate(finish(self.secrets.find()))):
            if credential.key == key:
                return credential
        raise PmmError("That credential is no longer in the vault.")

    @memoized
    def dating(self) -> Dating:
        return Dating(self.vault.documents, self.vault.history.log, self.vault.change_log)

    def checkup(self) -> Checkup:
        return finish(self.check())

    def check(self) -> Generator[Progress, None, Checkup]:
        vault, version = self.vault, self.version
        if not self._checkup or self._checkup.version != version:
            located = yield from self.secrets.search.locate((yield from self.secrets.find()))
            found = [*not_loaded(self.unloaded()), *near_limit(self.allowances()), *credentials(located)]
            checkup = yield from check(
                vault.layout, vault.protection, vault.tree, vault.history, vault.change_log, vault.latest_work(), found
            )
            findings = list(map(partial(_masked_finding, self.mask()), checkup.findings))
            self._checkup = _Found(version, replace(checkup, findings=findings))
        return self._checkup.value

    @memoized
    def _drawing(self, view: AnyView, subjects: Subjects) -> Drawing:
        vault = self.vault
        match view:
            case MemoryView(scope):
                graph, steps = within(self.graph(), scope), vault.history.steps_with_requests()
                links = memory_drawing(graph, steps, vault.renames, view, vault.layout, has_files=bool(vault.documents))
                if not (graph.nodes and regions_among(subjects)):
                    return links
                return by_subject(links, graph, subjects, self._seating.seats(graph, subjects), steps, vault.layout)
            case AttentionView():
                return attention_drawing(self.attention(view), view, vault.layout.name)

    @memoized
    def _attention(self, sources: frozenset[Source], with_automatic: bool, subjects: Subjects) -> AttentionMap:
        vault, own = self.vault, self.vault.settings.projects
        projects: Projects = self.memo.get("projects", own, Projects, own)
        sessions = self._sessions.find(vault.documents, self.work(), projects, subjects, sources)
        if Source.TRANSCRIPTS in sources:
            kept = vault.transcripts.kept
            told = list(transcribed_sessions(kept, vault.documents, projects, subjects, with_automatic=with_automatic))
            # A day's journals and commits would count the same work again.
            days = {day_of(access.asked) for access in kept.accesses if access.action is not Action.LIST}
            sessions = sorted([*(it for it in sessions if it.date not in days), *told], key=lambda it: it.date)
        return attention_map(vault.documents, sessions, Pockets(vault.settings.pockets), projects, subjects)

    def _meaning_by(self, model: Model | None) -> "Meaning | None":
        if not model:
            return None
        from pmm_desktop.search.meaning import Meaning

        return Meaning(self.vault.index, model)

    @memoized
    def _search(self) -> Search:
        vault = self.vault
        return Search(self._present, vault.layout, vault.documents, vault.history.log.paths, vault.config)


def _masked_finding(mask: Mask, finding: Finding) -> Finding:
    """As the window shows it. The window opens files by their paths, so those are masked only at an exit."""
    masked = mask.within(finding)
    if masked is finding:
        return finding
    related = (replace(new, file=old.file) for new, old in zip(masked.related, finding.related, strict=True))
    statement = masked.statement and finding.statement and replace(masked.statement, file=finding.statement.file)
    return replace(masked, file=finding.file, statement=statement, related=tuple(related))


def _given(entries: list[Entry], _path: str, _blob: str) -> list[Entry]:
    return entries


def _attributions_in(document: Document) -> tuple[str, ...]:
    return tuple({name for entry in document.entries for name in entry.attributions})


def _aliases_of(subjects: Subjects, documents: Mapping[str, Document]) -> list[list[str]]:
    """With those that only the front matter of a subject's own note gives."""
    names = {spaced(its.name): list(its.spellings) for its in subjects.all}
    for path, document in documents.items():
        if declared := document.names.declared:
            names.get(spaced(PurePosixPath(path).stem), []).extend(declared)
    distinct = (list(dict.fromkeys(filter(None, map(spaced, its)))) for its in names.values())
    return [its for its in distinct if len(its) > 1]
