"""Convert the safetensors weights of a BERT or XLM-RoBERTa encoder to an 8-bit ONNX graph.

Most multilingual models are published as safetensors, and the usual exporters to ONNX need PyTorch.
"""

from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import onnx
from msgspec import Struct
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from pmm_desktop.problems import PmmError

_RUNTIME_DOMAIN = "com.microsoft"
#: Matrix weights get seven bits, because products of 8-bit weights overflow on processors without VNNI instructions.
_MAX_MATRIX_WEIGHT = 63
_MAX_EMBEDDING_WEIGHT = 127


class _Config(Struct, frozen=True):
    model_type: Literal["bert", "xlm-roberta"]
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float = 1e-12
    #: These two fields are never read. They are declared so that decoding refuses a model with other values.
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"

    @property
    def first_position(self) -> int:
        return 0 if self.model_type == "bert" else 2


def convert(config: Path, weights: Path, graph: Path) -> None:
    try:
        with safe_open(weights, "numpy") as tensors:
            onnx.save(_Builder(msgspec.json.decode(config.read_bytes(), type=_Config), tensors).model(), graph)
    except msgspec.DecodeError as error:
        raise PmmError(f"it has no ONNX file, and only BERT and XLM-RoBERTa can be converted ({error})") from error
    except SafetensorError as error:
        raise PmmError(f"its weights are damaged, or are not those of a text embedding model ({error})") from error


class _Builder:
    """Builds the ONNX graph of an encoder for one unpadded text. Methods that add nodes return their output's name."""

    def __init__(self, config: _Config, tensors: safe_open) -> None:
        self._config, self._tensors = config, tensors
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states = self._embedded("input_ids")
        for number in range(self._config.num_hidden_layers):
            states = self._layer(states, f"encoder.layer.{number}")
        takes = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        gives = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", "dimensions"])
        graph = helper.make_graph(self._nodes, "encoder", [takes], [gives], self._constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _embedded(self, ids: str) -> str:
        table, scales = _quantized(self._weights("embeddings.word_embeddings.weight"), _MAX_EMBEDDING_WEIGHT)
        words = self._node("Cast", self._node("Gather", self._constant(table), ids), to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", self._constant(scales), ids))
        places = self._weights("embeddings.position_embeddings.weight")[self._config.first_position :]
        places += self._weights("embeddings.token_type_embeddings.weight")[0]
        start, length = self._constant(np.zeros(1, np.int64)), self._node("Shape", ids, start=1)
        return self._normalized_sum(words, self._node("Slice", self._constant(places), start, length), "embeddings")

    def _layer(self, states: str, name: str) -> str:
        parts = [self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config.num_attention_heads
        attended = self._node("MultiHeadAttention", *parts, domain=_RUNTIME_DOMAIN, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._normalized_sum(states, attended, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(states, f"{name}.intermediate.dense"))
        return self._normalized_sum(states, self._dense(widened, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        factors, scales = _quantized(self._weights(f"{name}.weight"), _MAX_MATRIX_WEIGHT)
        constants = self._constant(factors.T), self._constant(scales.ravel())
        bias = self._constant(self._weights(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", states, *constants, "", bias, domain=_RUNTIME_DOMAIN)

    def _normalized_sum(self, one: str, other: str, name: str) -> str:
        scale, bias = (self._constant(self._weights(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        total = self._node("Add", one, other)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._config.layer_norm_eps)

    def _weights(self, name: str) -> NDArray[np.float32]:
        return np.array(self._tensors.get_tensor(name), np.float32)  # type: ignore[no-untyped-call]

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def _node(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:  # noqa: ANN401
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output


def _quantized(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Quantize `rows`, overwriting it, to integers within ±`largest`. Return them and each row's scale factor."""
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9) / largest
    rows /= scales
    return rows.round(out=rows).astype(np.int8), scales
