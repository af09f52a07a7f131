"""The days on which a subject came up, as a small bar chart."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

_BARS = 12
#: A subject is rising if the last quarter of the time has this many of its days, and over half of them.
_LEAST_RISING_DAYS = 3


class Activity(Struct, frozen=True):
    #: The number of the subject's days in each of some equal stretches of the vault's time.
    bars: list[int]

    @property
    def is_rising(self) -> bool:
        lately = sum(self.bars[-_BARS // 4 :])
        return lately >= _LEAST_RISING_DAYS and lately * 2 > sum(self.bars)


def activity_of(days: Sequence[str], span: tuple[str, str] | None) -> Activity:
    """Build a subject's activity chart: split `span` into equal periods, and count the `days` in each.

    Days before `span` count towards the first period.
    """
    if not (days and span):
        return Activity([])
    first, last = (date.fromisoformat(day).toordinal() for day in span)
    bars = Counter(max(0, date.fromisoformat(day).toordinal() - first) * _BARS // (last - first + 1) for day in days)
    return Activity([bars[bar] for bar in range(_BARS)])
