"""The data types for showing two versions of some text side by side."""

from msgspec import Struct


class Pair(Struct, frozen=True):
    """One row of a comparison. Both sides are HTML with all vault text escaped, and one may be empty."""

    left: str
    right: str
    #: The id of the change that the row shows, if that change can be undone.
    change: str = ""
    is_heading: bool = False
    #: For a removal, the HTML of what the same step wrote under the same heading.
    instead: str = ""


class Stretch(Struct, frozen=True):
    """A group of rows in a side-by-side comparison. `left` and `right` are the plain-text captions above its sides."""

    left: str
    right: str
    pairs: list[Pair]


class Comparison(Struct, frozen=True):
    stretches: list[Stretch] = []
    #: How many rows are left out.
    more: int = 0
