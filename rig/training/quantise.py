"""From a float network to a fully int8 TFLite model."""

import tempfile
from pathlib import Path

import litert_torch
import torch
from ai_edge_quantizer import quantizer, recipe
from torch import nn

from rig.core.arrays import U8
from rig.detect.encoding import Kind, as_numbers


def quantise(network: nn.Module, kind: Kind, samples: list[U8]) -> bytes:
    """`samples` are encoded inputs, which set the range of every activation."""
    inputs = [as_numbers(sample)[None] for sample in samples]
    upright = network.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    wrapped = litert_torch.to_channel_last_io(upright, args=[0], outputs=[0] if kind is Kind.SCOUT else None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "float.tflite")
        litert_torch.convert(wrapped.eval(), (torch.from_numpy(inputs[0]),)).export(str(path))
        tool = quantizer.Quantizer(bytearray(path.read_bytes()), recipe.static_wi8_ai8())
    ranges = tool.calibrate({"serving_default": [{"args_0": each} for each in inputs]}, num_threads=1)
    return bytes(tool.quantize(ranges, enable_progress_report=False).quantized_model)
