"""What the sessions of the attention map can be drawn from."""

from enum import StrEnum


class Source(StrEnum):
    JOURNALS = "journals"
    COMMITS = "commits"
    TRANSCRIPTS = "transcripts"


BY_TRANSCRIPTS, BY_DAYS = frozenset({Source.TRANSCRIPTS}), frozenset({Source.JOURNALS, Source.COMMITS})


def usual_sources(*, has_transcripts: bool) -> frozenset[Source]:
    """What a map is drawn from unless the user says otherwise."""
    return BY_TRANSCRIPTS if has_transcripts else BY_DAYS
