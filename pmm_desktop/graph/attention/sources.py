"""The sources from which the attention map learns which files were used together: journals, commits or transcripts."""

from enum import StrEnum


class Source(StrEnum):
    JOURNALS = "journals"
    COMMITS = "commits"
    TRANSCRIPTS = "transcripts"


BY_TRANSCRIPTS = frozenset({Source.TRANSCRIPTS})
BY_DAYS = frozenset({Source.JOURNALS, Source.COMMITS})


def usual_sources(*, has_transcripts: bool) -> frozenset[Source]:
    """Return the sources that the attention map uses unless the user chooses others."""
    return BY_TRANSCRIPTS if has_transcripts else BY_DAYS
