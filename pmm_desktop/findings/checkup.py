"""Run every check."""

from collections.abc import Generator, Iterable

from pmm_desktop.agents.agent import Role
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.findings import content, damage, losses
from pmm_desktop.findings.duplicates import duplicates
from pmm_desktop.findings.finding import Checkup, Finding, Rule
from pmm_desktop.findings.forgotten import still_standing
from pmm_desktop.findings.links import LinkCheck
from pmm_desktop.findings.reachability import unreachable
from pmm_desktop.findings.unread import unread_memory
from pmm_desktop.history.change_log import ChangeLog
from pmm_desktop.history.history import History
from pmm_desktop.history.revision import Revision
from pmm_desktop.problems import Progress


def check(
    layout: Layout,
    protection: Protection,
    tree: WorkingTree,
    history: History,
    change_log: ChangeLog,
    latest_work: Revision | None,
    found: Iterable[Finding],
) -> Generator[Progress, None, Checkup]:
    """Run the checks that need only these arguments, and add what the others have `found`."""
    documents, agent = tree.documents, layout.agent
    tracked = history.git.repository.tracked_paths() if history.git else []
    secrets = history.git.repository.tracked_secrets(tracked) if history.git else []
    copies = {finding.file: finding for finding in damage.conflict_copies(documents)}
    unfetched = [problem for problem in history.faults if problem.file in tree.listing.empty_folders]
    refusals = [*tree.listing.refusals, *unfetched]
    findings = [
        *damage.misencoded(tree),
        *unread_memory(refusals, layout),
        *losses.size_changes(documents, history.log, change_log, agent, latest_work.timestamp if latest_work else 0),
        *losses.append_only(change_log, tree, agent),
        *(unreachable(documents, layout) if agent.follows_index else ()),
    ]
    links = LinkCheck(documents, history.log.paths, layout, protection, tree.listing, tracked)
    for document in documents.values():
        findings += [*damage.damaged_text(document), *damage.garbled(document, tree), *content.statements(document)]
        findings += [*links.broken_links(document), *duplicates(document, agent)]
        yield Progress("Checking")
    # What is wrong in a conflict copy is wrong in its original, and a program will write a generated file again.
    findings = [*copies.values(), *(finding for finding in findings if finding.file not in copies)]
    findings = [finding for finding in findings if layout.role(finding.file) is not Role.GENERATED]
    findings += [Finding(Rule.SECRETS_TRACKED, at, 1, "Git tracks this file, so every clone has it.") for at in secrets]
    findings += [*still_standing(tree, layout.redaction), *found]
    order = list(Rule)
    findings.sort(key=lambda finding: order.index(finding.rule))
    return Checkup(findings, losses.size_over_time(history.log), len({refusal.file for refusal in refusals}))
