"""From a float network to a fully int8 TFLite model."""

import copy
import tempfile
from pathlib import Path

import litert_torch
import torch
from ai_edge_quantizer import calibrator, quantizer, recipe, recipe_manager
from ai_edge_quantizer.utils import qsv_utils
from torch import nn

from rig.core.arrays import U8
from rig.core.kinds import Kind
from rig.detect.encoding import as_numbers
from rig.training.dense.networks import ColourNet
from rig.training.fit import as_batch


def quantise(network: nn.Module, kind: Kind, samples: list[U8]) -> bytes:
    """`samples` are encoded inputs, which set the range of every activation."""
    inputs = [as_numbers(sample)[None] for sample in samples]
    upright = copy.deepcopy(network).to(memory_format=torch.contiguous_format)
    if isinstance(upright, ColourNet):
        upright.even_out(as_batch(samples))
    wrapped = litert_torch.to_channel_last_io(upright, args=[0], outputs=[0] if kind.is_dense else None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "float.tflite")
        litert_torch.convert(wrapped.eval(), (torch.from_numpy(inputs[0]),)).export(str(path))
        content = bytearray(path.read_bytes())
    tool, rules = quantizer.Quantizer(content, recipe.static_wi8_ai8()), recipe_manager.RecipeManager()
    rules.load_quantization_recipe(recipe.static_wi8_ai8())
    # The default, a moving average of each sample's range, clips the very tiles that hold a defect.
    ranges = calibrator.Calibrator(content, num_threads=1, qsv_update_func=qsv_utils.min_max_update)
    ranges.calibrate({"serving_default": [{"args_0": each} for each in inputs]}, rules)
    return bytes(tool.quantize(ranges.get_model_qsvs(), enable_progress_report=False).quantized_model)
