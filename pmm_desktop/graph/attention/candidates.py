"""The data types for a suggested project, whose name was detected in the notes or typed by the user."""

from msgspec import Struct

from pmm_desktop.files.settings import Pocket

#: With fewer sessions than this, a phrase may well be chance.
CONVINCING_SESSIONS = 5


class Recurring(Struct, frozen=True):
    phrase: str
    journals: list[str]
    days: list[str]
    #: For each of several equal slices of the vault's lifetime, on how many days the phrase came up.
    trend: list[int]


class Candidate(Struct, frozen=True):
    recurring: Recurring
    #: The notes named after the phrase, its subject's other notes, and then those that journals link near it.
    files: list[str]
    #: The pocket that the Promote dialog offers.
    pocket: Pocket
