"""The HTML of the details in Context. Bars are drawn as table cells."""

from collections.abc import Callable
from datetime import date
from math import inf
from pathlib import Path

from PySide6.QtCore import QSize

from pmm_desktop.agents.limits import NEAR_LIMIT
from pmm_desktop.agents.naming import from_home
from pmm_desktop.context.budget import Budget, FileBudget, Given, Growth, Section
from pmm_desktop.context.use import VaultUse
from pmm_desktop.repair.repairs import MoveAboveCut, MoveSection, Suggestion
from pmm_desktop.service.projects.same_rules import SameRule
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import day_text, shorten, tokens_text
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.ui.icons import icon_picture
from pmm_desktop.ui.panels.charts import area_chart
from pmm_desktop.ui.panels.difference import card, text_card
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.panels.session_text import period_text
from pmm_desktop.ui.places.context_rows import Group
from pmm_desktop.ui.theme import current_theme

_MOST_SECTIONS = 80
_MOST_MEMBERS = 80
_GROWTH_HEIGHT = 72
_LONGEST_RULE = 160
_LONGEST_LINE = 400
ABOUT_KEEPING_ONCE = (
    "Your global file is given in every project, so one copy there would do. Teammates aren't given it."
)


def verdict(given: Given) -> str:
    """Say why a source loads or doesn't, and how near it is to its limit."""
    source, file = given.source, given.file
    about = f"{source.fault or f'{source.reason}.'} About {tokens_text(given.tokens)} tokens."
    if not source.path:
        where = " It lies outside the project." if source.can_be_added else ""
        return f"{about}{where} It is only measured: not searched, snapshotted or changed from here."
    if not file or (file.usage.limit is None and not file.unloaded):
        return about
    if cut := file.unloaded:
        return f"{about} It has {file.usage}, and lines {cut.first:,}–{cut.last:,} never reach the agent: {cut.reason}."
    then = "must drop something to remember anything new" if file.limits_writing else "stops loading part of it"
    return f"{about} It has {file.usage}." + (f" Past that, the agent {then}." if file.needs_a_look else "")


def ways_card(
    links: Links,
    ways: list[Suggestion] | None,
    is_ticked: Callable[[Suggestion], bool],
    budget: Budget,
    *,
    names_files: bool,
) -> str:
    """The ways to make room, each a link that ticks it."""
    title = "Safe ways to make room"
    if not ways:
        none = "None were found. The index, and whatever may be a rule, are never suggested."
        return text_card(title, "", span("quiet", "Looking…" if ways is None else none))
    names, rows = {given.source.path: given.name for given in budget.sources if names_files}, []
    for way in ways:
        box = links.picture(
            icon_picture("square-check", "accent") if is_ticked(way) else icon_picture("square", "quiet")
        )
        file = f"<br>{span('small', names[way.path])}" if way.path in names else ""
        rows.append(
            f'<tr><td class="sign" width="34" valign="middle" align="right">{links.link(way, box)}</td>'
            f'<td class="beside">{links.link(way, span("text", way.text))}{file}</td>'
            f'<td class="beside" width="70" valign="middle" align="right">−{tokens_text(way.saves)}</td></tr>'
        )
    return card(title, _saving_text(list(filter(is_ticked, ways)), budget), "".join(rows), columns=3)


def _saving_text(ways: list[Suggestion], budget: Budget) -> str:
    """In a file that is cut, the room goes to the lines past the cut first, and only the rest lowers the total."""
    saves, taken_up = sum(way.saves for way in ways), 0
    for given in (given for given in budget.sources if given.cut_tokens):
        taken_up += min(given.cut_tokens, sum(way.saves for way in ways if way.path == given.source.path))
    parts = [f"free {tokens_text(freed)} tokens, {freed / budget.tokens:.0%}"] if (freed := saves - taken_up) else []
    parts += [f"make up for {tokens_text(taken_up)} that are cut"] if taken_up else []
    return f"these {', and '.join(parts)}" if parts else ""


def growth_card(links: Links, growth: Growth | None, width: int) -> str:
    if not growth or len(growth.totals) < 2:
        return ""
    (time, first), (_, last) = growth.totals[0], growth.totals[-1]
    caption = f"{tokens_text(first)} on {_day_of(time)}, and {tokens_text(last)} now"
    return text_card(
        "Growth",
        caption,
        links.picture(area_chart([total for _, total in growth.totals], QSize(width, _GROWTH_HEIGHT))),
    )


def last_start_card(budget: Budget) -> str:
    if not (start := budget.last_start):
        return ""
    lines = [f"{span('', from_home(one.location))}<br>{span('warning', one.message)}" for one in start.differences]
    agrees = span("quiet", "Its transcript lists the same files.")
    return text_card("What the last session was given", _day_of(start.time), *(lines or [agrees]))


def file_page(links: Links, file: FileBudget, ways: str, past_the_cut: list[Passage]) -> str:
    biggest = sorted(file.sections, key=lambda section: -section.used)[:_MOST_SECTIONS]
    shown = sorted(biggest, key=lambda section: section.line)
    rows, largest = [], max((section.used for section in shown), default=1)
    for section, following in zip(shown, [*(later.line for later in shown[1:]), inf], strict=False):
        rows.append(_section_row(links, file, section, largest))
        rows += [_rule(text) for line, text in _cut_marks(file) if section.line < line <= following]
    gauge = f"{_gauge(file, 6)}<p>&nbsp;</p>" if file.usage.limit is not None or file.cut else ""
    rules = [_rule_past_the_cut(links, place) for place in past_the_cut[:_MOST_MEMBERS]]
    cut_off = _table("Possible rules past the cut", "", rules, len(past_the_cut) - len(rules)) if rules else ""
    return gauge + ways + cut_off + _table("By section", "in tokens", rows, len(file.sections) - len(shown))


def beginning_card(lines: list[str]) -> str:
    shown = (span("", shorten(line, _LONGEST_LINE)) for line in lines)
    return text_card("How it begins", "", *shown) if lines else ""


def group_page(links: Links, group: Group, use: VaultUse | None) -> str:
    unread, rows = {note.path: note.listed_at for note in use.never_read} if use else {}, []
    members = sorted(group.members, key=lambda given: (given.source.path not in unread, -given.tokens))
    for given in members[:_MOST_MEMBERS]:
        source = given.source
        text = span("", given.name.split("/")[-2] if source.listing else given.name)
        name = links.link(Passage(source.path), text) if source.path else text
        about = "never read" if source.path in unread else ", ".join(source.globs) or source.listing.partition(": ")[2]
        below = f"<br>{span('small', shorten(about, _LONGEST_RULE))}" if about else ""
        if at := unread.get(source.path):
            below += f"<small> · {links.link(at, span('', f'linked from {from_home(at.file)}:{at.line}'))}</small>"
        tokens = span("quiet", tokens_text(given.tokens))
        rows.append(
            f'<tr><td class="line" colspan="3">{name}{below}</td><td class="line" align="right">{tokens}</td></tr>'
        )
    caption = f"never read in {period_text(use)} first" if use and members[0].source.path in unread else "in tokens"
    return _table("Largest first", caption, rows, len(members) - len(rows))


def same_rule_page(_links: Links, rule: SameRule, names: dict[Path, str]) -> str:
    places = ((names.get(root, root.name), own.place) for root, of_one in rule.places.items() for own in of_one)
    return "".join(text_card(name, from_home(place.file), span("", plain_text(place.text))) for name, place in places)


def _day_of(time: int) -> str:
    return day_text(date.fromtimestamp(max(0, time)).isoformat())


def _rule_past_the_cut(links: Links, place: Passage) -> str:
    text = links.link(place, span("text", shorten(plain_text(place.text), _LONGEST_RULE)))
    move = f"<small>{links.link(MoveAboveCut(place), 'Move&nbsp;up…')}</small>"
    return f'<tr><td class="line" colspan="3">{text}</td><td class="line" width="19%" align="right">{move}</td></tr>'


def _table(title: str, caption: str, rows: list[str], left_out: int) -> str:
    smaller = f"<p>{span('quiet', f'And {left_out:,} more.')}</p>" if left_out else ""
    return card(title, caption, "".join(rows), columns=4) + smaller


def _cut_marks(file: FileBudget) -> list[tuple[int, str]]:
    if not (cut := file.unloaded):
        return []
    marks = [(max(2, cut.first), f"The agent stops reading at line {cut.first:,}")]
    goes_on = file.sections and cut.last < file.sections[-1].last_line
    return [*marks, (cut.last + 1, f"It reads on from line {cut.last + 1:,}")] if goes_on else marks


def _rule(text: str) -> str:
    theme = current_theme()
    cell = f'<td class="line" colspan="4"><small class="warning">{text}</small></td>'
    return f'<tr bgcolor="{theme.marked}">{cell}</tr>'


def _section_row(links: Links, file: FileBudget, section: Section, largest: int) -> str:
    theme, place = current_theme(), Passage(file.path, section.line)
    stretches = _stretches(file, section.start, section.start + section.used)
    bar = _bar([*stretches, (largest - section.used, theme.ground)], 4)
    move = f"<small>{links.link(MoveSection(place), 'Move out…')}</small>" if section.has_heading else ""
    return (
        f'<tr><td class="line" width="48%">{links.link(place, span("text", shorten(section.title, 56)))}</td>'
        f'<td class="line" width="24%" valign="middle">{bar}</td>'
        f'<td width="9%" align="right" class="line margin">{tokens_text(section.tokens)}</td>'
        f'<td width="19%" align="right" class="line margin">{move}</td></tr>'
    )


def _gauge(file: FileBudget, height: int) -> str:
    usage = file.usage
    return _bar([*_stretches(file, 0, usage.used), ((usage.limit or 0) - usage.used, current_theme().border)], height)


def _stretches(file: FileBudget, start: int, stop: int) -> list[tuple[int, str]]:
    """Split `start:stop` of a file's budget bar into three (size, colour) segments: loaded, left out, loaded."""
    theme = current_theme()
    loaded = theme.warning if file.usage.share >= NEAR_LIMIT and not file.cut else theme.accent
    first, last = (min(max(edge, start), stop) for edge in file.cut or (stop, stop))
    cut = theme.removed if file.is_cut else theme.quiet
    return [(first - start, loaded), (last - first, cut), (stop - last, loaded)]


def _bar(parts: list[tuple[int, str]], height: int) -> str:
    parts = [(amount, color) for amount, color in parts if amount > 0]
    whole = sum(amount for amount, _ in parts)
    cells = (
        f'<td width="{max(0.5, 100 * amount / whole):.1f}%" bgcolor="{color}" style="font-size: {height}px">&nbsp;</td>'
        for amount, color in parts
    )
    row = f"<tr>{''.join(cells)}</tr>"
    return f'<table width="100%" cellspacing="0" cellpadding="0" style="margin-top: 3px">{row}</table>'
