"""The API for scripts: the results of the `pmm` commands, as methods. docs/python.md has an example."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from pmm_desktop.changes import change_list, periods
from pmm_desktop.changes.of_vault import changes_json, digest_json
from pmm_desktop.context.budget import Budget
from pmm_desktop.context.of_vault import budget, budget_json, sessions_json
from pmm_desktop.credentials.mask import UNMASKED
from pmm_desktop.files.roots import project_root
from pmm_desktop.files.settings import Pocket, Settings
from pmm_desktop.findings import of_vault as findings
from pmm_desktop.findings.finding import Finding
from pmm_desktop.graph import exporting
from pmm_desktop.graph.attention import of_vault as attention
from pmm_desktop.graph.attention.candidates import Candidate
from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import AnyView, AttentionView, MemoryView
from pmm_desktop.problems import PmmError, Progress, Stage
from pmm_desktop.reader import answers, by_subject
from pmm_desktop.repair import forgetting, planning, settings, writing
from pmm_desktop.repair.repairs import Forgetting, Outcome, Plan, Repair, Restore
from pmm_desktop.search.hits import Answer
from pmm_desktop.search.of_vault import past_index
from pmm_desktop.service.opening import open_vault
from pmm_desktop.subjects.model import Subject
from pmm_desktop.subjects.of_vault import all_subjects
from pmm_desktop.vault import erasing, snapshots
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.paths import relative_paths, with_relative_paths

__all__ = ["AttentionView", "MemoryView", "PmmError", "Restore", "Scope", "Source", "Workspace"]


class Workspace:
    """One open vault. Each method loads what it needs, and raises `PmmError` with a message for the user.

    Results are of the files as they were at the first call, or at the last `load`.
    """

    def __init__(self, root: Path, *, transcripts: Path | None = None) -> None:
        """Open the vault at `root`. `transcripts` is a folder of agent transcripts; by default, preferences decide."""
        self._loader, self._folder = open_vault(project_root(root), transcripts), root
        self._run = self._loader.run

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
    ) -> Iterator[Progress]:
        """Rescan the vault and read what is new. The work is done as the result is iterated over.

        `history`, `changes`, `past` (the search index of deleted text) and `subjects` say what to prepare now.
        `snapshot` records a snapshot, if the user allows it. `afresh` erases the index first. `saved` promises that
        only these files have changed since the last load.
        """
        stage = Stage.CHANGES if changes else Stage.HISTORY if history or past else Stage.FILES
        yield from self._loader.load(stage, snapshot=snapshot, afresh=afresh, saved=saved)
        if subjects:
            yield from self._loader.in_slices(all_subjects)
        if past:
            yield from self._loader.in_slices(past_index)

    def close(self) -> None:
        self._loader.close()

    def graph_json(self, scope: Scope = Scope.FULL, revision: str = "") -> bytes:
        """What `pmm graph` prints."""
        return self._relative(self._run(exporting.graph_json, scope, revision))

    def graphml(self, scope: Scope = Scope.FULL) -> bytes:
        """The memory graph as GraphML."""
        return self._run(exporting.export_graphml, scope)

    def standalone_page(self, view: AnyView) -> bytes:
        """The HTML page that `pmm viz` writes."""
        return self._run(exporting.export_page, view)

    def attention_json(
        self, sources: frozenset[Source] | None = None, today: date | None = None, *, with_automatic: bool = True
    ) -> bytes:
        """What `pmm attention` prints."""
        return self._relative(self._run(attention.attention_json, AttentionView("", sources, with_automatic), today))

    def subjects(self) -> list[Subject]:
        """The vault's projects, people, tools and topics, the most important first."""
        return self._run(all_subjects)

    def subjects_json(self, name: str = "") -> bytes:
        """What `pmm subjects --json` prints."""
        return self._masked_json(self._run(by_subject.subjects_json, name))

    def emerging(self, limit: int | None = None) -> list[Candidate]:
        """The projects found in the notes that the user has neither promoted nor dismissed, as in `pmm emerging`."""
        return self._run(attention.emerging, limit)

    def promote(self, phrase: str, pocket: Pocket | None = None) -> tuple[Settings, Settings]:
        """Add a project and a pocket (a category of files) for `phrase` to the settings. Return them as (old, new)."""
        return self._run(settings.promote, phrase, pocket or self._run(attention.candidate, phrase).pocket)

    def ask(self, query: str, limit: int | None = None, history: bool = False) -> Answer:
        """The answer of `pmm query`. Credentials are not masked in it."""
        answer, paths = self._run(answers.ask, query, limit, history), self._run(relative_paths, self._folder)
        return replace(answer, hits=[replace(hit, file=paths.of(hit.file)) for hit in answer.hits])

    def digest_json(self, since: str = "") -> bytes:
        """What `pmm digest --json` prints."""
        return self._masked_json(self._run(digest_json, since))

    def changes_json(self, since: str = "") -> bytes:
        """What `pmm changes --json` prints. Credentials are not masked in it."""
        return self._relative(UNMASKED.json(self._run(changes_json, since)))

    def changes_text(self, since: str = "") -> str:
        """What `pmm changes` prints. Credentials are not masked in it."""
        text = self._run(lambda vault: change_list.changes_text(periods.changes_since(vault, since)))
        return self._run(relative_paths, self._folder).in_text(text)

    def findings(self) -> list[Finding]:
        """The findings that `pmm check` lists, gravest first."""
        found, paths = self._run(findings.open_findings), self._run(relative_paths, self._folder)
        return [finding.with_paths(paths) for finding in found]

    def dismiss_findings(self, ids: Sequence[str]) -> None:
        """Hide the findings with these ids until their text changes, as `pmm dismiss` does."""
        self._run(findings.dismiss, ids)

    def budget(self) -> Budget:
        """All that the agent is given, with its tokens, and each start-up file measured against its limit."""
        return self._run(budget)

    def budget_json(self) -> bytes:
        """What `pmm budget --json` prints."""
        return self._masked_json(self._run(budget_json))

    def sessions_json(self) -> bytes:
        """What `pmm sessions --json` prints."""
        return self._masked_json(self._run(sessions_json))

    def plan(self, *repairs: Repair) -> Plan:
        """The edits that some repairs would make, as `pmm restore --dry-run` shows them. Nothing is written."""
        return self._run(planning.plan, *repairs)

    def plan_fixes(self, ids: Sequence[str]) -> Plan:
        """Return the edits that `pmm fix` would make for the findings with these ids. Nothing is written."""
        return self._run(findings.plan_fixes, ids)

    def apply(self, plan: Plan) -> Outcome:
        """Write a plan's edits: all of them, or none."""
        return self._run(writing.apply, plan)

    def undo(self, number: int | None = None) -> Outcome:
        """Undo the last repair, or the one with this number."""
        return self._run(writing.undo, number)

    def plan_forgetting(self, text: str) -> Forgetting:
        """What `pmm forget --dry-run` shows. Nothing is written."""
        return self._run(forgetting.plan_forgetting, text)

    def forget(self, planned: Forgetting) -> str:
        """Erase the planned text from the notes and the app's stores, with no undo. Return a one-line report."""
        return self._run(forgetting.forget, planned)

    def record_snapshot(self) -> str:
        """Take a snapshot of the notes, as `pmm snapshot` does. Return its id, or "" if nothing has changed."""
        return self._run(snapshots.record_snapshot)

    def purge_protected(self) -> None:
        """Erase protected (secret) files, even under old names, from snapshots and stored sessions. Erase the index."""
        self._run(snapshots.purge_protected)

    def erase_transcripts(self) -> None:
        """Erase what was kept from the agent's transcripts, and stop reading them, as `pmm sessions --erase` does."""
        self._run(erasing.erase_transcripts)

    def _masked_json(self, value: object) -> bytes:
        return self._relative(self._run(mask_for).json(value))

    def _relative(self, encoded: bytes) -> bytes:
        return self._run(with_relative_paths, encoded, self._folder)
