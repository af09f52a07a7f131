"""Tell whether a modification time can be trusted to show the next change."""

import time

#: File systems keep time as coarsely as this, so a file this fresh can change again and keep its time.
_COARSEST_CLOCK_NS = 2 * 10**9


def is_settled(modified_ns: int) -> bool:
    """Whether a file or folder was modified long enough ago that another write is sure to change its time."""
    return abs(time.time_ns() - modified_ns) > _COARSEST_CLOCK_NS
