"""What a finding is about, as rich text."""

import re

from pmm_desktop.changes.comparison import Pair
from pmm_desktop.findings.finding import Finding, Statement
from pmm_desktop.reader.extract import Extract
from pmm_desktop.text.place import Place
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.review.detail import Body
from pmm_desktop.ui.theme import current_theme

#: An extract's links are the Reader's. Vault text is escaped, so these are all its own.
_ANCHOR = re.compile(r"<a [^>]*>|</a>")
_BLOCKS_ABOVE, _BLOCKS_BELOW = 3, 8
_LONGEST_WHOLE_LINE = 300


def quoted(statement: Statement) -> str:
    """Of a long line, only the sentence that matters."""
    is_long = statement.sentence and len(statement.text) > _LONGEST_WHOLE_LINE
    return f"… {statement.sentence} …" if is_long else statement.text


def statements(first: Statement, second: Statement, pair: Pair) -> Body:
    """Side by side, each under its day and a link to its place."""

    def write(links: Links) -> str:
        heads = (f"<b>{span('', its.day)}</b> {_place_link(links, its)}" for its in (first, second))
        head = "".join(f'<td width="50%">{html}</td>' for html in heads)
        rows = f'<tr bgcolor="{current_theme().panel}">{head}</tr><tr><td>{pair.left}</td><td>{pair.right}</td></tr>'
        return f'<table width="100%" cellspacing="0" cellpadding="6">{rows}</table>'

    return write


def in_context(extract: Extract, finding: Finding) -> Body:
    """Its entry among those around it, and the other places that it names."""

    def write(links: Links) -> str:
        theme, blocks = current_theme(), extract.blocks
        at = next((at for at, block in enumerate(blocks) if block.line == extract.place.line), 0)
        rows = (
            f'<tr bgcolor="{theme.tint(theme.warning) if block is blocks[at] and finding.line > 1 else theme.ground}">'
            f"<td>{_ANCHOR.sub('', block.html)}</td></tr>"
            for block in blocks[max(0, at - _BLOCKS_ABOVE) : at + _BLOCKS_BELOW]
        )
        others = ", ".join(_place_link(links, its) for its in finding.related)
        notes = [span("quiet", extract.as_of), f"{span('quiet', 'See also')} {others}" if others else ""]
        table = f'<table width="100%" cellspacing="0" cellpadding="4">{"".join(rows)}</table>'
        return f"<p>{' '.join(notes)}</p>{table}"

    return write


def _place_link(links: Links, statement: Statement) -> str:
    return links.link(Place(statement.file, statement.line), span("", f"{statement.file}:{statement.line}"))
