"""Read a note's metadata: YAML front matter, or Logseq's `key:: value` lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pmm_desktop.text.parsing.entry import PREAMBLE, Declaration, Entry, Kind, Link, LinkStyle, Relation

_FRONT_MATTER = re.compile(r"\n*---\n(?=[^\n]*:|#|---)(?:.*?\n)??(?:---|\.\.\.)(?=\n|\Z)", re.DOTALL)
_WIKILINK = re.compile(r"\[\[([^\[\]\n|#]+)[^\[\]\n]*\]\]")
#: A key at the top level, and all that belongs to it.
_FIELD = re.compile(r"^(\w[\w -]*):(?!\S)(.*(?:\n(?:[ \t-].*|$))*)", re.MULTILINE)
#: Most values are a plain word or phrase, or a list of those, and need no parser.
_PLAIN_VALUE = re.compile(r" +\w[^\n#]*\n*")
_PLAIN_LIST = re.compile(r"(?:\n *-(?: \w[^\n#:]*)?(?=\n|\Z))*\n*")
_PROPERTY = re.compile(r"^[-\t ]*(alias|title|type):: *(.+)", re.IGNORECASE | re.MULTILINE)
_ALIAS = re.compile(r"\[\[([^\[\]]+)\]\]|([^,，\[\]]+)")
#: Matches a value that YAML reads as text without quotation marks. One word might be read as true or null.
_NEEDS_NO_QUOTES = re.compile(r"[^\W\d][^:#]*[ _-][^:#]*")
_PLACEHOLDER = re.compile("{{|<%")
_NAME_KEYS = ("name", "title", "aliases", "alias", "permalink", "slug", "id", "canonicalid")
#: The first of these that a note has gives its type.
_TYPE_KEYS = ("entitytype", "type", "pagetype")
_KEYS = frozenset({*_NAME_KEYS, *_TYPE_KEYS, "metadata", "relationships", "claims"})


def front_matter_end(text: str) -> int:
    """The offset at which a text's front matter ends, or 0 if it has none."""
    found = _FRONT_MATTER.match(text, 0, PREAMBLE)
    return found.end() if found and found.end() < PREAMBLE else 0


def split_front_matter(text: str) -> Entry | None:
    if not (block := text[: front_matter_end(text)]):
        return None
    links = tuple(Link(LinkStyle.WIKI, name.strip()) for name in _WIKILINK.findall(block) if name.strip())
    values = {key.lower(): _value(written) for key, written in _fields(block) if key.lower() in _KEYS}
    return Entry(Kind.FRONT_MATTER, block, 1, 0, links=links, fact=_declaration(values))


def page_properties(text: str) -> Declaration | None:
    """The names and type that a text declares in Logseq's `alias::`, `title::` and `type::` lines, or None."""
    return _declaration({key.lower(): value for key, value in _PROPERTY.findall(text)}) if "::" in text else None


def properties(front_matter: Entry) -> dict[str, str]:
    """The top-level fields of front matter whose values are text. A list of texts is joined with commas."""
    return {key: text for key, written in _fields(front_matter.text) if (text := ", ".join(_texts(_value(written))))}


def shown_fields(front_matter: Entry) -> dict[str, str]:
    """The `properties` of front matter, and then the fields under its `metadata`, where Claude Code keeps the type."""
    nested = next((_value(written) for key, written in _fields(front_matter.text) if key == "metadata"), None)
    inner = {key: ", ".join(_texts(value)) for key, value in nested.items()} if isinstance(nested, dict) else {}
    top = properties(front_matter)
    return top | {key: text for key, text in inner.items() if text and key not in top}


def as_yaml(text: str) -> str:
    """Write one line of text as the value of a field."""
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _fields(block: str) -> list[tuple[str, str]]:
    """Split front matter into keys and raw values, so that one value that is invalid YAML spoils no other."""
    return _FIELD.findall(block[:-3])


def _value(written: str) -> object:
    if _PLAIN_VALUE.fullmatch(written):
        return written.strip()
    if _PLAIN_LIST.fullmatch(written):
        return [item.strip()[2:] for item in written.split("\n")]
    import yaml  # It is slow to import, and most runs parse no such value.

    try:
        return yaml.load(f"key:{written}", Loader=yaml.CBaseLoader)["key"]
    except (yaml.YAMLError, RecursionError):
        return written.partition("\n")[0].strip()


def _declaration(values: dict[str, object]) -> Declaration | None:
    if isinstance(nested := values.get("metadata"), dict):
        values = nested | values
    for key in ("alias", "aliases"):
        if isinstance(listed := values.get(key), str):
            values[key] = ["".join(parts) for parts in _ALIAS.findall(listed)]
    names = tuple(dict.fromkeys(name for key in _NAME_KEYS if key in values for name in _texts(values[key])))
    types = (kind.strip("[]").lower() for key in _TYPE_KEYS if key in values for kind in _texts(values[key]))
    claims = (text for claim in _mappings(values.get("claims")) for text in _texts(claim.get("text")))
    declaration = Declaration(names, next(types, "").partition("]]")[0], tuple(_relations(values)), tuple(claims))
    return None if declaration == Declaration() else declaration


def _relations(values: dict[str, object]) -> Iterator[Relation]:
    for relation in _mappings(values.get("relationships")):
        targets = [name for key in ("targetId", "targetPath", "targetTitle") for name in _texts(relation.get(key))]
        if targets:
            yield Relation("", next(iter(_texts(relation.get("kind"))), "relates to"), (targets[0],))


def _texts(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value] if value else ()
    return [text.strip() for text in listed if isinstance(text, str) and text.strip() and not _PLACEHOLDER.search(text)]


def _mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
