"""The types for findings: faults that a check found in a vault, each of which needs the user's decision."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.files.relative_paths import RelativePaths
from pmm_desktop.repair.repairs import ForgetAgain, ForgetCredential, Repair
from pmm_desktop.storage.preferences import VaultPreferences
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count

#: The id of the rule whose findings are listed apart, under "New this week".
NEW_RULE = "new-rule"
#: The id of the rule whose findings are an agent's proposals. Each has the id of its proposal.
PROPOSAL = "proposal"


class Severity(StrEnum):
    """How serious a finding is. The members are in order, most serious first."""

    #: Memory or a secret is being lost or leaked now.
    URGENT = "urgent"
    #: The agent is likely to be misled.
    WARNING = "warning"
    #: It is worth tidying.
    NOTE = "note"


class Rule(Struct, frozen=True):
    """A check's description (its title, severity and advice), for menus, messages and the manual."""

    id: str
    title: str
    severity: Severity
    #: Orders the rules of one severity, lowest first.
    rank: int
    #: What to do about one of its findings.
    advice: str
    #: What it finds, in markdown.
    manual: str
    #: False if only the window lists its findings, and `pmm check` doesn't.
    is_listed: bool

    @property
    def order(self) -> tuple[int, int, str]:
        return list(Severity).index(self.severity), self.rank, self.id


class ShowBudget(Struct, frozen=True, tag=True):
    """A fix that opens the view of the agent's load limits (the budget), where the user chooses what to cut."""


class Fix(Struct, frozen=True):
    title: str
    action: Repair | ForgetCredential | ForgetAgain | ShowBudget


class Finding(Struct, frozen=True):
    #: Where the trouble is. It has a revision if the text is no longer in the file.
    place: Passage
    message: str
    #: Tells this cause from the check's others, and changes when the text at fault does. It has no line number, so
    #: that the id outlasts an edit elsewhere. By default, it is the file's path and the message.
    key: str = ""
    #: The other places of the same cause, or those that it is compared with.
    related: tuple[Passage, ...] = ()
    #: The usual one first.
    fixes: tuple[Fix, ...] = ()
    #: The ids of the changes that show what happened, if there are any.
    changes: tuple[str, ...] = ()
    #: For a finding about a line as it stands, the id of the change that wrote the line.
    written_by: str = ""
    #: For a new rule, the request that led to it, in quotation marks, if that is known.
    request: str = ""
    #: For a stale reference, the paths as the notes spell them.
    names: tuple[str, ...] = ()
    #: When it happened. 0 for a finding about how things stand.
    time: int = 0
    #: A few words for its row in the Inbox, where the message would not do.
    headline: str = ""
    #: The root of the project that records the file at fault, if that is another. It is filled in, like the next two.
    keeper: str = ""
    #: The id of the rule, and the finding's own id. They are filled in, unless a check gives the second.
    rule: str = ""
    id: str = ""

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def line(self) -> int:
        return self.place.line

    def with_paths(self, paths: RelativePaths) -> "Finding":
        """Return the finding with the paths that a script is given. Its fixes keep the vault's own."""
        place, *related = (replace(place, file=paths.of(place.file)) for place in (self.place, *self.related))
        return replace(self, place=place, related=tuple(related), message=paths.in_text(self.message))

    @property
    def sentence(self) -> str:
        """The message with the file's name in place of a leading "It", so that it can stand alone."""
        name, (first, _, rest) = self.file.rpartition("/")[2], self.message.partition(" ")
        return f"{name} {rest}" if first == "It" and name else self.message

    @property
    def repairs(self) -> dict[str, Repair]:
        """The fixes that can be previewed and undone, by their titles. `pmm fix` applies the first."""
        return {fix.title: fix.action for fix in self.fixes if isinstance(fix.action, Repair)}


class Checkup(Struct, frozen=True):
    """The findings of a vault's checks, even dismissed or muted ones."""

    #: Gravest first, with the muted and the dismissed ones.
    findings: list[Finding] = []
    #: By id, gravest first.
    rules: dict[str, Rule] = {}
    #: How many files and folders could not be read, and so were not checked.
    unread: int = 0

    @property
    def all_clear(self) -> str:
        """The message to show when the checks found nothing. It says how many files or folders could not be read."""
        if not self.unread:
            return "Nothing is wrong."
        unread = count(self.unread, "file or folder", "files or folders")
        return f"No findings in what was read, but {unread} went unread."


def still_open(findings: Iterable[Finding], preferences: VaultPreferences) -> list[Finding]:
    """The findings that the user has not dismissed, and whose rules are not muted."""
    dismissed, muted = set(preferences.dismissed), preferences.muted_rules
    return [finding for finding in findings if finding.id not in dismissed and finding.rule not in muted]


def reported_once(findings: Mapping[Path, Sequence[Finding]]) -> dict[Path, list[Finding]]:
    """Return each project's findings, with those of a shared file only in the project that records it.

    If that project is not among them, the first that has such a finding reports it.
    """
    reporters: dict[str, Path] = {}

    def is_reported_in(root: Path, finding: Finding) -> bool:
        return not finding.keeper or (
            Path(finding.keeper) not in findings and reporters.setdefault(finding.id, root) == root
        )

    return {root: [finding for finding in own if is_reported_in(root, finding)] for root, own in findings.items()}


def finding_report(finding: Finding, rule: Rule) -> dict[str, object]:
    """A finding as the JSON of `pmm check`."""
    return {
        "id": finding.id,
        "rule": rule.id,
        "severity": rule.severity,
        "file": finding.file,
        "line": finding.line,
        "message": f"{finding.message} {rule.advice}",
        "related": [{"file": other.file, "line": other.line} for other in finding.related],
        "fixes": [{"title": title} for title in finding.repairs],
        **({"names": list(finding.names)} if finding.names else {}),
    }
