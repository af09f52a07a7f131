"""Run every check."""

from msgspec import Struct

from pmm_desktop.health import content, links, losses
from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.health.loading import Unloaded, not_loaded
from pmm_desktop.history.chronicle import Chronicle
from pmm_desktop.history.history import History
from pmm_desktop.storage.preferences import LoadProfile
from pmm_desktop.vault.documents import Document
from pmm_desktop.vault.layout import Layout


class Checkup(Struct, frozen=True):
    findings: list[Finding]
    sizes: list[tuple[int, int]]


def check(
    layout: Layout,
    documents: dict[str, Document],
    history: History,
    chronicle: Chronicle,
    profile: LoadProfile | None,
    unloaded: dict[str, Unloaded],
) -> Checkup:
    index = next((path for path in documents if path.lower() == "memory.md"), "")
    # An agent that loads nothing but its index finds the other files only through that.
    is_indexed = bool(index and profile and len(profile.files) == 1) and not layout.is_pmm
    is_indexed = is_indexed and not any(document.date for document in documents.values())
    secrets = history.git.repository.tracked_secrets() if history.git else []
    findings = [
        *(Finding(Rule.SECRETS_TRACKED, path, 1, "Git tracks this file, so every clone has it.") for path in secrets),
        *not_loaded(unloaded),
        *losses.size_changes(documents, history.ledger, chronicle.by_step),
        *links.broken_links(documents, history.ledger.paths, layout),
        *(links.unreachable(documents, index, layout.name) if is_indexed else ()),
    ]
    if layout.is_pmm:
        findings += losses.append_only(chronicle.after(-1), chronicle.current_gists(documents), layout.dialect)
    for path, document in documents.items():
        is_memory = is_indexed or path == index or path.lower().startswith("memory/")
        findings += [*content.statements(document), *content.duplicates(document, is_memory=is_memory)]
    order = list(Rule)
    return Checkup(
        sorted(findings, key=lambda finding: order.index(finding.rule)), losses.size_over_time(history.ledger)
    )
