"""Everything that can be asked of an open vault."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pmm_desktop.attention import promotion
from pmm_desktop.attention.emerging import Recurring, recurring_phrases
from pmm_desktop.attention.promotion import Candidate, Proposer
from pmm_desktop.attention.report import attention_report
from pmm_desktop.attention.sessions import Source
from pmm_desktop.export.graphml import graphml
from pmm_desktop.export.page import first_line, standalone_page
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scopes import within
from pmm_desktop.health.checkup import Checkup
from pmm_desktop.history.revision import WORKTREE
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.query.hits import Answer
from pmm_desktop.query.terms import flat
from pmm_desktop.reading.account import MOST_ROWS, Account, make_account, row_of
from pmm_desktop.reading.page import Page
from pmm_desktop.reading.place import Place
from pmm_desktop.scene.attention import attention_scene
from pmm_desktop.scene.memory import memory_scene
from pmm_desktop.scene.shapes import Scene, View
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.vault.config import with_automatic_recall
from pmm_desktop.vault.layout import pmm_name
from pmm_desktop.vault.settings import FILE_NAME, Pocket, Settings, read_settings, write_settings
from pmm_desktop.workspace import browsing, periods, reports
from pmm_desktop.workspace.derived import Derived
from pmm_desktop.workspace.loading import Vault


class Workspace:
    def __init__(self, root: Path) -> None:
        self.vault = Vault(root)
        self.derived = Derived(self.vault)
        self._recurring: tuple[object, list[Recurring]] = (None, [])

    def load(self, *, history: bool = True, changes: bool = False) -> Iterator[Progress]:
        yield from self.vault.read_files()
        self.vault.tree.save()
        if history or changes:
            yield from self.vault.read_history()
        if changes:
            yield from self.vault.read_changes()

    def close(self) -> None:
        self.derived.close()
        self.vault.close()

    # The graph

    def scene(self, view: View) -> Scene:
        vault = self.vault
        if view.is_attention:
            return attention_scene(self.derived.attention(view.sources), view, vault.layout.name)
        graph = within(self.derived.graph(), view.scope)
        return memory_scene(
            graph, vault.history.ledger.steps, view.scope, vault.layout, has_files=bool(vault.documents)
        )

    def graph_json(self, scope: Scope, revision: str = "") -> bytes:
        return reports.dated(reports.graph_json(self.derived, scope, revision))

    def graphml(self, scope: Scope) -> bytes:
        return graphml(within(self.derived.graph(), scope))

    def page_heading(self, scope: Scope) -> str:
        return first_line(reports.tree_hash(self.vault, self.vault.documents), scope)

    def standalone_page(self, view: View) -> bytes:
        scene = self.scene(view)
        if view.is_attention:  # A session's summary is the body of a note.
            scene = replace(scene, steps=[replace(step, message="") for step in scene.steps])
        return standalone_page(self.page_heading(view.scope), scene.title, msgspec.json.encode(scene))

    # Reading

    def read(self, place: Place, node: str = "") -> Page:
        return browsing.page_at(self.derived, place, node)

    def read_node(self, node: str, step: int | None) -> Page:
        return self.read(browsing.place_of(self.derived, node, step), node)

    def read_at_step(self, place: Place, node: str, step: int | None) -> Page:
        return self.read(replace(place, revision=browsing.revision_at(self.derived, step)), node)

    def nodes_at(self, place: Place) -> list[str]:
        return browsing.nodes_at(self.derived, place)

    def step_at(self, revision: str) -> int | None:
        ledger = self.vault.history.ledger
        return len(ledger.steps) - 1 if revision == WORKTREE else ledger.step_at.get(revision)

    def location(self, path: str) -> str:
        if path not in self.vault.documents:
            raise PmmError(f"{path} is no longer in the vault.")
        return self.vault.tree.listing.files[path].location

    def content(self, place: Place) -> bytes:
        if (data := self.vault.history.read(place.path, place.revision or WORKTREE)) is None:
            raise PmmError(f"That version of {place.path} is no longer to be had.")
        return data

    # Attention

    def attention_json(self, sources: frozenset[Source], today: date | None = None) -> bytes:
        return msgspec.json.encode(
            attention_report(self.derived.attention(sources), today or date.today(), reports.now())
        )

    def emerging(self, limit: int | None) -> list[Candidate]:
        documents, settings = self.vault.documents, self.vault.settings
        key = [(path, d.date and d.blob) for path, d in documents.items()], settings.emerging.min_days
        if key != self._recurring[0]:
            self._recurring = key, list(recurring_phrases(documents, settings.emerging.min_days))
        free = (found for found in self._recurring[1] if not promotion.is_taken(found.phrase, settings))
        return list(map(Proposer(documents, settings, self.vault.layout.name).propose, islice(free, limit)))

    def candidate(self, phrase: str) -> Candidate:
        proposer = Proposer(self.vault.documents, self.vault.settings, self.vault.layout.name)
        return proposer.propose(proposer.find(phrase))

    def matching(self, patterns: list[str]) -> list[str]:
        return promotion.matching(list(self.vault.documents), patterns)

    def settings(self) -> Settings:
        return read_settings(self.vault.root)

    def promote(self, phrase: str, pocket: Pocket) -> tuple[Settings, Settings]:
        return self.replace_settings(before := self.settings(), promotion.promoted(before, phrase, pocket))

    def dismiss(self, phrase: str) -> tuple[Settings, Settings]:
        return self.replace_settings(before := self.settings(), promotion.dismissed(before, phrase))

    def replace_settings(self, before: Settings, after: Settings) -> tuple[Settings, Settings]:
        """Returns both, for Undo."""
        if self.settings() != before:
            raise PmmError(f"{FILE_NAME} was edited in the meantime, so it is left as it is.")
        write_settings(self.vault.root, after)
        return before, after

    # Query

    def ask(self, query: str, limit: int | None, history: bool) -> Answer:
        return self.derived.search().ask(query, limit, history=history)

    def completions(self) -> list[str]:
        documents = self.vault.documents
        names = {name for document in documents.values() for entry in document.entries for name in entry.attributions}
        files = (pmm_name(path) or (f'"{path}"' if " " in path else path) for path in documents)
        return [
            "deep",
            "dump",
            "since ",
            "before ",
            *(f"by {name}" for name in sorted(names)),
            *(f"in {f}" for f in files),
        ]

    def always_recall(self) -> None:
        """PMM keeps this choice in config.md. For other vaults it is a preference."""
        path = next((path for path in self.vault.documents if self.vault.layout.dialect(path) == "config"), "")
        if changed := with_automatic_recall(self.vault.tree.read(path) or b""):
            write_atomically(Path(self.location(path)), changed)
        else:
            update_preferences(lambda stored: stored.with_vault(self.vault.root, always_recall=True))

    # Changes and health

    def account(self, period: periods.Period, kinds: frozenset[str]) -> Account:
        steps = periods.steps_of(period, self.vault)
        is_since = isinstance(period, periods.SinceLastLook)
        changes = self.vault.chronicle.after(steps.start - 1, steps.stop - 1)
        return replace(
            make_account(periods.unseen(changes, self.vault) if is_since else changes, kinds),
            steps=(steps[0], steps[-1]) if steps else None,
            is_first_look=is_since and not self.vault.preferences.of(self.vault.root).seen_time,
        )

    def forgotten(self, search: str) -> Account:
        wanted = flat(search).split()
        gone = self.vault.chronicle.forgotten(self.vault.documents)
        texts = ((change, flat(f"{change.file} {change.subject.entry.text}") if wanted else "") for change in gone)
        found = [change for change, text in texts if all(word in text for word in wanted)]
        order = {revision: at for at, revision in enumerate(dict.fromkeys(change.revision.id for change in found))}
        found.sort(
            key=lambda change: (change.expected, order[change.revision.id], change.file, change.subject.entry.line)
        )
        return Account([row_of(change) for change in found[:MOST_ROWS]], {"removed": len(found)})

    def losses(self) -> Counter[str]:
        """By file, how many entries were ever removed other than on purpose."""
        return Counter(change.file for change in self.vault.chronicle.removals() if not change.expected)

    def checkup(self) -> Checkup:
        return self.derived.checkup()

    def snapshot_size(self) -> int:
        return self.vault.history.store.size()

    def erase_snapshots(self) -> None:
        self.vault.history.erase_snapshots()
