"""Render an entry in the small subset of HTML that Qt draws. Any HTML in the note is escaped, and shows as text."""

import re
from collections.abc import Callable
from html import escape
from textwrap import dedent
from typing import Any

import pyromark

from pmm_desktop.text.markup import ATTRIBUTION, COMMENT, cells
from pmm_desktop.text.parsing.blocks import OPTIONS, link_from
from pmm_desktop.text.parsing.entry import ROWS, Entry, Kind, Link, LinkStyle
from pmm_desktop.text.parsing.front_matter import shown_fields
from pmm_desktop.text.parsing.mentions import find_mentions
from pmm_desktop.text.parsing.statements import NAME
from pmm_desktop.text.passage import Target, WebAddress
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.sentences import unwrapped

LONGEST_SHOWN = 12_000
_OPTIONS = OPTIONS | pyromark.Options.ENABLE_STRIKETHROUGH
_TAGS = {
    "Paragraph": "p", "HtmlBlock": "p", "Emphasis": "i", "Strong": "b", "Strikethrough": "s",
    "BlockQuote": "blockquote", "CodeBlock": "pre", "Item": "li",
    "Table": "table", "TableHead": "tr", "TableRow": "tr", "TableCell": "td",
}  # fmt: skip
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
#: Stands for a PMM name while markdown is parsed, which would take `#` and `|` in it for syntax.
_HELD = re.compile("\ue000(\\d+)\ue001")


class Renderer:
    """Renders one file's entries as HTML. A link's `href` is `link:N`, where N is its target's index in `targets`."""

    def __init__(self, resolve: Callable[[Link], Target | None], *, is_pmm: bool) -> None:
        self.targets: list[Target] = []
        self._resolve = resolve
        self._is_pmm = is_pmm
        self._names: list[str] = []

    def render(self, entry: Entry, columns: list[str]) -> str:
        text = shorten(entry.text, LONGEST_SHOWN).replace("\ue000", "")
        if entry.kind is Kind.FRONT_MATTER and (values := shown_fields(entry)):
            fields = (
                f'<tr><td class="field">{_quiet(key)}</td><td>{escape(value)}</td></tr>'
                for key, value in values.items()
            )
            return f'<table cellspacing="0">{"".join(fields)}</table>'
        if entry.kind in (Kind.FRONT_MATTER, Kind.COMMENT, Kind.TEMPLATE):
            return _quiet(text)
        if entry.kind is Kind.RULE:
            return "<hr>"
        if entry.kind is Kind.TABLE_HEAD:
            return _quiet(" · ".join(cells(text.partition("\n")[0])))
        if entry.kind in ROWS:
            first, *rest = (re.sub(r"</?p>", "", self._markdown(cell)) for cell in cells(text))
            named = zip([*columns[1:], *[""] * len(rest)], rest, strict=False)
            return "<br>".join([f"<b>{first}</b>", *(f"{_quiet(column)} {cell}" for column, cell in named if cell)])
        return self._markdown(text if entry.kind is Kind.CODE else unwrapped(dedent(text)))

    def _markdown(self, text: str) -> str:
        if self._is_pmm:
            self._names = NAME.findall(text)
            numbers = iter(range(len(self._names)))
            text = NAME.sub(lambda _: f"\ue000{next(numbers)}\ue001", text)
        parts: list[str] = []
        closers: list[str] = []
        for event in pyromark.events(text, options=_OPTIONS, merge_text=True):
            name, value = _named(event)
            if name == "Start":
                opener, closer = self._open(*_named(value))
                parts.append(opener)
                closers.append(closer)
            elif name == "End":
                parts.append(closers.pop())
            else:
                parts.append(self._leaf(name, value, is_literal="</a>" in closers or "</pre>" in closers))
        return _HELD.sub(self._name_link, "".join(parts)).replace("\n</pre>", "</pre>")

    def _open(self, name: str, tag: Any) -> tuple[str, str]:  # noqa: ANN401 - pyromark's events are untyped.
        if name == "List":
            return ("<ul>", "</ul>") if tag is None else (f'<ol start="{tag}">', "</ol>")
        if name in ("Link", "Image"):
            link, url = link_from(tag), tag["dest_url"]
            target = self._resolve(link) if link else WebAddress(url) if _WEB.match(url) else None
            note = _quiet("image:") + " " if name == "Image" and not link else ""
            return (note + self._anchor(target), "</a>") if target else (note, "")
        element = tag["level"].lower() if name == "Heading" else _TAGS.get(name, "span")
        return f"<{element}>", f"</{element}>"

    def _leaf(self, name: str, text: object, *, is_literal: bool) -> str:
        if not isinstance(text, str):
            return "<hr>" if name == "Rule" else "<br>"
        if name in ("Html", "InlineHtml"):
            return _quiet(text) if COMMENT.match(text) else escape(text).replace("\n", "<br>")
        html = escape(text) if is_literal else self._with_mentions(text)
        return f"<code>{html}</code>" if name == "Code" else html

    def _with_mentions(self, text: str) -> str:
        parts, at = [], 0
        for start, end, link in find_mentions(text):
            if start >= at and (target := self._resolve(link)):
                parts += [escape(text[at:start]), self._anchor(target), escape(text[start:end]), "</a>"]
                at = end
        return ATTRIBUTION.sub(r'<span class="quiet">\g<0></span>', "".join([*parts, escape(text[at:])]))

    def _name_link(self, held: re.Match[str]) -> str:
        name = "".join(self._names[int(held[1]) :][:1]).strip()
        target = self._resolve(Link(LinkStyle.NAME, name))
        return f"{self._anchor(target)}{escape(name)}</a>" if target else escape(f"[[{name}]]")

    def _anchor(self, target: Target) -> str:
        self.targets.append(target)
        return f'<a href="link:{len(self.targets) - 1}">'


def _named(event: Any) -> tuple[str, Any]:  # noqa: ANN401
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _quiet(text: str) -> str:
    return f'<span class="quiet">{escape(text).replace(chr(10), "<br>")}</span>'
