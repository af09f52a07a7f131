"""The witnesses of a session."""

from enum import StrEnum


class Source(StrEnum):
    JOURNALS = "journals"
    COMMITS = "commits"
