"""YAML front matter."""

import re

from pmm_desktop.parsing.entry import PREAMBLE, Entry, Kind, Link, LinkStyle

_FRONT_MATTER = re.compile(r"\n*---\n(?=[^\n]*:|#|---)(?:.*?\n)??(?:---|\.\.\.)(?=\n|\Z)", re.DOTALL)
_WIKILINK = re.compile(r"\[\[([^\[\]\n|#]+)[^\[\]\n]*\]\]")


def front_matter_end(text: str) -> int:
    """0 if the text has none."""
    found = _FRONT_MATTER.match(text, 0, PREAMBLE)
    return found.end() if found and found.end() < PREAMBLE else 0


def split_front_matter(text: str) -> Entry | None:
    if not (block := text[: front_matter_end(text)]):
        return None
    links = tuple(Link(LinkStyle.WIKI, name.strip()) for name in _WIKILINK.findall(block) if name.strip())
    return Entry(Kind.FRONT_MATTER, block, 1, 0, links=links)


def properties(front_matter: Entry) -> dict[str, str]:
    """Its top-level values that are text. Front matter that isn't valid YAML has none."""
    import yaml  # Only the Reader needs it, and it is slow to import.

    try:
        values = yaml.load(front_matter.text.strip()[3:-3], Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    if not isinstance(values, dict):
        return {}
    return {key: value for key, value in values.items() if isinstance(value, str) and value}
