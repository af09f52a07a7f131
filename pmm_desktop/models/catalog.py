"""The embedding models on offer, and the record of the installed one. Only one is installed at a time."""

import shutil
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.folders import data_folder

FORMAT_VERSION = 1
GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
DOWNLOADING = "Downloading, in MB"


class ModelError(PmmError):
    """The installed embedding model can't be used. Search goes on without it."""


class Pooling(StrEnum):
    """How the vectors of a text's tokens are combined into one vector for the text."""

    MEAN = "mean"
    FIRST_TOKEN = "first-token"


class Offer(Struct, frozen=True):
    #: The model's name on Hugging Face.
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
    #: The model's name on Hugging Face, or the name of the folder that it was installed from.
    name: str
    #: A hash of the model's files. It names their folder, and is the key under which the model's vectors are stored.
    id: Annotated[str, Meta(pattern="^[0-9a-f]+$")]
    pooling: Pooling
    is_multilingual: bool
    #: The model's size on disk, in bytes.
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
    """Return the temporary folder in which a model stays until it is complete and has been tested."""
    return models_folder() / "draft"


def discard_draft() -> None:
    shutil.rmtree(draft_folder(), ignore_errors=True)


def installation_stamp() -> int:
    """Return a number that changes whenever a model is installed or removed."""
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
