"""The rows of the Inbox, and the HTML of their evidence."""

from datetime import date
from pathlib import Path

from msgspec import Struct

from pmm_desktop.findings.finding import Finding, Rule, Severity
from pmm_desktop.reader.rows import Evidence
from pmm_desktop.storage.preferences import Preferences
from pmm_desktop.ui.panels.dates import recent_day_text
from pmm_desktop.ui.panels.difference import difference, text_card
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import Row, span
from pmm_desktop.ui.panels.session_text import author_card
from pmm_desktop.ui.projects import Project

GROUPS = {Severity.URGENT: "Needs you now", Severity.WARNING: "Worth a look", Severity.NOTE: "Worth tidying"}
_TONES = {Severity.URGENT: "removed", Severity.WARNING: "warning", Severity.NOTE: "quiet"}
#: By a rule's id. Any other rule has a plain warning sign.
_ICONS = {
    "lost": "file-x",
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
    def title(self) -> str:
        return self.finding.headline or self.finding.sentence.removesuffix(".")


def cases_of(projects: list[Project], preferences: Preferences, *, kept: bool) -> list[Case]:
    """The findings that wait for a decision or, with `kept`, those that the user has kept. Gravest first."""
    cases = []
    for project in sorted(projects, key=lambda project: project.name.casefold()):
        if card := project.card:
            dismissed = set(preferences.of(project.root).dismissed)
            findings = [f for f in card.inbox.findings if f.id in dismissed] if kept else project.to_decide
            cases += [Case(project.root, project.name, finding, card.inbox.rules[finding.rule]) for finding in findings]
    return sorted(cases, key=lambda case: case.rule.order)


def row_of(case: Case, *, names_project: bool) -> Row:
    finding = case.finding
    day = recent_day_text(date.fromtimestamp(finding.time).isoformat()) if finding.time > 0 else ""
    detail = " · ".join(filter(None, (case.project * names_project, finding.file, day))) or case.rule.title
    icon = _ICONS.get(finding.rule, "circle-alert")
    return Row(case.title, case, detail, icon, _TONES[case.rule.severity], hint=case.title, key=case.key)


def evidence_html(links: Links, evidence: Evidence | None) -> str:
    if not evidence:
        return ""
    return difference(links, evidence.comparison, offers_restoring=True) + author_card(evidence.author)


def list_html(cases: list[Case]) -> str:
    """A card that lists some findings, each with its fix."""

    def line(case: Case) -> str:
        fix = next(iter(case.finding.repairs), "No fix")
        return f"{span('', case.title)}<br>{span('small', f'{case.project} · {case.finding.file} · {fix}')}"

    more = [span("quiet", f"And {len(cases) - _MOST_LISTED:,} more.")] * (len(cases) > _MOST_LISTED)
    return text_card("Chosen", "", *map(line, cases[:_MOST_LISTED]), *more)
