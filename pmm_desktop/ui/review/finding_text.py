"""The HTML that shows a finding's entry in its file, for the detail pane of the Health tab."""

import re

from pmm_desktop.findings.finding import Finding
from pmm_desktop.reader.extract import Extract
from pmm_desktop.text.passage import Passage
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import span
from pmm_desktop.ui.review.detail import Body
from pmm_desktop.ui.theme import current_theme

#: Strips an extract's links, which work only in the Reader. Vault text is escaped, so it can't match.
_ANCHOR = re.compile(r"<a [^>]*>|</a>")
_BLOCKS_ABOVE = 3
_BLOCKS_BELOW = 8


def in_context(extract: Extract, finding: Finding) -> Body:
    """Return a function that renders as HTML a finding's text, the text around it, and links to related passages."""

    def write(links: Links) -> str:
        theme, blocks = current_theme(), extract.blocks
        at = next((at for at, block in enumerate(blocks) if block.line == extract.place.line), 0)
        marked = blocks[at] if blocks and finding.line > 1 else None
        rows = (
            f'<tr bgcolor="{theme.tint(theme.warning) if block is marked else theme.ground}">'
            f"<td>{_ANCHOR.sub('', block.html)}</td></tr>"
            for block in blocks[max(0, at - _BLOCKS_ABOVE) : at + _BLOCKS_BELOW]
        )
        others = ", ".join(_place_link(links, other) for other in finding.related)
        notes = [span("quiet", extract.as_of), f"{span('quiet', 'See also')} {others}" if others else ""]
        table = f'<table width="100%" cellspacing="0" cellpadding="4">{"".join(rows)}</table>'
        return f"<p>{' '.join(notes)}</p>{table}"

    return write


def _place_link(links: Links, place: Passage) -> str:
    return links.link(place, span("", f"{place.file}:{place.line}"))
