"""Renders the old and new versions of some text as an HTML table of two columns."""

from pmm_desktop.changes.comparison import Comparison, Pair, Stretch
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.theme import current_theme

#: The left column's width in percent, when text was only removed and the right column is empty.
_WIDTH_OF_A_LOSS = 76


def side_by_side(links: Links, comparison: Comparison) -> str:
    """Return old and new text as a two-column HTML table. With several rows, each undoable change gets an undo link."""
    has_several = sum(len(stretch.pairs) for stretch in comparison.stretches) > 1
    only_lost = not any(pair.right or pair.instead for stretch in comparison.stretches for pair in stretch.pairs)
    rows, width = [], _WIDTH_OF_A_LOSS if only_lost else 50
    for stretch in comparison.stretches:
        rows += [_captions(stretch, width), *(_row(pair, links if has_several else None) for pair in stretch.pairs)]
    table = f'<table width="100%" cellspacing="0" cellpadding="3">{"".join(rows)}</table>'
    more = span("quiet", f"And {comparison.more:,} more.")
    return f'{table}<p style="margin-top: 8px">{more}</p>' if comparison.more else table


def _captions(stretch: Stretch, left_width: int) -> str:
    left, right = (path.replace("/", "/\u200b") for path in (stretch.left, stretch.right))  # Lets a long path wrap.
    sides = (left, left_width), (right, 100 - left_width)
    cells = (f'<td width="{width}%">{span("small", text)}</td>' for text, width in sides)
    return f'<tr bgcolor="{current_theme().panel}">{"".join(cells)}</tr>'


def _row(pair: Pair, links: Links | None) -> str:
    theme, differs = current_theme(), pair.left != pair.right
    verb = "Take back" if pair.right else "Restore the section" if pair.is_heading else "Restore"
    action = f" <small>{links.link(Restore((pair.change,)), verb)}</small>" if links and pair.change else ""
    left = theme.tint(theme.removed, 0.07) if pair.left and differs else theme.ground
    right = theme.tint(theme.added, 0.07) if pair.right and differs else theme.ground
    if pair.instead:  # The link goes with the text that it restores.
        written = theme.tint(theme.added, 0.07)
        return f'<tr><td bgcolor="{left}">{pair.left}{action}</td><td bgcolor="{written}">{pair.instead}</td></tr>'
    return f'<tr><td bgcolor="{left}">{pair.left}</td><td bgcolor="{right}">{pair.right}{action}</td></tr>'
