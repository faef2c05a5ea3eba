"""Gives an exported graph other fixed shapes, and keeps its weights and ranges."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

import tflite

from ..runtime import RUNTIME


def write_reshaped(source: Path, inputs: Mapping[str, tuple[int, ...]], target: Path) -> None:
    litert = import_module(f"{RUNTIME}.interpreter")
    # XNNPACK would keep the inner tensors' new shapes to itself.
    kernels = litert.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = litert.Interpreter(str(source), experimental_op_resolver_type=kernels)
    for tensor in interpreter.get_input_details():
        interpreter.resize_tensor_input(tensor["index"], inputs[tensor["name"]])
    interpreter.allocate_tensors()

    data = bytearray(source.read_bytes())
    graph = tflite.Model.GetRootAs(data).Subgraphs(0)
    for tensor in interpreter.get_tensor_details():
        if tensor["index"] < graph.TensorsLength() and len(tensor["shape"]):
            graph.Tensors(tensor["index"]).ShapeAsNumpy()[:] = tensor["shape"]
    target.write_bytes(data)
