"""The process that holds the GPU. It answers each request on its connection, until that closes."""

import pickle
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.options import GpuOptions, HardwareAccelerator, Options

from ..arrays import Floats
from ..compiler.graph import graph_file
from ..compiler.writing import rewritten
from ..whisper.graphs import ENCODER_FILE, Shape
from ..whisper.spec import ModelSpec
from .windows import filled_out, trimmed, window_for


class CompiledGraph:
    def __init__(self, path: Path) -> None:
        # In half precision, the squares of Whisper's outliers overflow.
        options = Options(HardwareAccelerator.GPU, gpu_options=GpuOptions(enforce_f32=True))
        model: Any = CompiledModel.from_file(str(path), options=options)
        if not model.is_fully_accelerated():
            raise RuntimeError("the GPU does not take every operator")
        signature = model.get_signature_by_index(0)
        self._model, self._key = model, signature["key"]
        self._inputs = dict(zip(signature["inputs"], model.create_input_buffers(0), strict=True))
        self._outputs = dict(zip(signature["outputs"], model.create_output_buffers(0), strict=True))
        details = model.get_output_tensor_details(self._key)
        self._shapes = {name: details[name]["shape"] for name in self._outputs}

    def call(self, inputs: Mapping[str, Floats]) -> dict[str, Floats]:
        for name, buffer in self._inputs.items():
            buffer.write(inputs[name])
        self._model.run_by_name(self._key, self._inputs, self._outputs)
        return {
            name: self._outputs[name].read(np.prod(shape), np.float32).reshape(shape)
            for name, shape in self._shapes.items()
        }


class Worker:
    def __init__(self) -> None:
        self._encoders: dict[int, CompiledGraph] = {}

    def probe(self) -> None:
        """LiteRT picks its adapter only for a graph, and may pick one that computes nothing."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "probe.tflite")
            with graph_file(path) as graph:
                graph.output("doubled", graph.input("x", 1, 4) * 2.0)
            outputs = CompiledGraph(path).call({"x": np.ones((1, 4), np.float32)})
        if not (outputs["doubled"] == 2).all():
            raise RuntimeError("the adapter gives wrong results")

    def encode(
        self, bundle: Path, spec: ModelSpec, inputs: Mapping[str, Floats]
    ) -> dict[str, Floats]:
        window = window_for(inputs)
        if window not in self._encoders:
            # With 8-bit weights, the accelerator crashes.
            shape = Shape(window, 0, 0)
            with rewritten(bundle, spec, shape, (ENCODER_FILE,), int8=False) as folder:
                self._encoders[window] = CompiledGraph(folder / ENCODER_FILE)
        outputs = self._encoders[window].call(filled_out(inputs, window))
        if not all(np.isfinite(values).all() for values in outputs.values()):
            raise RuntimeError("the adapter gives wrong results")
        return trimmed(outputs, inputs, window)


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    worker = Worker()
    while True:
        method, arguments = pickle.load(requests)
        try:
            reply = getattr(worker, method)(*arguments)
        except Exception as error:
            reply = RuntimeError(str(error) or repr(error))
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        del arguments, reply


if __name__ == "__main__":
    connection = socket.socket(fileno=int(sys.argv[1]))
    connection.setblocking(True)  # the caller's default timeout may have changed that
    serve(connection.makefile("rb"), connection.makefile("wb"))
