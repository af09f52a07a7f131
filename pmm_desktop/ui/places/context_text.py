"""The HTML of the details in Context. Bars are drawn as table cells."""

from math import inf

from pmm_desktop.agents.limits import NEAR_LIMIT
from pmm_desktop.context.budget import FileBudget, Section
from pmm_desktop.context.use import VaultUse
from pmm_desktop.repair.repairs import MoveSection, Suggestion
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.ui.panels.charts import data_size
from pmm_desktop.ui.panels.difference import card, text_card
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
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


def file_page(links: Links, file: FileBudget, cuts: list[Suggestion]) -> str:
    unit = file.usage.unit
    cuts = [cut for cut in cuts if file.needs_a_look or not isinstance(cut.repair, MoveSection)]
    advice = [
        f"{links.link(cut.repair, span('', f'{cut.text}…'))}<br>{span('small', _saving(cut, unit))}" for cut in cuts
    ]
    biggest = sorted(file.sections, key=lambda section: -section.used)[:_MOST_SECTIONS]
    shown = sorted(biggest, key=lambda section: section.line)
    rows, largest = [], max((section.used for section in shown), default=1)
    for section, following in zip(shown, [*(later.line for later in shown[1:]), inf], strict=False):
        rows.append(_section_row(links, file, section, largest))
        rows += [_rule(text) for line, text in _cut_marks(file) if section.line < line <= following]
    gauge = f"{_gauge(file, 6)}<p>&nbsp;</p>" if file.usage.limit is not None or file.cut else ""
    suggestions = text_card("Ways to make room", "", *advice) if advice else ""
    return gauge + suggestions + _table("By section", f"in {unit}", rows, len(file.sections) - len(shown))


def unread_page(links: Links, use: VaultUse) -> str:
    rows = []
    for note in use.never_read[:_MOST_UNREAD]:
        at = note.listed_at
        listed = links.link(at, span("", f"{at.file}:{at.line}")) if at else span("quiet", "nothing loaded")
        name, size = links.link(Passage(note.path), span("", note.path)), span("quiet", data_size(note.size))
        rows.append(
            f'<tr><td class="line" colspan="2">{name}</td><td class="line" align="right">{size}</td>'
            f'<td class="line" align="right">{listed}</td></tr>'
        )
    return _table("Largest first", "with the line that links to each", rows, len(use.never_read) - len(rows))


def _table(title: str, caption: str, rows: list[str], left_out: int) -> str:
    smaller = f"<p>{span('quiet', f'And {left_out:,} smaller.')}</p>" if left_out else ""
    return card(title, caption, "".join(rows), columns=4) + smaller


def _saving(cut: Suggestion, unit: str) -> str:
    return f"Frees {cut.saves:,} {unit}" + (", less its heading and a link" * isinstance(cut.repair, MoveSection))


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
        f'<td width="9%" align="right" class="line margin">{section.used:,}</td>'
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
