"""The rows of Context: each source by itself, or many of one kind as a group."""

from collections.abc import Callable, Iterator
from enum import Enum, auto

from msgspec import Struct

from pmm_desktop.agents.source import Loads
from pmm_desktop.context.budget import Budget, Given
from pmm_desktop.service.projects.same_rules import SameRule
from pmm_desktop.text.phrasing import count, tokens_text
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.ui.panels.rows import Row

#: More files than this that load in the same way, and not at the start, are one row.
_MOST_SEPARATE = 5


class Whole(Enum):
    """The value of the first row, which is about all the files together."""

    CONTEXT = auto()


class Group(Struct, frozen=True):
    noun: str
    about: str
    members: list[Given]

    @property
    def title(self) -> str:
        return count(len(self.members), self.noun)

    @property
    def tokens(self) -> int:
        return sum(given.tokens for given in self.members)


def rows_of(budget: Budget, same_rules: list[SameRule]) -> list[Row]:
    by_loads = {loads: [given for given in budget.sources if given.source.loads is loads] for loads in Loads}
    ordered = [given for given in by_loads[Loads.ON_DEMAND] if given.source.is_ordered]
    on_demand = [given for given in by_loads[Loads.ON_DEMAND] if not given.source.is_ordered]
    unreadable = [
        Row(r.file, r, "It can't be read", "file-question-mark", "removed", key=r.file) for r in budget.unreadable
    ]
    sections = {
        "At every start, in order": [*unreadable, *_at_the_start(by_loads[Loads.START])],
        "Then read, as those files ask": list(map(_row, ordered)),
        "Only when needed": list(_grouped(on_demand, budget)),
        "Never": list(_grouped(by_loads[Loads.NEVER], budget)),
        "In several projects": list(map(_rule_row, same_rules)),
    }
    rows = [row for title, section in sections.items() if section for row in (Row(title), *section)]
    return [_whole_row(budget), *rows] if budget.tokens else rows


def _whole_row(budget: Budget) -> Row:
    differences = budget.last_start.differences if budget.last_start else []
    detail = (
        f"{count(len(differences), 'difference')} in the last session"
        if differences
        else "Growth, and ways to make room"
    )
    return Row(
        "All together",
        Whole.CONTEXT,
        detail,
        "gauge",
        "warning" if differences else "accent",
        tokens_text(budget.tokens),
    )


def _at_the_start(sources: list[Given]) -> Iterator[Row]:
    yield from (_row(given) for given in sources if not given.source.listing)
    if skills := [given for given in sources if given.source.listing]:
        yield _group_row(Group("skill", "Names and descriptions", skills), "sparkles")


def _grouped(sources: list[Given], budget: Budget) -> Iterator[Row]:
    # Each kind has its noun, and what to say of files whose reasons differ.
    kinds: dict[tuple[str, str], Callable[[Given], object]] = {
        ("rule", "With the files that each names"): lambda given: given.source.globs,
        ("skill", "For several reasons"): lambda given: "skills/" in given.name,
        ("note", "For several reasons"): lambda given: given.is_note,
        ("nested file", "Each for its own folder"): lambda given: "/" in given.name and not given.source.is_shared,
    }
    rest, groups = [given for given in sources if not given.source.fault], []
    for (noun, about), is_member in kinds.items():
        members = list(filter(is_member, rest))
        if len(members) > (1 if noun == "note" else _MOST_SEPARATE):
            reasons = {given.source.reason for given in members}
            groups.append(Group(noun, reasons.pop() if len(reasons) == 1 else about, members))
            rest = [given for given in rest if not is_member(given)]
    never_read = {note.path for note in budget.use.never_read} if budget.use else set[str]()
    for given in (*(given for given in sources if given.source.fault), *rest):
        yield _row(given, " · never read" * (given.source.path in never_read))
    for group in groups:
        unread = sum(given.source.path in never_read for given in group.members)
        yield _group_row(group, "list", f" · {unread:,} never read" if unread else "")


def _row(given: Given, more: str = "") -> Row:
    source, file = given.source, given.file
    detail, icon, tone = source.reason + more, "globe" if source.is_shared else "file-text", "quiet"
    if file and file.unloaded:
        detail = f"{count(file.unloaded.last - file.unloaded.first + 1, 'line')} cut · {detail}"
        icon, tone = "scissors", "removed" if file.is_cut else "quiet"
    elif file and file.needs_a_look:
        detail, icon, tone = f"{file.usage.share:.0%} of its limit · {detail}", "gauge", "warning"
    elif source.fault:
        icon, tone = "triangle-alert", "warning"
    elif given.depth:
        icon = "corner-down-right"
    tokens, key = tokens_text(given.tokens), source.path or source.location
    return Row(given.name, given, detail, icon, tone, tokens, hint=source.location, depth=min(given.depth, 3), key=key)


def _group_row(group: Group, icon: str, more: str = "") -> Row:
    key = group.noun, group.members[0].source.loads
    return Row(group.title, group, group.about + more, icon, trailing=tokens_text(group.tokens), key=key)


def _rule_row(rule: SameRule) -> Row:
    return Row(
        plain_text(rule.text), rule, f"The same rule is in {count(len(rule.places), 'project')}", "copy", key=rule.text
    )
