"""The Reader pane's page on a subject, such as a project or person: quotes from the vault, and related subjects."""

from msgspec import Struct

from pmm_desktop.reader.overview import SubjectRow
from pmm_desktop.subjects.model import Quote


class SubjectPage(Struct, frozen=True):
    subject: SubjectRow
    aliases: tuple[str, ...]
    first_day: str
    #: Quotes on the subject from the files that the agent loads, and then from the other notes.
    loaded: list[Quote]
    noted: list[Quote]
    #: Newest first: a line or two for each of its latest days, and for its first.
    story: list[Quote]
    #: The most serious lost entries on the subject, and how many there are in all. None until history is read.
    lost: list[Quote] | None
    lost_count: int
    related: list[SubjectRow]
