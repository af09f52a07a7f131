"""Decorators that cache what is computed from a vault, in memory or in the index (its cache database).

A feature is a plain function whose first argument is the `Vault`. Its decorator declares its inputs, and it runs again
only when one of them has changed:

    @cached(Stage.HISTORY)
    def memory_graph(vault: Vault) -> Graph: ...

A slow feature is written as a generator that yields `Progress` and returns its result. Callers still call it like any
function. The worker can then pause it between two yields, to answer the user first.
"""

import inspect
import os
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import cached_property, update_wrapper, wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, get_args, overload

from pmm_desktop.files.documents import Document
from pmm_desktop.memo import Memo
from pmm_desktop.problems import Progress, Stage
from pmm_desktop.storage.index import CacheTable, digest

if TYPE_CHECKING:
    from pmm_desktop.vault.vault import Vault

P = ParamSpec("P")
T = TypeVar("T")
#: Slow work, done a slice at a time, that gives a T.
Slices = Generator[Progress, None, T]
#: A stage stands for all that is read up to it. Any other input is a function that gives a small value to compare.
Input = Stage | Callable[["Vault"], object]
#: Work that may be paused runs for about this long at a time.
_SLICE_SECONDS = 0.02


class PausedError(Exception):
    """Raised to pause a slow cached function whose time slice is up. `Loader.in_slices` calls `resume` later."""

    def __init__(self, progress: Progress, resume: Callable[[], object]) -> None:
        super().__init__(progress.task)
        self.progress = progress
        self.resume = resume


class Cached(Generic[P, T]):
    """Wraps a function of a vault to keep its latest result in memory. Unlike `Stored`, it loads no input itself."""

    def __init__(self, function: Callable[..., Any], inputs: tuple[Input, ...]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._inputs = inputs

    def __call__(self, vault: "Vault", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = self._states(vault), args, kwargs
        result: T = vault.results.get(self, key, self._compute, vault, key, args, kwargs)
        return result

    def is_ready(self, vault: "Vault", /, *args: P.args, **kwargs: P.kwargs) -> bool:
        """Whether the result for these arguments is in memory and up to date, so that a call would compute nothing."""
        return vault.results.has(self, (self._states(vault), args, kwargs))

    def _states(self, vault: "Vault") -> list[object]:
        return [vault.version_of(source) if isinstance(source, Stage) else source(vault) for source in self._inputs]

    def _compute(self, vault: "Vault", key: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        if not inspect.isgeneratorfunction(self._function):
            return self._function(vault, *args, **kwargs)
        paused_key, work = vault.paused.pop(self, (None, None))
        if work is None or paused_key != key:
            work = self._function(vault, *args, **kwargs)
        deadline = time.monotonic() + _SLICE_SECONDS
        while True:
            try:
                progress = next(work)
            except StopIteration as end:
                return end.value
            if vault.loader.may_pause and time.monotonic() > deadline:
                vault.paused[self] = key, work
                raise PausedError(progress, lambda: Cached.__call__(self, vault, *args, **kwargs))


class Stored(Cached[P, T]):
    """A cached function whose result is also kept in the index database, for other processes and later runs.

    A call returns an up-to-date stored result without loading the vault, or else loads the input stages and computes.
    If transcript reading is on, the vault's files are always loaded first.
    """

    def __call__(self, vault: "Vault", /, *args: P.args, **kwargs: P.kwargs) -> T:
        if vault.transcripts.are_read:  # Only reading them tells whether they have grown.
            vault.need(Stage.FILES)
        if (found := self.current(vault, *args, **kwargs)) is not None:
            return found
        vault.need(*(source for source in self._inputs if isinstance(source, Stage)))
        stamp = self._stamp(vault)
        result = super().__call__(vault, *args, **kwargs)
        if stamp and vault.has_read_files:
            self._table(vault).put(repr((args, kwargs)), (stamp, result))
        return result

    def current(self, vault: "Vault", /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Return the result stored for these arguments, or None if it is missing or may be out of date."""
        stamp = self._stamp(vault)
        row = self._table(vault).get(repr((args, kwargs))) if stamp else None
        return row[1] if row and row[0] == stamp else None

    def last(self, vault: "Vault", /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Return the result stored for these arguments, even if it is out of date, or None if there is none."""
        row = self._table(vault).get(repr((args, kwargs)))
        return row[1] if row else None

    def _stamp(self, vault: "Vault") -> str:
        """Return the key that validates a stored result: a hash of its inputs, or "" if none can be trusted now."""
        stamps = [vault.stamp_of(source) for source in self._inputs if isinstance(source, Stage)]
        if not all(stamps):
            return ""
        others = [source(vault) for source in self._inputs if not isinstance(source, Stage)]
        return digest((stamps, others, self._source_stamp))

    def _table(self, vault: "Vault") -> CacheTable[tuple[str, T]]:
        return CacheTable(vault.index, f"{self._function.__module__}.{self._function.__qualname__}", self._row_type)

    @cached_property
    def _row_type(self) -> Any:  # noqa: ANN401 - it is made from an annotation.
        result_type = self._function.__annotations__["return"]
        if inspect.isgeneratorfunction(self._function):
            result_type = get_args(result_type)[-1]
        return tuple[str, result_type]  # type: ignore[valid-type]

    @cached_property
    def _source_stamp(self) -> int:
        """The modification time of the function's source file, so that editing it voids the cache. 0 when packaged."""
        with suppress(OSError):
            return os.stat(inspect.getfile(inspect.unwrap(self._function))).st_mtime_ns
        return 0


class _CachedDecorator(Protocol):
    @overload
    def __call__(self, function: Callable[Concatenate["Vault", P], Slices[T]], /) -> Cached[P, T]: ...
    @overload
    def __call__(self, function: Callable[Concatenate["Vault", P], T], /) -> Cached[P, T]: ...


class _StoredDecorator(Protocol):
    @overload
    def __call__(self, function: Callable[Concatenate["Vault", P], Slices[T]], /) -> Stored[P, T]: ...
    @overload
    def __call__(self, function: Callable[Concatenate["Vault", P], T], /) -> Stored[P, T]: ...


def cached(*inputs: Input) -> _CachedDecorator:
    """Return a decorator that keeps a function's latest result in memory until its arguments or `inputs` change."""
    return lambda function: Cached(function, inputs)


def stored(*inputs: Input) -> _StoredDecorator:
    """Like `cached`, but also keeps the result in the index database. msgspec must be able to decode its type."""
    return lambda function: Stored(function, inputs)


def cached_per_note(function: Callable[["Vault", Document], T]) -> Callable[["Vault", Document], T]:
    """Decorate `function` to cache its result for each note until that note changes. It must read no other note."""

    @wraps(function)
    def of_note(vault: "Vault", note: Document) -> T:
        by_path: Memo[str, T] = vault.results.get(function, None, Memo)
        return by_path.get(note.path, note.blob, function, vault, note)

    return of_note
