"""Writes the networks in the form that ships: ONNX with eight-bit weights."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from autoreview.link.rows import KEY_MARKS
from teaching.networks import WIDTH, Networks

# Each input's shape. A name stands for a size that varies.
_SHAPES: dict[str, tuple[str | int, ...]] = {
    "vectors": ("pieces", WIDTH),
    "distinct": ("distinct", WIDTH),
    "order": ("pieces",),
    "marks": ("pieces", 3),
    "states": ("pieces", WIDTH),
    "field_vectors": ("fields", "description", WIDTH),
    "field_states": ("fields", "description", WIDTH),
    "field_real": ("fields", "description"),
    "traits": ("fields", 2),
    "keys": ("rows", "pieces", KEY_MARKS),
    "places": ("rows",),
    "rows": ("fields",),
    "choice_vectors": ("choices", "wording", WIDTH),
    "choice_states": ("choices", "wording", WIDTH),
    "choice_real": ("choices", "wording"),
}
_SIZES = {"pieces": 37, "distinct": 29, "fields": 5, "rows": 3, "description": 7, "choices": 4, "wording": 6}


def export(networks: Networks, folder: Path) -> None:
    networks.eval()
    scales = networks.vectors.abs().amax(1, keepdim=True) / 127
    np.save(folder / "vectors.npy", (networks.vectors / scales).round().to(torch.int8).numpy())
    np.save(folder / "scales.npy", scales.numpy())
    with TemporaryDirectory() as scratch:
        for name in ("encoder", "pointer", "skimmer"):
            _trace(getattr(networks, name), exact := Path(scratch, name))
            quantize_dynamic(
                exact,
                folder / f"{name}.onnx",
                op_types_to_quantize=["MatMul", "LSTM"],
                per_channel=True,
                reduce_range=True,  # processors without VNNI overflow on the eighth bit
                weight_type=QuantType.QInt8,
            )


def _trace(network: nn.Module, path: Path) -> None:
    names = [name for name in network.forward.__annotations__ if name != "return"]
    torch.onnx.export(
        network,
        tuple(map(_example, names)),
        path,
        input_names=names,
        dynamic_axes={
            name: {n: s for n, s in enumerate(_SHAPES[name]) if isinstance(s, str)} for name in names
        },
        opset_version=20,
        dynamo=False,
    )


def _example(name: str) -> Tensor:
    shape = [_SIZES[size] if isinstance(size, str) else size for size in _SHAPES[name]]
    is_index = name in ("marks", "order", "traits", "places", "rows")
    return torch.ones(shape, dtype=torch.int64 if is_index else torch.float32)
