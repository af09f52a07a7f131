"""Put a numbered label in place of each known credential."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz.distance import Prefix

T = TypeVar("T")
#: Text is often shortened before it gets here, so this much of a value's start is enough to know it by.
_TELLING_START = 12
_SHORTEST_PIECE = 6
#: What JSON and XML would write otherwise, and what may be gone from a label.
_ESCAPED = re.compile(r"[\s\"'\\<>&*`]+")


class Mask:
    def __init__(self, values: Iterable[str] = ()) -> None:
        #: Each piece of a value, in lower case, with the value's number.
        self._numbers = {
            piece.lower(): number
            for number, value in enumerate(values, 1)
            for written in _ESCAPED.split(re.sub(r"-----[A-Z ]+-----", " ", value))
            for piece in (written, re.sub(r"[\W_]+", "", written))  # A subject's id keeps only letters and digits.
            if len(piece) >= _SHORTEST_PIECE
        }
        starts = sorted({re.escape(piece[:_TELLING_START]) for piece in self._numbers})
        self._start = re.compile("|".join(starts) or "(?!)", re.IGNORECASE)

    def text(self, text: str) -> str:
        parts, at = [], 0
        while self._numbers and (found := self._start.search(text, at)):
            start = found.start()
            length, number = max(
                (Prefix.similarity(piece, text[start : start + len(piece)].lower()), number)
                for piece, number in self._numbers.items()
            )
            parts += [text[at:start], f"[credential {number}]"]
            at = max(start + length, found.end())
        return "".join([*parts, text[at:]]) if parts else text

    def data(self, data: bytes) -> bytes:
        """JSON or XML, in UTF-8."""
        return self.text(data.decode()).encode() if self._numbers else data

    def within(self, value: T) -> T:
        """With every text masked that its records, lists and tuples hold."""
        masked: T = self._within(value) if self._numbers else value
        return masked

    def _within(self, value: Any) -> Any:  # noqa: ANN401 - it gives the type that it is given.
        if type(value) is str:
            return self.text(value)
        if isinstance(value, Struct):
            return replace(value, **{name: self._within(getattr(value, name)) for name in value.__struct_fields__})
        return type(value)(map(self._within, value)) if isinstance(value, list | tuple) else value
