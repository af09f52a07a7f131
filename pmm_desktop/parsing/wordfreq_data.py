"""The files that come with wordfreq. To import the package would add a quarter to the time that `pmm query` takes."""

import gzip
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

T = TypeVar("T")


def wordfreq_data(name: str, shape: type[T]) -> T:
    """Raises FileNotFoundError if it has none of that name."""
    package = find_spec("wordfreq")
    assert package
    path = Path(str(package.origin)).with_name("data") / f"{name}.msgpack.gz"
    return msgpack.decode(gzip.decompress(path.read_bytes()), type=shape)
