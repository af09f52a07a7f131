"""The `Entry` type: one parsed block of a note, such as a heading, list item or paragraph, and the facts it states."""

from enum import StrEnum

from msgspec import Struct


class Dialect(StrEnum):
    """The syntax that a file is parsed in: ordinary markdown, or an agent's own format, as Poor Man's Memory has."""

    NOTE = ""
    #: Entries are separated by a line of `§`.
    SEPARATED = "§"
    #: Markdown with typed observations and relations.
    BASIC_MEMORY = "basic-memory"
    ASSETS = "assets"
    BOOTSTRAP = "bootstrap"
    CONFIG = "config"
    DECISIONS = "decisions"
    GRAPH = "graph"
    INSTRUCTIONS = "standinginstructions"
    LAST = "last"
    LESSONS = "lessons"
    MEMORY = "memory"
    PREFERENCES = "preferences"
    PROCESSES = "processes"
    PROGRESS = "progress"
    SUMMARIES = "summaries"
    TAXONOMIES = "taxonomies"
    TIMELINE = "timeline"
    VECTORS = "vectors"
    VOICES = "voices"


PMM_DIALECTS = frozenset(Dialect) - {Dialect.NOTE, Dialect.SEPARATED, Dialect.BASIC_MEMORY}


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    TABLE_HEAD = "table-head"
    ROW = "row"
    CODE = "code"
    FRONT_MATTER = "front-matter"
    COMMENT = "comment"
    RULE = "rule"
    # The rest are kinds of entries only in PMM files. In other files, some are the kinds of typed items.
    TEMPLATE = "template"
    SECTION = "section"
    RELATIONSHIP = "relationship"
    SIMILARITY = "similarity"
    CLUSTER = "cluster"
    PERSON = "person"
    TOOL = "tool"
    PROCESS = "process"
    DECISION = "decision"
    LESSON = "lesson"
    INSTRUCTION = "instruction"
    EVENT = "event"
    MALFORMED = "malformed"
    OBSERVATION = "observation"
    CLAIM = "claim"


RECORDS = frozenset({Kind.DECISION, Kind.LESSON, Kind.INSTRUCTION, Kind.EVENT})
#: What an append-only file must never lose.
APPENDED = RECORDS | {Kind.RELATIONSHIP}
#: The rows of a table, below its head.
ROWS = frozenset({Kind.ROW, Kind.PERSON, Kind.TOOL})
#: The entries that count towards the size of a file that PMM trims.
WINDOWED = frozenset({Kind.EVENT, Kind.SECTION})
#: Entries that lay a file out and hold no memory.
SCAFFOLDING = frozenset({Kind.TEMPLATE, Kind.RULE})
#: Entries that title or annotate memory, and say nothing alone.
CAPTIONS = frozenset({Kind.HEADING, Kind.TABLE_HEAD, Kind.COMMENT})


class LinkStyle(StrEnum):
    WIKI = "wiki"
    MARKDOWN = "markdown"
    MENTION = "mention"
    #: `[[…]]` in a PMM file: a literal node id.
    NAME = "name"
    #: Serena's `mem:core`.
    MEMORY = "memory"


class Link(Struct, frozen=True, array_like=True, gc=False):
    style: LinkStyle
    target: str


#: The levels of the bold labels that serve as headings: a date, and one such as **Decisions**.
DATE_LABEL = 7
TYPE_LABEL = 8


class Heading(Struct, frozen=True, array_like=True, gc=False):
    level: int
    title: str
    date: str = ""
    attributions: tuple[str, ...] = ()
    #: The kind of the items under the heading, if its title says so, as "Decisions" does.
    item_kind: Kind | None = None


class Relation(Struct, frozen=True, array_like=True, gc=False, tag=1):
    #: Empty for the note that states it.
    source: str
    label: str
    targets: tuple[str, ...]


class Similarity(Struct, frozen=True, array_like=True, gc=False, tag=2):
    source: str
    target: str
    score: float
    basis: str


class Cluster(Struct, frozen=True, array_like=True, gc=False, tag=3):
    name: str
    members: tuple[str, ...]
    theme: str


class Asset(Struct, frozen=True, array_like=True, gc=False, tag=4):
    name: str
    written_as: str
    details: tuple[tuple[str, str], ...]


class Record(Struct, frozen=True, array_like=True, gc=False, tag=5):
    """A decision, lesson, instruction, event or process in a PMM file. `date` is its own, never a heading's."""

    title: str
    date: str = ""


class Fault(Struct, frozen=True, array_like=True, gc=False, tag=6):
    reason: str


class TypedItem(Struct, frozen=True, array_like=True, gc=False, tag=7):
    """A decision, lesson, instruction, observation or claim in an ordinary note."""

    kind: Kind
    title: str
    #: The category that basic-memory writes in brackets.
    category: str = ""


class Declaration(Struct, frozen=True, array_like=True, gc=False, tag=8):
    """The names, type, relations and claims that a note declares in its front matter or first lines."""

    names: tuple[str, ...] = ()
    note_type: str = ""
    relations: tuple[Relation, ...] = ()
    claims: tuple[str, ...] = ()


Fact = Relation | Similarity | Cluster | Asset | Record | Fault | TypedItem | Declaration
EntryKey = tuple[Kind, str]


class Entry(Struct, frozen=True, array_like=True, gc=False):
    kind: Kind
    text: str
    line: int
    #: Where `line` starts, in characters.
    offset: int
    #: The headings above the entry, outermost first. For a heading, the last one is the heading itself.
    headings: tuple[Heading, ...] = ()
    #: The entry's own ISO date, else its nearest dated heading's. Attributions are inherited in the same way.
    date: str = ""
    attributions: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    fact: Fact | None = None
    #: Parsing can start afresh here, knowing only `headings`.
    resumable: bool = False

    @property
    def key(self) -> EntryKey:
        """The key by which the entry is recognised in another revision of its file."""
        return self.kind, self.text

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def section(self) -> str:
        """The title of the nearest heading of level 2 to 6 that the entry is under (or is), or else ""."""
        return next((heading.title for heading in reversed(self.headings) if 1 < heading.level < DATE_LABEL), "")


def bears_on_graph(entry: Entry) -> bool:
    """Whether an entry can add a node or an edge to the graph."""
    return bool(entry.fact or entry.links)


class Start(Struct, frozen=True):
    """The parser's starting point in a file: the line, the offset and the enclosing headings."""

    line: int = 1
    offset: int = 0
    headings: tuple[Heading, ...] = ()


#: Front matter and PMM templates are looked for in this many characters at the top of a file.
PREAMBLE = 8000
