"""Everything that can be asked of an open vault."""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from datetime import date
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from msgspec.structs import replace

from pmm_desktop.changes.change_list import ChangeList, changes_report, changes_text, forgotten_list
from pmm_desktop.changes.comparing import texts_compared
from pmm_desktop.changes.comparison import Comparison, Pair
from pmm_desktop.changes.items import Digest, Forgotten
from pmm_desktop.context.budget import Budget, Suggestion
from pmm_desktop.context.budgeting import budget_report
from pmm_desktop.credentials.mask import UNMASKED, Encoded, Mask, with_masked_errors
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.files.folders import Upkeep, WatchedFolders
from pmm_desktop.files.settings import Pocket, Settings, read_settings
from pmm_desktop.findings.alerts import Alert, stored_alert
from pmm_desktop.findings.finding import Checkup, Finding, Statement
from pmm_desktop.graph.attention import promotion
from pmm_desktop.graph.attention.candidates import Candidate
from pmm_desktop.graph.attention.emerging import emerging_projects
from pmm_desktop.graph.attention.report import attention_report
from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.graphml import graphml
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.page import first_line, standalone_page
from pmm_desktop.graph.scene.drawing import whole_scene
from pmm_desktop.graph.scene.feed import SceneFeed
from pmm_desktop.graph.scene.shapes import Scene, SceneUpdate, View
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.graph.scopes import within
from pmm_desktop.graph.subjects import with_subjects
from pmm_desktop.history.periods import Period
from pmm_desktop.history.sessions.report import sessions_report
from pmm_desktop.problems import PmmError, Problem, Progress, Stage, finish
from pmm_desktop.reader.extract import Extract
from pmm_desktop.reader.overview import Concerns, Overview
from pmm_desktop.reader.subject_page import SubjectPage
from pmm_desktop.repair.repairs import Forgetting, Outcome, Plan, RemoveCredential, Repair, ToForget, Write
from pmm_desktop.repair.writer import Writer
from pmm_desktop.search.hits import Answer
from pmm_desktop.search.index import TextIndex
from pmm_desktop.service.home.card import Card
from pmm_desktop.storage.positions import load_positions, save_positions
from pmm_desktop.subjects import corrections
from pmm_desktop.subjects.model import Subject, SubjectKind, Subjects
from pmm_desktop.text.place import Place
from pmm_desktop.workspace import (
    alerting,
    answering,
    browsing,
    by_subject,
    cards,
    erasing,
    forgetting,
    periods,
    repairing,
    reports,
    reviewing,
)
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.exporting import export_of
from pmm_desktop.workspace.loading import Loader
from pmm_desktop.workspace.summary import Summary, summary_of
from pmm_desktop.workspace.transcripts import TranscriptChoice
from pmm_desktop.workspace.vault import Vault

P = ParamSpec("P")
T = TypeVar("T")
Method = Callable[Concatenate["Workspace", P], T]


def _needs(*stages: Stage, history_if_wanted: bool = False) -> Callable[[Method[P, T]], Method[P, T]]:
    """Says what must be loaded for a method, which is run again if the index fails under it.

    With `history_if_wanted`, it needs history unless the last `load` went without.
    """

    def decorate(method: Method[P, T]) -> Method[P, T]:
        @wraps(method)
        def call(self: "Workspace", /, *args: P.args, **kwargs: P.kwargs) -> T:
            optional = self._loader.wanted & {Stage.HISTORY} if history_if_wanted else ()
            return self._loader.run([*stages, *optional], lambda: method(self, *args, **kwargs))

        return call

    return decorate


class Workspace:
    """A method loads the stage that it needs, if that has not been loaded.

    Without `loads_on_demand` it raises `StageNeededError` instead, for a caller that loads a slice at a time. The
    agent's `transcripts` below a folder are read if one is given, and otherwise as the vault's preferences say.
    """

    def __init__(
        self, root: Path, *, loads_on_demand: bool = True, transcripts: Path | TranscriptChoice | None = None
    ) -> None:
        choice = transcripts if isinstance(transcripts, TranscriptChoice) else TranscriptChoice(transcripts)
        self._loader, self._transcripts = Loader(root, choice, loads_on_demand=loads_on_demand), choice
        #: That of the workspace for which this one makes an export.
        self._given_mask: Mask | None = None
        self._feed = SceneFeed()

    @property
    def _vault(self) -> Vault:
        return self._loader.vault

    @property
    def _derived(self) -> Derived:
        return self._loader.derived

    # Loading

    def load(
        self,
        *,
        history: bool = True,
        changes: bool = False,
        past: bool = False,
        subjects: bool = False,
        snapshot: bool = False,
        afresh: bool = False,
        saved: Collection[Path] | None = None,
    ) -> Generator[Progress, None, None]:
        """Read what is new: the files, and the stages asked for.

        `snapshot` records one, if the user allows it. `afresh` erases the index first. `saved` promises that nothing
        has changed since the last load but these files, which spares a scan.
        """
        asked = {
            Stage.HISTORY: history or changes or past,
            Stage.CHANGES: changes,
            Stage.PAST: past,
            Stage.SUBJECTS: subjects,
        }
        stages = {Stage.FILES, *(stage for stage, is_asked in asked.items() if is_asked)}
        return self._loader.load(stages, snapshot=snapshot, afresh=afresh, saved=saved)

    def renew_subjects(self) -> Generator[Progress, None, None]:
        """Find them again if anything has changed. Without `loads_on_demand`, nothing else does."""
        return self._loader.in_slices([Stage.SUBJECTS], Derived.find_subjects)

    def renew_checkup(self) -> Generator[Progress, None, None]:
        """So that `checkup` and `concerns` answer at once."""
        return self._loader.in_slices([Stage.CHANGES], Derived.check)

    def renew_vectors(self, *, in_background: bool = False) -> Generator[Progress, None, None]:
        """Encode what is new for search by meaning, if a model is installed."""
        return self._loader.in_slices([Stage.FILES], partial(answering.encode, in_background=in_background))

    def close(self) -> None:
        self._loader.close()

    @_needs()
    def summary(self) -> Summary:
        """The vault in a few figures, as far as it has been read."""
        return summary_of(self._vault, self._derived.subjects, self._loader.problems)

    @_needs()
    def watched_folders(self) -> WatchedFolders:
        return self._vault.watched_folders()

    @_needs(Stage.FILES)
    def index_text(self) -> None:
        """Index the present text now, and not at the first query."""
        self._derived.search()

    # The graph

    @_needs(Stage.FILES, history_if_wanted=True)
    def scene(self, view: AnyView | View) -> Scene:
        if not isinstance(view := _typed(view), MemoryView) or view.by_subject:
            self._loader.need(Stage.SUBJECTS)
        return whole_scene(self._derived.drawing(view))

    @_needs(Stage.FILES)
    def scene_update(self, view: AnyView) -> SceneUpdate | None:
        """What brings a page from the last update to this view as far as it is loaded. None if it is there."""
        return self._with_positions(self._feed.advance(self._derived.drawing(view)))

    @_needs()
    def cached_scene_update(self, view: AnyView, *, may_be_stale: bool = False) -> SceneUpdate | None:
        """A first update with nothing read, if `cache_scene` left one and the vault has not changed since."""
        cached = (reports.last_result if may_be_stale else reports.cached_result)(self._derived, f"scene/{view.key}")
        return self._with_positions(self._feed.start_with(SceneUpdate(view.key, cached.data)) if cached else None)

    @_needs(Stage.HISTORY)
    def cache_scene(self, view: MemoryView) -> None:
        """Keep the scene for the next launch, if it is the one that the page shows."""
        if self._feed.drawing is self._derived.drawing(view):
            reports.cache_result(self._derived, f"scene/{view.key}", self._feed.whole)

    def forget_scene(self) -> None:
        """The page has dropped its scene, so the next update must be a whole one."""
        self._feed = SceneFeed()

    def keep_positions(self, view_key: str, positions: bytes) -> None:
        save_positions(self._loader.record.id, view_key, positions)

    @_needs(Stage.FILES, history_if_wanted=True)
    def graph_json(self, scope: Scope, revision: str = "") -> Encoded:
        if revision:
            self._loader.need(Stage.HISTORY)
        graph, mask = reports.graph_at(self._derived, scope, revision, self._subjects_for_clusters(scope)), self.mask()
        report = mask.json(graph)
        if not revision and Stage.HISTORY in self._loader.reached:
            reports.cache_result(self._derived, f"graph/{scope}", lambda: bytes(report), mask.fingerprint)
        return reports.dated(report)

    @_needs()
    def cached_graph_json(self, scope: Scope) -> tuple[Encoded, list[Problem]] | None:
        """With nothing read, what `graph_json` last gave and the problems met then, if the vault is as it was."""
        if self._vault.transcripts.are_read or (secrets := self._derived.secrets.current()) is None:
            return None
        masked_by = self._derived.mask_of(secrets).fingerprint
        if not (cached := reports.cached_result(self._derived, f"graph/{scope}", masked_by)):
            return None
        return reports.dated(cached.data), [*dict.fromkeys([*self._loader.problems, *cached.problems])]

    @_needs(Stage.FILES, history_if_wanted=True)
    def graphml(self, scope: Scope, *, numbered: bool = False) -> Encoded:
        """Nodes have the ids of `graph_json`, unless they are `numbered`, as GraphML's schema needs."""
        if self._vault.transcripts.kept.accesses:
            return self._exported(lambda plain: plain.graphml(scope, numbered=numbered))
        graph = with_subjects(self._derived.graph(), self._subjects_for_clusters(scope))
        return graphml(within(graph, scope), self.mask(), numbered=numbered)

    @_needs(Stage.FILES)
    def page_heading(self, scope: Scope) -> str:
        return first_line(reports.tree_hash(self._vault, self._vault.documents), scope)

    @_needs(Stage.FILES, history_if_wanted=True)
    def standalone_page(self, view: AnyView | View) -> Encoded:
        if self._vault.transcripts.kept.accesses:
            return self._exported(lambda plain: plain.standalone_page(view), view)
        heading = self.page_heading(Scope.FULL if isinstance(view, AttentionView) else view.scope)
        export = export_of(self._vault, _typed(view), self.scene)
        mask = self.mask()
        return standalone_page(heading, mask.text(export.name), mask.json(export))

    @_needs(Stage.FILES)
    def exported_json(self, view: AnyView) -> Encoded:
        """What `graph_json` or `attention_json` would give with no transcripts."""
        if self._vault.transcripts.kept.accesses:
            return self._exported(lambda plain: plain.exported_json(view), view)
        return self.graph_json(view.scope) if isinstance(view, MemoryView) else self.attention_json(view.sources)

    @_needs()
    def cached_page_path(self, scope: Scope) -> Path:
        """A place for a standalone page, which is erased with the index."""
        return self._vault.index.beside(f"{scope}.html")

    # Reading

    @_needs(Stage.FILES)
    def read(self, place: Place, node: str = "") -> Extract:
        if place.revision:
            self._loader.need(Stage.CHANGES)
        return browsing.extract_at(self._derived, place, node)

    @_needs(Stage.FILES)
    def read_node(self, node: str, step: int | None) -> Extract:
        if step is not None:
            self._loader.need(Stage.HISTORY)
        return self.read(browsing.place_of(self._derived, node, step), node)

    @_needs(Stage.HISTORY)
    def read_at_step(self, place: Place, node: str, step: int | None) -> Extract:
        return self.read(replace(place, revision=browsing.revision_at(self._derived, step)), node)

    @_needs(Stage.CHANGES)
    def later_word(self, place: Place) -> list[Statement]:
        """Up to three later statements on the matter of an entry, whether or not they go against it."""
        return browsing.later_word(self._derived, place)

    @_needs(Stage.FILES)
    def nodes_at(self, place: Place) -> list[str]:
        return browsing.nodes_at(self._derived, place)

    @_needs(Stage.HISTORY)
    def step_at(self, revision: str) -> int | None:
        return browsing.step_at(self._vault, revision)

    @_needs(Stage.FILES)
    def location(self, path: str) -> str:
        return browsing.location(self._vault, path)

    @_needs(Stage.FILES)
    def content(self, place: Place) -> bytes:
        if place.revision:
            self._loader.need(Stage.HISTORY)
        return browsing.content(self._vault, place)

    # Subjects

    @_needs(Stage.FILES)
    def overview(self) -> Overview:
        """With the subjects as far as they are known."""
        return by_subject.overview(self._derived)

    @_needs(Stage.CHANGES)
    def concerns(self) -> Concerns:
        return by_subject.concerns(self._derived)

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def subjects(self) -> list[Subject]:
        """Weightiest first."""
        return self._derived.subjects.all

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def subject_page(self, name: str) -> SubjectPage:
        """By its name or an alias. It has what was lost only if changes are loaded."""
        return by_subject.subject_page(self._derived, name, with_losses=Stage.CHANGES in self._loader.reached)

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def subjects_json(self, name: str = "") -> Encoded:
        """All of them in brief, or all on one."""
        if name:
            self._loader.need(Stage.CHANGES)
        return self.mask().json(by_subject.subjects_report(self._derived, name))

    def rename_subject(self, name: str, new_name: str) -> tuple[Settings, Settings]:
        return self._correct(name, partial(corrections.renamed, name=new_name))

    def merge_subjects(self, name: str, into: str) -> tuple[Settings, Settings]:
        return self._correct(name, partial(corrections.merged, into=self._subject(into)))

    def retype_subject(self, name: str, kind: SubjectKind) -> tuple[Settings, Settings]:
        return self._correct(name, partial(corrections.retyped, kind=kind))

    def dismiss_subject(self, name: str) -> tuple[Settings, Settings]:
        return self._correct(name, corrections.dismissed)

    # Attention

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def attention_json(
        self, sources: frozenset[Source] | None = None, today: date | None = None, *, with_automatic: bool = True
    ) -> Encoded:
        """By default from transcripts where there are any, and else from journals and commits."""
        found = self._derived.attention(AttentionView("", sources, with_automatic))
        report = attention_report(found, today or date.today(), reports.now())
        return self.mask().json(report)

    @_needs(Stage.FILES, history_if_wanted=True)
    def attention_problems(
        self, sources: frozenset[Source] | None, *, with_automatic: bool = True
    ) -> list[Problem] | None:
        """None if there are no sessions at all."""
        found = self._derived.attention(AttentionView("", sources, with_automatic))
        return found.problems if found.whole.sessions else None

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def emerging(self, limit: int | None) -> list[Candidate]:
        found = emerging_projects(self._derived.subjects, self._vault.documents, self._vault.settings)
        return list(map(self._derived.proposer().propose, islice(found, limit)))

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def candidate(self, phrase: str) -> Candidate:
        proposer = self._derived.proposer()
        return proposer.propose(proposer.find(phrase))

    @_needs(Stage.FILES)
    def matching(self, patterns: list[str]) -> list[str]:
        return promotion.matching(list(self._vault.documents), patterns)

    def settings(self) -> Settings:
        return read_settings(self._loader.root)

    def promote(self, phrase: str, pocket: Pocket) -> tuple[Settings, Settings]:
        return self.replace_settings(before := self.settings(), promotion.promoted(before, phrase, pocket))

    def dismiss(self, phrase: str) -> tuple[Settings, Settings]:
        return self.replace_settings(before := self.settings(), promotion.dismissed(before, phrase))

    @_needs()
    def replace_settings(self, before: Settings, after: Settings) -> tuple[Settings, Settings]:
        """Write `after`, unless the file no longer says `before`. Returns both, for Undo."""
        repairing.write_settings(self._vault, before, after)
        return before, after

    # Query

    @_needs(Stage.FILES)
    def ask(self, query: str, limit: int | None, history: bool) -> Answer:
        if history:
            self._loader.need(Stage.PAST)
        if (waits := self._loader.loads_on_demand) and not self._derived.subjects.basis:
            self._loader.need(Stage.SUBJECTS)  # For their aliases. After the first time, the last ones found will do.
        return answering.answer(self._derived, query, limit, self._past, history=history, waits=waits)

    @_needs(Stage.FILES)
    def ask_at_once(self, query: str, limit: int | None, history: bool) -> Answer:
        """From what has been read. Where `ask` would wait for history, the answer `awaits_history`."""
        is_read = Stage.PAST in self._loader.reached
        past = self._past if is_read else lambda: None
        return answering.answer(self._derived, query, limit, past, history=history, waits=False)

    @_needs(Stage.FILES)
    def ask_by_words(self, query: str, limit: int, history: bool) -> Answer:
        """For one vault among many: it loads no model, and finds no subjects."""
        return answering.by_words(self._derived, query, limit, self._past, history=history)

    @_needs(Stage.PAST)
    def masked_answer(self, query: str, limit: int, *, by_words: bool = False) -> Answer:
        """An answer from the present and the past, with credentials masked."""
        return self.masked(self.ask_by_words(query, limit, True) if by_words else self.ask(query, limit, True))

    @_needs(Stage.FILES)
    def completions(self) -> list[str]:
        return answering.completions(self._derived)

    @_needs(Stage.FILES)
    def always_recall(self) -> None:
        """PMM keeps this choice in config.md. For other vaults it is a preference."""
        answering.always_recall(self._vault)

    # Changes and health

    @_needs(Stage.CHANGES)
    def account(self, period: Period, kinds: frozenset[str]) -> ChangeList:
        return periods.change_list(self._vault, period, kinds)

    @_needs(Stage.CHANGES)
    def changes_json(self, since: str = "") -> Encoded:
        """The changes after a revision, or from the start of a day. By default, all."""
        return UNMASKED.json(changes_report(periods.changes_since(self._vault, since)))

    @_needs(Stage.CHANGES)
    def changes_text(self, since: str = "") -> str:
        return changes_text(periods.changes_since(self._vault, since))

    @_needs(Stage.CHANGES)
    def forgotten(self, search: str) -> ChangeList:
        return forgotten_list(self._derived.forgotten(), search)

    @_needs(Stage.CHANGES)
    def lost_entries(self) -> dict[int, str]:
        """By its id, the file of each entry that is forgotten other than on purpose, the agent's or the user's."""
        return reviewing.lost_entries(self._derived)

    @_needs(Stage.CHANGES)
    def losses(self) -> Counter[str]:
        """By file, how many entries were ever removed other than on purpose."""
        return Counter(change.file for change in self._vault.change_log.removals() if not change.expected)

    @_needs(Stage.CHANGES)
    def checkup(self) -> Checkup:
        return self._derived.checkup()

    @_needs(Stage.CHANGES)
    def findings(self) -> list[Finding]:
        """Without those of the rules that the user has muted."""
        return [it for it in self.checkup().findings if it.rule not in self._vault.own_preferences.muted_rules]

    # Review

    @_needs(Stage.CHANGES)
    def digest(self, period: Period) -> Digest:
        return reviewing.digest(self._derived, period)

    @_needs(Stage.CHANGES)
    def digest_json(self, since: str = "") -> Encoded:
        """After a revision, or from the start of a day. By default, of the latest week."""
        return self.mask().json({"items": reviewing.digest_report(self._derived, since)})

    @_needs(Stage.CHANGES)
    def forgotten_events(self, search: str) -> Forgotten:
        return reviewing.forgotten(self._derived, search)

    @_needs(Stage.CHANGES)
    def comparison(self, changes: Sequence[str], in_all: int = 0) -> Comparison:
        """Of the changes with these ids, which may be the first of more."""
        return reviewing.comparison(self._derived, changes, in_all)

    @_needs(Stage.CHANGES)
    def step_comparison(self, path: str, revision: str) -> tuple[Comparison, tuple[str, ...]]:
        return reviewing.step_comparison(self._derived, path, revision)

    def texts_compared(self, old: str, new: str) -> Pair:
        return texts_compared(old, new)

    @_needs(Stage.HISTORY)
    def activity(self, first: int, last: int) -> dict[str, int]:
        return reviewing.activity(self._derived, first, last)

    @_needs(Stage.FILES)
    def budget(self) -> Budget:
        return reviewing.budget(self._derived)

    @_needs(Stage.FILES)
    def budget_json(self) -> Encoded:
        return self.mask().json(budget_report(self.budget(), self._vault.layout.agent))

    @_needs(Stage.CHANGES)
    def suggestions(self, path: str) -> list[Suggestion]:
        """What could be cut from a loaded file."""
        return reviewing.suggestions(self._derived, path)

    # Home and watching

    @_needs()
    def card(self, *, is_thorough: bool = False) -> Card:
        """The vault's card for Home. A thorough one has its subjects found afresh, and leaves the text indexed."""
        if (card := cards.current_card(self._vault)) and (card.is_thorough or not is_thorough):
            return card
        self._loader.need(Stage.CHANGES)
        if is_thorough:
            self._loader.need(Stage.SUBJECTS)
            self._derived.search()
        return cards.new_card(self._derived, is_thorough=is_thorough)

    @_needs(Stage.FILES)
    def keep_up(self) -> Upkeep:
        """Record the files and take in transcripts, as far as the user allows. It is quick, for it reads no history."""
        finish(self._loader.try_snapshot())
        return alerting.upkeep(self._derived)

    @_needs()
    def next_alert(self) -> Alert | None:
        """What the loaded files have lost since the last call, masked for a notification. The card is renewed too."""
        self.card()
        if alerting.is_up_to_date(self._vault):
            return None
        self._loader.need(Stage.CHANGES)
        alert = alerting.next_alert(self._derived)
        return alert and self.masked(alert)

    def alert(self, number: int) -> Alert | None:
        return stored_alert(self._loader.record.id, number)

    # Repairs

    @_needs(Stage.CHANGES)
    def plan(self, repair: Repair) -> Plan:
        """What a repair would do. Nothing is written."""
        return repairing.plan(self._derived, repair)

    @_needs(Stage.FILES)
    def apply(self, plan: Plan) -> Outcome:
        if not plan.edits:
            raise PmmError("That would change nothing.")
        return self._writer().apply(plan)

    @_needs(Stage.FILES)
    def undo(self, number: int | None = None) -> Outcome:
        """Take back one of `writes`, by default the last."""
        return self._writer().reverse(number, undo=True)

    @_needs(Stage.FILES)
    def redo(self, number: int | None = None) -> Outcome:
        return self._writer().reverse(number, undo=False)

    @_needs()
    def writes(self) -> list[Write]:
        """Those that can be undone or redone, oldest first."""
        return self._vault.undo_log.writes()

    # Credentials

    @_needs()
    def mask(self) -> Mask:
        """For every credential that the vault has or had, whatever has been loaded so far."""
        return self._derived.mask_of(self._secrets()) if self._given_mask is None else self._given_mask

    @_needs()
    def last_mask(self) -> Mask:
        """As of the last search for credentials. It is quicker, and will do for text that was worded before then."""
        secrets = self._derived.secrets.last()
        return self.mask() if secrets is None else self._derived.mask_of(secrets)

    def masked(self, value: T) -> T:
        """With a label for each credential in its texts."""
        return self.mask().within(value)

    def masked_call(self, call: "Callable[[Workspace], T]") -> T:
        """For an exit in another process: the result of any call, or its error, masked."""
        return self.masked(with_masked_errors(lambda: call(self), self.mask))

    def masked_extract(self, place: Place) -> Extract:
        return self.masked(self.read(place))

    @_needs(Stage.FILES)
    def shows_a_credential(self, view: AnyView, step: int | None) -> bool:
        """Whether a picture of a view may: in a label, or in the message of the step that the slider is at."""
        return reports.shows_a_credential(self._derived, view, step, self.mask())

    # Forgetting

    @_needs(Stage.CHANGES)
    def plan_forgetting(self, subject: ToForget) -> Forgetting:
        """Its copies in the notes, the difference that takes them out, and what git has. Nothing is written."""
        return forgetting.plan(self._derived, subject)

    @_needs(Stage.FILES)
    def forget(self, planned: Forgetting) -> str:
        """Take it out of the notes, and purge it from all that the app stores. Returns what was done."""
        finish(self._loader.try_snapshot())
        return forgetting.forget(self._loader, planned)

    @_needs(Stage.CHANGES)
    def forget_credential(self, key: str, removal: Plan | None = None) -> None:
        """As `forget_text`, by the key of its finding. `removal` takes it out of the files first."""
        pattern = forgetting.pattern_for(self._derived, RemoveCredential(key))
        if removal:
            self.apply(removal)
        forgetting.purge_only(self._loader, pattern)

    @_needs(Stage.CHANGES)
    def forget_text(self, text: str) -> None:
        """Purge it from all that the app stores, and never read it again. Unlike `forget`, it changes no note."""
        forgetting.purge_only(self._loader, forgetting.pattern_for(self._derived, text))

    # Transcripts

    @_needs(Stage.FILES)
    def sessions_json(self) -> Encoded:
        return self.mask().json({"sessions": sessions_report(self._vault.transcripts.kept)})

    @_needs()
    def transcript_size(self) -> int:
        """The bytes that are kept from transcripts."""
        return self._vault.transcripts.store.size()

    @_needs()
    def erase_transcripts(self) -> None:
        """Erase what was kept from them, and the index, and stop reading them, or it would all come back."""
        erasing.erase_transcripts(self._loader)

    # Snapshots

    @_needs(Stage.FILES)
    def record_snapshot(self) -> str:
        """The new snapshot's id, or nothing if the vault is as it was."""
        return finish(self._loader.take_snapshot())

    @_needs()
    def snapshot_size(self) -> int:
        return self._vault.store.size()

    @_needs(Stage.HISTORY)
    def purge_protected(self) -> None:
        """Erase from snapshots and sessions all that seems protected, and the earlier names of protected files."""
        self._loader.purge_protected()

    @_needs(Stage.HISTORY)
    def deny_rename(self, path: str) -> None:
        """Show the history of a note that seemed to have been renamed to a protected file, and was only deleted."""
        self._loader.deny_rename(path)

    @_needs()
    def drop_lost_text(self, cap_mb: int | None = None) -> None:
        """Bring snapshots that are over the cap well under it. The oldest lost text of the busiest files goes."""
        vault = self._vault
        vault.store.drop_lost_text((cap_mb or vault.preferences.snapshot_cap_mb) << 20, vault.layout.agent)
        self._loader.erase_index()

    @_needs()
    def erase_snapshots(self) -> None:
        """Erase them and all that may hold their text: the index, the pages beside it, Undo and the recent queries."""
        erasing.erase_snapshots(self._loader)

    @_needs(Stage.SUBJECTS, history_if_wanted=True)
    def _subject(self, name: str) -> Subject:
        return by_subject.subject_named(self._derived, name)

    def _writer(self) -> Writer:
        """It tries a snapshot first. Where that fails, the undo log still keeps the files, or nothing is written."""
        finish(self._loader.try_snapshot())
        return repairing.writer_of(self._vault)

    def _exported(self, make: "Callable[[Workspace], Encoded]", view: AnyView | View | None = None) -> Encoded:
        """Nothing from transcripts is exported, so an export is made by a workspace that knows of none."""
        with closing(Workspace(self._loader.root, transcripts=TranscriptChoice(are_used=False))) as plain:
            plain._given_mask = self.mask()  # noqa: SLF001 - a transcript may have the only label of a key.
            typed = view and _typed(view)
            if isinstance(typed, AttentionView) and plain.attention_problems(typed.sources) is None:
                raise PmmError("This map is drawn from transcripts, and nothing of those is ever exported.")
            return make(plain)

    def _secrets(self) -> list[Secret]:
        """By the quickest way that misses none."""
        loader, secrets = self._loader, self._derived.secrets
        if self._vault.transcripts.are_read:
            loader.need(Stage.FILES)
        if (current := secrets.current()) is not None:
            return current
        loader.need(Stage.FILES)
        if Stage.HISTORY not in loader.reached and (found := secrets.with_stored_past()) is not None:
            return found
        if Stage.HISTORY in loader.wanted | loader.reached:
            loader.need(Stage.HISTORY)
            return list(finish(secrets.find()))
        # The caller has loaded this workspace without history, and its results must stay so.
        with closing(Workspace(loader.root, transcripts=self._transcripts)) as whole:
            return secrets.with_past(whole._loader.run((), whole._secrets))  # noqa: SLF001 - of this class.

    def _correct(self, name: str, correct: Callable[[Settings, Subject], Settings]) -> tuple[Settings, Settings]:
        return self.replace_settings(before := self.settings(), correct(before, self._subject(name)))

    def _subjects_for_clusters(self, scope: Scope) -> Subjects:
        """They take time to find, which a narrower scope is spared, and a vault that records clusters of its own."""
        if scope not in (Scope.FULL, Scope.CLUSTERS) or self._derived.graph().clusters:
            return Subjects()
        self._loader.need(Stage.SUBJECTS)
        return self._derived.subjects

    def _past(self) -> TextIndex:
        self._loader.need(Stage.PAST)
        finish(self._derived.refresh_past())  # In case another process has changed it.
        return self._derived.past

    def _with_positions(self, update: SceneUpdate | None) -> SceneUpdate | None:
        if not update or update.is_difference:
            return update
        return replace(update, positions=load_positions(self._loader.record.id, update.key))


def _typed(view: AnyView | View) -> AnyView:
    return view.typed if isinstance(view, View) else view
