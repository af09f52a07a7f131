"""The HTML of the Budget tab's rows and pages. Bars are drawn as table cells."""

from math import inf

from pmm_desktop.agents.limits import NEAR_LIMIT
from pmm_desktop.context.budget import FileBudget, Section
from pmm_desktop.context.use import VaultUse
from pmm_desktop.repair.repairs import MoveSection, Suggestion
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.ui.panels.charts import data_size
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.panels.session_text import period_text
from pmm_desktop.ui.panels.subject_text import heading
from pmm_desktop.ui.theme import current_theme

_MOST_SECTIONS = 80
_MOST_UNREAD = 80
ABOUT_UNREAD = (
    "These don't load by themselves, and no transcript shows the agent reading or finding them. "
    "What must be known every time belongs in a loaded file."
)


def verdict(file: FileBudget) -> str:
    if cut := file.unloaded:
        over = file.usage.used - (file.usage.limit or file.usage.used)
        to_free = f" Free {over:,} {file.usage.unit} to have all of it loaded." if over > 0 else ""
        return f"Lines {cut.first:,}–{cut.last:,} never reach the agent: {cut.reason}.{to_free}"
    if (limit := file.usage.limit) is None:
        return "All of it is loaded, and takes room in every session. Set a limit under Preferences > Load limits."
    room = f"There is room for {max(0, limit - file.usage.used):,} more {file.usage.unit}"
    then = "must drop something to remember anything new" if file.limits_writing else "stops loading part of it"
    return f"{room}. Past that, the agent {then}." if file.needs_a_look else f"{room}."


def file_row(file: FileBudget) -> str:
    usage = file.usage
    style = "removed" if file.is_cut else "warning" if file.needs_a_look else "quiet"
    share = "" if usage.limit is None else f"{usage.share:.0%}" if usage.limit else "not loaded"
    name = f"<td>{span('', file.path)} &nbsp;{span('small', str(usage))}</td>"
    head = f'<table width="100%" cellspacing="0"><tr>{name}<td align="right">{span(style, share)}</td></tr></table>'
    return head + (_gauge(file, 2) if usage.limit is not None or file.cut else "")


def unmeasured_row(path: str) -> str:
    cells = f'<td>{span("", path)}</td><td align="right">{span("removed", "can’t be read")}</td>'
    return f'<table width="100%" cellspacing="0"><tr>{cells}</tr></table>'


def file_page(links: Links, file: FileBudget, cuts: list[Suggestion]) -> str:
    unit = file.usage.unit
    advice = [
        f"<p>{links.link(cut.repair, span('', f'{cut.text}…'))} {span('quiet', _saving(cut, unit))}</p>" for cut in cuts
    ]
    biggest = sorted(file.sections, key=lambda section: -section.used)[:_MOST_SECTIONS]
    shown = sorted(biggest, key=lambda section: section.line)
    rows, largest = [], max((section.used for section in shown), default=1)
    for section, following in zip(shown, [*(later.line for later in shown[1:]), inf], strict=False):
        rows.append(_section_row(links, file, section, largest))
        rows += [_rule(text) for line, text in _cut_marks(file) if section.line < line <= following]
    gauge = _gauge(file, 14) if file.usage.limit is not None or file.cut else ""
    suggestions = heading("What could be cut") + "".join(advice) if advice else ""
    return gauge + suggestions + heading(f"By section, in {unit}") + _table(rows, len(file.sections) - len(shown))


def unread_row(use: VaultUse) -> str:
    notes = span("warning", f"{count(len(use.never_read), 'note')} never read")
    return f"{notes} &nbsp;{span('small', f'in {period_text(use)}')}"


def unread_page(links: Links, use: VaultUse) -> str:
    rows = []
    for note in use.never_read[:_MOST_UNREAD]:
        at = note.listed_at
        listed = links.link(at, span("", f"{at.file}:{at.line}")) if at else span("quiet", "nothing loaded")
        name, size = links.link(Passage(note.path), span("", note.path)), span("quiet", data_size(note.size))
        rows.append(f'<tr><td width="58%">{name}</td><td align="right">{size}</td><td align="right">{listed}</td></tr>')
    head = f'<tr><td></td><td></td><td align="right">{span("small", "Linked from")}</td></tr>'
    return _table([head, *rows], len(use.never_read) - len(rows))


def _table(rows: list[str], left_out: int) -> str:
    table = f'<table width="100%" cellspacing="0" cellpadding="2">{"".join(rows)}</table>'
    return table + (f"<p>{span('quiet', f'And {left_out:,} smaller.')}</p>" if left_out else "")


def _saving(cut: Suggestion, unit: str) -> str:
    return f"frees {cut.saves:,} {unit}" + (", less its heading and a link" * isinstance(cut.repair, MoveSection))


def _cut_marks(file: FileBudget) -> list[tuple[int, str]]:
    if not (cut := file.unloaded):
        return []
    marks = [(max(2, cut.first), f"Cut off from line {cut.first:,}")]
    goes_on = file.sections and cut.last < file.sections[-1].last_line
    return [*marks, (cut.last + 1, f"Loaded again from line {cut.last + 1:,}")] if goes_on else marks


def _rule(text: str) -> str:
    theme = current_theme()
    return f'<tr bgcolor="{theme.tint(theme.removed)}"><td colspan="4" align="center"><small>✂ {text}</small></td></tr>'


def _section_row(links: Links, file: FileBudget, section: Section, largest: int) -> str:
    theme, place = current_theme(), Passage(file.path, section.line)
    stretches = _stretches(file, section.start, section.start + section.used)
    bar = _bar([*stretches, (largest - section.used, theme.ground)], 4)
    move = f"<small>{links.link(MoveSection(place), 'Move out…')}</small>" if section.has_heading else ""
    return (
        f'<tr><td width="48%">{links.link(place, span("text", shorten(section.title, 56)))}</td>'
        f'<td width="32%" valign="middle">{bar}</td><td width="9%" align="right" class="margin">{section.used:,}</td>'
        f'<td width="11%" align="right" class="margin">{move}</td></tr>'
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
