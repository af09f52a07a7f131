"""The rows of the Inbox, and the HTML of their evidence."""

from datetime import date
from enum import IntEnum
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.findings.finding import NEW_RULE, PROPOSAL, Finding, Rule, Severity
from pmm_desktop.reader.rows import Evidence
from pmm_desktop.storage.preferences import Preferences
from pmm_desktop.ui.panels.dates import recent_day_text
from pmm_desktop.ui.panels.difference import difference, text_card
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import Row, span
from pmm_desktop.ui.panels.session_text import author_card
from pmm_desktop.ui.projects import Project

_GROUPS = {Severity.URGENT: "Needs you now", Severity.WARNING: "Worth a look", Severity.NOTE: "Worth tidying"}
_TONES = {Severity.URGENT: "removed", Severity.WARNING: "warning", Severity.NOTE: "quiet"}
#: By a rule's id. Any other rule has a plain warning sign.
_ICONS = {
    "lost": "file-x",
    "deleted": "file-x",
    "size-change": "file-x",
    "reversed": "triangle-alert",
    "conflict": "arrow-right-left",
    "risky-instruction": "shield-off",
    "stale-reference": "unlink",
    NEW_RULE: "plus",
    PROPOSAL: "bot",
    "credential": "key-round",
    "secrets-tracked": "key-round",
    "not-loaded": "scissors",
    "near-limit": "gauge",
    "broken-link": "unlink",
    "duplicate": "copy",
    "unreachable": "list-plus",
    "unreadable": "file-question-mark",
}
_MOST_LISTED = 60


class Pile(IntEnum):
    """The Inbox's tabs, in their order."""

    TO_DECIDE = 0
    NEW_RULES = 1
    KEPT = 2


class Case(Struct, frozen=True):
    """A finding, with its project and its rule."""

    root: Path
    project: str
    finding: Finding
    rule: Rule

    @property
    def key(self) -> tuple[Path, str]:
        return self.root, self.finding.id

    @property
    def is_a_proposal(self) -> bool:
        """The row which says that the proposals can't be read has their rule too, and no file."""
        return self.rule.id == PROPOSAL and bool(self.finding.file)

    @property
    def title(self) -> str:
        return self.finding.headline or self.finding.sentence.removesuffix(".")


def cases_of(projects: list[Project], preferences: Preferences, pile: Pile) -> list[Case]:
    """The findings of one pile: gravest first or, for this week's rules, newest first."""
    cases = []
    for project in sorted(projects, key=lambda project: project.name.casefold()):
        if card := project.card:
            dismissed = set(preferences.of(project.root).dismissed)
            kept = [finding for finding in card.inbox.findings if finding.id in dismissed]
            findings = (project.to_decide, project.new_rules, kept)[pile]
            cases += [Case(project.root, project.name, finding, card.inbox.rules[finding.rule]) for finding in findings]
    if pile is Pile.NEW_RULES:
        return sorted(cases, key=lambda case: -case.finding.time)
    return sorted(cases, key=lambda case: case.rule.order)


def heading_of(case: Case, pile: Pile) -> str:
    if pile is Pile.NEW_RULES:
        return day_of(case.finding)
    return "Proposed" if case.rule.id == PROPOSAL else _GROUPS[case.rule.severity]


def day_of(finding: Finding) -> str:
    return recent_day_text(date.fromtimestamp(finding.time).isoformat()) if finding.time > 0 else ""


def row_of(case: Case, *, names_project: bool) -> Row:
    finding = case.finding
    when = finding.request if finding.rule == NEW_RULE else day_of(finding)
    file = finding.file.rpartition("/")[2] if is_outside(finding.file) else finding.file
    detail = " · ".join(filter(None, (case.project * names_project, file, when))) or case.rule.title
    icon, tone = (
        _ICONS.get(finding.rule, "circle-alert"),
        "accent" if case.is_a_proposal else _TONES[case.rule.severity],
    )
    return Row(case.title, case, detail, icon, tone, hint=case.title, key=case.key)


def evidence_html(links: Links, evidence: Evidence | None) -> str:
    if not evidence:
        return ""
    return difference(links, evidence.comparison, offers_restoring=True) + author_card(evidence.author)


def list_html(cases: list[Case]) -> str:
    """A card that lists some findings, each with its fix."""

    def line(case: Case) -> str:
        fix = "A proposal, to decide by itself" if case.is_a_proposal else next(iter(case.finding.repairs), "No fix")
        return f"{span('', case.title)}<br>{span('small', f'{case.project} · {case.finding.file} · {fix}')}"

    more = [span("quiet", f"And {len(cases) - _MOST_LISTED:,} more.")] * (len(cases) > _MOST_LISTED)
    return text_card("Chosen", "", *map(line, cases[:_MOST_LISTED]), *more)
