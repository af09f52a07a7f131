"""Render a single entry of a note as HTML, for Qt to show in a list or a quotation."""

import re
from collections.abc import Sequence

from pmm_desktop.text.parsing.entry import Entry
from pmm_desktop.text.parsing.html import Renderer

#: The answer has its own links, to its sources. Vault text is escaped, so these are the renderer's.
_ANCHOR = re.compile(r"<a [^>]*>|</a>")
#: Qt indents a list by a third of the panel.
_LIST = re.compile(r"</?[uo]l[^>]*>|</li>|</?p>")
_HEADING = re.compile(r"<(/?)h\d>")


def entry_html(entry: Entry, columns: Sequence[str] = ()) -> str:
    """Render one entry as HTML, without links and without the indent of a list."""
    html = _HEADING.sub(r"<\1b>", _ANCHOR.sub("", Renderer(lambda _: None, is_pmm=False).render(entry, list(columns))))
    return _LIST.sub("", html.replace("</p><p>", "<br>")).replace("<li>", "<br>• ").removeprefix("<br>")
