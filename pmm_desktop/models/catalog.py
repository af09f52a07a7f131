"""The models that are offered, and the record of the one that is installed. One is installed at a time."""

import shutil
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import data_folder

FORMAT_VERSION = 1
GRAPH_FILE, TOKENIZER_FILE = "model.onnx", "tokenizer.json"
DOWNLOADING = "Downloading, in MB"


class ModelError(PmmError):
    """The installed model can't be used. Search goes on without it."""


class Pooling(StrEnum):
    """How the vectors of a text's tokens make one."""

    MEAN = "mean"
    FIRST_TOKEN = "first-token"


class Offer(Struct, frozen=True):
    #: On Hugging Face.
    name: str
    title: str
    megabytes: int


#: The first is the default.
OFFERS = (
    Offer("ibm-granite/granite-embedding-107m-multilingual", "Many languages", 223),
    Offer("Xenova/all-MiniLM-L6-v2", "English only", 24),
)


class Model(Struct, frozen=True):
    version: int
    #: Its name on Hugging Face, or that of the folder that it came from.
    name: str
    #: A digest of its files, and the name of their folder. Vectors are stored under it.
    id: Annotated[str, Meta(pattern="^[0-9a-f]+$")]
    pooling: Pooling
    is_multilingual: bool
    #: On disk, in bytes.
    size: int

    @property
    def folder(self) -> Path:
        return models_folder() / self.id

    @property
    def description(self) -> str:
        return f"{self.name} ({'many languages' if self.is_multilingual else 'English'}, {self.size / 10**6:.0f} MB)"


def models_folder() -> Path:
    return data_folder() / "model"


def record_path() -> Path:
    return models_folder() / "model.json"


def draft_folder() -> Path:
    """Where a model lies until it is whole and has been tried."""
    return models_folder() / "draft"


def discard_draft() -> None:
    shutil.rmtree(draft_folder(), ignore_errors=True)


def installation_stamp() -> int:
    """Changes whenever a model is installed or removed."""
    try:
        return record_path().stat().st_mtime_ns
    except OSError:
        return 0


def installed_model() -> Model | None:
    try:
        model = msgspec.json.decode(record_path().read_bytes(), type=Model)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(f"{record_path()} can't be read ({error}). Remove the model, or install it again.") from error
    if model.version > FORMAT_VERSION:
        raise ModelError(f"{record_path()} was written by a newer PMM Desktop.")
    return model


def remove_model() -> None:
    try:
        record_path().unlink(missing_ok=True)
        if models_folder().exists():
            shutil.rmtree(models_folder())
    except OSError as error:
        raise PmmError(f"The model in {models_folder()} can't be removed: {error.strerror}.") from error
