"""Two versions of some text, side by side."""

from msgspec import Struct


class Pair(Struct, frozen=True):
    """One row. Its sides are HTML in which all vault text is escaped, and one may be empty."""

    left: str
    right: str
    #: The id of the change that it shows, if that can be restored or taken back.
    change: str = ""
    is_heading: bool = False
    #: Beside a removal: what the same step wrote under the same heading.
    instead: str = ""


class Stretch(Struct, frozen=True):
    """Rows that belong together, with a plain caption above each side."""

    left: str
    right: str
    pairs: list[Pair]


class Comparison(Struct, frozen=True):
    stretches: list[Stretch] = []
    #: How many rows are left out.
    more: int = 0
