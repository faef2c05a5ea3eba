"""A small graph builder, so that a model reads like its forward pass."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Int8s
from .flatbuffer import ALIGNMENT, ModelRecord, OperatorRecord, TensorRecord, write_model

SMALL_BYTES = 1 << 15
OMITTED = -1  # the index of an optional input that is not given


@dataclass(frozen=True)
class Resizable:
    """An input axis that the runtime may resize."""

    initial: int

    def __add__(self, other: Axis) -> Resizable:
        return Resizable(self.initial + (other if isinstance(other, int) else other.initial))

    __radd__ = __add__

    def __mul__(self, factor: int) -> Resizable:
        return Resizable(self.initial * factor)


Axis = int | Resizable


@dataclass(frozen=True)
class Tensor:
    graph: Graph
    index: int
    shape: tuple[int, ...]

    def __add__(self, other: Tensor | float) -> Tensor:
        return self._broadcast("ADD", other)

    def __sub__(self, other: Tensor | float) -> Tensor:
        return self._broadcast("SUB", other)

    def __mul__(self, other: Tensor | float) -> Tensor:
        return self._broadcast("MUL", other)

    def _broadcast(self, name: str, other: Tensor | float) -> Tensor:
        if not isinstance(other, Tensor):
            other = self.graph.constant(np.array([other], np.float32))
        shape = np.broadcast_shapes(self.shape, other.shape)
        return self.graph.apply(name, [self, other], shape, f"{name.title()}Options")

    def map(self, name: str) -> Tensor:
        """An element-wise builtin that takes no options, such as RSQRT."""
        return self.graph.apply(name, [self], self.shape)

    def gelu(self) -> Tensor:
        return self.graph.apply("GELU", [self], self.shape, "GeluOptions")

    def softmax(self) -> Tensor:
        return self.graph.apply("SOFTMAX", [self], self.shape, "SoftmaxOptions", Beta=1.0)

    def mean(self) -> Tensor:
        """Over the last axis, which is kept."""
        inputs = [self, self.graph.integers([len(self.shape) - 1])]
        shape = (*self.shape[:-1], 1)
        return self.graph.apply("MEAN", inputs, shape, "ReducerOptions", KeepDims=True)

    def reshape(self, *shape: int) -> Tensor:
        """Use -1 for the axis that follows a resizable input."""
        resolved = np.broadcast_to(0, self.shape).reshape(shape).shape
        return self.graph.apply("RESHAPE", [self, self.graph.integers(shape)], resolved)

    def transpose(self, *axes: int) -> Tensor:
        shape = [self.shape[axis] for axis in axes]
        return self.graph.apply("TRANSPOSE", [self, self.graph.integers(axes)], shape)

    def split(self, parts: int, axis: int = 0) -> list[Tensor]:
        shape = list(self.shape)
        shape[axis] //= parts
        outputs = [self.graph.activation(shape) for _ in range(parts)]
        inputs = [self.graph.constant(np.array(axis, np.int32)), self]
        self.graph.connect("SPLIT", inputs, outputs, "SplitOptions", NumSplits=parts)
        return outputs

    def matmul(self, other: Tensor, *, transposed: bool = False) -> Tensor:
        shape = (*self.shape[:-1], other.shape[-2 if transposed else -1])
        return self.graph.apply(
            "BATCH_MATMUL", [self, other], shape, "BatchMatMulOptions", AdjY=transposed
        )

    def linear(self, weight: Tensor, bias: Tensor | None) -> Tensor:
        """(rows, in) -> (rows, out), for a constant `weight` of (out, in)."""
        return self.graph.apply(
            "FULLY_CONNECTED",
            [self, weight, bias or Tensor(self.graph, OMITTED, ())],
            (self.shape[0], weight.shape[0]),
            "FullyConnectedOptions",
            AsymmetricQuantizeInputs=True,
        )

    def convolve(
        self, weight: Tensor, bias: Tensor, stride: int, padding: int, depthwise: bool = False
    ) -> Tensor:
        """(1, time, n, in) by (out, time taps, n taps, in); if `depthwise`, by (1, ..., in).

        With one tap along n, it neither pads nor strides there.
        """
        _, time, across, channels = self.shape
        _, time_taps, taps_across, _ = weight.shape
        stride_across, margin = (stride, padding) if taps_across > 1 else (1, 0)
        time, across = time + 2 * padding, across + 2 * margin
        source = self
        if padding:  # TFLite's own "same" padding is lopsided when the stride is 2
            margins = self.graph.integers([[0, 0], [padding] * 2, [margin] * 2, [0, 0]])
            source = self.graph.apply("PAD", [self, margins], (1, time, across, channels))
        shape = (
            1,
            (time - time_taps) // stride + 1,
            (across - taps_across) // stride_across + 1,
            bias.shape[0],
        )
        inputs = [source, weight, bias]
        options = {"Padding": 1, "StrideH": stride, "StrideW": stride_across}  # 1 is VALID
        if depthwise:
            name, table = "DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions"
            return self.graph.apply(name, inputs, shape, table, DepthMultiplier=1, **options)
        return self.graph.apply("CONV_2D", inputs, shape, "Conv2DOptions", **options)


def concatenate(parts: Sequence[Tensor], axis: int) -> Tensor:
    if len(parts) == 1:
        return parts[0]
    shape = list(parts[0].shape)
    shape[axis] = sum(part.shape[axis] for part in parts)
    return parts[0].graph.apply("CONCATENATION", parts, shape, "ConcatenationOptions", Axis=axis)


class Graph:
    def __init__(self, weights_file: IO[bytes]) -> None:
        self.model = ModelRecord()
        self._weights_file = weights_file
        self._small_constants: dict[int, NDArray[Any]] = {}

    def input(self, name: str, *axes: Axis) -> Tensor:
        shape = tuple(axis.initial if isinstance(axis, Resizable) else axis for axis in axes)
        resizable = tuple(n for n, axis in enumerate(axes) if isinstance(axis, Resizable))
        tensor = self._add(TensorRecord(name, "FLOAT32", shape, resizable))
        self.model.inputs.append(tensor.index)
        return tensor

    def output(self, name: str, tensor: Tensor) -> None:
        self.model.tensors[tensor.index] = replace(self.model.tensors[tensor.index], name=name)
        self.model.outputs.append(tensor.index)

    def constant(self, values: NDArray[Any], name: str = "") -> Tensor:
        is_small = values.nbytes <= SMALL_BYTES
        extent = None if is_small else self._store([values])
        tensor = self._add(TensorRecord(name, values.dtype.name.upper(), values.shape, (), extent))
        if is_small:
            self._small_constants[tensor.index] = values
        return tensor

    def store_small_constants(self) -> None:
        """Together: they are read in place at every run, which maps the pages around them too."""
        tensors = self.model.tensors
        for index, values in self._small_constants.items():
            tensors[index] = replace(tensors[index], extent=self._store([values]))

    def integers(self, values: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
        return self.constant(np.array(values, np.int32))

    def quantised(
        self, name: str, shape: Sequence[int], bits: int, blocks: Iterable[tuple[Int8s, Floats]]
    ) -> Tensor:
        """A weight that arrives as blocks of packed rows, each row with its scale."""
        scales = []

        def rows() -> Iterator[Int8s]:
            for values, block_scales in blocks:
                scales.append(block_scales)
                yield values

        extent = self._store(rows())
        record = TensorRecord(name, f"INT{bits}", tuple(shape), (), extent, np.concatenate(scales))
        return self._add(record)

    def activation(self, shape: Sequence[int]) -> Tensor:
        return self._add(TensorRecord("", "FLOAT32", tuple(shape)))

    def apply(
        self,
        name: str,
        inputs: Sequence[Tensor],
        shape: Sequence[int],
        options_table: str | None = None,
        **options: Any,
    ) -> Tensor:
        result = self.activation(shape)
        self.connect(name, inputs, [result], options_table, **options)
        return result

    def connect(
        self,
        name: str,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        options_table: str | None,
        **options: Any,
    ) -> None:
        sources, results = [t.index for t in inputs], [t.index for t in outputs]
        self.model.operators.append(OperatorRecord(name, sources, results, options_table, options))

    def _add(self, record: TensorRecord) -> Tensor:
        self.model.tensors.append(record)
        return Tensor(self, len(self.model.tensors) - 1, record.shape)

    def _store(self, blocks: Iterable[NDArray[Any]]) -> tuple[int, int]:
        offset = self._weights_file.tell()
        size = sum(self._weights_file.write(block.tobytes()) for block in blocks)
        self._weights_file.write(bytes(-size % ALIGNMENT))
        return offset, size


@contextmanager
def graph_file(path: Path) -> Iterator[Graph]:
    """An empty graph, written to `path` when the block ends."""
    # Beside the target, because /tmp is often RAM on a small board.
    with tempfile.TemporaryFile(dir=path.parent) as weights_file:
        graph = Graph(weights_file)
        yield graph
        graph.store_small_constants()
        write_model(path, graph.model, weights_file)
