"""Serialises tensors and operators as a .tflite file.

Weights follow the flatbuffer, which refers to them by file offset, so they can be
streamed to disk one at a time and never sit in memory together.
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import flatbuffers
import numpy as np
import tflite

from ..arrays import Floats

ALIGNMENT = 64
SCHEMA_VERSION = 3
SIGNATURE = "serving_default"


@dataclass(frozen=True)
class TensorRecord:
    name: str
    type: str  # a member of tflite.TensorType
    shape: tuple[int, ...]
    resizable: tuple[int, ...] = ()  # axes
    extent: tuple[int, int] | None = None  # offset and size among the weights
    scales: Floats | None = None  # one per output channel


@dataclass(frozen=True)
class OperatorRecord:
    name: str  # a member of tflite.BuiltinOperator
    inputs: Sequence[int]
    outputs: Sequence[int]
    options_table: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class ModelRecord:
    tensors: list[TensorRecord] = field(default_factory=list)
    operators: list[OperatorRecord] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)


def write_model(path: Path, model: ModelRecord, weights: IO[bytes]) -> None:
    # Offsets are fixed-width, so a dry run gives the size of the real header.
    header_size = len(_serialise(model, ALIGNMENT))
    weights_start = header_size + -header_size % ALIGNMENT
    with path.open("wb") as file:
        file.write(_serialise(model, weights_start).ljust(weights_start, b"\0"))
        weights.seek(0)
        shutil.copyfileobj(weights, file)
        file.write(bytes(ALIGNMENT))  # vector kernels may read a little past the end


class _Builder(flatbuffers.Builder):  # type: ignore[misc]
    def table(self, kind: str, **fields: Any) -> int:
        getattr(tflite, f"{kind}Start")(self)
        for name, value in fields.items():
            if value is not None:
                getattr(tflite, f"{kind}Add{name}")(self, value)
        return int(getattr(tflite, f"{kind}End")(self))

    def tables(self, offsets: Sequence[int]) -> int:
        self.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.PrependUOffsetTRelative(offset)
        return int(self.EndVector())

    def integers(self, values: Sequence[int]) -> int:
        return int(self.CreateNumpyVector(np.array(values, np.int32)))


def _serialise(model: ModelRecord, weights_start: int) -> bytes:
    out = _Builder()
    buffers = [out.table("Buffer")]  # buffer 0 means "no data"
    tensors = []
    for index, tensor in enumerate(model.tensors):
        if tensor.extent:
            offset, size = tensor.extent
            buffers.append(out.table("Buffer", Offset=weights_start + offset, Size=size))
        buffer = len(buffers) - 1 if tensor.extent else 0
        # Quantisers and NPU compilers tell tensors apart by name.
        tensors.append(_tensor(out, tensor, tensor.name or str(index), buffer))

    names = sorted({operator.name for operator in model.operators})
    subgraph = out.table(
        "SubGraph",
        Tensors=out.tables(tensors),
        Inputs=out.integers(model.inputs),
        Outputs=out.integers(model.outputs),
        Operators=out.tables([_operator(out, op, names.index(op.name)) for op in model.operators]),
    )
    root = out.table(
        "Model",
        Version=SCHEMA_VERSION,
        OperatorCodes=out.tables([_operator_code(out, name) for name in names]),
        Subgraphs=out.tables([subgraph]),
        Buffers=out.tables(buffers),
        SignatureDefs=out.tables([_signature(out, model)]),
    )
    out.Finish(root, file_identifier=b"TFL3")
    return bytes(out.Output())


def _signature(out: _Builder, model: ModelRecord) -> int:
    def by_name(indices: Sequence[int]) -> int:
        names = [out.CreateString(model.tensors[index].name) for index in indices]
        pairs = zip(names, indices, strict=True)
        return out.tables([out.table("TensorMap", Name=name, TensorIndex=n) for name, n in pairs])

    return out.table(
        "SignatureDef",
        SignatureKey=out.CreateString(SIGNATURE),
        Inputs=by_name(model.inputs),
        Outputs=by_name(model.outputs),
    )


def _tensor(out: _Builder, tensor: TensorRecord, name: str, buffer: int) -> int:
    quantization = None
    if tensor.scales is not None:
        quantization = out.table(
            "QuantizationParameters",
            Scale=out.CreateNumpyVector(tensor.scales),
            ZeroPoint=out.CreateNumpyVector(np.zeros(len(tensor.scales), np.int64)),
        )
    signature = [-1 if axis in tensor.resizable else n for axis, n in enumerate(tensor.shape)]
    return out.table(
        "Tensor",
        Name=out.CreateString(name),
        Type=getattr(tflite.TensorType, tensor.type),
        Shape=out.integers(tensor.shape),
        ShapeSignature=out.integers(signature) if tensor.resizable else None,
        Buffer=buffer,
        Quantization=quantization,
    )


def _operator(out: _Builder, operator: OperatorRecord, code_index: int) -> int:
    table = operator.options_table
    return out.table(
        "Operator",
        OpcodeIndex=code_index,
        Inputs=out.integers(operator.inputs),
        Outputs=out.integers(operator.outputs),
        BuiltinOptionsType=table and getattr(tflite.BuiltinOptions, table),
        BuiltinOptions=table and out.table(table, **operator.options),
    )


def _operator_code(out: _Builder, name: str) -> int:
    code = getattr(tflite.BuiltinOperator, name)
    one_byte_code = min(code, tflite.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
    return out.table("OperatorCode", BuiltinCode=code, DeprecatedBuiltinCode=one_byte_code)
