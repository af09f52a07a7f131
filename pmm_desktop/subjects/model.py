"""The data types for subjects: a name, a full subject, a quote, and all the subjects of one vault."""

from enum import StrEnum
from functools import lru_cache

from msgspec import Struct

from pmm_desktop.problems import Progress
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.stems import singular
from pmm_desktop.text.words import words

#: The progress that is yielded while subjects are being found, so that the worker can answer calls meanwhile.
WORKING = Progress("Finding subjects")
#: The prefix of the id of a subject's node in the graph.
NODE_PREFIX = "subject:"
_FIRST_FEW = 10
_MOST_ORDINARY = 2


class SubjectKind(StrEnum):
    PROJECT = "project"
    PERSON = "person"
    TOOL = "tool"
    TOPIC = "topic"

    @property
    def gathers_notes(self) -> bool:
        """Whether notes are grouped under subjects of this kind: true of projects and topics, not people or tools."""
        return self in (SubjectKind.PROJECT, SubjectKind.TOPIC)


#: How many people and tools are found, and how many the graph has room for.
MOST_OF_A_KIND = {SubjectKind.PERSON: 8, SubjectKind.TOOL: 10}


@lru_cache(4096)
def key_of(name: str) -> str:
    """The key by which names are compared. It is the same for `SolarKiln`, `solar-kiln` and `Solar Kilns`."""
    return singular("".join(words(name)))


class Quote(Passage, frozen=True, gc=False):
    """A passage about a subject: a note's entry or a commit message, as one line of plain text."""

    #: How well the quote describes its subject, compared with the other quotes.
    worth: float = 0


class Name(Struct, frozen=True):
    """A subject's name, kind and weight, before its notes and days have been looked up."""

    name: str
    kind: SubjectKind
    #: The weight orders the subjects of one vault, and can't be compared between vaults.
    weight: float
    aliases: tuple[str, ...] = ()
    #: For a PMM cluster, the nodes in it. To speak of one is to speak of the cluster.
    members: tuple[str, ...] = ()
    #: The user or PMM has declared the subject, so it stays even if nothing mentions it.
    is_certain: bool = False
    #: The name is one common word.
    is_ordinary: bool = False
    #: The line that the user has accepted on what the subject is.
    description: str = ""

    @property
    def id(self) -> str:
        return key_of(self.name)

    @property
    def node_id(self) -> str:
        return f"{NODE_PREFIX}{self.id}"

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @property
    def gathers_notes(self) -> bool:
        return self.kind.gathers_notes


class Subject(Name, frozen=True):
    color: str = ""
    #: The notes that belong to this subject more than to any other, best fit first.
    files: tuple[str, ...] = ()
    #: Every note that mentions the subject, most mentions first.
    mentioned_in: tuple[str, ...] = ()
    #: The days on which the subject was written about or worked on, in order.
    days: tuple[str, ...] = ()
    #: The days on which the subject was one of the main things done.
    main_days: tuple[str, ...] = ()
    #: The ids of the subjects that are most often mentioned with this one.
    related: tuple[str, ...] = ()
    quote: Quote | None = None


def names_first(subjects: list[Subject]) -> list[Subject]:
    """Reorder subjects so that at most two of the top ten are named by a common word, such as "design".

    The other subjects with such names move below tenth place. In a list too short for that, they move to the end, or
    are dropped if they have fewer than 3 notes.
    """
    deferred = [subject for subject in subjects if subject.is_ordinary][_MOST_ORDINARY:]
    leading = [subject for subject in subjects if subject not in deferred]
    # The Overview lists people and tools apart, so they don't count towards the ten.
    tenth = [at for at, subject in enumerate(leading) if subject.gathers_notes][_FIRST_FEW - 1 : _FIRST_FEW]
    leading = leading[: tenth[0] + 1] if tenth else leading
    rest = [subject for subject in subjects if subject not in leading]
    return leading + [subject for subject in rest if tenth or len(subject.files) > 2]


class Subjects(Struct, frozen=True):
    #: Highest weight first.
    all: list[Subject] = []
    #: A digest of all that the subjects were found from.
    basis: str = ""

    def named(self, name: str) -> Subject | None:
        """The subject with this id or name, or else with this alias, however it is spelled."""
        key = key_of(name)
        by_alias = (subject for subject in self.all if key in map(key_of, subject.aliases))
        return next((subject for subject in self.all if subject.id in (key, name)), None) or next(by_alias, None)

    def by_file(self) -> dict[str, Subject]:
        return {path: subject for subject in self.all for path in subject.files}

    @property
    def span(self) -> tuple[str, str] | None:
        """The date range of the subjects' activity charts, or None. The earliest 2% of dates count as outliers."""
        days = sorted(day for subject in self.all for day in subject.days)
        return (days[len(days) // 50], days[-1]) if days else None
