"""Checks on what history did to memory."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from pmm_desktop.agents.agent import Agent, Retention, Role
from pmm_desktop.files.documents import Document
from pmm_desktop.files.working_tree import WorkingTree
from pmm_desktop.findings.content import quoted
from pmm_desktop.findings.finding import Finding, Rule
from pmm_desktop.history.change_log import ChangeLog
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.revision_log import RevisionLog
from pmm_desktop.storage.redaction import FORGOTTEN
from pmm_desktop.text.markup import COMMENT, title_of, without_marker
from pmm_desktop.text.parsing.entry import PMM_DIALECTS, RECORDS, Entry, Kind

#: A file shrank if it is smaller by this factor and by this many bytes. It ballooned if it is larger by these.
_SHRINKING, _LEAST_LOSS = 2, 400
_GROWTH, _LEAST_GAIN = 5, 20_000
#: At least one in so many of the bytes that a file shrank by must have left memory, and not just have moved.
_BYTES_TO_A_LOST_ONE = 3
#: So many of a file's last versions are looked at.
_RECENT_VERSIONS = 10
#: After this long with no complaint, the new size is taken to be meant.
_SUDDEN_SECONDS = 14 * 86400


def append_only(change_log: ChangeLog, tree: WorkingTree, agent: Agent) -> Iterator[Finding]:
    """Newest first. What has since been put back is no finding."""
    if agent.dialects.isdisjoint(PMM_DIALECTS):
        return
    seen = tree.entry_ids()
    for change in reversed(change_log.edits_and_removals()):
        before, revision = change.record.before, change.revision
        if (
            not before
            or change.record.part
            or before.id in seen
            or agent.retention(before.path) is not Retention.APPEND_ONLY
        ):
            continue
        old, new = change.old_entry, change.new_entry
        if not old or old.kind not in (*RECORDS, Kind.RELATIONSHIP) or (new and _only_adds(old, new)):
            continue
        if FORGOTTEN in old.text:  # The user had it taken out.
            continue
        seen.add(before.id)
        message = f"{quoted(old.text)} was {'rewritten' if new else 'removed'} on {revision.day} ({revision.name})."
        version = revision.id if new else revision.base
        yield Finding(Rule.APPEND_ONLY, change.file, change.record.line, message, version, change=change.id)


def size_changes(
    documents: Mapping[str, Document], log: RevisionLog, change_log: ChangeLog, agent: Agent, now: int
) -> Iterator[Finding]:
    """The files that suddenly shrank or grew, not long before the time `now`."""
    steps = log.steps
    for path, document in documents.items():
        for (_, earlier), (step, delta) in reversed(list(pairwise(log.deltas(path)[-_RECENT_VERSIONS:]))):
            if now - steps[step].timestamp > _SUDDEN_SECONDS or agent.retention(path) is Retention.REPLACED:
                break
            before, after = earlier.size, delta.size
            if max(after, document.size) * _SHRINKING <= before and before - after >= _LEAST_LOSS:
                verb = "shrank" if _lost(path, change_log.at(step)) * _BYTES_TO_A_LOST_ONE >= before - after else ""
            else:
                grew = before and min(after, document.size) >= max(before * _GROWTH, before + _LEAST_GAIN)
                # A journal grows all day, and an index that is only searched can be of any length.
                is_free = document.date or (agent.is_index(path) and document.role is not Role.LOADED)
                verb = "ballooned" if grew and not is_free else ""
            if verb:
                when = f"on {steps[step].day} ({steps[step].name})"
                yield Finding(
                    Rule.SIZE_CHANGE,
                    path,
                    1,
                    f"It {verb} from {before:,} to {after:,} bytes {when}.",
                    step=steps[step].id,
                )
                break


def size_over_time(log: RevisionLog) -> list[tuple[int, int]]:
    """The time and the bytes of markdown at each step."""
    sizes: dict[str, int] = {}
    total, points = 0, []
    for step in log.steps:
        for delta in step.deltas:
            total += delta.size - sizes.get(delta.path, 0)
            sizes[delta.path] = delta.size
        points.append((step.timestamp, total))
    return points


def _lost(path: str, changes: list[Change]) -> int:
    """The bytes that left memory, which text that moved or was trimmed on purpose did not."""
    telling = (c for c in changes if c.kind is not ChangeKind.MOVED and not c.expected and not c.record.part)
    return sum(
        _size(c.old_entry) - _size(c.new_entry) for c in telling if c.record.before and c.record.before.path == path
    )


def _size(entry: Entry | None) -> int:
    return len(entry.text.encode()) if entry else 0


def _only_adds(before: Entry, after: Entry) -> bool:
    """New lines, line breaks, an attribution or a comment leave what was said standing."""
    said = (title_of(without_marker(line)) for line in COMMENT.sub("", before.text).split("\n")[1:])
    return before.fact == after.fact and all(line in title_of(after.text) for line in said)
