"""Checks on what history did to memory."""

from collections.abc import Callable, Iterator, Mapping

from pmm_desktop.health.content import quoted
from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.history.changes import Change, ChangeKind
from pmm_desktop.history.ledger import Ledger
from pmm_desktop.history.pairing import gist
from pmm_desktop.parsing.entry import RECORDS, Entry, Kind
from pmm_desktop.parsing.markup import COMMENT, title_of, without_marker
from pmm_desktop.vault.documents import Document

APPEND_ONLY = ("decisions", "lessons", "standinginstructions", "graph")
#: A file shrank if it lost half of itself and this many bytes; it ballooned if it grew fivefold and by this many.
_LEAST_LOSS, _LEAST_GAIN = 400, 20_000
#: After this long with no complaint, the new size is taken to be meant.
_SUDDEN_SECONDS = 14 * 86400


def append_only(changes: list[Change], current: set[int], dialect: Callable[[str], str]) -> Iterator[Finding]:
    """Newest first. What has since been put back is no finding."""
    seen = set(current)
    for change in reversed(changes):
        before = change.before
        if not before or change.kind is ChangeKind.MOVED or dialect(before.path) not in APPEND_ONLY:
            continue
        if before.entry.kind not in (*RECORDS, Kind.RELATIONSHIP) or (key := hash(gist(before.entry))) in seen:
            continue
        if change.after and _only_adds(before.entry, change.after.entry):
            continue
        seen.add(key)
        what = "rewritten" if change.after else "removed"
        message = f"{quoted(before.entry.text)} was {what} on {change.revision.day} ({change.revision.name})."
        place = change.after or before
        yield Finding(
            Rule.APPEND_ONLY,
            place.path,
            place.entry.line,
            message,
            change.revision.id if change.after else change.revision.base,
        )


def size_changes(documents: Mapping[str, Document], ledger: Ledger, by_step: list[list[Change]]) -> Iterator[Finding]:
    steps = ledger.steps
    for path, document in documents.items():
        deltas = ledger.deltas(path)
        for (_, earlier), (step, delta) in reversed(list(zip(deltas[-10:], deltas[-10:][1:], strict=False))):
            if steps[-1].timestamp - steps[step].timestamp > _SUDDEN_SECONDS or document.dialect == "last":
                break
            before, after = earlier.size, delta.size
            if max(after, document.size) * 2 <= before and before - after >= _LEAST_LOSS:
                verb = "shrank" if _lost(path, by_step[step]) * 3 >= before - after else ""
            else:
                grew = before and min(after, document.size) >= max(before * 5, before + _LEAST_GAIN)
                verb = "ballooned" if grew and not document.date else ""
            if verb:
                when = f"on {steps[step].day} ({steps[step].name})"
                yield Finding(Rule.SIZE_CHANGE, path, 1, f"It {verb} from {before:,} to {after:,} bytes {when}.")
                break


def size_over_time(ledger: Ledger) -> list[tuple[int, int]]:
    """The time and the bytes of markdown at each step."""
    sizes: dict[str, int] = {}
    total, points = 0, []
    for step in ledger.steps:
        for delta in step.deltas:
            total += delta.size - sizes.get(delta.path, 0)
            sizes[delta.path] = delta.size
        points.append((step.timestamp, total))
    return points


def _lost(path: str, changes: list[Change]) -> int:
    """The bytes that left memory, which text that moved or was trimmed on purpose did not."""
    return sum(
        len(c.before.entry.text.encode()) - (len(c.after.entry.text.encode()) if c.after else 0)
        for c in changes
        if c.before and c.before.path == path and c.kind is not ChangeKind.MOVED and not c.expected
    )


def _only_adds(before: Entry, after: Entry) -> bool:
    """New lines, line breaks, an attribution or a comment leave what was said standing."""
    said = (title_of(without_marker(line)) for line in COMMENT.sub("", before.text).split("\n")[1:])
    return before.fact == after.fact and all(line in title_of(after.text) for line in said)
