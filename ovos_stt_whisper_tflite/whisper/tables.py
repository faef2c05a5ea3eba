"""The parts of a model that are looked up rather than run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Int8s, Integers
from ..memory import release_pages

CACHED_PIECES = 4096


@dataclass(frozen=True)
class Tables:
    token_values: Int8s  # (vocabulary, width); also the exact output projection
    token_scales: Floats  # (vocabulary,)
    text_positions: Floats  # (max_tokens, width)
    audio_positions: Floats  # (1500, width)
    importance: Floats  # (1500,): the decoder's attention on each position of the padding
    piece_bytes: NDArray[np.uint8]  # every text token's UTF-8, end to end
    piece_offsets: NDArray[np.int32]
    # The stored padding, which bundle format 1 lacks. See `compiler/padding.py`.
    # (layers, keys and values, heads, slots, head width)
    padding_states: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    # (slots, width): the padding as it enters the layer that wakes it
    padding_rows: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    # (1500,): the slot that stands for each position
    padding_slot_at: Integers = field(default_factory=lambda: np.zeros(0, np.intp))

    @classmethod
    def load(cls, folder: Path) -> Tables:
        """Mapped, since a phrase needs few rows of the large ones."""
        paths = {table.name: folder / f"{table.name}.npy" for table in fields(cls)}
        maps = {name: np.load(path, mmap_mode="r") for name, path in paths.items() if path.exists()}
        return cls(**{name: np.asarray(table) for name, table in maps.items()})

    def release(self) -> None:
        for table in self.token_values, self.audio_positions:
            release_pages(table)

    def embed(self, tokens: Integers) -> Floats:
        rows: Floats = self.token_values[tokens] * self.token_scales[tokens, None]
        return rows

    def logits(self, hidden_state: Floats, tokens: Integers) -> Floats:
        # einsum, unlike a matrix product, never wakes the BLAS threads.
        rows = self.token_values[tokens].astype(np.float32)
        logits: Floats = np.einsum("tw,w->t", rows, hidden_state) * self.token_scales[tokens]
        return logits

    @cached_property
    def piece(self) -> Callable[[int], bytes]:
        """A text token's bytes; none for the end token, which follows the last of them."""
        all_bytes, all_offsets = self.piece_bytes, self.piece_offsets

        @lru_cache(CACHED_PIECES)
        def piece(token: int) -> bytes:
            offsets = all_offsets[token : token + 2].tolist()
            return all_bytes[offsets[0] : offsets[-1]].tobytes()

        return piece


def softmax(logits: Floats) -> Floats:
    shares: Floats = np.exp(logits - logits.max())
    shares /= shares.sum()
    return shares
