"""Weights as the graphs hold them: integers with one scale per output channel."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ..arrays import Floats, Int8s

BLOCK_VALUES = 1 << 19  # 2 MB of floats at a time, whatever the model's size
INT4_CLIP = 2.6  # standard deviations; with 15 levels, clipping the tails beats covering them


class Weights(Protocol):
    """Tensors under their Hugging Face names, without the `model.` prefix."""

    def shape(self, name: str) -> tuple[int, ...]: ...

    def read(self, name: str, rows: slice = ...) -> Floats: ...


def row_blocks(weights: Weights, name: str, row_count: int | None = None) -> Iterator[Floats]:
    rows, *rest = weights.shape(name)
    rows = row_count or rows
    step = BLOCK_VALUES // int(np.prod(rest))
    for start in range(0, rows, step):
        yield weights.read(name, slice(start, min(start + step, rows)))


def to_int8(rows: Floats) -> tuple[Int8s, Floats]:
    return _round(rows, np.abs(rows).max(axis=1), 127)


def to_int4(rows: Floats) -> tuple[Int8s, Floats]:
    """Two values a byte, the first in the low half."""
    values, scales = _round(rows, INT4_CLIP * np.sqrt(np.square(rows).mean(axis=1)), 7)
    return (values[:, ::2] & 0x0F) | (values[:, 1::2] << 4), scales


def _round(rows: Floats, limits: Floats, largest: int) -> tuple[Int8s, Floats]:
    scales = np.maximum(limits / largest, 1e-12).astype(np.float32)
    return np.rint(rows / scales[:, None]).clip(-largest, largest).astype(np.int8), scales
