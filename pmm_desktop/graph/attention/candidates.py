"""A project that the user has yet to confirm, or a phrase that they want to make one."""

from msgspec import Struct

from pmm_desktop.files.settings import Pocket

#: With fewer sessions than this, a phrase may well be chance.
CONVINCING_SESSIONS = 5


class Recurring(Struct, frozen=True):
    phrase: str
    journals: list[str]
    days: list[str]
    #: The number of its days in each of some equal stretches of the vault's time.
    trend: list[int]


class Candidate(Struct, frozen=True):
    recurring: Recurring
    #: Those named after it, its other notes, and then those that journals mention where they speak of it.
    files: list[str]
    #: What Promote offers.
    pocket: Pocket
