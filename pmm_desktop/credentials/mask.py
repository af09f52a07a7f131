"""Put a label in place of each credential. Everything that leaves the app goes through a `Mask`."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from operator import is_
from pathlib import PurePath
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from pmm_desktop.credentials.matching import Matcher
from pmm_desktop.credentials.secret import Secret
from pmm_desktop.problems import PmmError
from pmm_desktop.text.words import with_labels

T = TypeVar("T")
LABEL = re.compile(r"(\[credential(?: \d+)?\])")
_NO_TEXT = frozenset({int, float, bool, type(None)})


class Encoded(bytes):
    """JSON, XML or HTML whose credentials were masked before encoding. Masking it again could break its syntax."""


class Mask:
    """Replaces each of the given secrets with a label such as `[credential 1]`, numbered in the order given."""

    def __init__(self, secrets: Iterable[Secret] = ()) -> None:
        secrets = list(secrets)
        values = dict.fromkeys(secret.value for secret in secrets)
        self._numbers = {value: number for number, value in enumerate(values, 1)}
        self._matcher = Matcher(secrets)
        #: A checksum that is equal for two masks with the same secrets.
        self.fingerprint = f"{zlib.crc32(msgspec.msgpack.encode(secrets)):x}"

    def __bool__(self) -> bool:
        """Return whether this mask could change any text."""
        return bool(self._numbers)

    def text(self, text: str, *, is_key: bool = False) -> str:
        """Return `text` with credentials masked. In a dict key (`is_key`), ordinary-word passwords stay unmasked."""
        if not self:
            return text
        parts = LABEL.split(text)  # What is masked already stays as it is.
        parts[::2] = (self._masked(part, is_key=is_key) for part in parts[::2])
        return "".join(parts)

    def labels_in(self, text: str) -> list[str]:
        """Return the credential labels that `text` has once it is masked."""
        return LABEL.findall(self.text(text))

    def hidden_in(self, text: str) -> dict[str, str]:
        """Return, for each label that `text` has once it is masked, the credential as `text` spells it."""
        spans = self._matcher.spans(text, with_ordinary=True) if self._numbers else ()
        return {f"[credential {self._numbers[value]}]": text[start:end] for start, end, value in spans}

    def within(self, value: T) -> T:
        """Return a nested value with credentials masked. Strings that would become equal get a suffix like " (2)"."""
        masked: T = _Walk(self).masked(value) if self else value
        return masked

    def json(self, value: object) -> Encoded:
        return Encoded(msgspec.json.encode(self.within(value)))

    def _masked(self, text: str, *, is_key: bool) -> str:
        spans = self._matcher.spans(text, with_ordinary=not is_key)
        return with_labels(text, ((start, end, f"[credential {self._numbers[value]}]") for start, end, value in spans))


class MaskBySight(Mask):
    """A mask that hides whatever looks like a credential, for when no vault's list of known secrets is available."""

    def __bool__(self) -> bool:
        return True

    def _masked(self, text: str, *, is_key: bool) -> str:
        from pmm_desktop.credentials.prose.plausibility import credentials_in  # It is slow to import.

        return with_labels(text, sorted((found.start, found.end, "[credential]") for found in credentials_in(text)))


#: A mask that changes nothing, for output that must not be masked.
UNMASKED = Mask()
BY_SIGHT = MaskBySight()


@contextmanager
def with_masked_errors(mask: Callable[[], Mask]) -> Iterator[None]:
    """Re-raise any PmmError from the block with the credentials in its message masked, as it may quote the vault."""
    try:
        yield
    except PmmError as error:
        raise PmmError(mask_or_by_sight(mask).text(str(error))) from None


def mask_or_by_sight(mask: Callable[[], Mask]) -> Mask:
    """Return `mask()`, or if the vault can't be read, a mask that hides whatever looks like a credential."""
    try:
        return mask()
    except PmmError:
        return BY_SIGHT


class _Walk:
    """Masks the strings in a nested value. A list, tuple, set or struct with nothing to mask is not copied."""

    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        self._texts: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        #: The original of each masked text.
        self._originals: dict[str, str] = {}

    def masked(self, value: Any) -> Any:  # noqa: ANN401 - it gives the type that it is given.
        if type(value) is str:
            return self._text(value, self._texts)
        if type(value) in _NO_TEXT or isinstance(value, Enum | Encoded):
            return value
        if isinstance(value, dict):
            keys = (self._text(key, self._keys) if type(key) is str else self.masked(key) for key in value)
            masked = dict(zip(keys, map(self.masked, value.values()), strict=True))
            return masked if type(value) is dict else _refilled(value, masked)
        if isinstance(value, list | tuple | set | frozenset | Struct):
            parts = astuple(value) if isinstance(value, Struct) else value
            new = list(map(self.masked, parts))
            if all(map(is_, parts, new)):
                return value
            if isinstance(value, Struct):
                return replace(value, **dict(zip(value.__struct_fields__, new, strict=True)))
            return value._make(new) if hasattr(value, "_make") else type(value)(new)
        if isinstance(value, bytes):
            return self._mask.text(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        return type(value)(self.masked(str(value))) if isinstance(value, PurePath) else value

    def _text(self, text: str, known: dict[str, str]) -> str:
        if (masked := known.get(text)) is None:
            masked = first = self._mask.text(text, is_key=known is self._keys)
            number = 1
            while "[credential" in masked and self._originals.setdefault(masked, text) != text:
                number += 1
                masked = f"{first} ({number})"
            known[text] = masked
        return text if masked == text else masked


def _refilled(original: dict[Any, Any], items: dict[Any, Any]) -> dict[Any, Any]:
    refilled = original.copy()
    refilled.clear()
    refilled.update(items)
    return refilled
