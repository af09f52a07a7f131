"""A cache in memory, whose values are kept for as long as their inputs stay the same."""

from collections import OrderedDict
from collections.abc import Callable, Container, Hashable
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
P = ParamSpec("P")


class Memo(Generic[K, V]):
    """A cache with one value for each key. If `most` is given, only that many recently used values are kept."""

    def __init__(self, most: int | None = None) -> None:
        self._most = most
        # A plain dict is slow to find its oldest key once many have been deleted.
        self._kept: dict[K, tuple[object, V]] = OrderedDict() if most else {}

    def get(self, key: K, inputs: object, make: Callable[P, V], /, *args: P.args, **kwargs: P.kwargs) -> V:
        """Return the value cached under `key` if its `inputs` are equal, or else call `make` and cache the result."""
        kept = self._kept.pop(key, None)
        if kept is None or kept[0] != inputs:
            del kept  # So that the old value and the new are never both in memory.
            kept = inputs, make(*args, **kwargs)
        self._kept[key] = kept
        if self._most and len(self._kept) > self._most:
            del self._kept[next(iter(self._kept))]
        return kept[1]

    def has(self, key: K, inputs: object) -> bool:
        """Whether a value is cached under `key` for these `inputs`."""
        return key in self._kept and self._kept[key][0] == inputs

    def keep_only(self, keys: Container[K]) -> None:
        for key in [key for key in self._kept if key not in keys]:
            del self._kept[key]


class Versioned(Protocol):
    memo: Memo[str, Any]

    @property
    def version(self) -> object: ...


S = TypeVar("S", bound=Versioned)


def memoized(method: Callable[Concatenate[S, P], V]) -> Callable[Concatenate[S, P], V]:
    """Cache a method's latest result until its object's `version` changes or it is called with other arguments."""

    @wraps(method)
    def remembered(self: S, /, *args: P.args, **kwargs: P.kwargs) -> V:
        result: V = self.memo.get(method.__name__, (self.version, args, kwargs), method, self, *args, **kwargs)
        return result

    return remembered
