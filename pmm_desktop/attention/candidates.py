"""A phrase that may be the name of a new project."""

from msgspec import Struct

from pmm_desktop.vault.settings import Pocket

#: With fewer sessions than this, a phrase may well be chance.
CONVINCING_SESSIONS = 5


class Recurring(Struct, frozen=True):
    phrase: str
    journals: list[str]
    days: list[str]
    #: The number of its days in each of some equal stretches of the time read.
    trend: list[int]


class Candidate(Struct, frozen=True):
    recurring: Recurring
    #: Those named after it, then those that journals mention where they speak of it.
    files: list[str]
    #: What Promote offers.
    pocket: Pocket
