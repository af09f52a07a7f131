"""The notes as a proposal would leave them."""

from collections.abc import Collection, Mapping
from functools import cached_property

from pmm_desktop.agents.agent import Role
from pmm_desktop.agents.source import Loads
from pmm_desktop.context.given import agents_at_work
from pmm_desktop.files.settings import FILE_NAME as SETTINGS_FILE
from pmm_desktop.repair.accepting import make_edits
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.planning import delete_emptied_notes
from pmm_desktop.repair.rule_lines import rules_in
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.proposals import ProposedEdit
from pmm_desktop.text.markup import is_finished_task, is_open_task
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.parsing.identity import entry_id
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.text.rules import announces_rules, is_instruction, is_rule, obliges
from pmm_desktop.vault.vault import Vault

EntriesByPath = dict[str, list[Entry]]


class Notes:
    """A vault's notes, some of them with other texts than on disk."""

    def __init__(self, vault: Vault, texts: Mapping[str, str | None]) -> None:
        """A text of None stands for no file."""
        self.vault, self.texts = vault, texts
        self.paths = {path for path in (*vault.documents, *texts) if texts.get(path, "") is not None}
        self._entries: EntriesByPath = {}
        self._lines_under_rules: dict[str, dict[int, bool]] = {}

    def text_of(self, path: str) -> str:
        return (self.texts[path] or "") if path in self.texts else self.vault.text_of(path)

    def entries(self, path: str) -> list[Entry]:
        if path not in self.texts:
            return self.vault.entries_at(path, "") or []
        if path not in self._entries:
            self._entries[path] = parse(self.text_of(path), self.vault.layout.agent.dialect(path))
        return self._entries[path]

    @cached_property
    def given(self) -> EntriesByPath:
        """The entries that an agent of the project is given at the start: none past a cut, and no comments."""
        vault, given = self.vault, EntriesByPath()
        sources = (source for agent in agents_at_work(vault) for source in agent.sources if not source.listing)
        paths = {source.path for source in sources if source.loads is Loads.START}
        paths |= {path for path in self.paths if vault.role(path) is Role.LOADED}
        cuts = vault.layout.unloaded(self.paths, self.text_of)
        for path in sorted(paths & self.paths):
            cut = range(cuts[path].first, cuts[path].last + 1) if path in cuts else ()
            said = (entry for entry in self.entries(path) if entry.kind is not Kind.COMMENT)
            given[path] = [entry for entry in said if entry.line not in cut or entry.last_line not in cut]
        return given

    def may_be_a_rule(self, path: str, entry: Entry, clause: str) -> bool:
        """Whether some words of an entry may be a rule. To name a fact as a rule does less harm than to miss one."""
        if entry.kind is Kind.CODE or is_open_task(entry.text) or is_finished_task(entry):
            return False
        return entry.line in self._under_rules(path) or is_rule(clause) or self.is_plainly_a_rule(path, entry, clause)

    def is_plainly_a_rule(self, path: str, entry: Entry, clause: str) -> bool:
        is_declared = entry.kind is Kind.INSTRUCTION or self._under_rules(path).get(entry.line, False)
        return is_declared or is_instruction(clause) or obliges(clause)

    def _under_rules(self, path: str) -> dict[int, bool]:
        """The entries that are rules by what they stand under, such as "Ask first:", by their first lines.

        True for one that stands right under it.
        """
        if path not in self._lines_under_rules:
            layout = self.vault.layout
            now = FileVersion.of(path, self.text_of(path).encode(), layout.agent.dialect(path), layout.redaction)
            rules, parents = rules_in(now, layout.agent), now.outline.parents
            self._lines_under_rules[path] = {
                now.entries[at].line: parents[at] in rules and announces_rules(now.entries[parents[at]].text)
                for at in rules
                if parents[at] in rules or not is_rule(now.entries[at].text)
            }
        return self._lines_under_rules[path]

    def entries_in(self, paths: Collection[str]) -> EntriesByPath:
        return {path: self.entries(path) for path in paths}


def before_and_after(vault: Vault, edits: Mapping[int, ProposedEdit]) -> tuple[Notes, Notes]:
    """Make the edits in memory. Raises PmmError if one doesn't apply."""
    draft, untouched = (Draft(vault.layout, writer_of(vault).read) for _ in range(2))
    make_edits(vault, draft, edits)
    delete_emptied_notes(vault, draft)
    paths = [edit.path for edit in draft.edits if edit.path != SETTINGS_FILE]

    def notes(of: Draft) -> Notes:
        return Notes(vault, {path: None if of.data(path) is None else of.text(path) for path in paths})

    return notes(untouched), notes(draft)


def only_in(some: EntriesByPath, others: EntriesByPath) -> EntriesByPath:
    """Return the entries among `some` whose text is nowhere among `others`."""
    ids = {entry_id(entry) for entries in others.values() for entry in entries}
    return {path: [entry for entry in entries if entry_id(entry) not in ids] for path, entries in some.items()}
