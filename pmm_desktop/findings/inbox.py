"""The window's Inbox: the findings of the checks, and this week's new rules."""

from msgspec.structs import replace

from pmm_desktop.findings.checks.new_rule import new_rule
from pmm_desktop.findings.finding import Checkup
from pmm_desktop.findings.of_vault import checkup, shown
from pmm_desktop.problems import Stage
from pmm_desktop.vault.vault import Vault

#: A rule that has a finding of one of these checks is decided there.
_ABOUT_ONE_RULE = ("reversed", "risky-instruction")


def inbox(vault: Vault) -> Checkup:
    """Return all that needs a decision, gravest first and with credentials masked. Dismissed rows are included."""
    vault.need(Stage.CHANGES)
    checked = checkup(vault)
    flagged = {finding.place for finding in checked.findings if finding.rule in _ABOUT_ONE_RULE}
    news = [
        finding for finding in shown(vault, new_rule.find(vault)) if finding.related or finding.place not in flagged
    ]
    return replace(
        checked, findings=[*checked.findings, *news], rules=checked.rules | {new_rule.rule.id: new_rule.rule}
    )
