"""The files that come with wordfreq. To import the package would add a quarter to the time that `pmm query` takes."""

import gzip
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from msgspec import Raw, msgpack

T = TypeVar("T")
#: On the Zipf scale, where 6 is once in a thousand words. A rarer word counts as in no list, and no package has it.
RAREST_LISTED = 2.3
SUFFIX = ".msgpack.gz"


def data_folder() -> Path:
    package = find_spec("wordfreq")
    assert package
    assert package.submodule_search_locations
    return Path(next(iter(package.submodule_search_locations)), "data")


def wordfreq_data(name: str, shape: type[T]) -> T:
    """Raises FileNotFoundError if it has none of that name."""
    return msgpack.decode(gzip.decompress((data_folder() / f"{name}{SUFFIX}").read_bytes()), type=shape)


def longest_lists() -> dict[str, str]:
    """For each language, the name of its longest list. Every language has a small one, and some a large one."""
    files = (file for size in ("small", "large") for file in data_folder().glob(f"{size}_*{SUFFIX}"))
    names = (file.name.removesuffix(SUFFIX) for file in files)
    return {name.partition("_")[2]: name for name in names}


def words_by_rarity(name: str) -> list[list[str]]:
    """A list's words down to `RAREST_LISTED`, in buckets, each a hundredth of a power of ten rarer than the last."""
    _header, *buckets = wordfreq_data(name, list[Raw])
    return [msgpack.decode(bucket, type=list[str]) for bucket in buckets[: round(100 * (9 - RAREST_LISTED)) + 1]]
