"""Run every check."""

from pmm_desktop.health import content, links, losses
from pmm_desktop.health.finding import Checkup, Finding, Rule
from pmm_desktop.health.loading import Unloaded, not_loaded
from pmm_desktop.history.change_log import ChangeLog
from pmm_desktop.history.history import History
from pmm_desktop.vault.layout import Layout
from pmm_desktop.vault.protection import Protection
from pmm_desktop.vault.working_tree import WorkingTree


def check(
    layout: Layout,
    protection: Protection,
    tree: WorkingTree,
    history: History,
    change_log: ChangeLog,
    unloaded: dict[str, Unloaded],
) -> Checkup:
    documents, agent = tree.documents, layout.agent
    secrets = history.git.repository.tracked_secrets() if history.git else []
    findings = [
        *(Finding(Rule.SECRETS_TRACKED, path, 1, "Git tracks this file, so every clone has it.") for path in secrets),
        *not_loaded(unloaded),
        *losses.size_changes(documents, history.log, change_log, agent),
        *losses.append_only(change_log, tree, agent),
        *links.broken_links(documents, history.log.paths, layout, protection),
        *(links.unreachable(documents, layout) if agent.follows_index else ()),
    ]
    for document in documents.values():
        findings += [*content.statements(document), *content.duplicates(document, agent)]
    order = list(Rule)
    findings.sort(key=lambda finding: order.index(finding.rule))
    return Checkup(findings, losses.size_over_time(history.log))
