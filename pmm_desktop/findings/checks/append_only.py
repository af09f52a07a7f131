"""The check for records, such as decisions, that were removed or rewritten in an append-only file."""

from pmm_desktop.agents.agent import Retention
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.findings.notes import quoted, when
from pmm_desktop.findings.recent import last_months_changes
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS, restore_fix
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.storage.redaction import FORGOTTEN
from pmm_desktop.text.markup import COMMENT, title_of, without_marker
from pmm_desktop.text.parsing.entry import APPENDED, PMM_DIALECTS, Entry
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.own_writes import own_writes
from pmm_desktop.vault.vault import Vault, repairs


@check(
    id="append-only",
    title="Append-only file changed",
    severity=Severity.WARNING,
    rank=30,
    advice="If it was not meant, restore the old text. Supersede a record by adding a new one.",
    needs=(*RESTORE_FIX_NEEDS, repairs),
)
def append_only(vault: Vault) -> Found:
    """A decision, lesson, standing instruction or edge that was removed or rewritten in the last month of history,
    and not put back. Adding lines or an attribution is allowed
    """
    agent = vault.layout.agent
    if agent.dialects.isdisjoint(PMM_DIALECTS):
        return
    # An entry is reported once, for its last change, and not at all if it is in a note today.
    settled = vault.tree.entry_ids()
    for change in reversed(last_months_changes(vault)):
        before, revision = change.record.before, change.revision
        if not before or change.kind is ChangeKind.MOVED or change.record.part or before.id in settled:
            continue
        if agent.retention(before.path) is not Retention.APPEND_ONLY:
            continue
        old, new = change.old_entry, change.new_entry
        if not old or old.kind not in APPENDED or (new and _only_adds(old, new)):
            continue
        if FORGOTTEN in old.text or own_writes(vault).made(change):  # The user took it out, or rewrote it.
            continue
        settled.add(before.id)
        deed = "rewritten" if new else "removed"
        yield Finding(
            Passage(change.file, change.record.line, revision.id if new else revision.base),
            f"{quoted(old.text)} was {deed} {when(revision)}.",
            key=str(before.id),
            fixes=restore_fix(vault, "Restore", [change]),
            changes=(change.id,),
            time=revision.timestamp,
        )


def _only_adds(before: Entry, after: Entry) -> bool:
    said = (title_of(without_marker(line)) for line in COMMENT.sub("", before.text).split("\n")[1:])
    return before.fact == after.fact and all(line in title_of(after.text) for line in said)
