"""Parse the one-line forms in PMM's files: graph edges, similarities, clusters, asset rows and records' first lines."""

import re

from pmm_desktop.text.dates import any_date, date_at
from pmm_desktop.text.markup import CODE_SPAN, COMMENT, cells, plain, title_of, without_marker
from pmm_desktop.text.parsing.entry import Asset, Cluster, Fault, Kind, Link, LinkStyle, Record, Relation, Similarity
from pmm_desktop.text.parsing.mentions import mentions_in

NAME = re.compile(r"\[\[([^\[\]\n]+)\]\]")
_ARROW = r"(?:→|⟶|➔|-{1,2}>|=>|—>)"
_RELATION = re.compile(rf"{NAME.pattern}\s*+{_ARROW}([^\[\]]{{1,200}}?){_ARROW}\s*+(\[\[.*)")
_TARGETS = re.compile(rf"(?:{NAME.pattern}(?:,? and |, ?)?)++")
_SIMILARITY = re.compile(rf"{NAME.pattern}\s*+(?:↔️?|⟷|<-{{1,2}}>)\s*+{NAME.pattern}(.*)")
_CLUSTER = re.compile(rf"(?i:cluster):(.{{1,200}}?){_ARROW}(.*)")
_ANY_ARROW = re.compile(rf"{_ARROW}|↔|←")
_BEFORE_DATE = re.compile(r"(?P<bold>\*\*|__)?\[?")
_TIME = re.compile(r"(?:[ T,]{1,2}\d{1,2}:\d\d(?::\d\d)?(?: ?(?:[AaPp][Mm]|Z|UTC)|[+-]\d\d:\d\d)?)?\]?")
_DATE_LINE = re.compile(r"^[-* ]{0,6}date\**:.*", re.IGNORECASE | re.MULTILINE)
PLACEHOLDER = re.compile(
    r"\[\[(?:Node|Concept) [AB]\]\].*\[\[(?:Node|Concept) [AB]\]\]|^\*\*\[(?:Date|YYYY)[^\]]*\]|^#+ \[[^\]]*\](?!\()",
    re.IGNORECASE,
)
FACT_KINDS = {Relation: Kind.RELATIONSHIP, Similarity: Kind.SIMILARITY, Cluster: Kind.CLUSTER, Fault: Kind.MALFORMED}
#: A name, which is a link already, and an `@import`, which a record only quotes.
_NO_MENTION = re.compile(rf"{NAME.pattern}|(?<![\w/])@[\w./-]+\.md")


def names_in(text: str) -> list[str]:
    return [name.strip() for name in NAME.findall(text) if name.strip()]


def links_in(text: str) -> tuple[Link, ...]:
    prose = re.sub(r"(?s)```.*?(```|\Z)", "", COMMENT.sub("", text))
    names = names_in(CODE_SPAN.sub("", prose))
    return (*(Link(LinkStyle.NAME, name) for name in names), *mentions_in(_NO_MENTION.sub("|", prose)))


def read_relation(line: str) -> Relation | Fault | None:
    if "<!--" in line:
        line = COMMENT.sub("", line)
    if (found := _RELATION.match(line)) and (targets := _TARGETS.match(found[3])):
        source, label, names = found[1].strip(), found[2].strip(), names_in(targets[0])
        rest = found[3][targets.end() :]
        if "[[" in rest and _ANY_ARROW.search(rest):
            return Fault("This line chains several edges; write one edge a line")
        if source and label and names:
            return Relation(source, label, tuple(names))
    if (line.startswith("[") and "[[" in line and _ANY_ARROW.search(line)) or (
        "]]" in line and len(_ANY_ARROW.findall(line)) == 2 and line.endswith("]]")
    ):
        return Fault("This looks like an edge but is not in the form [[A]] → relation → [[B]]")
    return None


def read_vector(line: str) -> Similarity | Cluster | Fault | None:
    line = COMMENT.sub("", line).replace("**", "")
    if found := _SIMILARITY.match(line):
        fields = _fields(found[3])
        score = re.match(r"\d*[.,]?\d+", fields.get("score", ""))
        value = float(score[0].replace(",", ".")) if score else -1
        if not 0 <= value <= 1:
            return Fault("This similarity needs a score from 0 to 1, as in | score: 0.8")
        return Similarity(found[1].strip(), found[2].strip(), value, fields.get("basis", ""))
    if found := _CLUSTER.match(line):
        members, _, rest = found[2].partition("|")
        if names := names_in(members):
            return Cluster(found[1].strip(), tuple(dict.fromkeys(names)), _fields(rest).get("theme", ""))
    if line.lower().startswith("cluster:"):
        return Fault("This looks like a cluster but is not in the form Cluster: name → [[[A]], [[B]]] | theme: …")
    if line.startswith("[[") and _ANY_ARROW.search(line):
        return Fault("This looks like a similarity but is not in the form [[A]] ↔ [[B]] | score: 0.8")
    return None


def read_dated(line: str, *, bold_only: bool = False) -> Record | Fault | None:
    """Read a dated record's first line, such as `**2026-03-16 — Title**`, with any dash, colon or form of date."""
    before = _BEFORE_DATE.match(line)
    if not before or (bold_only and not before["bold"]) or not (date := date_at(line, before.end())):
        return None
    rest = _TIME.sub("", line[date.end :], count=1)
    title = title_of(rest.replace("__", "") if before["bold"] == "__" else rest).lstrip("—–-:| ")
    return Fault(date.fault) if date.fault else Record(title, date.iso)


def with_body(record: Record, text: str) -> Record | Fault:
    """Fill in a record's missing title or date from its body (`text` after line 1). Return a `Fault` if untitled."""
    if record.title and record.date:
        return record
    body = text.partition("\n")[2].strip()
    title = record.title or title_of(without_marker(body.partition("\n")[0]))
    if not title:
        return Fault("This entry has a date but no text")
    stated = _DATE_LINE.search(body)
    return Record(title, record.date or (any_date(stated[0]) if stated else ""))


def read_asset(row: str, columns: list[str]) -> Asset | None:
    first, *rest = cells(row)
    written = title_of(first)
    if not written.strip("-—") or re.fullmatch(r"\[[^\[\]]*\]", written):
        return None
    name = written.rpartition(" (")[0] if written.endswith(")") and "[[" not in first else written
    if names := names_in(first):
        name = names[0]
    details = tuple((plain(key).lower(), plain(value)) for key, value in zip(columns[1:], rest, strict=False) if value)
    return Asset(name or written, written, details)


def _fields(text: str) -> dict[str, str]:
    pairs = (field.partition(":") for field in text.split("|"))
    return {key.strip().lower(): value.strip() for key, _, value in pairs}
