"""The HTML of cards, and of a difference as one card for each place, with old lines above new ones."""

from pmm_desktop.agents.naming import from_home
from pmm_desktop.changes.comparison import Comparison, Pair
from pmm_desktop.repair.repairs import Restore
from pmm_desktop.text.phrasing import count
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.theme import current_theme

_LINK_WIDTH = 58


def card(title: str, caption: str, rows: str, columns: int = 1) -> str:
    """A table of `rows` below a head. `title` and `caption` are plain text. `LinkedText` draws the outline."""
    wrappable = from_home(title).replace("/", "/\u200b")
    head = f"<b>{span('', wrappable)}</b>{span('quiet', caption and f' · {caption}')}"
    return (
        '<table class="card" width="100%" cellspacing="0">'
        f'<tr><td class="head" colspan="{columns}"><small>{head}</small></td></tr>{rows}</table>'
    )


def card_with_head(sign: str, head: str, rows: str) -> str:
    """A card for the rows of a difference. `sign` and `head` are HTML."""
    cells = f'<td class="head-sign" width="24">{sign}</td><td class="head" colspan="2"><small>{head}</small></td>'
    return f'<table class="card" width="100%" cellspacing="0"><tr>{cells}</tr>{rows}</table>'


def text_card(title: str, caption: str, *lines: str) -> str:
    """A card with a row for each of `lines`, which are HTML."""
    return card(title, caption, "".join(f'<tr><td class="line">{line}</td></tr>' for line in lines))


def difference(links: Links, comparison: Comparison, *, offers_restoring: bool = False) -> str:
    """With `offers_restoring`, each of several changes has a link that restores it alone."""
    has_several = sum(bool(pair.change) for stretch in comparison.stretches for pair in stretch.pairs) > 1
    cards = []
    for stretch in comparison.stretches:
        rows = (
            pair_rows(pair, _restore_link(links, pair) if offers_restoring and has_several else "")
            for pair in stretch.pairs
        )
        cards.append(card(stretch.file, stretch.caption, "".join(rows), columns=3))
    left_out = count(comparison.more, "more line")
    more = f"<p>{span('quiet', f'And {left_out}.')}</p>" if comparison.more else ""
    return "".join([*cards, more])


def _restore_link(links: Links, pair: Pair) -> str:
    verb = "Restore section" if pair.is_heading and not pair.new else "Restore"
    return f"<small>{links.link(Restore((pair.change,)), verb)}</small>" if pair.change else ""


def pair_rows(pair: Pair, link: str = "") -> str:
    theme = current_theme()
    if pair.old == pair.new:
        ground = theme.marked if pair.is_marked else theme.ground
        return _row("", pair.old if pair.is_marked else f'<div class="quiet">{pair.old}</div>', ground)
    if pair.is_moved:
        return _row("→", f"{pair.old}<br><small>{pair.new}</small>", theme.ground, link)
    rows = [_row("−", pair.old, theme.tint(theme.removed, 0.1), link)] if pair.old else []
    if new := pair.new or pair.instead:
        rows.append(_row("+", new, theme.tint(theme.added, 0.1)))
    return "".join(rows)


def _row(sign: str, html: str, ground: str, link: str = "") -> str:
    cells = f'<td class="sign" width="24">{span("quiet", sign)}</td>'
    if link:
        cells += f'<td class="beside">{html}</td><td class="beside" width="{_LINK_WIDTH}">{link}</td>'
    else:
        cells += f'<td class="beside" colspan="2">{html}</td>'
    return f'<tr bgcolor="{ground}">{cells}</tr>'
