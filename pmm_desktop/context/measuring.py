"""Measure a source: the part of it that the agent is given, its tokens, and each section's share of its limit."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate

from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.limits import Allowance, Unloaded
from pmm_desktop.context.budget import FileBudget, Section
from pmm_desktop.files.documents import Document
from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.outline import level_of
from pmm_desktop.text.token_count import estimate_tokens


def tokens_of(agent: Agent, text: str) -> int:
    return round(estimate_tokens(text) * agent.runner.token_ratio)


def given_texts(agent: Agent, texts: Mapping[str, str]) -> dict[str, str]:
    """Return the part of each start-up file that the agent is given, from the files' whole `texts` by path."""

    def read(path: str) -> str:
        return texts.get(path, "")

    limits, cuts, given = agent.allowances(texts, read), agent.unloaded(texts, read), {}
    for path, text in texts.items():
        if path in limits:
            given[path] = limits[path].given_text
        else:
            cut = range(cuts[path].first, cuts[path].last + 1) if path in cuts else ()
            given[path] = "\n".join(line for number, line in agent.counted_lines(text).items() if number not in cut)
    return given


class Meter:
    """Measures parts of a file, in the unit (such as lines or characters) of the agent's size limit for that file."""

    def __init__(self, allowance: Allowance) -> None:
        self.usage = allowance.usage
        self._numbers = list(allowance.lines)
        self._sums = [0, *accumulate(self.usage.unit.of([line]) for line in allowance.lines.values())]

    def above(self, line: int) -> int:
        """Return the size of the text above a line number, capped at the size of the whole file."""
        return min(self._sums[bisect_left(self._numbers, line)], self.usage.used)

    def between(self, first: int, last: int) -> int:
        return self.above(last + 1) - self.above(first)


def measured(agent: Agent, document: Document, allowance: Allowance, unloaded: Unloaded | None) -> FileBudget:
    def tokens_between(first: int, stop: int) -> int:
        return tokens_of(agent, "\n".join(lines[at] for at in range(first, stop) if at in lines))

    lines = allowance.lines
    meter, headings, end = Meter(allowance), _dividing(document.entries), max(allowance.lines, default=0)
    starts = [*(heading.line for heading in headings), end + 1]
    top = meter.above(starts[0]), tokens_between(1, starts[0])
    sections = [Section("The top of the file", 1, starts[0] - 1, 0, *top, has_heading=False)]
    for heading, stop in zip(headings, starts[1:], strict=True):
        start, used = meter.above(heading.line), meter.between(heading.line, stop - 1)
        tokens = tokens_between(heading.line, stop)
        sections.append(Section(heading.headings[-1].title, heading.line, stop - 1, start, used, tokens))
    cut = (meter.above(unloaded.first), meter.above(unloaded.last + 1)) if unloaded else None
    limits_writing = allowance.most_written is not None and allowance.most_written == meter.usage.limit
    sections = [section for section in sections if section.used]
    return FileBudget(document.path, meter.usage, unloaded, sections, cut, limits_writing)


def _dividing(entries: list[Entry]) -> list[Entry]:
    """Return the headings at which to split a file into sections, leaving out the file's title.

    The split goes down to the first level that repeats: with one `##` and several `###`, it is at both, not at `####`.
    """
    headings = [entry for entry in entries if level_of(entry)]
    if headings and level_of(headings[0]) == 1 and sum(level_of(heading) == 1 for heading in headings) == 1:
        headings = headings[1:]
    levels = Counter(map(level_of, headings))
    deepest = min((level for level, times in levels.items() if times > 1), default=max(levels, default=0))
    return [heading for heading in headings if level_of(heading) <= deepest]
