"""Install an embedding model. It is assembled and tested in a temporary folder, so a failure changes nothing."""

import hashlib
import shutil
from collections.abc import Generator
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.models import catalog
from pmm_desktop.models.catalog import FORMAT_VERSION, GRAPH_FILE, TOKENIZER_FILE, Model, Pooling
from pmm_desktop.models.conversion import convert
from pmm_desktop.models.encoder import Encoder
from pmm_desktop.models.sources import ModelSource
from pmm_desktop.problems import PmmError, Progress
from pmm_desktop.storage.atomic import locked, write_atomically
from pmm_desktop.storage.folders import make_private

_CONFIG = "config.json"
_POOLING = "1_Pooling/config.json"
_SAFETENSORS = "model.safetensors"
#: The weight files to look for, smallest and fastest first. Safetensors, once converted, are as small as the first.
_WEIGHTS = ["onnx/model_quantized.onnx", "model_quantized.onnx", _SAFETENSORS, "onnx/model.onnx", GRAPH_FILE]
#: English models know about 30,000 tokens, and multilingual ones from 120,000 to 250,000.
_MAX_TOKENS_OF_ONE_LANGUAGE = 100_000


class _PoolingConfig(Struct, frozen=True):
    """Newer releases of sentence-transformers name the mode, and older ones have a flag for each mode."""

    pooling_mode: str | list[str] | None = None
    pooling_mode_cls_token: bool = False

    @property
    def takes_first_token(self) -> bool:
        return self.pooling_mode in ("cls", ["cls"]) if self.pooling_mode else self.pooling_mode_cls_token


def install(source: ModelSource) -> Generator[Progress, None, Model]:
    """Install the model from `source`, replacing any installed model. Yields progress, and returns the new model."""
    try:
        with locked(catalog.models_folder().with_suffix(".lock"), seconds=0):
            catalog.discard_draft()
            try:
                model = yield from _assemble(source, make_private(catalog.draft_folder()))
                _move_into_place(model)
            finally:
                catalog.discard_draft()
    except TimeoutError as error:
        raise PmmError("Another model is being installed. Wait until that is done.") from error
    except (PmmError, OSError) as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise PmmError(f"The model {source.name} was not installed: {cause}.") from error
    return model


def _assemble(source: ModelSource, draft: Path) -> Generator[Progress, None, Model]:
    yield Progress("Looking for the model")
    graph, tokenizer, pooling_config = draft / GRAPH_FILE, draft / TOKENIZER_FILE, draft / "pooling.json"
    places = {TOKENIZER_FILE: tokenizer, _POOLING: pooling_config, _CONFIG: draft / _CONFIG}
    present = source.present([*_WEIGHTS, *places])
    weights = next((file for file in present if file in _WEIGHTS), None)
    if not weights or TOKENIZER_FILE not in present:
        raise PmmError(f"it must have {TOKENIZER_FILE}, and {GRAPH_FILE} or {_SAFETENSORS}")
    places[weights] = draft / _SAFETENSORS if weights == _SAFETENSORS else graph
    yield from source.fetch({file: places[file] for file in present if file in places})
    yield Progress("Preparing the model")
    if weights == _SAFETENSORS:
        convert(places[_CONFIG], places[weights], graph)
    pooling = _pooling_in(pooling_config)
    for spent in {*places.values()} - {graph, tokenizer}:
        spent.unlink(missing_ok=True)
    is_multilingual = Encoder(draft, pooling).vocabulary_size > _MAX_TOKENS_OF_ONE_LANGUAGE
    checksum = hashlib.sha256(b"".join([pooling.encode(), *map(_checksum_of, (graph, tokenizer))]))
    size = graph.stat().st_size + tokenizer.stat().st_size
    return Model(FORMAT_VERSION, source.name, checksum.hexdigest()[:16], pooling, is_multilingual, size)


def _checksum_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _pooling_in(config: Path) -> Pooling:
    try:
        by_first = config.exists() and msgspec.json.decode(config.read_bytes(), type=_PoolingConfig)
    except msgspec.DecodeError as error:
        raise PmmError(f"its {_POOLING} is damaged ({error})") from error
    return Pooling.FIRST_TOKEN if by_first and by_first.takes_first_token else Pooling.MEAN


def _move_into_place(model: Model) -> None:
    shutil.rmtree(model.folder, ignore_errors=True)  # Installing the same model again replaces a damaged copy.
    catalog.draft_folder().rename(model.folder)
    write_atomically(catalog.record_path(), msgspec.json.encode(model))
    for other in catalog.models_folder().iterdir():
        if other.is_dir() and other != model.folder:
            shutil.rmtree(other, ignore_errors=True)
