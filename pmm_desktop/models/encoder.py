"""Turn text into embedding vectors, with ONNX Runtime. This module is slow to import, so import it only when needed."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from pmm_desktop.models.catalog import GRAPH_FILE, TOKENIZER_FILE, Pooling
from pmm_desktop.problems import PmmError

# ONNX Runtime's official builds send telemetry to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Vector = NDArray[np.floating[Any]]
#: Longer input is cut off, since encoding time grows faster than length. A passage has about half as many tokens.
_MAX_TOKENS = 256
_FATAL_ERRORS_ONLY = 4


class Encoder:
    """Runs an embedding model. Encoding a text uses one core, and several threads may share an encoder."""

    def __init__(self, folder: Path, pooling: Pooling) -> None:
        self._pooling = pooling
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL_ERRORS_ONLY
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE)).compile()
            self._session = onnxruntime.InferenceSession(
                folder / GRAPH_FILE, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            self._inputs = [graph_input.name for graph_input in self._session.get_inputs()]
            self.encode("A trial")  # A model of another kind may load, and fail only here.
        except Exception as error:  # Neither library has a base class for its errors.
            raise PmmError(f"it is damaged, or is no text embedding model: {str(error).splitlines()[0]}") from error

    @property
    def vocabulary_size(self) -> int:
        return self._tokenizer.get_vocab_size()

    def encode(self, text: str) -> Vector:
        """Return a text's embedding as a unit vector. Only the first `_MAX_TOKENS` tokens count."""
        # Texts are never batched, because in an 8-bit model each vector would depend on the other texts in its batch.
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS))
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        feed = {name: np.array([given[name]], np.int64) for name in self._inputs}
        states = np.atleast_2d(self._session.run(None, feed)[0][0])
        vector: Vector = states[0] if self._pooling is Pooling.FIRST_TOKEN else states.mean(axis=0)
        return vector.astype(np.float32) / np.linalg.norm(vector)
