"""Measure the loaded files by section."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.limits import Allowance, Unloaded, total_of
from pmm_desktop.context.budget import Budget, FileBudget, Section
from pmm_desktop.files.documents import Document
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.outline import level_of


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


class Meter:
    """Measures runs of a file's lines in the unit of its limit."""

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
    meter, headings, end = Meter(allowance), _dividing(document.entries), max(allowance.lines, default=0)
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
