"""Runs a FastConformer (Rekesh et al., 2023) from its publisher's weights, in 8 bits, on ONNX Runtime.

The publisher gives no ONNX file, and exporting one takes PyTorch, so the graph is laid out here.
"""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper
from pydantic import BaseModel
from safetensors import safe_open

from autoreview.extras.listening.decoding import Frames
from autoreview.extras.listening.spectrum import Samples, log_mel

_SUBSAMPLING = 8


class _Shape(BaseModel):
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_mel_bins: int
    scale_input: bool
    hidden_act: Literal["silu"]
    subsampling_factor: Literal[8]
    subsampling_conv_kernel_size: Literal[3]


class _Config(BaseModel):
    model_type: Literal["parakeet_ctc"]
    encoder_config: _Shape


class Conformer:
    """`folder` holds a Parakeet CTC model as Transformers saves it."""

    def __init__(self, folder: Path) -> None:
        self._shape = _Config.model_validate_json((folder / "config.json").read_bytes()).encoder_config
        self._session = _Graph(folder / "model.safetensors", self._shape).session()

    def frames(self, samples: Samples) -> Frames:
        shape = self._shape
        mel = log_mel(samples, shape.num_mel_bins)
        count = -(-len(mel) // _SUBSAMPLING)
        rates = 10_000.0 ** -(np.arange(0, shape.hidden_size, 2) / shape.hidden_size)
        angles = np.outer(np.arange(count - 1, -count, -1), rates)
        distances = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(angles), -1)
        rows = count - 1 - np.subtract.outer(np.arange(count), np.arange(count))  # for each pair of frames
        given = {
            "mel": mel,
            "distances": distances.astype(np.float32),
            "rows": np.tile(rows, (shape.num_attention_heads, 1, 1)),
        }
        return self._session.run(None, given)[0]


def _session(graph: GraphProto, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=versions, ir_version=9)
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def _products_overflow() -> bool:
    """An x86 processor without VNNI adds pairs of 8-bit products in 16 bits."""
    size = 32
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "weights"], ["sums"])],
        "probe",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("sums", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.full((size, size), 127, np.int8), "weights")],
    )
    given = {"x": np.full((size, size), 255, np.uint8)}
    return bool((_session(graph, onnxruntime.SessionOptions()).run(None, given)[0] != size * 255 * 127).any())


class _Graph:
    """Each method adds nodes and returns the name of their result, which has a row for each frame."""

    def __init__(self, weights: Path, shape: _Shape) -> None:
        self._weights, self._shape = weights, shape
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._matrices: dict[str, onnxruntime.OrtValue] = {}  # handed over apart, which saves two copies

    def session(self) -> onnxruntime.InferenceSession:
        x = self._subsampled("mel", "encoder.subsampling")
        for layer in range(self._shape.num_hidden_layers):
            x = self._block(x, f"encoder.layers.{layer}")
        x = self._op("LogSoftmax", self._exact(x, "ctc_head"))
        inputs = [
            helper.make_tensor_value_info("mel", TensorProto.FLOAT, [None, self._shape.num_mel_bins]),
            helper.make_tensor_value_info("distances", TensorProto.FLOAT, [None, self._shape.hidden_size]),
            helper.make_tensor_value_info("rows", TensorProto.INT64, [None] * 3),
        ]
        output = helper.make_tensor_value_info(x, TensorProto.FLOAT, [None, None])
        graph = helper.make_graph(self._nodes, "conformer", inputs, [output], self._constants)
        options = onnxruntime.SessionOptions()
        if _products_overflow():  # the safe way takes twice as long
            options.add_session_config_entry("session.x64quantprecision", "1")
        options.add_external_initializers(list(self._matrices), list(self._matrices.values()))
        return _session(graph, options)

    def _subsampled(self, mel: str, name: str) -> str:
        x = self._op("Unsqueeze", mel, [0, 1])
        halving = {"strides": [2, 2], "pads": [1] * 4}
        x = self._op("Relu", self._op("Conv", x, *self._pair(f"{name}.layers.0"), **halving))
        for layer in (2, 5):
            weight, bias = self._pair(f"{name}.layers.{layer}")
            x = self._op("Conv", x, weight, bias, group=len(weight), **halving)
            x = self._op("Relu", self._op("Conv", x, *self._pair(f"{name}.layers.{layer + 1}")))
        x = self._op("Flatten", self._op("Transpose", x, perm=[0, 2, 1, 3]), axis=2)
        scale = self._shape.hidden_size**0.5 if self._shape.scale_input else 1.0
        return self._op("Mul", self._exact(x, f"{name}.linear"), scale)

    def _block(self, x: str, name: str) -> str:
        for step, part, norm in (
            (self._feed_forward, "feed_forward1", "norm_feed_forward1"),
            (self._attention, "self_attn", "norm_self_att"),
            (self._convolution, "conv", "norm_conv"),
            (self._feed_forward, "feed_forward2", "norm_feed_forward2"),
        ):
            normed = self._op("LayerNormalization", x, *self._pair(f"{name}.{norm}"))
            x = self._op("Add", x, step(normed, f"{name}.{part}"))
        return self._op("LayerNormalization", x, *self._pair(f"{name}.norm_out"))

    def _feed_forward(self, x: str, name: str) -> str:
        x = self._linear(x, f"{name}.linear1")
        return self._op("Mul", self._linear(self._gated(x, x), f"{name}.linear2"), 0.5)

    def _attention(self, x: str, name: str) -> str:
        heads = self._shape.num_attention_heads

        def split(source: str, part: str, order: list[int], bias: bool = True) -> str:
            rows = self._op("Reshape", self._linear(source, f"{name}.{part}", bias), [0, heads, -1])
            return self._op("Transpose", rows, perm=order)

        queries = split(x, "q_proj", [1, 0, 2])

        def match(bias: str, keys: str) -> str:
            return self._op("MatMul", self._op("Add", queries, self._read(f"{name}.{bias}")[:, None]), keys)

        by_content = match("bias_u", split(x, "k_proj", [1, 2, 0]))
        by_distance = match("bias_v", split("distances", "relative_k_proj", [1, 2, 0], bias=False))
        scores = self._op("Add", by_content, self._op("GatherElements", by_distance, "rows", axis=2))
        shares = self._op("Softmax", self._op("Mul", scores, (self._shape.hidden_size / heads) ** -0.5))
        mixed = self._op("MatMul", shares, split(x, "v_proj", [1, 0, 2]))
        merged = self._op("Flatten", self._op("Transpose", mixed, perm=[1, 0, 2]))
        return self._linear(merged, f"{name}.o_proj")

    def _convolution(self, x: str, name: str) -> str:
        x, size = self._linear(x, f"{name}.pointwise_conv1"), self._shape.hidden_size
        x = self._gated(self._op("Slice", x, [0], [size], [1]), self._op("Slice", x, [size], [2 * size], [1]))
        weight, bias = self._pair(f"{name}.depthwise_conv")
        x = self._op("Unsqueeze", self._op("Transpose", x), [0])
        x = self._op("Conv", x, weight, bias, group=size, pads=[weight.shape[-1] // 2] * 2)
        moments = (self._read(f"{name}.norm.running_{moment}") for moment in ("mean", "var"))
        x = self._op("BatchNormalization", x, *self._pair(f"{name}.norm"), *moments)
        x = self._op("Transpose", self._op("Squeeze", x, [0]))
        return self._linear(self._gated(x, x), f"{name}.pointwise_conv2")

    def _gated(self, x: str, gate: str) -> str:
        return self._op("Mul", x, self._op("Sigmoid", gate))

    def _exact(self, x: str, name: str) -> str:
        weight, bias = self._pair(name)
        return self._op("Gemm", x, weight.reshape(weight.shape[:2]), bias, transB=1)

    def _linear(self, x: str, name: str, bias: bool = True) -> str:
        """With weights rounded to 8 bits, on a scale for each output."""
        weight = self._read(f"{name}.weight")
        weight = weight.reshape(weight.shape[:2])
        scales = np.maximum(weight.max(1), -weight.min(1)) / 127 + 1e-12
        rounded = np.rint(np.divide(weight, scales[:, None], out=weight), out=weight).astype(np.int8)
        # In strips, since numpy takes many times as long to transpose a large matrix whole.
        matrix = np.hstack([strip.T.copy() for strip in np.array_split(rounded, -(-len(rounded) // 16))])
        self._matrices[name] = onnxruntime.OrtValue.ortvalue_from_numpy(matrix)
        self._constants.append(
            TensorProto(
                name=name, data_type=TensorProto.INT8, dims=matrix.shape, data_location=TensorProto.EXTERNAL
            )
        )
        self._constants[-1].external_data.add(key="location", value="memory")
        added = self._read(f"{name}.bias") if bias else ""
        return self._op("DynamicQuantizeMatMul", x, name, scales, "", added, domain="com.microsoft")

    def _pair(self, name: str) -> tuple[Samples, Samples]:
        return self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def _read(self, name: str) -> Samples:
        """The file is opened each time, or all of it would stay in memory."""
        with safe_open(self._weights, "np") as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a result, or else a constant."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"result{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def _constant(self, value: Any) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name
