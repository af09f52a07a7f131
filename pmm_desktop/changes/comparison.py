"""The data types for showing the difference between two versions of some text."""

from msgspec import Struct


class Pair(Struct, frozen=True):
    """Some text before and after a change, as HTML with all vault text escaped. Equal sides are unchanged text."""

    #: Empty for an addition.
    old: str
    #: Empty for a removal.
    new: str
    #: The id of the change that the row shows, if that change can be undone.
    change: str = ""
    is_heading: bool = False
    #: For a removal, the HTML of what the same revision wrote under the same heading.
    instead: str = ""
    #: Whether the text at `old` left and is not lost. `new` then says what became of it.
    is_moved: bool = False
    #: Whether unchanged text is what a finding is about.
    is_marked: bool = False


class Stretch(Struct, frozen=True):
    """The changes to one place. `file` and `caption` are plain text."""

    file: str
    caption: str
    pairs: list[Pair]


class Comparison(Struct, frozen=True):
    stretches: list[Stretch] = []
    #: How many rows are left out.
    more: int = 0
