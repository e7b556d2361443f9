"""A TFLite model with its manifest. LiteRT is used here and nowhere else."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Literal

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from pydantic import Field

from rig.core.arrays import U8, Array, Floats
from rig.core.documents import Data, read_document
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.encoding import CHANNELS, INPUT_PX, OUTPUTS, as_numbers

_STDERR = threading.Lock()


class Quantisation(Data):
    """value = (integer - zero_point) * scale. A float tensor has a scale of 0, and is left alone."""

    scale: float
    zero_point: int

    @classmethod
    def of(cls, tensor: dict[str, Any]) -> "Quantisation":
        scale, zero_point = tensor["quantization"]
        return cls(scale=scale, zero_point=zero_point)

    def to_tensor(self, values: Floats) -> Array:
        if not self.scale:
            return values.astype(np.float32)
        # Clipped before the cast, which would wrap around.
        return (np.round(values / self.scale) + self.zero_point).clip(-128, 127).astype(np.int8)

    def from_tensor(self, tensor: Array) -> Floats:
        return (tensor.astype(np.float32) - self.zero_point) * self.scale if self.scale else tensor


class Manifest(Data):
    format: Literal[1] = 1
    kind: Kind
    channels: tuple[str, ...]
    outputs: tuple[str, ...]
    encoding: Literal["root contrast"] = "root contrast"
    input: Quantisation
    output: Quantisation
    sha256: str
    training: dict[str, Any] = Field(default_factory=dict)
    """The recipe, and the figures on its held-back scenes."""


class Model:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = manifest = read_document(path.with_suffix(".json"), Manifest)
        remedy = "Copy the model and its manifest again, or train it anew."
        if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != manifest.sha256:
            raise InputError(f"{path} is missing or does not match its manifest's checksum. {remedy}")
        self._content = content
        try:
            with _hushed():
                runner = _Runner(content)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"{path} is not a TFLite model that can run here. {remedy}") from error
        kind = manifest.kind
        if path.stem != kind:
            raise InputError(f"{path} is a {kind} model. Name it and its manifest {kind}.tflite and {kind}.json.")
        stated = manifest.channels, manifest.outputs, manifest.input, manifest.output
        if stated != (CHANNELS[kind], OUTPUTS[kind], runner.input, runner.output) or not runner.fits(kind):
            raise InputError(f"{path} does not have the inputs and outputs of {kind}. {remedy}")
        self._table = runner.input.to_tensor(as_numbers(np.arange(256, dtype=np.uint8)))
        self._idle: SimpleQueue[_Runner] = SimpleQueue()
        self._idle.put(runner)

    def raw(self, codes: U8) -> Array:
        """The output tensor for one encoded input. Safe from many threads: each borrows an interpreter."""
        try:
            runner = self._idle.get_nowait()
        except Empty:
            runner = _Runner(self._content)
        try:
            return runner.run(cv2.LUT(codes.reshape(len(codes), -1), self._table).reshape(codes.shape))
        finally:
            self._idle.put(runner)

    def logits(self, codes: U8) -> Floats:
        return self.manifest.output.from_tensor(self.raw(codes))


def describe(content: bytes, kind: Kind, training: dict[str, Any]) -> Manifest:
    runner = _Runner(content)
    return Manifest(
        kind=kind,
        channels=CHANNELS[kind],
        outputs=OUTPUTS[kind],
        input=runner.input,
        output=runner.output,
        sha256=hashlib.sha256(content).hexdigest(),
        training=training,
    )


@contextmanager
def _hushed() -> Iterator[None]:
    """LiteRT announces its first interpreter on standard error, and has no setting against that."""
    with _STDERR, Path(os.devnull).open("w") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


class _Runner:
    def __init__(self, content: bytes) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._interpreter.allocate_tensors()
        (self._input,), (self._output,) = (
            self._interpreter.get_input_details(),
            self._interpreter.get_output_details(),
        )
        self.input, self.output = Quantisation.of(self._input), Quantisation.of(self._output)

    def fits(self, kind: Kind) -> bool:
        side, outputs = INPUT_PX[kind], len(OUTPUTS[kind])
        wanted = [1, side // 4, side // 4, 4 * outputs] if kind.is_dense else [1, outputs]
        return (
            list(self._input["shape"]) == [1, side, side, len(CHANNELS[kind])] and list(self._output["shape"]) == wanted
        )

    def run(self, tensor: Array) -> Array:
        self._interpreter.set_tensor(self._input["index"], tensor[None])
        self._interpreter.invoke()
        output: Array = self._interpreter.get_tensor(self._output["index"])[0]
        return output
