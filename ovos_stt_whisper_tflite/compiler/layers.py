"""The layers that own weights. Each weight keeps its checkpoint name in the graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..whisper.spec import ModelSpec
from .graph import Graph, Tensor
from .quantise import Weights, row_blocks, to_int4, to_int8

TOKEN_EMBEDDING = "decoder.embed_tokens.weight"
TEXT_POSITIONS = "decoder.embed_positions.weight"
AUDIO_POSITIONS = "encoder.embed_positions.weight"
NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Dense:
    """Those that every model has."""

    graph: Graph
    weights: Weights
    int8: bool

    def linear(self, name: str, x: Tensor, has_bias: bool = True) -> Tensor:
        weight = self.matrix(f"{name}.weight")
        bias = self.floats(f"{name}.bias") if has_bias else self.zeros(weight.shape[0])
        return x.linear(weight, bias)

    def norm(self, name: str, x: Tensor) -> Tensor:
        unit = self.unit_variance(x - x.mean())
        return unit * self.floats(f"{name}.weight") + self.floats(f"{name}.bias")

    def unit_variance(self, centred: Tensor) -> Tensor:
        return centred * ((centred * centred).mean() + NORM_EPSILON).map("RSQRT")

    def matrix(self, name: str) -> Tensor:
        """A convolution with one tap counts as one."""
        rows, columns, *_ = self.weights.shape(name)
        blocks = (block.reshape(-1, columns) for block in row_blocks(self.weights, name))
        return self._matrix(name, (rows, columns), blocks)

    def own_matrix(self, values: Floats) -> Tensor:
        """One that is not in the checkpoint as it stands."""
        return self._matrix("", values.shape, [values])

    def floats(self, name: str) -> Tensor:
        return self.graph.constant(self.weights.read(name), name)

    def zeros(self, count: int) -> Tensor:
        return self.graph.constant(np.zeros(count, np.float32))

    def _matrix(self, name: str, shape: Sequence[int], blocks: Iterable[Floats]) -> Tensor:
        if self.int8:
            return self.graph.quantised(name, shape, 8, map(to_int8, blocks))
        return self.graph.constant(np.concatenate(list(blocks)), name)


@dataclass(frozen=True)
class Layers(Dense):
    """Whisper's."""

    spec: ModelSpec

    def heads(self, name: str, x: Tensor) -> Tensor:
        """(rows, width) -> (heads, rows, head_width)"""
        projected = self.linear(name, x, has_bias=not name.endswith("k_proj"))
        return projected.reshape(-1, self.spec.heads, self.spec.head_width).transpose(1, 0, 2)

    def merge_heads(self, name: str, x: Tensor) -> Tensor:
        """(heads, rows, head_width) -> (rows, width)"""
        return self.linear(name, x.transpose(1, 0, 2).reshape(-1, self.spec.width))

    def gelu(self, x: Tensor) -> Tensor:
        return x.gelu()

    def convolve(self, name: str, x: Tensor, stride: int) -> Tensor:
        """In floats: at 8 bits all frames would share one scale, the encoder's largest error."""
        kernel = self.weights.read(f"{name}.weight").transpose(0, 2, 1)[:, :, None]
        weight = self.graph.constant(kernel, f"{name}.weight")
        return x.convolve(weight, self.floats(f"{name}.bias"), stride, padding=1)

    def output_states(self, name: str, states: Tensor) -> None:
        self.graph.output(name, states)

    def output_logits(self, x: Tensor) -> None:
        """4-bit scores of the text tokens, good enough to pick a shortlist for exact scoring.

        The projection is over half of a step's memory traffic at 8 bits. Taking out the
        mean embedding shifts all scores alike, and leaves the 15 levels for what differs.
        """
        count = self.spec.tokens.end + 1
        sums = [block.sum(axis=0) for block in row_blocks(self.weights, TOKEN_EMBEDDING, count)]
        mean = np.sum(sums, axis=0) / count
        blocks = (to_int4(rows - mean) for rows in row_blocks(self.weights, TOKEN_EMBEDDING, count))
        weight = self.graph.quantised("rough_projection", (count, self.spec.width), 4, blocks)
        self.graph.output("rough_logits", x.linear(weight, self.zeros(count)))


def lstm_step(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The next hidden state and cell, from gates in PyTorch's order."""
    admit, forget, candidate, emit = gates.split(4, axis=1)
    cell = forget.map("LOGISTIC") * cell + admit.map("LOGISTIC") * candidate.map("TANH")
    return emit.map("LOGISTIC") * cell.map("TANH"), cell
