"""Measure the loaded files by section, and suggest what to cut."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.limits import Allowance, Unloaded, total_of
from pmm_desktop.context.budget import Budget, FileBudget, Section, Suggestion
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.duplicates import duplicates
from pmm_desktop.repair.repairs import Delete, MoveSection
from pmm_desktop.text.markup import is_finished_task, plain
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.outline import end_of, level_of
from pmm_desktop.text.place import Place
from pmm_desktop.text.words import count, shorten

#: A section is worth a note of its own from this share of its file.
_WORTH_MOVING = 0.05
_MOST_OF_A_KIND, _MOST_ENTRIES = 2, 5
#: Dating an entry takes a look into the index.
_MOST_DATED = 3000


def budget_of(
    documents: Iterable[Document], allowances: Mapping[str, Allowance], unloaded: Mapping[str, Unloaded]
) -> Budget:
    """`documents` are the loaded ones."""
    files = [_measured(document, allowances[document.path], unloaded.get(document.path)) for document in documents]
    files.sort(key=lambda file: (not file.is_cut, -file.usage.share, -file.usage.used))
    return Budget(files, total_of(allowances.values()))


def budget_report(budget: Budget, agent: Agent) -> dict[str, Any]:
    """The JSON of `pmm budget`."""
    files: list[dict[str, Any]] = [
        {
            "file": file.path,
            "used": file.usage.used,
            "limit": file.usage.limit,
            "unit": file.usage.unit,
            "unloaded": [[file.unloaded.first, file.unloaded.last]] if file.unloaded else [],
            "sections": [{"title": its.title, "line": its.line, "used": its.used} for its in file.sections],
        }
        for file in budget.files
    ]
    files += [
        {
            "file": refusal.file,
            "used": None,
            "limit": None,
            "unit": None,
            "unloaded": [],
            "sections": [],
            "unreadable": refusal.message,
        }
        for refusal in budget.unreadable
    ]
    never_read = [note.path for note in budget.use.never_read] if budget.use else None
    return {"agent": agent.id, "files": files, "total": budget.total, "neverRead": never_read}


def suggestions(
    file: FileBudget, document: Document, allowance: Allowance, agent: Agent, day_of: Callable[[Entry], str]
) -> Iterator[Suggestion]:
    """First what costs the agent nothing. `day_of` gives the day on which an entry was last changed."""
    entries, meter = document.entries, _Meter(allowance)
    position = {entry.line: at for at, entry in enumerate(entries)}
    copies = [position[finding.line] for finding in duplicates(document, agent)]
    finished = [at for at, it in enumerate(entries) if is_finished_task(it) and end_of(entries, at) == at + 1]
    for positions, noun in ((copies, "duplicate"), (finished, "finished item")):
        if positions:
            last = {at: end_of(entries, at) - 1 if level_of(entries[at]) else at for at in positions}
            saves = sum(meter.between(entries[at].line, entries[last[at]].last_line) for at in positions)
            places = tuple(Place(file.path, entries[at].line, text=entries[at].text) for at in positions)
            yield Suggestion(f"Delete {count(len(places), noun)}", saves, Delete(places, with_children=False))

    if file.needs_a_look and not any(its.has_heading for its in file.sections):
        yield from _largest_entries(file, entries, meter)

    def moving(section: Section, why: str) -> Suggestion:
        heading = Place(file.path, section.line, text=entries[position[section.line]].text)
        return Suggestion(f"Move out “{shorten(section.title, 50)}”, {why}", section.used, MoveSection(heading))

    movable = [its for its in file.sections if its.has_heading and its.used >= _WORTH_MOVING * file.usage.used]
    largest = sorted(movable, key=lambda section: -section.used)[:_MOST_OF_A_KIND]
    yield from (moving(its, f"{its.used / file.usage.used:.0%} of the file") for its in largest)
    if len(entries) <= _MOST_DATED:
        days = {its: max(day_of(it) for it in entries if its.line <= it.line <= its.last_line) for its in movable}
        old = sorted(
            (its for its in movable if "" < days[its] < max(days.values()) and its not in largest), key=days.__getitem__
        )
        yield from (moving(its, f"unchanged since {days[its]}") for its in old[:_MOST_OF_A_KIND])


def _largest_entries(file: FileBudget, entries: list[Entry], meter: "_Meter") -> Iterator[Suggestion]:
    """For a full file with no section to move."""
    for entry in sorted(entries, key=lambda it: -meter.between(it.line, it.last_line))[:_MOST_ENTRIES]:
        if (size := meter.between(entry.line, entry.last_line)) >= _WORTH_MOVING * file.usage.used:
            place = Place(file.path, entry.line, text=entry.text)
            yield Suggestion(f"Delete “{shorten(plain(entry.text), 60)}”", size, Delete((place,), with_children=False))


class _Meter:
    def __init__(self, allowance: Allowance) -> None:
        self.usage = allowance.usage
        self._numbers = list(allowance.lines)
        self._sums = [0, *accumulate(self.usage.unit.of([line]) for line in allowance.lines.values())]

    def above(self, line: int) -> int:
        """The last line's end is not counted."""
        return min(self._sums[bisect_left(self._numbers, line)], self.usage.used)

    def between(self, first: int, last: int) -> int:
        return self.above(last + 1) - self.above(first)


def _measured(document: Document, allowance: Allowance, unloaded: Unloaded | None) -> FileBudget:
    meter, headings, end = _Meter(allowance), _dividing(document.entries), max(allowance.lines, default=0)
    starts = [*(heading.line for heading in headings), end + 1]
    sections = [Section("The top of the file", 1, starts[0] - 1, 0, meter.above(starts[0]), has_heading=False)]
    sections += [
        Section(
            heading.headings[-1].title,
            heading.line,
            stop - 1,
            meter.above(heading.line),
            meter.between(heading.line, stop - 1),
        )
        for heading, stop in zip(headings, starts[1:], strict=True)
    ]
    cut = (meter.above(unloaded.first), meter.above(unloaded.last + 1)) if unloaded else None
    limits_writing = allowance.most_written is not None and allowance.most_written == meter.usage.limit
    return FileBudget(document.path, meter.usage, unloaded, [its for its in sections if its.used], cut, limits_writing)


def _dividing(entries: list[Entry]) -> list[Entry]:
    """The headings down to the outermost level that has several, without a lone title above them all."""
    headings = [entry for entry in entries if level_of(entry)]
    if headings and level_of(headings[0]) == 1 and sum(level_of(its) == 1 for its in headings) == 1:
        headings = headings[1:]
    levels = Counter(map(level_of, headings))
    deepest = min((level for level, times in levels.items() if times > 1), default=max(levels, default=0))
    return [heading for heading in headings if level_of(heading) <= deepest]
