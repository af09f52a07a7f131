"""Parse the files of Poor Man's Memory (PMM) into entries. A line either opens an entry or continues the last one."""

import re
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.text.dates import date_at
from pmm_desktop.text.markup import BOOKKEEPING, cells, make_entry, title_of
from pmm_desktop.text.parsing import statements
from pmm_desktop.text.parsing.entry import RECORDS, Dialect, Entry, Fact, Fault, Heading, Kind, Record, Start
from pmm_desktop.text.parsing.headings import after_paragraph, under
from pmm_desktop.text.parsing.lines import Line, scan_lines, template_span

RECORD_FILES = {
    Dialect.DECISIONS: Kind.DECISION,
    Dialect.LESSONS: Kind.LESSON,
    Dialect.INSTRUCTIONS: Kind.INSTRUCTION,
    Dialect.TIMELINE: Kind.EVENT,
}
#: The files with no syntax of their own, in which a bold date is a label as it is in any note.
_PLAIN_FILES = (Dialect.MEMORY, Dialect.PREFERENCES, Dialect.PROGRESS, Dialect.VOICES)
_PEOPLE = re.compile(r"\W*people\b", re.IGNORECASE)
_TOOLS = re.compile(r"\W*(tools?|systems?|organi[sz]ations?)\b", re.IGNORECASE)
_GROUPING = re.compile(
    r"(\w+ )?\d{4}(-\d\d)?|format|log|entries|active|current|archived?"
    r"|(\w+ )?(decisions|instructions)|lessons( learned)?",
    re.IGNORECASE,
)
_BOLD_LINE = re.compile(r"\*\*[^*]+[^*:]\*\*(?: *\[[^\]]*\])*")


class _Reach(Enum):
    """Which of the following lines belong to an entry that the parser has started."""

    LINE = auto()
    #: Text that runs on with no blank line.
    RUN = auto()
    #: As RUN, and whatever is indented below it.
    NESTED = auto()
    #: Everything up to the next entry, heading or rule.
    BODY = auto()


class _Draft(Struct):
    kind: Kind
    first: Line
    end: int
    headings: tuple[Heading, ...]
    reach: _Reach
    fact: Fact | None = None


def parse_pmm(dialect: Dialect, text: str, start: Start) -> list[Entry]:
    """Parse a Poor Man's Memory (PMM) file into entries. `dialect` selects the syntax, such as that of decisions.md."""
    reader = _Reader(dialect, start.headings)
    for line in scan_lines(text, start):
        reader.read(line)
    preface_end = template_span(text).start if start.offset == 0 else 0
    return [_finish(draft, text, start, preface_end) for draft in reader.drafts]


class _Reader:
    def __init__(self, dialect: Dialect, headings: tuple[Heading, ...]) -> None:
        self.dialect = dialect
        self.record_kind = RECORD_FILES.get(dialect)
        self.headings = headings
        self.columns: list[str] = []
        self.drafts: list[_Draft] = []

    def read(self, line: Line) -> None:
        last = self.drafts[-1] if self.drafts else None
        if line.kind is not Kind.ROW:
            self.columns = cells(line.content) if line.kind is Kind.TABLE_HEAD else []
        if line.kind is Kind.PARAGRAPH and line.after_blank and self.dialect in _PLAIN_FILES:
            self.headings = after_paragraph(self.headings, line.content)
        if line.kind is Kind.HEADING:
            self._read_heading(line, last)
        elif line.kind in (Kind.RULE, Kind.TEMPLATE, Kind.FRONT_MATTER):
            self._open(line.kind, line, _Reach.LINE)
        elif line.kind in (Kind.PARAGRAPH, Kind.ITEM) and self._read_statement(line, last):
            pass
        elif last and _takes(last, line) and not self._begins_undated_record(last, line):
            last.end = line.end
        else:
            self._read_plain(line)

    def _begins_undated_record(self, last: _Draft, line: Line) -> bool:
        """Whether `line` is the bold title of an undated record, such as a decision, and so starts a new entry."""
        if self.record_kind in (None, Kind.EVENT) or line.kind is not Kind.PARAGRAPH or not line.after_blank:
            return False
        follows_its_like = isinstance(last.fact, Record) and not last.fact.date and not last.first.level
        return bool(_BOLD_LINE.fullmatch(line.content)) and (follows_its_like or line.content.endswith("]"))

    def _open(self, kind: Kind, line: Line, reach: _Reach, fact: Fact | None = None) -> None:
        self.drafts.append(_Draft(kind, line, line.end, self.headings, reach, fact))

    def _read_heading(self, line: Line, last: _Draft | None) -> None:
        if last and last.fact and 1 < last.first.level < line.level:
            is_part = last.kind is Kind.PROCESS or last.end > last.first.end or last.headings[-1].date
            if is_part and (last.kind is Kind.PROCESS or not statements.read_dated(line.content)):
                last.end = line.end
                return
            _demote(last)
        self.headings = under(self.headings, line.level, line.content)
        title, dated = title_of(line.content), statements.read_dated(line.content)
        if line.level == 1 or not title:
            self._open(Kind.HEADING, line, _Reach.LINE)
        elif statements.PLACEHOLDER.search(f"# {line.content}"):
            self._open(Kind.TEMPLATE, line, _Reach.BODY)
        elif self.dialect == Dialect.PROCESSES and title.lower() != "format":
            self._open(Kind.PROCESS, line, _Reach.BODY, Record(title))
        elif self.dialect == Dialect.SUMMARIES:
            self._open(Kind.SECTION, line, _Reach.BODY)
        elif self.record_kind and not _is_grouping(title) and (dated or self.record_kind is not Kind.EVENT):
            kind = Kind.MALFORMED if isinstance(dated, Fault) else self.record_kind
            self._open(kind, line, _Reach.BODY, dated or Record(title))
        else:
            self._open(Kind.HEADING, line, _Reach.LINE)

    def _read_statement(self, line: Line, last: _Draft | None) -> bool:
        """Start an entry if `line` has PMM's own syntax, such as a graph edge or dated decision. Return True if so."""
        if statements.PLACEHOLDER.search(line.content[:200]):
            self._open(Kind.TEMPLATE, line, _Reach.RUN)
            return True
        if self.dialect in (Dialect.GRAPH, Dialect.VECTORS):
            fact = (statements.read_relation if self.dialect == Dialect.GRAPH else statements.read_vector)(line.content)
            if fact:
                self._open(statements.FACT_KINDS[type(fact)], line, _Reach.LINE, fact)
            return fact is not None
        if not self.record_kind and self.dialect != Dialect.LAST:
            return False
        # A heading with nothing under it yet may turn out to group the records below it.
        grouping = last and last.first.level and last.fact and not statements.read_dated(last.first.content)
        in_body = last is not None and last.reach is _Reach.BODY and not (grouping and last.end == last.first.end)
        if line.indented and last and last.fact:
            return False
        dated = statements.read_dated(line.content, bold_only=in_body)
        if not dated:
            return False
        if last and grouping:
            _demote(last)
        if not self.record_kind:
            self._open(line.kind, line, _Reach.NESTED)
        else:
            is_bare = isinstance(dated, Record) and not dated.title
            has_body = line.kind is Kind.PARAGRAPH and (is_bare or self.record_kind is not Kind.EVENT)
            kind = Kind.MALFORMED if isinstance(dated, Fault) else self.record_kind
            self._open(kind, line, _Reach.BODY if has_body else _Reach.NESTED, dated)
        return True

    def _read_plain(self, line: Line) -> None:
        if line.kind is Kind.ROW:
            self._read_row(line)
        elif line.kind not in (Kind.PARAGRAPH, Kind.ITEM):
            self._open(line.kind, line, _Reach.LINE)
        elif (kind := self.record_kind) and line.kind is Kind.ITEM and (title := title_of(line.content)):
            if kind is Kind.EVENT and not (self.headings and self.headings[-1].date):
                self._open(Kind.ITEM, line, _Reach.NESTED)
            else:
                self._open(kind, line, _Reach.NESTED, Record(title))
        elif kind and kind is not Kind.EVENT and _BOLD_LINE.fullmatch(line.content):
            self._open(kind, line, _Reach.BODY, Record(title_of(line.content)))
        else:
            self._open(line.kind, line, _Reach.RUN)

    def _read_row(self, line: Line) -> None:
        titles = [heading.title for heading in reversed(self.headings)] if self.dialect == Dialect.ASSETS else []
        kinds = (Kind.PERSON if _PEOPLE.match(t) else Kind.TOOL for t in titles if _PEOPLE.match(t) or _TOOLS.match(t))
        if not line.content.strip("| \t"):
            self._open(Kind.TEMPLATE, line, _Reach.LINE)
        elif (kind := next(kinds, None)) and (asset := statements.read_asset(line.content, self.columns)):
            self._open(kind, line, _Reach.LINE, asset)
        else:
            self._open(Kind.ROW, line, _Reach.LINE)


def _is_grouping(title: str) -> bool:
    date = date_at(title)
    return bool(_GROUPING.fullmatch(title) or (date and date.end == len(title)))


def _takes(draft: _Draft, line: Line) -> bool:
    if draft.reach in (_Reach.LINE, _Reach.BODY):
        return draft.reach is _Reach.BODY
    if draft.kind is Kind.TEMPLATE and line.kind is Kind.COMMENT:
        return not line.after_blank
    return (line.kind is Kind.PARAGRAPH and not line.after_blank) or (draft.reach is _Reach.NESTED and line.indented)


def _demote(draft: _Draft) -> None:
    draft.kind, draft.fact = Kind.HEADING if draft.end == draft.first.end else Kind.SECTION, None


def _finish(draft: _Draft, text: str, start: Start, preface_end: int) -> Entry:
    first, kind = draft.first, draft.kind
    body = text[first.offset : draft.end].rstrip("\n")
    if (kind is Kind.PARAGRAPH and first.offset < preface_end) or BOOKKEEPING.fullmatch(body.strip()):
        kind = Kind.TEMPLATE
    fact = statements.with_body(draft.fact, body) if kind in RECORDS and isinstance(draft.fact, Record) else draft.fact
    kind = Kind.MALFORMED if isinstance(fact, Fault) else kind
    has_links = kind in RECORDS or kind in (Kind.PROCESS, Kind.SECTION, Kind.PARAGRAPH, Kind.ITEM, Kind.ROW)
    links = statements.links_in(body) if has_links else ()
    resumable = not first.indented and first.kind is not Kind.ROW
    at = Start(first.number, start.offset + first.offset, draft.headings)
    entry = make_entry(kind, body, at, links, fact, resumable)
    return replace(entry, date=fact.date) if isinstance(fact, Record) and fact.date else entry
