"""A line that was said later on some matter."""

from msgspec import Struct


class Statement(Struct, frozen=True):
    file: str
    line: int
    text: str = ""
    #: When it was said. Empty if that is unknown.
    day: str = ""
    #: The sentence in it that matters, as plain text.
    sentence: str = ""
