"""Pack the window's graph page into one HTML file, with its data and scripts inside."""

import json
import posixpath
import re
from collections.abc import Callable
from html import escape
from pathlib import Path
from urllib.parse import quote

from pmm_desktop.credentials.mask import Encoded

WEB = Path(__file__).parent.parent / "web"
_IMPORT = re.compile(r'(?:(?<=from ")|(?<=import "))\.[^"]+\.js(?=";)')
_STYLE_SHEET = re.compile(r'<link rel="stylesheet" href="([^"]+)">')
_POLICY = re.compile(r'(?<=http-equiv="Content-Security-Policy" content=")[^"]*')


def standalone_page(heading: str, title: str, export: Encoded) -> Encoded:
    """Return a self-contained HTML page that draws the graph in the JSON `export`. `heading` precedes the HTML."""
    # With no "<" in it, no name can end the script or open a comment.
    data = export.decode().replace("<", "\\u003c")
    names = [path.relative_to(WEB).as_posix() for path in sorted(WEB.rglob("*.js"))]
    modules = {f"pmm/{name}": _data_url(_source(name, lambda other: f"pmm/{other}")) for name in names}
    # A worker has no import map, so it carries its imports inside it.
    modules["pmm/layout-worker"] = _nested("layout/worker.js")
    inline = (
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>\n'
        f'<script id="export" type="application/json">{data}</script>\n'
        '<script type="module">import "pmm/main.js";</script>\n'
        f"<!-- D3\n{(WEB / 'vendor' / 'd3.LICENSE').read_text('utf-8')}-->"
    )
    page = _POLICY.sub(
        "default-src 'none'; script-src data: 'unsafe-inline'; worker-src data:; style-src 'unsafe-inline'",
        (WEB / "index.html").read_text("utf-8"),
    )
    page = _STYLE_SHEET.sub(_inline_style, page)
    head, _, tail = re.sub(r"(?s)<script.*</script>", "<scripts>", page).partition("<scripts>")
    return Encoded((heading + head.replace("<title>", f"<title>{escape(title)} · ") + inline + tail).encode())


def _inline_style(link: re.Match[str]) -> str:
    """The typeface is left out, since it would be most of the file."""
    return "" if link[1] == "fonts.css" else f"<style>{(WEB / link[1]).read_text('utf-8')}</style>"


def _source(name: str, rename: Callable[[str], str]) -> str:
    text = (WEB / name).read_text("utf-8")
    return _IMPORT.sub(lambda found: rename(posixpath.normpath(f"{posixpath.dirname(name) or '.'}/{found[0]}")), text)


def _nested(name: str) -> str:
    return _data_url(_source(name, _nested))


def _data_url(source: str) -> str:
    return f"data:text/javascript;charset=utf-8,{quote(source, safe=' !$&()*+,/:;=>@[]^`{|}')}"
