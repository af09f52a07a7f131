"""The witnesses of a session."""

from enum import StrEnum


class Source(StrEnum):
    JOURNALS = "journals"
    COMMITS = "commits"
    TRANSCRIPTS = "transcripts"


#: What a map is drawn from unless the user says otherwise: the first where there are any, and else the second.
BY_TRANSCRIPTS, BY_DAYS = frozenset({Source.TRANSCRIPTS}), frozenset({Source.JOURNALS, Source.COMMITS})
