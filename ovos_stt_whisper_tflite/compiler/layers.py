"""The layers that own weights. Each weight keeps its checkpoint name in the graph."""

from dataclasses import dataclass

import numpy as np

from ..whisper.spec import ModelSpec
from .graph import Graph, Tensor
from .quantise import Weights, row_blocks, to_int4, to_int8

TOKEN_EMBEDDING = "decoder.embed_tokens.weight"
TEXT_POSITIONS = "decoder.embed_positions.weight"
AUDIO_POSITIONS = "encoder.embed_positions.weight"
NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Layers:
    graph: Graph
    weights: Weights
    spec: ModelSpec
    int8: bool

    def linear(self, name: str, x: Tensor) -> Tensor:
        shape = self.weights.shape(f"{name}.weight")
        if self.int8:
            blocks = map(to_int8, row_blocks(self.weights, f"{name}.weight"))
            weight = self.graph.quantised(f"{name}.weight", shape, 8, blocks)
        else:
            weight = self._floats(f"{name}.weight")
        bias = self._zeros(shape[0]) if name.endswith("k_proj") else self._floats(f"{name}.bias")
        return x.linear(weight, bias)

    def heads(self, name: str, x: Tensor) -> Tensor:
        """(rows, width) -> (heads, rows, head_width)"""
        projected = self.linear(name, x)
        return projected.reshape(-1, self.spec.heads, self.spec.head_width).transpose(1, 0, 2)

    def merge_heads(self, name: str, x: Tensor) -> Tensor:
        """(heads, rows, head_width) -> (rows, width)"""
        return self.linear(name, x.transpose(1, 0, 2).reshape(-1, self.spec.width))

    def norm(self, name: str, x: Tensor) -> Tensor:
        centred = x - x.mean()
        unit = centred * ((centred * centred).mean() + NORM_EPSILON).map("RSQRT")
        return unit * self._floats(f"{name}.weight") + self._floats(f"{name}.bias")

    def convolve(self, name: str, x: Tensor, stride: int) -> Tensor:
        """In floats: at 8 bits all frames would share one scale, the encoder's largest error."""
        kernel = self.weights.read(f"{name}.weight").transpose(0, 2, 1)[:, :, None]
        weight = self.graph.constant(kernel, f"{name}.weight")
        return x.convolve(weight, self._floats(f"{name}.bias"), stride, padding=1)

    def rough_logits(self, x: Tensor) -> Tensor:
        """4-bit scores of the text tokens, good enough to pick a shortlist for exact scoring.

        The projection is over half of a step's memory traffic at 8 bits. Taking out the
        mean embedding shifts all scores alike, and leaves the 15 levels for what differs.
        """
        count = self.spec.tokens.end + 1
        sums = [block.sum(axis=0) for block in row_blocks(self.weights, TOKEN_EMBEDDING, count)]
        mean = np.sum(sums, axis=0) / count
        blocks = (to_int4(rows - mean) for rows in row_blocks(self.weights, TOKEN_EMBEDDING, count))
        weight = self.graph.quantised("rough_projection", (count, self.spec.width), 4, blocks)
        return x.linear(weight, self._zeros(count))

    def _floats(self, name: str) -> Tensor:
        return self.graph.constant(self.weights.read(name), name)

    def _zeros(self, count: int) -> Tensor:
        return self.graph.constant(np.zeros(count, np.float32))
